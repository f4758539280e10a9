"""The family of disks about the origin of R³ (Example 1, section 4.2 and Lemma 4).

A concept labels +1 the points of one flat disk that is centred at the origin. A bias is a plane
through the origin, and holds the disks of every radius in it.

Coordinates are integers, in units of 1 / STEPS, and so are the normals of the planes. Whether a
point lies on a plane is then a question about integers, with no rounding. Risks are those of the
continuous distributions, from which this lattice differs by less than 1e-6.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import comb, gcd, log

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.counting import vc_dimension
from transferbounds.pipeline.kinds.finite_families.families.environment import (
    CompatibilityErrors,
    DrawnTask,
    Environment,
    Ties,
)

STEPS = 2**32
SPREADS = (1.0, 5.0)
"""Example 1 draws the standard deviation of each task uniformly from this range."""


@cache
def normals() -> np.ndarray:
    """The normal (planes, 3) of each plane with integer coefficients up to 4, shortest first."""
    primitive = [n for n in product(range(-4, 5), repeat=3) if gcd(*n) == 1 and n > (0, 0, 0)]
    return np.array(sorted(primitive, key=lambda n: (np.dot(n, n), n)))


@cache
def _axes() -> np.ndarray:
    """Two orthogonal integer vectors in each plane, as (planes, 2, 3)."""
    first = np.cross(normals(), np.eye(3, dtype=int)[np.abs(normals()).argmin(axis=1)])
    return np.stack([first, np.cross(normals(), first)], axis=1)


def positive_span(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The narrowing of Lemma 4: the span of the points of x (samples, 3) with a positive label.

    It is returned as two rows (2, 3). If the span is a line the second is zero, and if there is no
    positive point both are.
    """
    span = np.zeros((2, 3), dtype=np.int64)
    points = x[y > 0]
    for row in range(2):
        for point in points:
            if not _within(span, point[None])[0]:
                span[row] = point
                break
    return span


def _within(span: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Whether each of the points (rows, 3) lies in the span of the two rows of `span`."""
    # Python's own integers are used, since products of three coordinates would overflow int64.
    first, second = span.astype(object)
    exact = points.astype(object)
    if second.any():
        return exact @ _cross(first, second) == 0
    if first.any():
        return (_cross(exact.T, first).T == 0).all(axis=1)
    return (exact == 0).all(axis=1)


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The cross product along the first axis, for arrays of Python integers."""
    return np.array([a[i] * b[j] - a[j] * b[i] for i, j in [(1, 2), (2, 0), (0, 1)]], dtype=object)


@dataclass(frozen=True)
class Disks(Environment):
    """Tasks on disks. A task's latent vector is (standard deviation, radius, subject).

    Inputs are Gaussian, with a standard deviation that each task draws. A plane has no Gaussian
    mass, so some inputs are put on the planes, equally on each. Unlabelled inputs therefore do not
    reveal the subject. A narrowed class is a span, as `positive_span` returns it.

    Attributes:
        planes: How many of the first planes of `normals()` have mass.
        plane_mass: The share of the inputs that lie on those planes.
        radii: The radii of the subject's disks that a factory may choose from.
        hole: Inputs on a plane are conditioned to lie at least this far from the origin.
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
        # The best disk on another plane is the empty one, whose error is the true disk's mass.
        # That mass is averaged over the standard deviations by the midpoint rule.
        spreads = np.linspace(*SPREADS, 129)[1::2]
        mass = self._mass(np.array(self.radii)[:, None], spreads).mean(axis=1)
        return np.outer(mass, np.arange(self.planes) != subject)

    def draw(self, subject: int, member: int, samples: int, rng: np.random.Generator) -> DrawnTask:
        spread, radius = rng.uniform(*SPREADS), self.radii[member]
        # Each point uses five uniform numbers, so that a longer sample extends a shorter one. Box
        # and
        # Muller's method turns them into a Gaussian point in the plane and a Gaussian height.
        placement, turn, tail, height_turn, height_tail = rng.random((samples, 5)).T
        length_sq = -2 * spread**2 * np.log1p(-tail)
        direction = np.stack([np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)], axis=1)
        height = spread * np.sqrt(-2 * np.log1p(-height_tail)) * np.cos(2 * np.pi * height_turn)
        x = np.rint(STEPS * np.c_[np.sqrt(length_sq)[:, None] * direction, height]).astype(np.int64)
        on_a_plane = placement < self.plane_mass
        if on_a_plane.any():
            # These points are whole multiples of their plane's axes, so they lie exactly on it.
            axes = _axes()[(placement[on_a_plane] / self.plane_mass * self.planes).astype(int)]
            along = np.sqrt(self.hole**2 + length_sq[on_a_plane])[:, None] * direction[on_a_plane]
            multiples = np.rint(STEPS * along / np.linalg.norm(axes, axis=2)).astype(np.int64)
            x[on_a_plane] = np.einsum("sa,sai->si", multiples, axes)
        inside = (x @ normals()[subject] == 0) & (_lengths(x) <= radius)
        return x, np.where(inside, 1, -1).astype(np.int8), np.array([spread, radius, subject])

    def erm_risks(
        self, narrowed: np.ndarray | None, task: DrawnTask, labels: Sequence[int], ties: Ties
    ) -> np.ndarray:
        """ERM takes the smallest disk that fits, or with `worst` the one of highest risk."""
        x, y, (spread, radius, subject) = task
        true_mass = self._mass(radius, spread)
        if narrowed is not None and not self._is_plane(narrowed, int(subject)):
            # No disk that was kept has any mass in common with the true one.
            return np.full(len(labels), true_mass)
        # A running maximum or minimum over the examples, read at `last`, gives its value for each
        # n.
        last = np.array(labels) - 1
        mass_within = self._mass(_lengths(x), spread)
        if narrowed is None:
            # The plane is known from the second independent positive point on. A disk through a
            # single positive point may lie on a plane that has no mass.
            span = positive_span(x, y)
            fixes_plane = (x == span[1]).all(axis=1) & span[1].any()
            knows_plane = np.logical_or.accumulate(fixes_plane)[last]
        else:
            knows_plane = np.ones(len(labels), dtype=bool)
        covered_mass = np.maximum.accumulate(np.where(y > 0, mass_within, 0))[last]
        smallest_disk_risk = true_mass - np.where(knows_plane, covered_mass, 0)
        if ties == "first":
            return smallest_disk_risk

        # On each plane, the widest disk that fits stops just short of the nearest negative point.
        is_negative_on_plane = (x @ normals()[: self.planes].T == 0) & (y < 0)[:, None]
        limits = np.where(is_negative_on_plane, mass_within[:, None], self.plane_mass / self.planes)
        widest_mass = np.minimum.accumulate(limits)[last]
        worst = np.maximum(smallest_disk_risk, widest_mass[:, int(subject)] - true_mass)
        if narrowed is None:
            # Until a positive point is seen, the widest disk on a wrong plane fits too.
            wrong_plane_mass = np.delete(widest_mass, int(subject), axis=1).max(axis=1, initial=0)
            seen_positive = np.logical_or.accumulate(y > 0)[last]
            worst = np.maximum(worst, np.where(seen_positive, 0, true_mass + wrong_plane_mass))
        return worst

    def best_risk(self, narrowed: np.ndarray | None, latent: np.ndarray) -> float:
        spread, radius, subject = latent
        if narrowed is None or self._is_plane(narrowed, int(subject)):
            return 0.0
        return float(self._mass(radius, spread))

    def dimension(self, narrowed: np.ndarray | None) -> int:
        return _dimension(3 if narrowed is None else int(narrowed.any(axis=1).sum()))

    def compatibility(self, x: np.ndarray, latent: np.ndarray) -> CompatibilityErrors:
        """The compatibility error of each plane with the subject of these tasks.

        The subject's worst disk is its whole plane, and the best answer of another plane is empty.
        """
        subject = int(latent[0, -1])
        is_other = np.arange(self.planes) != subject
        expected = is_other * self.plane_mass / self.planes
        on_sample = np.outer((x @ normals()[subject] == 0).mean(axis=1), is_other)
        return CompatibilityErrors(expected, np.broadcast_to(expected, on_sample.shape), on_sample)

    def log_growth(self, samples: int) -> float:
        """ln τ(samples) of the class.

        Of points in general position, a disk holds any two or fewer.
        """
        return log(1 + samples + comb(samples, 2))

    def bias_log_growths(self, samples: int) -> list[float]:
        """ln τ(samples) of each bias.

        Within one plane, a disk holds the points nearest the origin.
        """
        return [log(samples + 1)] * self.planes

    def _mass(self, radius: np.ndarray | float, spread: np.ndarray | float) -> np.ndarray:
        """The probability that an input lies in a disk of this radius on one of the planes."""
        beyond = np.maximum(np.square(radius) - self.hole**2, 0)
        return self.plane_mass / self.planes * -np.expm1(-beyond / (2 * np.square(spread)))

    @staticmethod
    def _is_plane(span: np.ndarray, plane: int) -> bool:
        """Whether `span` is exactly the plane with this number."""
        return bool(span[1].any() and not (span @ normals()[plane]).any())


def _lengths(x: np.ndarray) -> np.ndarray:
    """The distance of each point from the origin, in real units."""
    return np.linalg.norm(x / STEPS, axis=1)


@cache
def _dimension(rank: int) -> int:
    """The VC dimension of the disks within a span of this rank, by a search on {0, 1, 2}³."""
    points = np.array(list(product(range(3), repeat=3)))
    supports = points @ normals().T == 0
    if rank < 3:
        supports = ~points[:, rank:].any(axis=1, keepdims=True)
    squared = (points**2).sum(axis=1)
    return vc_dimension(np.concatenate([supports.T & (squared <= r) for r in np.unique(squared)]))
