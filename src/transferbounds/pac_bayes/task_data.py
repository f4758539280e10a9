"""The rows of all tasks in one tensor, and the ways to pick some of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

# The class of a row whose label its task's support lacks. No head ever answers it.
UNKNOWN = -1
# The class of the padding that fills a short task in a block.
PADDING = -2
_BLOCK_ROWS = 4096


def class_numbers(y: np.ndarray, labels: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes of the first `labels` rows, and each row's place among them."""
    classes = np.unique(y[:labels])
    places = np.searchsorted(classes, y).clip(max=len(classes) - 1)
    return classes, np.where(classes[places] == y, places, UNKNOWN)


@dataclass(frozen=True)
class Block:
    """Rows of several tasks, support first."""

    tasks: Tensor
    """(tasks,) The number of each task."""
    rows: Tensor
    """(tasks, rows) Places in `TaskData.x`."""
    y: Tensor
    """(tasks, rows) Classes, which may be `UNKNOWN` or `PADDING`."""


@dataclass(frozen=True)
class TaskData:
    """Tasks of any sizes. Each numbers its classes from 0, in the sorted order of its support."""

    x: Tensor
    y: Tensor
    rows: Tensor
    """The places in `x` and `y` of all tasks' rows, one task after another."""
    sizes: Tensor
    labels: int
    """The size of each task's support."""
    classes: int
    """The most classes that a support has."""

    @classmethod
    def of(cls, x: Tensor, y: Sequence[np.ndarray], labels: int) -> Self:
        """From the inputs of all tasks, one task after another, and each task's labels."""
        numbers = torch.from_numpy(np.concatenate([class_numbers(each, labels)[1] for each in y]))
        sizes = torch.tensor([len(each) for each in y])
        return cls(x, numbers, torch.arange(len(x)), sizes, labels, int(numbers.max()) + 1)

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def scored(self) -> Tensor:
        """How many rows each task has beyond its support."""
        return self.sizes - self.labels

    def to(self, device: str) -> Self:
        """With the inputs on this device. The bookkeeping stays on the CPU."""
        return replace(self, x=self.x.to(device))

    def block(self, tasks: Tensor, places: Tensor | None = None) -> Block:
        """The rows at these `places` (tasks, rows) within each task, or else all their rows."""
        sizes = self.sizes[tasks, None]
        if places is None:
            places = torch.arange(int(sizes.max())).expand(len(tasks), -1)
        starts = self.sizes.cumsum(0)[tasks, None] - sizes
        rows = self.rows[starts + places.minimum(sizes - 1)]
        return Block(tasks, rows, self.y[rows].masked_fill(places >= sizes, PADDING))

    def blocks(self) -> Iterator[Block]:
        """All tasks with all their rows, a few thousand rows at a time."""
        by_size = self.sizes.argsort(descending=True, stable=True)
        start = 0
        while start < len(self):
            count = max(1, _BLOCK_ROWS // int(self.sizes[by_size[start]]))
            yield self.block(by_size[start : start + count])
            start += count

    def guessing_error(self) -> float:
        """The mean error of guessing among the most common classes of each task's support."""
        errors = []
        for y in self.y[self.rows].split(self.sizes.tolist()):
            counts = y[: self.labels].bincount()
            guesses = (counts == counts.max()).nonzero()
            errors.append(1 - float((y[self.labels :] == guesses).double().mean()))
        return float(np.mean(errors))

    def split_at(self, counts: Sequence[int]) -> tuple[Self, Self]:
        """So many of each task's first scored rows, and its others. Both parts keep the support.

        The first part leaves out the tasks that give it no row.
        """
        first, second = [], []
        for rows, count in zip(self.rows.split(self.sizes.tolist()), counts, strict=True):
            if count:
                first.append(rows[: self.labels + count])
            second.append(torch.cat([rows[: self.labels], rows[self.labels + count :]]))
        return self._with(first), self._with(second)

    def split_tasks(self, share: float, rng: np.random.Generator) -> tuple[Self, Self]:
        """A random `share` of the tasks, and the others."""
        tasks = self.rows.split(self.sizes.tolist())
        first, second = np.split(rng.permutation(len(self)), [int(share * len(self))])
        return self._with([tasks[i] for i in first]), self._with([tasks[i] for i in sorted(second)])

    def _with(self, tasks: Sequence[Tensor]) -> Self:
        sizes = torch.tensor([len(rows) for rows in tasks], dtype=torch.long)
        return replace(self, rows=torch.cat([self.rows[:0], *tasks]), sizes=sizes)


def dealt(y: Tensor, generator: torch.Generator) -> Tensor:
    """A random order (tasks, rows) in which each row trades places only within its class."""
    by_class = y.argsort(dim=1, stable=True)
    shuffled = (y + torch.rand(y.shape, generator=generator, dtype=torch.float64)).argsort(dim=1)
    return torch.empty_like(by_class).scatter_(1, by_class, shuffled)
