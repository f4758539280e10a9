"""Indicators of small sets of points: the class behind the counter-examples to Theorems 1, 5, 7.

It is far too large to list, so every supremum and count is in closed form.
"""

from dataclasses import dataclass
from itertools import accumulate
from math import log

import numpy as np


@dataclass(frozen=True)
class SparseSets:
    """H holds the indicators of at most `size` of the points, and every label is -1.

    A task is uniform on the points, or with `point_masses` sits on one uniformly drawn point.
    """

    points: int
    size: int
    point_masses: bool

    def draw(self, samples: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        x = rng.integers(self.points, size=1 if self.point_masses else samples)
        return np.resize(x, (samples, 1)), np.full(samples, -1, dtype=np.int8)

    def log_growth(self, samples: int) -> float:
        """ln τ(samples): the subsets of at most `size` among that many points."""
        distinct = min(samples, self.points)
        subsets = accumulate(
            range(self.size), lambda c, i: c * (distinct - i) // (i + 1), initial=1
        )
        return log(sum(subsets))

    def worst_gap(self, x: np.ndarray) -> float:
        """sup over H of |uniform measure − share of these samples| of an indicator's set."""
        counts = np.sort(np.unique(x, return_counts=True)[1])
        excess = counts / x.size - 1 / self.points
        unseen = min(self.size, self.points - len(counts))
        too_many = excess[::-1][: self.size].clip(min=0).sum()
        too_few = unseen / self.points - excess[: self.size - unseen].clip(max=0).sum()
        return float(max(too_many, too_few))

    def unseen_compatibility(self, x: np.ndarray) -> float:
        """E({0}, K), where K holds the indicators of sets that avoid these samples."""
        unseen = self.points - len(np.unique(x))
        return (unseen if self.point_masses else min(unseen, self.size)) / self.points
