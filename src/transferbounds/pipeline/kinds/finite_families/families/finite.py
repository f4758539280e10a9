"""A finite hypothesis class split into biases."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from transferbounds.core.errors import InputError, suggest

MAX_CELLS = 2**21
"""The most labels (members of biases × points) that a family may list."""


def require_size(members: int, points: int) -> None:
    if members * points > MAX_CELLS:
        raise InputError(
            f"The family lists {members:,} concepts on {points:,} points, and the limit is "
            f"{MAX_CELLS:,} labels in all. Use fewer points or fewer concepts."
        )


@dataclass(frozen=True, eq=False)
class Family:
    """The class H as a table of distinct concepts, and the biases whose union it is."""

    concepts: np.ndarray
    """(concepts, points), True where the label is +1."""
    biases: tuple[np.ndarray, ...]
    """For each bias, the rows of `concepts` that it holds, in rising order."""
    names: tuple[str, ...]

    @classmethod
    def of(cls, biases: Mapping[str, Iterable]) -> "Family":
        """From a (members, points) table for each bias. Equal rows become one concept."""
        tables = [np.asarray(table, dtype=bool) for table in biases.values()]
        rows = np.concatenate(tables)
        require_size(*rows.shape)
        concepts, index = distinct_rows(rows)
        members = np.split(index, np.cumsum([len(table) for table in tables])[:-1])
        return cls(concepts, tuple(np.unique(bias) for bias in members), tuple(biases))

    @property
    def points(self) -> int:
        return self.concepts.shape[1]

    def index(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"The family has no bias {name!r}. {suggest(name, self.names)}")
        return self.names.index(name)

    def mask(self, biases: Iterable[int]) -> np.ndarray:
        """(concepts,), True for the members of any of these biases."""
        held = np.zeros(len(self.concepts), dtype=bool)
        for bias in biases:
            held[self.biases[bias]] = True
        return held

    def best(self, losses: np.ndarray) -> np.ndarray:
        """(..., concepts) -> (..., biases): the least loss within each bias."""
        members, starts = self._layout
        return np.minimum.reduceat(losses[..., members], starts, axis=-1)

    def errors(self, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
        """(..., points) -> (..., concepts), given the weight of each label at each point."""
        return positive @ self._negatives + negative @ self._positives

    def distances(self, weights: np.ndarray, concept: np.ndarray) -> np.ndarray:
        """(..., points) -> (..., concepts): the weight of the points where `concept` differs."""
        return self.errors(weights * concept, weights * ~concept)

    def compatibility(self, weights: np.ndarray, subject: int) -> np.ndarray:
        """(..., points) -> (..., biases): err(B, K), the worst concept of K at its best in B.

        A distribution as `weights` gives err_p, and the frequencies of a sample give err_o.
        """
        worst = np.zeros((*weights.shape[:-1], len(self.biases)))
        for concept in self.concepts[self.biases[subject]]:
            np.maximum(worst, self.best(self.distances(weights, concept)), out=worst)
        return worst

    @cached_property
    def _layout(self) -> tuple[np.ndarray, np.ndarray]:
        return np.concatenate(self.biases), np.cumsum([0, *map(len, self.biases[:-1])])

    @cached_property
    def _positives(self) -> np.ndarray:
        return self.concepts.T.astype(float)

    @cached_property
    def _negatives(self) -> np.ndarray:
        return 1 - self._positives


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of a Boolean table in lexical order, and the place of each row in them."""
    packed = np.ascontiguousarray(np.packbits(table, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, index = np.unique(keys, return_index=True, return_inverse=True)
    return table[first], index
