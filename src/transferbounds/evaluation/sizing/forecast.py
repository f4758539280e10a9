"""What `certify` would find on a table of another size, judging by one run."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr, stdtrit

from transferbounds.evaluation.sizing.heldout import thinned, upper_with
from transferbounds.evaluation.sizing.search import Sizes

FEWEST_TASKS = 5
"""Fewer certificate tasks say too little of their spread for a range."""
DECAY = 0.5
"""The loss is taken to fall as (training tasks)^-DECAY."""


@dataclass(frozen=True)
class Forecast:
    """Losses are shares in [0, 1]. The effects of the three sizes are taken to add up."""

    run: Sizes
    losses: np.ndarray
    """Of the run's certificate tasks."""
    by_training: dict[int, float]
    """The mean loss by the number of training tasks, the run's own the largest."""
    by_samples: dict[int, float]
    by_labels: dict[int, float]
    unit: float
    delta: float
    """That of the bound on the mean alone."""
    method: str
    beyond: tuple[int, float] | None = None
    """More training tasks than the run's, and the mean loss that cross-validation found there."""

    @cached_property
    def _thin(self) -> np.ndarray:
        return thinned(self.losses)

    @cached_property
    def slope(self) -> float:
        """The least-squares slope against (k / the run's k)^-DECAY; more tasks never hurt."""
        measured = self.by_training | dict([self.beyond] if self.beyond else [])
        counts, losses = map(np.array, zip(*measured.items(), strict=True))
        if len(counts) < 2:
            return 0.0
        return max(0.0, float(np.polyfit((counts / max(self.by_training)) ** -DECAY, losses, 1)[0]))

    def share(self, sizes: Sizes) -> float:
        scarcity = (sizes.tasks / self.run.tasks) ** -DECAY
        change = self.slope * (scarcity - 1)
        if self.beyond and scarcity < 1:
            # A rich model gains little from the first tasks, so small refits understate the slope.
            reached = (self.beyond[0] / max(self.by_training)) ** -DECAY
            missed = self.beyond[1] - self.losses.mean() - self.slope * (reached - 1)
            change += min(0, missed) * min(1, (1 - scarcity) / (1 - reached))
        change += max(0, _between(self.by_samples, sizes.samples, self.run.samples))
        # Fewer labels can look better only by the noise of the curve.
        moved = _between(self.by_labels, sizes.labels, self.run.labels)
        change += max(0, moved) if sizes.labels < self.run.labels else moved
        return float(np.clip(self.losses.mean() + change, 0, 1))

    def estimate(self, sizes: Sizes) -> float:
        return self.unit * self.share(sizes)

    def certifying(self, sizes: Sizes) -> float:
        """The certificate tasks of such a table, if they are the same share of it."""
        return max(1.0, len(self.losses) * sizes.tasks / self.run.tasks)

    def luck(self, sizes: Sizes, goal: float | None) -> dict[str, float | None]:
        """An 80% range for `upper`, from the luck of this run's tasks and of the next one's."""
        count, upper = len(self.losses), self.upper(sizes)
        if count < FEWEST_TASKS or not self.losses.std():
            return dict.fromkeys(("low", "high", "chance"))
        error = (
            self.unit * self.losses.std(ddof=1) * math.sqrt(1 / count + 1 / self.certifying(sizes))
        )
        half = float(stdtrit(count - 1, 0.9) * error)
        chance = None if goal is None else float(stdtr(count - 1, (goal - upper) / error))
        return {"low": max(0, upper - half), "high": upper + half, "chance": chance}

    def upper(self, sizes: Sizes) -> float:
        """The bound, if the tasks kept their spread, widened by the noise of fewer queries."""
        if sizes.samples <= sizes.labels:
            return math.inf
        mean, thin = self.share(sizes), self._thin
        now, then = (max(1, each.samples - each.labels) for each in (self.run, sizes))
        added = max(0, mean * (1 - mean) * (1 / then - 1 / now))
        spread = (thin - thin.mean()) * math.sqrt(1 + added / (thin.var() or math.inf))
        # Shrunk to stay within [0, 1], since clipping would move the mean.
        room = min(1, mean / max(-spread.min(), 1e-12), (1 - mean) / max(spread.max(), 1e-12))
        losses = np.clip(mean + room * spread, 0, 1)
        return self.unit * upper_with(losses, self.certifying(sizes), self.delta, self.method)


def _between(measured: dict[int, float], size: int, own: int) -> float:
    """The change in loss from `own` to `size`, on straight lines in the logarithm of the size."""
    if size == own:
        return 0.0
    sizes = sorted(measured)
    new, old = np.interp(np.log([size, own]), np.log(sizes), [measured[each] for each in sizes])
    return float(new - old)
