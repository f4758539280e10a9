"""The two parts of a learned metric: whitening within classes, and a pull towards classes."""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_array

from transferbounds.learners.episodic.learned_metric import Metric, kernel, unit
from transferbounds.learners.episodic.settings import MOST_WEIGHTS

# How features are prepared: left as they are, scaled to length 1 (which suits embeddings), or
# standardised column by column (which suits measurements in different units).
Form = Literal["plain", "angles", "columns"]
_MOST_AXES = 768
_RIDGE = 0.03
# The fewest rows that a landmark is the mean of.
_LANDMARK_ROWS = 5
# Each source class gets a code: its mean, with the singular values of all the means raised to this
# power. At 1 the codes are the means themselves, and at 0 they are orthogonal.
_CODE_POWER = 0.4


def _class_means(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    shares = csr_array(((1 / np.bincount(y)[y]).astype(x.dtype), (y, np.arange(len(y)))))
    return np.asarray(shares @ x)


def _leading_axes(x: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(inputs, count): orthonormal, and nearly the span of the first principal axes."""
    sketch = x @ rng.standard_normal((x.shape[1], count), np.float32)
    return np.linalg.qr(x.T @ unit(sketch.T).T)[0]


class Whitening:
    """Finds the axes along which rows vary within their classes `y`, which count from 0."""

    def __init__(self, x: np.ndarray, y: np.ndarray, form: Form, rng: np.random.Generator) -> None:
        self._by_angle, inputs = form == "angles", x.shape[1]
        x = unit(x) if self._by_angle else x
        self._centre = x.mean(axis=0, dtype=np.float64).astype(np.float32)
        x = x - self._centre
        spread = x.std(axis=0, dtype=np.float64)
        if form != "columns":
            spread = np.full(inputs, spread.max())
        scale = (1 / np.where(spread > 0, spread, np.inf)).astype(np.float32)
        x, count = x * scale, min(_MOST_AXES, MOST_WEIGHTS // inputs)
        axes = _leading_axes(x, count, rng) if inputs > count else None
        x = x if axes is None else x @ axes
        within = x - _class_means(x, y)[y]
        variances, turn = np.linalg.eigh((within.T @ within).astype(np.float64))
        turn = turn.astype(np.float32)
        self._variances = np.maximum(variances, 0) / (variances.mean() or 1)
        self._totals = ((x @ turn) ** 2).mean(axis=0)
        self._axes = scale[:, None] * (turn if axes is None else axes @ turn)

    def metric(self, shrinkage: float) -> Metric:
        """The metric that divides each axis by its spread within classes, and has no pull.

        `shrinkage` is first added to the variances, whose mean is 1. So the larger it is, the less
        changes, and ∞ leaves distances as they are.
        """
        weights = 1 / (1 + self._variances / shrinkage)
        weights /= weights @ self._totals or 1
        none = np.empty((0, len(weights)), np.float32)
        projection = self._axes * np.sqrt(weights, dtype=np.float32)
        return Metric(self._by_angle, self._centre, projection, none, none, 0.0)


def _landmarks(z: np.ndarray, y: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Means of separate groups of rows, mostly of one class each, scaled to the rows' length.

    The model file holds its landmarks, and users share that file. Single rows would serve as well,
    but could be read back from it.
    """
    count = max(1, min(most, len(z) // _LANDMARK_ROWS))
    by_class = np.lexsort((rng.random(len(y)), y))
    means = _class_means(z[by_class], np.arange(len(z)) * count // len(z))
    scale = np.sqrt(np.mean(z**2) / (np.mean(means**2) or 1))
    return np.asarray(scale * means, np.float32)


def with_pull(
    metric: Metric, x: np.ndarray, y: np.ndarray, landmarks: int, rng: np.random.Generator
) -> Metric:
    """Regresses a code of each row's class on its kernel with at most so many landmarks.

    Rows of a new class resemble the same few source classes, so their pulls agree.
    """
    z = metric.projected(x)
    left, singular, right = np.linalg.svd(_class_means(z, y), full_matrices=False)
    codes = unit(left * singular**_CODE_POWER)
    points = _landmarks(z, y, landmarks, rng)
    k = kernel(z, points).astype(np.float64)
    # The last term copes with landmarks that coincide.
    normal = k.T @ k + _RIDGE * kernel(points, points) + 1e-4 * np.eye(len(points))
    pulls = solve(normal, k.T @ codes[y], assume_a="pos") @ right
    return replace(metric, landmarks=points, pulls=pulls.astype(np.float32))
