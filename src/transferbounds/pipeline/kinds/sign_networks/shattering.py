"""The target `shattering`: finds many source samples that heads can label in every possible way.

The size of that set is a lower bound on the heads' VC dimension, which Lemma 7 bounds from above.
The heads sit on the teacher's root layer.

A linear head shatters exactly those sets whose features, with a 1 appended, are linearly
independent. A head with 2^t hidden units can do more. It divides the samples into groups by their
first t features, called the gates, and gives each group to one unit. The output unit takes the OR
of the hidden units. So it shatters the union of one independent set from each group.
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
    """The number t of features that group the samples: the most with 2^t ≤ `head_units`."""
    return min(max(head_units, 1).bit_length() - 1, width)


def shattered_rows(features: np.ndarray, head_units: int) -> np.ndarray:
    """The numbers of some rows of `features` (samples, width) that such a head shatters."""
    groups = pattern_index(features[:, : _gates(head_units, features.shape[1])])
    chosen = []
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        lifted = with_intercept(features[rows])
        # QR with pivoting puts a largest set of independent rows first.
        order = qr(lifted.T, mode="r", pivoting=True)[1]
        chosen.append(rows[order[: np.linalg.matrix_rank(lifted)]])
    return np.concatenate(chosen)


def witness(features: np.ndarray, y: np.ndarray, head_units: int) -> np.ndarray:
    """The hidden weights (2^t, width + 1) of a head that gives the labels y to a shattered set."""
    gates = _gates(head_units, features.shape[1])
    groups, lifted = pattern_index(features[:, :gates]), with_intercept(features)
    units = np.empty((2**gates, lifted.shape[1]))
    for group, signs in enumerate(patterns(gates)):
        units[group] = np.linalg.lstsq(lifted[groups == group], y[groups == group])[0]
        # This adds nothing on the group's own samples, and switches the unit off on all others.
        veto = np.abs(units[group]).sum() + 1
        units[group, :gates] += veto * signs
        units[group, -1] -= veto * gates
    return units


def run(job: Job[Shattering]) -> Measurements:
    """Measures the size of the set, and checks it by building heads for some random labellings."""
    tasks, head_units = job.tasks(), job.spec.head_units
    layer, sizes = np.array(tasks.meta["root"]), []
    for replicate in range(job.replicates):
        features = np.where(with_intercept(tasks.flat(replicate).x) @ layer.T >= 0, 1.0, -1.0)
        shattered = features[shattered_rows(features, head_units)]
        for y in job.rng("labels", replicate).choice(
            [-1, 1], (_CHECKED_LABELLINGS, len(shattered))
        ):
            fires = with_intercept(shattered) @ witness(shattered, y, head_units).T >= 0
            if not np.array_equal(fires.any(axis=1), y > 0):
                raise RuntimeError("a head that should realise these labels does not")
        sizes.append(len(shattered))
    table = pd.DataFrame({"replicate": range(job.replicates), "value": sizes})
    width = len(layer)
    weights = head_units * (width + 1) + head_units + 1 if head_units else width + 1
    return Measurements(
        table.assign(quantity="shattered", role="source"), {"head_weights": weights, "width": width}
    )
