"""Which summary of a row's possible targets a prediction should be. The loss decides that."""

from typing import Literal

import numpy as np

Aim = Literal["mean", "positive_mean", "median", "relative"]
"""`positive_mean` is a mean that must never be predicted as 0. `relative` is the median in which
each target weighs 1 over its size, since that has the least relative error."""


def rounded_median(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The median, rounded to a small share of the spread so that it gives away no one value."""
    weights = np.ones(len(values)) if weights is None else weights
    order = np.argsort(values)
    cumulative = np.cumsum(weights[order])
    median = float(values[order[np.searchsorted(cumulative, cumulative[-1] / 2)]])
    # A geometric mean, since a few huge values must not make the steps coarse.
    distances = np.abs(values - median)
    if not distances.any():
        return float(f"{median:.3g}")
    step = float(np.exp(np.log(distances[distances > 0]).mean())) / 256
    return round(median / step) * step


def best_constant(y: np.ndarray, aim: Aim, zero: float) -> float:
    """The one prediction that suits all these targets best. `zero` is their value for 0."""
    if aim == "median":
        return rounded_median(y)
    return rounded_median(y, 1 / (y - zero)) if aim == "relative" else float(y.mean())
