"""Indicators of small sets of points: the class behind the counter-examples to Theorems 1, 5, 7.

It is far too large to list, so every supremum and count is in closed form.
"""

from dataclasses import dataclass
from math import comb, log

import numpy as np

from transferbounds.families.setting import Draw


@dataclass(frozen=True)
class SparseSets:
    """H holds the indicators of at most `size` of the points, and every label is -1.

    A task is uniform on the points, or with `point_masses` sits on one uniformly drawn point.
    """

    points: int
    size: int
    point_masses: bool

    def draw(self, samples: int, rng: np.random.Generator) -> Draw:
        x = rng.integers(self.points, size=1 if self.point_masses else samples)
        return np.resize(x, (samples, 1)), np.full(samples, -1, dtype=np.int8), np.empty(0)

    def log_growth(self, samples: int) -> float:
        """ln τ(samples): the subsets of at most `size` among that many points."""
        distinct = min(samples, self.points)
        return log(sum(comb(distinct, size) for size in range(min(self.size, distinct) + 1)))

    def worst_gap(self, x: np.ndarray) -> float:
        """sup over H of |uniform measure − share of these samples| of an indicator's set."""
        counts = np.sort(np.unique(x, return_counts=True)[1])
        excess = counts / x.size - 1 / self.points
        unseen = min(self.size, self.points - len(counts))
        too_many = excess[::-1][: self.size].clip(min=0).sum()
        too_few = unseen / self.points - excess[: self.size - unseen].clip(max=0).sum()
        return float(max(too_many, too_few))

    def unseen_mass(self, x: np.ndarray) -> float:
        return 1 - len(np.unique(x)) / self.points
