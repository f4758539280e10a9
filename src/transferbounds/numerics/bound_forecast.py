"""A quick stand-in for a bound. It is not in `theory`, whose edits must retrain nothing."""

from math import hypot, sqrt

from scipy.special import ndtri


def gaffke_forecast(*, mean: float, spread: float, tasks: float, delta: float) -> float:
    """About what `mean_gaffke` gives on tasks of this mean and standard deviation. No bound.

    The weighted mean is near normal, and the weight D_0 near exponential.
    """
    unseen, worst = (1 - mean) / (tasks + 1), (1 - mean) * (1 - delta ** (1 / tasks))
    normal = max(0.0, -float(ndtri(delta))) * spread / sqrt(tasks + 1)
    return min(1.0, mean + unseen + hypot(normal, worst - unseen))
