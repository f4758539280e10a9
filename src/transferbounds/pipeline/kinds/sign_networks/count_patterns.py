"""The target `count_patterns`: counts the behaviours of a shared sign layer on the source sample.

Lemma 6 bounds both the number of ways in which such a layer can encode the samples, and the number
of ways in which heads that are fitted on top can then label them.
"""

from math import log

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.exact_heads import all_heads, best_heads, label_mass
from transferbounds.pipeline.kinds.sign_networks.dichotomies import all_units, with_intercept
from transferbounds.pipeline.kinds.sign_networks.specs.learners import CountPatterns


def _predictions(fires: np.ndarray, y: np.ndarray, units: int) -> np.ndarray:
    """The labels that one task's best head gives to its samples, under every possible layer.

    Args:
        fires: For each possible unit, 1 at the samples where it outputs +1, as (splits, samples).
        y: The task's labels (samples,).
        units: The number of units in a layer.

    Returns:
        The predicted labels as the bits of an integer. The array has an axis of length `splits` for
        each unit.
    """
    # Many units act alike on this one task, so heads are fitted only for the distinct ones.
    distinct, index_in_distinct = np.unique(fires, axis=0, return_inverse=True)
    choices = np.ix_(*[np.arange(len(distinct))] * units)
    bits_by_unit = [distinct[choice] << unit for unit, choice in enumerate(choices)]
    cells = np.sum(np.broadcast_arrays(*bits_by_unit), axis=0)
    heads, _ = best_heads(label_mass(cells, y, 2**units))
    _, outputs = all_heads(units)
    positive = outputs[heads[..., None], cells] > 0
    labels_as_bits = positive @ (np.uint64(1) << np.arange(len(y), dtype=np.uint64))
    return np.asarray(labels_as_bits[np.ix_(*[index_in_distinct] * units)])


def count(x: np.ndarray, y: np.ndarray, units: int) -> tuple[int, int]:
    """The numbers of distinct encodings and predictions, over all layers of `units` units.

    x is (tasks, samples, inputs) and y is (tasks, samples). There may be at most 64 samples in all,
    since a layer's predictions on all tasks are packed into one 64-bit integer.
    """
    half = all_units(np.unique(x.reshape(-1, x.shape[-1]), axis=0))
    fires = (with_intercept(x) @ np.concatenate([half, -half]).T > 0).astype(np.intp)
    joint = np.zeros((2 * len(half),) * units, dtype=np.uint64)
    for task, labels in enumerate(y):
        joint |= _predictions(fires[task].T, labels, units) << np.uint64(task * len(labels))
    # Each entry stands for a layer with its own encoding. Sorting is quicker than `np.unique`.
    distinct_predictions = int(np.count_nonzero(np.diff(np.sort(joint, axis=None)))) + 1
    return joint.size, distinct_predictions


def run(job: Job[CountPatterns]) -> Measurements:
    """Measures the logarithms of both counts. Its `meta` gives the layer's shape, for Lemma 6."""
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
