"""A quick approximation of Gaffke's bound, for planning how many tasks to hold out.

It is not in `theory` because learners use it, and an edit to `theory` must not retrain them.
"""

from math import hypot, sqrt

from scipy.special import ndtri


def gaffke_forecast(*, mean: float, spread: float, tasks: float, delta: float) -> float:
    """About what `theory.heldout.mean_gaffke` would give. This is a forecast, and not a bound.

    Gaffke's bound is a quantile of a randomly weighted mean of the tasks' losses and one further
    loss of 1, which stands for the tasks that were not seen. The tasks' part is nearly normal, and
    the weight of the further loss is nearly exponential. Their deviations are combined here as if
    they were independent.

    Args:
        mean: The mean loss of the tasks, in [0, 1].
        spread: The standard deviation of their losses.
        tasks: The number of held-out tasks.
        delta: The probability with which the bound may fail.

    Returns:
        The forecast, which is at most 1.
    """
    unseen_mean = (1 - mean) / (tasks + 1)
    unseen_quantile = (1 - mean) * (1 - delta ** (1 / tasks))
    normal_deviation = max(0.0, -float(ndtri(delta))) * spread / sqrt(tasks + 1)
    return min(1.0, mean + unseen_mean + hypot(normal_deviation, unseen_quantile - unseen_mean))
