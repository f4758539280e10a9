"""A column of texts or images, as the main directions of a pretrained model's features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_text, cell_at

DIRECTIONS = 256
"""The most that are kept. With 64, a target that 150 topics decide is learned clearly worse."""
VARIANCE = 32.0
"""The directions' total variance. A leading one then weighs about as much as a numeric column."""
SAMPLE = 20_000
"""At most about this many distinct values fix the directions."""


@dataclass(frozen=True)
class EmbeddedValues:
    """A model's features `x` (values, width) of the distinct `values` of the column `name`."""

    name: str
    values: pd.Index
    x: np.ndarray

    @property
    def columns(self) -> list[str]:
        return [self.name]

    @property
    def feature_columns(self) -> list[str]:
        return [self.name] * self.x.shape[1]

    @property
    def compact_width(self) -> int:
        return 1

    def compact(self, frame: pd.DataFrame) -> np.ndarray:
        places = self.values.get_indexer(as_text(frame[self.name]))
        if (places < 0).any():
            cell = cell_at(frame[self.name], frame.index[places.argmin()])
            raise InputError(f"{cell} is not among that column's `values`. Add it there.")
        return np.asarray(places[:, None], float)

    def expand(self, compact: np.ndarray) -> np.ndarray:
        return np.asarray(self.x[compact[:, 0].astype(int)])


class Projection(NamedTuple):
    """From a pretrained model's features to the learners' inputs, along their principal axes."""

    centre: np.ndarray
    axes: np.ndarray

    def __call__(self, embedded: EmbeddedValues) -> EmbeddedValues:
        x = (_unit_length(embedded.x) - self.centre) @ self.axes
        return EmbeddedValues(embedded.name, embedded.values, x)


def _unit_length(x: np.ndarray) -> np.ndarray:
    return np.asarray(x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12))


def fit_projection(embedded: EmbeddedValues, training: pd.DataFrame) -> Projection:
    """The principal axes of the distinct values in these rows of training tasks.

    All get the same scale. Standardising each would let hundreds of faint ones drown the few
    that a head can learn from a task's labels, and the table's other columns too.
    """
    used = np.unique(embedded.compact(training)).astype(int)
    x = _unit_length(embedded.x[used[:: 1 + len(used) // SAMPLE]]).astype(float)
    centre = x.mean(0)
    variances, axes = np.linalg.eigh((x - centre).T @ (x - centre) / len(x))
    kept = np.flatnonzero(variances > 1e-10)[::-1][:DIRECTIONS]
    scale = np.sqrt(VARIANCE / (variances[kept].sum() or 1))
    return Projection(centre.astype(np.float32), (axes[:, kept] * scale).astype(np.float32))
