"""What a held-out bound would be on more tasks, if they scored like the ones at hand."""

import math
from typing import Any

import numpy as np

from transferbounds.learning.prepare import CERTIFICATE_SHARE
from transferbounds.theory.heldout import mean_betting_histogram
from transferbounds.theory.roots import least_integer

MOST_TASKS = 10**9


def thinned(losses: np.ndarray) -> np.ndarray:
    """At most 200 losses with the same mean and about the same spread."""
    if len(losses) <= 200:
        return losses
    points = np.quantile(losses, (np.arange(200) + 0.5) / 200)
    return np.asarray(np.clip(points + losses.mean() - points.mean(), 0, 1))


def upper_with(losses: np.ndarray, tasks: float, delta: float) -> float:
    """The betting bound on `tasks` certificate tasks, equal shares of which have these losses."""
    histogram: list[Any] = [(loss, tasks / len(losses)) for loss in losses.tolist()]
    return mean_betting_histogram(histogram=histogram, queries=1, delta=delta).value


def table_size(certificate_tasks: int) -> int:
    """The fewest tasks of which `certify` holds out this many to certify."""
    return math.floor(round((certificate_tasks - 1) / CERTIFICATE_SHARE, 6)) + 1


def tasks_to_show(losses: np.ndarray, level: float, delta: float) -> int | None:
    """The size of table at which the bound on these losses would fall below `level`, if any."""
    losses = thinned(losses)
    if upper_with(losses, MOST_TASKS, delta) >= level:
        return None
    return table_size(least_integer(lambda tasks: upper_with(losses, tasks, delta) < level))


def tasks_for_tail(tail: float, delta: float) -> int:
    """The size of table at which a level for all but a share `tail` of tasks can be given."""
    return table_size(math.ceil(math.log(delta) / math.log1p(-tail)))
