"""The learned metric: a map of the features, fitted in closed form, and then a simple head.

The map has two parts. A projection shrinks the directions in which a class varies. A pull then
moves each row towards the source classes that it resembles, so that rows of one new class, which
resemble the same ones, move closer together. `metric_parts` fits the two, and `metric_choice`
chooses how strong each is.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from transferbounds.learners.episodic.logistic_probe import LogisticProbe
from transferbounds.learners.episodic.nearest_mean import (
    NearestMean,
    class_shares,
    members,
    only_present,
)
from transferbounds.learners.protocols import Support

_ROWS_AT_ONCE = 2048
# With at least this many features, a task with several rows of a class gets the logistic probe,
# which can use their spread. With fewer, its penalty blurs a class that lies between others.
_WIDE = 32


def unit(x: np.ndarray) -> np.ndarray:
    """The rows scaled to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...w,...w->...", x, x))[..., None]
    return np.asarray(x / np.where(lengths > 0, lengths, 1))


def kernel(z: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """The Gaussian kernel (rows, landmarks). Its width suits a mean squared length of 1."""
    exponent = z @ landmarks.T
    exponent -= (z**2).sum(axis=1)[:, None] / 2
    exponent -= (landmarks**2).sum(axis=1) / 2
    return np.asarray(np.exp(np.minimum(exponent, 0, out=exponent), out=exponent))


def nearest(support: Support, queries: np.ndarray, by_angle: bool) -> np.ndarray:
    """Scores by the distance to each class's mean, or by the cosine with it."""
    if not by_angle:
        return NearestMean().adapt(support, queries)
    means = unit(class_shares(support.y) @ support.x)
    return only_present(queries @ means.swapaxes(1, 2), support.y)


@dataclass(frozen=True)
class Metric:
    # Whether only the direction of a row counts, before the map and after it.
    by_angle: bool
    centre: np.ndarray
    # (inputs, width)
    projection: np.ndarray
    # Both (landmarks, width): points among the projected source rows, and the direction in which
    # each pulls a row that is near it.
    landmarks: np.ndarray
    pulls: np.ndarray
    # How far a row is pulled.
    reach: float

    def projected(self, x: np.ndarray) -> np.ndarray:
        z = ((unit(x) if self.by_angle else x) - self.centre) @ self.projection
        return unit(z) if self.by_angle else np.asarray(z)

    def direction(self, z: np.ndarray) -> np.ndarray:
        """The unit vector along which each projected row is pulled."""
        return unit(kernel(z, self.landmarks) @ self.pulls)

    def embed(self, x: np.ndarray) -> np.ndarray:
        found = np.empty((len(x), self.projection.shape[1]), np.float32)
        for at in range(0, len(x), _ROWS_AT_ONCE):
            z = self.projected(x[at : at + _ROWS_AT_ONCE])
            found[at : at + _ROWS_AT_ONCE] = z + self.reach * self.direction(z)
        return unit(found) if self.by_angle else found

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        scores = nearest(support, queries, self.by_angle)
        if queries.shape[2] >= _WIDE:
            several = members(support.y).sum(axis=2).max(axis=1) > 1
            if several.any():
                own = Support(support.x[several], support.y[several])
                probed = LogisticProbe().adapt(own, queries[several])
                scores[several, :, : probed.shape[2]] = probed
        return scores

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(
            by_angle=bool(arrays["by_angle"]),
            centre=arrays["centre"],
            projection=arrays["projection"],
            landmarks=arrays["landmarks"],
            pulls=arrays["pulls"],
            reach=float(arrays["reach"]),
        )
