"""Intervals and sets for the rows of a new task, after Lee, Barber and Willett (2023).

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


def misfit(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """How far off each prediction (rows, outputs) is: infinitely, for an unseen class."""
    wanted, known = likelihood.targets(y, classes)
    if classes > 2:
        return np.where(known, 1 - (wanted * predicted).sum(-1), np.inf)
    return np.where(known, np.abs(wanted - predicted)[:, 0], np.inf)


def calibrate(task: np.ndarray, misfits: np.ndarray) -> list[float]:
    """The misfit that a new task's row stays within, at each coverage 1/STEPS, 2/STEPS, and so on.

    The list ends where that becomes infinite.
    """
    _, places, sizes = np.unique(task, return_inverse=True, return_counts=True)
    order = np.argsort(misfits)
    covered = np.cumsum(1 / sizes[places[order]]) / (len(sizes) + 1)
    found = np.searchsorted(covered, np.arange(1, STEPS) / STEPS - 1e-11)
    levels = np.r_[misfits[order], np.inf][found]
    return list((levels[np.isfinite(levels)] * (1 + _ROUNDING) + _ROUNDING).tolist())


def allowed_misfit(levels: Sequence[float], coverage: float) -> float:
    step = max(1, ceil(round(coverage * STEPS, 9)))
    if step > len(levels):
        raise InputError(
            f"No interval or set reaches a coverage of {coverage:g}: the certificate tasks were "
            f"too few, or held classes that training never saw. Ask for at most "
            f"{len(levels) / STEPS:g}, or certify on more tasks."
        )
    return levels[step - 1]
