"""What a held-out bound would be on more tasks, if they scored like the ones at hand."""

from typing import Any

import numpy as np

from transferbounds.numerics.bound_forecast import gaffke_forecast
from transferbounds.theory.heldout import GAFFKE_TASKS, mean_betting_histogram
from transferbounds.theory.roots import least_integer

MOST_TASKS = 10**9


def thinned(losses: np.ndarray) -> np.ndarray:
    """At most 200 losses with the same mean and about the same spread."""
    if len(losses) <= 200:
        return losses
    points = np.quantile(losses, (np.arange(200) + 0.5) / 200)
    return np.asarray(np.clip(points + losses.mean() - points.mean(), 0, 1))


def upper_with(losses: np.ndarray, tasks: float, delta: float, method: str) -> float:
    """The bound on `tasks` certificate tasks, equal shares of which have these losses."""
    if method == "gaffke" and tasks <= GAFFKE_TASKS:
        return gaffke_forecast(mean=losses.mean(), spread=losses.std(), tasks=tasks, delta=delta)
    histogram: list[Any] = [(loss, tasks / len(losses)) for loss in losses.tolist()]
    return mean_betting_histogram(histogram=histogram, queries=1, delta=delta).value


def tasks_to_show(losses: np.ndarray, level: float, delta: float, method: str) -> int | None:
    """The certificate tasks at which the bound on these losses would fall below `level`, if any."""
    losses = thinned(losses)
    if upper_with(losses, MOST_TASKS, delta, method) >= level:
        return None
    return least_integer(lambda tasks: upper_with(losses, tasks, delta, method) < level)
