"""Finds a large set of source samples that the heads on the teacher's layer shatter (Lemma 7).

A linear head shatters exactly the sets whose features, with a 1 appended, are linearly
independent. A head with 2^t hidden units can give each unit the samples of one pattern of the
first t features and let the output unit take their OR, so it shatters the union of such sets.
"""

import numpy as np
import pandas as pd
from scipy.linalg import qr

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.exact_heads import pattern_index, patterns
from transferbounds.pipeline.kinds.sign_networks.dichotomies import with_intercept
from transferbounds.pipeline.kinds.sign_networks.specs.learners import Shattering

_CHECKED_LABELLINGS = 20


def _gates(head_units: int, width: int) -> int:
    return min(max(head_units, 1).bit_length() - 1, width)


def shattered_rows(features: np.ndarray, head_units: int) -> np.ndarray:
    """Row numbers of a shattered subset of (samples, width) features."""
    groups = pattern_index(features[:, : _gates(head_units, features.shape[1])])
    chosen = []
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        lifted = with_intercept(features[rows])
        order = qr(lifted.T, mode="r", pivoting=True)[1]
        chosen.append(rows[order[: np.linalg.matrix_rank(lifted)]])
    return np.concatenate(chosen)


def witness(features: np.ndarray, y: np.ndarray, head_units: int) -> np.ndarray:
    """Hidden weights (2^t, width + 1) whose OR labels a shattered set as y."""
    gates = _gates(head_units, features.shape[1])
    groups, lifted = pattern_index(features[:, :gates]), with_intercept(features)
    units = np.empty((2**gates, lifted.shape[1]))
    for group, signs in enumerate(patterns(gates)):
        units[group] = np.linalg.lstsq(lifted[groups == group], y[groups == group])[0]
        # Adds nothing on this group's samples, and outweighs the rest on any other's.
        veto = np.abs(units[group]).sum() + 1
        units[group, :gates] += veto * signs
        units[group, -1] -= veto * gates
    return units


def run(job: Job[Shattering]) -> Measurements:
    tasks, hidden = job.tasks(), job.spec.head_units
    layer, sizes = np.array(tasks.meta["root"]), []
    for replicate in range(job.replicates):
        features = np.where(with_intercept(tasks.flat(replicate).x) @ layer.T >= 0, 1.0, -1.0)
        found = features[shattered_rows(features, hidden)]
        for y in job.rng("labels", replicate).choice([-1, 1], (_CHECKED_LABELLINGS, len(found))):
            fires = with_intercept(found) @ witness(found, y, hidden).T >= 0
            if not np.array_equal(fires.any(axis=1), y > 0):
                raise RuntimeError("a head that should realise these labels does not")
        sizes.append(len(found))
    table = pd.DataFrame({"replicate": range(job.replicates), "value": sizes})
    width = len(layer)
    weights = hidden * (width + 1) + hidden + 1 if hidden else width + 1
    return Measurements(
        table.assign(quantity="shattered", role="source"), {"head_weights": weights, "width": width}
    )
