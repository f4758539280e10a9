"""Disks about the origin of R³ (Example 1, section 4.2 and Lemma 4).

Coordinates are integers, in steps of 1 / STEPS, and so are the normals of planes. Whether a
point lies on a plane is then a question about integers, with no rounding. Risks are those of
the continuous distributions, from which the lattice differs by less than 1e-6.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import comb, gcd, log

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.counting import vc_dimension
from transferbounds.pipeline.kinds.finite_families.families.setting import Draw, Setting, Ties

STEPS = 2**32
SPREADS = (1.0, 5.0)
"""Example 1 draws the standard deviation of each task uniformly from this range."""


@cache
def normals() -> np.ndarray:
    """(planes, 3): a primitive normal for each plane with coefficients up to 4, simplest first."""
    primitive = [n for n in product(range(-4, 5), repeat=3) if gcd(*n) == 1 and n > (0, 0, 0)]
    return np.array(sorted(primitive, key=lambda n: (np.dot(n, n), n)))


@cache
def _axes() -> np.ndarray:
    """(planes, 2, 3): two orthogonal integer vectors in each plane."""
    first = np.cross(normals(), np.eye(3, dtype=int)[np.abs(normals()).argmin(axis=1)])
    return np.stack([first, np.cross(normals(), first)], axis=1)


def positive_span(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The narrowing of Lemma 4: (2, 3), rows that span the positive points, or are zero."""
    span = np.zeros((2, 3), dtype=np.int64)
    points = x[y > 0]
    for row in range(2):
        for point in points:
            if not _within(span, point[None])[0]:
                span[row] = point
                break
    return span


def _within(span: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(points,): True for those in the span. Python's integers cannot overflow."""
    (first, second), exact = span.astype(object), points.astype(object)
    if second.any():
        return exact @ _cross(first, second) == 0
    return ((_cross(exact.T, first).T if first.any() else exact) == 0).all(axis=1)


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.array([a[i] * b[j] - a[j] * b[i] for i, j in [(1, 2), (2, 0), (0, 1)]], dtype=object)


@dataclass(frozen=True)
class Disks(Setting):
    """A share `plane_mass` of the inputs lies on the first `planes` planes, equally on each.

    So unlabelled inputs do not reveal the subject. Points on a plane are Gaussian, conditioned
    to lie at least `hole` from the origin; the others are Gaussian in R³. A task's latent
    vector is (standard deviation, radius, subject).
    """

    planes: int
    plane_mass: float
    radii: Sequence[float]
    hole: float

    def subject(self, rng: np.random.Generator) -> int:
        return int(rng.integers(self.planes))

    def size(self, subject: int) -> int:
        return len(self.radii)

    def distances(self, subject: int) -> np.ndarray:
        # The best disk on another plane is the empty one.
        spreads = np.linspace(*SPREADS, 129)[1::2]
        mass = self._mass(np.array(self.radii)[:, None], spreads).mean(axis=1)
        return np.outer(mass, np.arange(self.planes) != subject)

    def draw(self, subject: int, member: int, samples: int, rng: np.random.Generator) -> Draw:
        spread, radius = rng.uniform(*SPREADS), self.radii[member]
        place, turn, tail, height_turn, height_tail = rng.random((samples, 5)).T
        squared = -2 * spread**2 * np.log1p(-tail)
        direction = np.stack([np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)], axis=1)
        height = spread * np.sqrt(-2 * np.log1p(-height_tail)) * np.cos(2 * np.pi * height_turn)
        x = np.rint(STEPS * np.c_[np.sqrt(squared)[:, None] * direction, height]).astype(np.int64)
        if (flat := place < self.plane_mass).any():
            axes = _axes()[(place[flat] / self.plane_mass * self.planes).astype(int)]
            along = np.sqrt(self.hole**2 + squared[flat])[:, None] * direction[flat]
            steps = np.rint(STEPS * along / np.linalg.norm(axes, axis=2)).astype(np.int64)
            x[flat] = np.einsum("sa,sai->si", steps, axes)
        inside = (x @ normals()[subject] == 0) & (_lengths(x) <= radius)
        return x, np.where(inside, 1, -1).astype(np.int8), np.array([spread, radius, subject])

    def erm_risks(
        self, narrowed: np.ndarray | None, task: Draw, labels: Sequence[int], ties: Ties
    ) -> np.ndarray:
        """ERM takes the smallest disk that fits, or with `worst` the one of highest risk."""
        x, y, (spread, radius, subject) = task
        positives = self._mass(radius, spread)
        if narrowed is not None and not self._is_plane(narrowed, int(subject)):
            return np.full(len(labels), positives)
        ends = np.array(labels) - 1
        mass = self._mass(_lengths(x), spread)
        if narrowed is None:
            span = positive_span(x, y)
            found = (x == span[1]).all(axis=1) & span[1].any()
            knows_plane = np.logical_or.accumulate(found)[ends]
        else:
            knows_plane = np.ones(len(labels), dtype=bool)
        # A disk through a single positive point may lie on a plane that has no mass.
        smallest = positives - knows_plane * np.maximum.accumulate(mass * (y > 0))[ends]
        if ties == "first":
            return smallest
        # On each plane, the widest disk that stops short of the nearest negative point.
        blocking = (x @ normals()[: self.planes].T == 0) & (y < 0)[:, None]
        reach = np.where(blocking, mass[:, None], self.plane_mass / self.planes)
        widest = np.minimum.accumulate(reach)[ends]
        worst = np.maximum(smallest, widest[:, int(subject)] - positives)
        if narrowed is None:
            elsewhere = np.delete(widest, int(subject), axis=1).max(axis=1, initial=0)
            no_positive = ~np.logical_or.accumulate(y > 0)[ends]
            worst = np.maximum(worst, no_positive * (positives + elsewhere))
        return worst

    def best_risk(self, narrowed: np.ndarray | None, latent: np.ndarray) -> float:
        spread, radius, subject = latent
        if narrowed is None or self._is_plane(narrowed, int(subject)):
            return 0.0
        return float(self._mass(radius, spread))

    def dimension(self, narrowed: np.ndarray | None) -> int:
        return _dimension(3 if narrowed is None else int(narrowed.any(axis=1).sum()))

    def compatibility(self, x: np.ndarray, latent: np.ndarray) -> tuple[np.ndarray, ...]:
        """E (planes,), and err_p and err_o (tasks, planes), with the subject of these tasks.

        The worst disk of the subject is its whole plane, and another plane's best is empty.
        """
        subject = int(latent[0, -1])
        other = np.arange(self.planes) != subject
        expected = other * self.plane_mass / self.planes
        on_sample = np.outer((x @ normals()[subject] == 0).mean(axis=1), other)
        return expected, np.broadcast_to(expected, on_sample.shape), on_sample

    def log_growth(self, samples: int) -> float:
        """ln τ_H(samples): on points in general position, a disk picks out any two or fewer."""
        return log(1 + samples + comb(samples, 2))

    def bias_log_growths(self, samples: int) -> list[float]:
        return [log(samples + 1)] * self.planes

    def _mass(self, radius: np.ndarray | float, spread: np.ndarray | float) -> np.ndarray:
        """The probability of a disk on one of the planes."""
        beyond = np.maximum(np.square(radius) - self.hole**2, 0)
        return self.plane_mass / self.planes * -np.expm1(-beyond / (2 * np.square(spread)))

    @staticmethod
    def _is_plane(span: np.ndarray, plane: int) -> bool:
        return bool(span[1].any() and not (span @ normals()[plane]).any())


def _lengths(x: np.ndarray) -> np.ndarray:
    return np.linalg.norm(x / STEPS, axis=1)


@cache
def _dimension(rank: int) -> int:
    """The VC dimension of the disks within a span of this rank, by search on {0, 1, 2}³."""
    points = np.array(list(product(range(3), repeat=3)))
    supports = points @ normals().T == 0
    if rank < 3:
        supports = ~points[:, rank:].any(axis=1, keepdims=True)
    squared = (points**2).sum(axis=1)
    return vc_dimension(np.concatenate([supports.T & (squared <= r) for r in np.unique(squared)]))
