"""Tasks of unequal size that point into one pool of feature rows, and draws from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from transferbounds.numerics import likelihood

DRAWS = 20
"""The most support sets of one task."""
_SCORED_ROWS = 2048
"""A task gets no further support set once about so many rows of it were scored in all."""
_BATCH_VALUES = 4_000_000


@dataclass(frozen=True)
class Tasks:
    """Several tasks. Each distinct row of features is stored once, as a line of `pool`.

    An *entry* is one row of one task: `rows` gives its line of the pool, and `y` its label. Task i
    owns the entries `starts[i]:starts[i + 1]`.

    With two classes y is ±1, or 0 for a class that training never saw. With more it is the
    class's number, or -1 for an unseen one. With `classes` 0 it is a standardised number.
    Iterating yields each task's `x` (rows, inputs) and `y`.
    """

    pool: np.ndarray
    rows: np.ndarray
    y: np.ndarray
    starts: np.ndarray
    classes: int
    ordered: bool = False
    """Whether a task's labels are its first rows, and not random ones."""
    borrowed: int = 0
    """How many of the last features were learned from the training tasks' targets."""
    amounts: Sequence[tuple[int, float]] = ()
    """For each input that a log scale may suit: its place, and the value that stands for 0."""

    @classmethod
    def from_rows(
        cls, pool: np.ndarray, task: np.ndarray, rows: np.ndarray, y: np.ndarray, classes: int
    ) -> "Tasks":
        """From entries that are sorted by `task`, which counts from 0."""
        return cls(pool, rows, y, np.concatenate([[0], np.cumsum(np.bincount(task))]), classes)

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each task's features (rows, inputs) and labels (rows)."""
        for start, end in pairwise(self.starts):
            yield self.pool[self.rows[start:end]], self.y[start:end]

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def task(self) -> np.ndarray:
        """The task of each entry."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def outputs(self) -> int:
        return likelihood.outputs(self.classes)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each task's mean of these values, of which there is one for each entry."""
        return np.asarray(np.bincount(self.task, values, len(self)) / self.sizes)

    def select(self, tasks: np.ndarray, most: int | None = None) -> "Tasks":
        """These tasks, each cut to its first `most` rows."""
        sizes = self.sizes[tasks] if most is None else np.minimum(self.sizes[tasks], most)
        starts = np.concatenate([[0], np.cumsum(sizes)])
        entries = np.repeat(self.starts[tasks] - starts[:-1], sizes) + np.arange(starts[-1])
        return replace(self, rows=self.rows[entries], y=self.y[entries], starts=starts)

    def alone(self) -> "Tasks":
        """The same, with a pool that holds no other task's rows."""
        used, rows = np.unique(self.rows, return_inverse=True)
        return replace(self, pool=self.pool[used], rows=rows)

    def plus(self, others: "Tasks") -> "Tasks":
        """These tasks and then others of the same pool."""
        starts = np.r_[self.starts, self.starts[-1] + others.starts[1:]]
        rows, y = np.r_[self.rows, others.rows], np.r_[self.y, others.y]
        return replace(self, rows=rows, y=y, starts=starts)

    def in_order_of(self, keys: np.ndarray) -> "Tasks":
        """The same tasks, whose labels are their first rows by these keys, one for each entry."""
        entries = np.lexsort((keys, self.task))
        return replace(self, rows=self.rows[entries], y=self.y[entries], ordered=True)

    def draw(
        self, tasks: np.ndarray, most: int, rng: np.random.Generator, first: int = 0
    ) -> "Batch":
        """Up to `most` rows of each of these tasks: the `first` ones, and others at random."""
        sizes = self.sizes[tasks]
        places = np.tile(np.arange(min(most, sizes.max())), (len(tasks), 1))
        for line in np.flatnonzero(sizes > most):
            places[line, first:] = first + rng.choice(sizes[line] - first, most - first, False)
        present = places < sizes[:, None]
        entries = self.starts[tasks, None] + places * present
        return Batch(self.rows[entries], self.y[entries], present)

    def episodes(
        self, labels: int, draws: int, rng: np.random.Generator, queries: int | None = None
    ) -> Iterator["Episodes"]:
        """Support sets from each task that has more than `labels` rows, in batches.

        All other rows are scored, or at most `queries` of them. The draws depend on the tasks'
        sizes alone, so every learner meets the same ones.
        """
        able = np.flatnonzero(self.sizes > labels)
        draws = 1 if self.ordered or not labels else draws
        if queries is not None:
            yield from self._batches(able, labels, draws, labels + queries, rng)
            return
        # Tasks of like size share a batch, and large ones, whose scores are steady, get few draws.
        # A task's power is the least p for which it has fewer than 2**p rows.
        powers = np.frexp(self.sizes[able])[1]
        for power in np.unique(powers).tolist():
            fewer = int(np.clip(_SCORED_ROWS // 2**power, 1, draws))
            yield from self._batches(able[powers == power], labels, fewer, 2**power, rng)

    def _batches(
        self, able: np.ndarray, labels: int, draws: int, most: int, rng: np.random.Generator
    ) -> Iterator["Episodes"]:
        """Draws a block of tasks at a time, and hands it out in batches that fit in memory.

        The size of a block must not depend on the features. Otherwise a model with one more
        column than its baseline would meet other support sets.
        """
        rows = min(most, self.sizes.max(initial=1))
        block = max(1, _BATCH_VALUES // (rows * draws))
        values = (rows + draws * labels) * (self.pool.shape[1] + 100) + rows * draws * self.outputs
        step = max(1, _BATCH_VALUES // values)
        first_rows = labels if self.ordered else 0
        for start in range(0, len(able), block):
            tasks = able[start : start + block]
            batch = self.draw(tasks, most, rng, first_rows)
            # The rows with the lowest keys are the support. Padding gets the highest.
            keys = rng.random((len(tasks), draws, batch.rows.shape[1])) + ~batch.present[:, None]
            keys[..., :first_rows] = np.arange(-first_rows, 0)
            support = np.argsort(keys, axis=-1)[..., :labels]
            for first in range(0, len(tasks), step):
                part = slice(first, first + step)
                some = Batch(batch.rows[part], batch.y[part], batch.present[part])
                yield Episodes(tasks[part], some, support[part])


@dataclass(frozen=True)
class Batch:
    """Padded tasks. Every array is (tasks, rows)."""

    rows: np.ndarray
    y: np.ndarray
    present: np.ndarray


@dataclass(frozen=True)
class Episodes:
    """Support sets (tasks, draws, labels), as places in a batch whose other rows are queries."""

    tasks: np.ndarray
    batch: Batch
    support: np.ndarray
    unscored: np.ndarray | None = None
    """The places that are no queries, if those are more than the support."""

    def with_fewer_labels(self, labels: int) -> "Episodes":
        """The same queries, with only the first `labels` rows of each support set."""
        return replace(self, support=self.support[..., :labels], unscored=self.support)

    def pick(self, values: np.ndarray) -> np.ndarray:
        """(tasks, rows, ...) -> (tasks, draws, labels, ...)."""
        return values[np.arange(len(self.tasks))[:, None, None], self.support]

    @cached_property
    def queries(self) -> np.ndarray:
        """Whether a row is a query of a draw: (tasks, draws, rows)."""
        mask = np.repeat(self.batch.present[:, None], self.support.shape[1], axis=1)
        unscored = self.support if self.unscored is None else self.unscored
        np.put_along_axis(mask, unscored, False, axis=-1)
        return mask


def support_draws(tasks: int, labels: int, outputs: int) -> int:
    """How many support sets to score in a task: more of them steady a score, and cost time."""
    cost_of_one_set_each = max(1, tasks) * outputs * max(1, labels / 10) ** 2
    return int(np.clip(10_000 / cost_of_one_set_each, 1, DRAWS))
