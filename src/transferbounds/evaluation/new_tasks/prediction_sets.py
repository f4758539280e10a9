"""Intervals and sets for the rows of a new task, after Lee, Barber and Willett (2023).

A row's nonconformity says how far its truth is from its prediction. An interval or a set holds all
values whose nonconformity is within a level, which is a quantile over the certificate tasks.
Rows of one task are not independent, so each task has the same weight, whatever its size.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.numerics import likelihood

STEPS = 1000
# A model's float32 scores vary by this much with the batch in which they are computed.
_ROUNDING = 1e-5


def class_nonconformity(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """1 minus the probability given to each row's class, and infinity for an unseen class."""
    wanted, known = likelihood.targets(y, classes)
    if classes > 2:
        return np.where(known, 1 - (wanted * predicted).sum(-1), np.inf)
    return np.where(known, np.abs(wanted - predicted)[:, 0], np.inf)


def calibrate(task: np.ndarray, nonconformity: np.ndarray) -> list[float]:
    """The nonconformity that a new task's row stays within, at each coverage.

    The coverages are 1/STEPS, 2/STEPS, and so on. The list ends where the level becomes infinite.
    """
    _, places, sizes = np.unique(task, return_inverse=True, return_counts=True)
    order = np.argsort(nonconformity)
    # The new task has the same weight as each of these, and may lie beyond them all.
    covered = np.cumsum(1 / sizes[places[order]]) / (len(sizes) + 1)
    found = np.searchsorted(covered, np.arange(1, STEPS) / STEPS - 1e-11)
    levels = np.r_[nonconformity[order], np.inf][found]
    return list((levels[np.isfinite(levels)] * (1 + _ROUNDING) + _ROUNDING).tolist())


def allowed_nonconformity(levels: Sequence[float], coverage: float) -> float:
    """The one of the `levels` from `calibrate` that gives at least this coverage."""
    step = max(1, ceil(round(coverage * STEPS, 9)))
    if step > len(levels):
        raise InputError(
            f"No interval or set reaches a coverage of {coverage:g}: the certificate tasks were "
            "too few, or held classes or signs of the target that training never saw. Ask for at "
            f"most {len(levels) / STEPS:g}, or certify on more tasks."
        )
    return levels[step - 1]
