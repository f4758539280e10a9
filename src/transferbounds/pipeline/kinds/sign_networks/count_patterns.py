"""Counts what one shared layer of sign units can do on the source sample (Lemma 6)."""

from math import log

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.exact_heads import all_heads, best_heads, label_mass
from transferbounds.pipeline.kinds.sign_networks.dichotomies import all_units, with_intercept
from transferbounds.pipeline.kinds.sign_networks.specs.learners import CountPatterns


def _predictions(fires: np.ndarray, y: np.ndarray, units: int) -> np.ndarray:
    """The ERM head's labels on one task, as the bits of an integer, under every layer.

    `fires` is (splits, samples), and the result has one axis of splits for each unit.
    """
    distinct, which = np.unique(fires, axis=0, return_inverse=True)
    choices = np.ix_(*[np.arange(len(distinct))] * units)
    cells = np.sum(np.broadcast_arrays(*(distinct[c] << u for u, c in enumerate(choices))), axis=0)
    heads, _ = best_heads(label_mass(cells, y, 2**units))
    positive = all_heads(units)[1][heads[..., None], cells] > 0
    bits = positive @ (np.uint64(1) << np.arange(len(y), dtype=np.uint64))
    return np.asarray(bits[np.ix_(*[which] * units)])


def count(x: np.ndarray, y: np.ndarray, units: int) -> tuple[int, int]:
    """Distinct encodings, and distinct joint predictions of ERM heads, as the layer varies.

    x is (tasks, samples, inputs) and y (tasks, samples), with at most 64 samples in all.
    """
    half = all_units(np.unique(x.reshape(-1, x.shape[-1]), axis=0))
    fires = (with_intercept(x) @ np.concatenate([half, -half]).T > 0).astype(np.intp)
    joint = np.zeros((2 * len(half),) * units, dtype=np.uint64)
    for task, labels in enumerate(y):
        joint |= _predictions(fires[task].T, labels, units) << np.uint64(task * len(labels))
    return joint.size, int(np.count_nonzero(np.diff(np.sort(joint, axis=None)))) + 1


def run(job: Job[CountPatterns]) -> Measurements:
    rows = []
    for replicate in range(job.replicates):
        sample = job.tasks().replicate(replicate)
        encodings, predictions = count(sample.x, sample.y, job.spec.units)
        rows += [
            (replicate, "log_encodings", log(encodings)),
            (replicate, "log_predictions", log(predictions)),
        ]
    table = pd.DataFrame(rows, columns=["replicate", "quantity", "value"]).assign(role="source")
    return Measurements(table, {"layers": [[job.spec.units, sample.x.shape[-1] + 1]]})
