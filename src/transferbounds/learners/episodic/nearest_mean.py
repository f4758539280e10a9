"""The nearest class mean."""

from collections.abc import Mapping
from typing import Self

import numpy as np

from transferbounds.learners.protocols import Support


def members(y: np.ndarray, dtype: np.dtype | type = np.float32) -> np.ndarray:
    """(tasks, classes, labels): 1 where a label is of that class, for the classes 0 to y.max()."""
    return (y[:, None, :] == np.arange(int(y.max()) + 1)[:, None]).astype(dtype)


def class_shares(y: np.ndarray) -> np.ndarray:
    """(tasks, classes, labels): the weights that average over each class."""
    found = members(y)
    return found / np.maximum(found.sum(axis=2, keepdims=True), 1)


def only_present(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Gives -inf to each class of which a task's support has no row."""
    absent = np.logical_not(members(y, bool).any(axis=2))
    return np.where(absent[:, None], -np.inf, scores) if absent.any() else scores


class NearestMean:
    """A logit is minus the squared distance to the class's mean, up to a constant of the query."""

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        means = class_shares(support.y) @ support.x
        # Measured from one row, so that features far from 0 do not cancel in the squares.
        origin = support.x[:, :1]
        moved = means - origin
        scores = queries @ (2 * moved).swapaxes(1, 2)
        scores -= np.einsum("tcw,tcw->tc", moved, means + origin)[:, None]
        return only_present(scores, support.y)

    def arrays(self) -> dict[str, np.ndarray]:
        return {}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls()
