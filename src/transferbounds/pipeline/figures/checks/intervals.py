"""Confidence intervals over replicates."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from transferbounds.evaluation.differences import margin


class Interval(NamedTuple):
    """An estimate, with the ends of its confidence interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        if self.low == self.high or math.isnan(self.low):
            return f"{self.mean:.3g}"
        return f"{self.mean:.3g} [{self.low:.3g}, {self.high:.3g}]"


def mean_interval(values: ArrayLike, alpha: float = 0.05, exact: bool = False) -> Interval:
    """Student's interval for a mean.

    Args:
        values: One for each replicate. Missing ones are left out.
        alpha: The chance that the interval misses.
        exact: The values have no sampling error. Otherwise the ends are NaN for a single value.
    """
    each = np.asarray(values, dtype=float)
    each = each[~np.isnan(each)]
    if not each.size:
        return Interval(math.nan, math.nan, math.nan)
    mean = float(each.mean())
    if (each == each[0]).all() and (exact or each.size > 1):
        return Interval(each[0], each[0], each[0])
    if each.size == 1 or math.isinf(mean):
        return Interval(mean, math.nan, math.nan)
    half = margin(each, level=1 - alpha / 2)
    return Interval(mean, mean - half, mean + half)


def share_interval(hits: int, trials: int, alpha: float = 0.05) -> Interval:
    """The Clopper–Pearson interval for `hits` in `trials`, which misses with chance `alpha`."""
    low = float(betaincinv(hits, trials - hits + 1, alpha / 2)) if hits else 0.0
    high = float(betaincinv(hits + 1, trials - hits, 1 - alpha / 2)) if hits < trials else 1.0
    return Interval(hits / trials, low, high)
