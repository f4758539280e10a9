"""The class of indicators of small sets, which gives the counter-examples to Theorems 1, 5 and 7.

The class is far too large to list, so every supremum and count is computed in closed form.
"""

from dataclasses import dataclass
from math import log

import numpy as np


@dataclass(frozen=True)
class SparseSets:
    """Tasks whose labels are all −1, for the class of concepts that label a few points +1.

    Attributes:
        points: The size of the domain.
        size: The most points that a concept labels +1, which is also the VC dimension.
        point_masses: Whether each task sits on one random point. Otherwise it is uniform on all
            points.
    """

    points: int
    size: int
    point_masses: bool

    def draw(self, samples: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """One task's inputs (samples, 1) and labels (samples,)."""
        x = rng.integers(self.points, size=1 if self.point_masses else samples)
        return np.resize(x, (samples, 1)), np.full(samples, -1, dtype=np.int8)

    def log_growth(self, samples: int) -> float:
        """ln τ(samples), where τ counts the subsets of at most `size` among that many points."""
        distinct = min(samples, self.points)
        total = binomial = 1
        for chosen in range(self.size):
            binomial = binomial * (distinct - chosen) // (chosen + 1)
            total += binomial
        return log(total)

    def worst_gap(self, x: np.ndarray) -> float:
        """The largest gap between a concept's error on uniform inputs and on the sample x.

        A concept errs exactly on its set. The worst set consists either of the points that the
        sample shows most often, or of those that it shows least often or never.
        """
        counts = np.sort(np.unique(x, return_counts=True)[1])
        excess = counts / x.size - 1 / self.points
        unseen = min(self.size, self.points - len(counts))
        too_many = excess[::-1][: self.size].clip(min=0).sum()
        too_few = unseen / self.points - excess[: self.size - unseen].clip(max=0).sum()
        return float(max(too_many, too_few))

    def unseen_compatibility(self, x: np.ndarray) -> float:
        """The true compatibility error of the bias {0} with the subject of all sets that avoid x.

        On the sample x itself that error is 0, which is what breaks Theorem 5.
        """
        unseen = self.points - len(np.unique(x))
        return (unseen if self.point_masses else min(unseen, self.size)) / self.points
