"""A finite hypothesis class, written out as a table of labels, and its division into biases."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from transferbounds.core.errors import InputError, suggest

MAX_CELLS = 2**21
"""The most labels (members of biases × points) that a family may list."""


def require_size(members: int, points: int) -> None:
    """Refuses a family whose biases have this many `members` in all, if it passes `MAX_CELLS`."""
    if members * points > MAX_CELLS:
        raise InputError(
            f"The family lists {members:,} concepts on {points:,} points, and the limit is "
            f"{MAX_CELLS:,} labels in all. Use fewer points or fewer concepts."
        )


@dataclass(frozen=True, eq=False)
class Family:
    """A class of concepts on finitely many points, and the biases whose union it is."""

    concepts: np.ndarray
    """The distinct concepts, as Booleans (concepts, points) that are True where the label is +1."""
    biases: tuple[np.ndarray, ...]
    """For each bias, the rows of `concepts` that it holds, in rising order."""
    names: tuple[str, ...]
    """The name of each bias."""

    @classmethod
    def of(cls, biases: Mapping[str, Iterable]) -> "Family":
        """Builds a family from a table (members, points) for each named bias.

        Equal rows are merged.
        """
        tables = [np.asarray(table, dtype=bool) for table in biases.values()]
        rows = np.concatenate(tables)
        require_size(*rows.shape)
        concepts, index = distinct_rows(rows)
        members = np.split(index, np.cumsum([len(table) for table in tables])[:-1])
        return cls(concepts, tuple(np.unique(bias) for bias in members), tuple(biases))

    @property
    def points(self) -> int:
        """The number of points."""
        return self.concepts.shape[1]

    def index(self, name: str) -> int:
        """The number of the bias with this name. An unknown name raises an `InputError`."""
        if name not in self.names:
            raise InputError(f"The family has no bias {name!r}. {suggest(name, self.names)}")
        return self.names.index(name)

    def mask(self, biases: Iterable[int]) -> np.ndarray:
        """Booleans (concepts,) that are True for the members of any of these biases."""
        held = np.zeros(len(self.concepts), dtype=bool)
        for bias in biases:
            held[self.biases[bias]] = True
        return held

    def best(self, losses: np.ndarray) -> np.ndarray:
        """The least loss (..., biases) within each bias, from the losses (..., concepts)."""
        members, starts = self._layout
        return np.minimum.reduceat(losses[..., members], starts, axis=-1)

    def errors(self, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
        """The total weight (..., concepts) of the examples that each concept gets wrong.

        `positive` and `negative` are the weights (..., points) of the labels +1 and −1 at each
        point.
        """
        return positive @ self._negatives + negative @ self._positives

    def distances(self, weights: np.ndarray, concept: np.ndarray) -> np.ndarray:
        """The total of the `weights` (..., points) where each concept differs from `concept`."""
        return self.errors(weights * concept, weights * ~concept)

    def compatibility(self, weights: np.ndarray, subject: int) -> np.ndarray:
        """The compatibility errors (..., biases): how badly each can miss the subject.

        It is the largest, over the subject's concepts, of the distance to the nearest concept of
        the bias. With a distribution (..., points) as `weights` it is the paper's err_p, and with
        the frequencies in a sample it is err_o.
        """
        worst = np.zeros((*weights.shape[:-1], len(self.biases)))
        for concept in self.concepts[self.biases[subject]]:
            np.maximum(worst, self.best(self.distances(weights, concept)), out=worst)
        return worst

    @cached_property
    def _layout(self) -> tuple[np.ndarray, np.ndarray]:
        """The members of all biases in one array, and the position at which each bias starts."""
        return np.concatenate(self.biases), np.cumsum([0, *map(len, self.biases[:-1])])

    @cached_property
    def _positives(self) -> np.ndarray:
        return self.concepts.T.astype(float)

    @cached_property
    def _negatives(self) -> np.ndarray:
        return 1 - self._positives


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of a Boolean table in lexical order, and each row's index among them."""
    # Comparing rows as strings of bytes is much quicker than `np.unique(table, axis=0)`.
    packed = np.ascontiguousarray(np.packbits(table, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, index = np.unique(keys, return_index=True, return_inverse=True)
    return table[first], index
