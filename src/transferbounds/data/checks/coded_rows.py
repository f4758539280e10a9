"""A table's usable rows as arrays, for the checks that compare rows with one another."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class CodedColumn:
    """A column in which equal cells have equal codes."""

    name: str
    codes: np.ndarray
    """Each row's place in `values`."""
    values: np.ndarray
    """The distinct numbers, with NaN for a gap, or the distinct texts, with "" for a gap."""

    @classmethod
    def of(cls, name: str, cells: np.ndarray | pd.Series) -> "CodedColumn":
        """From floats, or from a column of text."""
        codes, values = pd.factorize(cells, use_na_sentinel=False)
        return cls(name, codes.astype(np.int32), np.asarray(values))

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind == "f"

    @property
    def cells(self) -> np.ndarray:
        """Each row's value."""
        return np.asarray(self.values[self.codes])

    @property
    def gaps(self) -> np.ndarray:
        """Whether each row has no value."""
        is_gap = np.isnan(self.values) if self.is_numeric else self.values == ""
        return np.asarray(is_gap[self.codes])

    @property
    def chance_to_match(self) -> float:
        """That two different rows have the same value."""
        counts, rows = np.bincount(self.codes).astype(float), len(self.codes)
        return float((counts * (counts - 1)).sum() / max(rows * (rows - 1), 1))

    def hashes(self, salt: int) -> np.ndarray:
        """A random number for each row's value. Summed over columns, they identify a whole row."""
        rng = np.random.default_rng(salt)
        return np.asarray(rng.integers(2**64, size=len(self.values), dtype=np.uint64)[self.codes])

    def take(self, rows: np.ndarray) -> "CodedColumn":
        """These `rows`, with only the values that they hold."""
        codes, used = pd.factorize(self.codes[rows])
        return replace(self, codes=codes.astype(np.int32), values=self.values[used])


@dataclass(frozen=True)
class CodedRows:
    """The rows that have a task and a target, in the file's order."""

    lines: pd.Index
    task: CodedColumn
    target: CodedColumn
    features: list[CodedColumn]

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many rows each task has."""
        return np.bincount(self.task.codes)

    def take(self, rows: np.ndarray) -> "CodedRows":
        """These `rows`, in the order given."""
        features = [column.take(rows) for column in self.features]
        return CodedRows(self.lines[rows], self.task.take(rows), self.target.take(rows), features)

    def sample(self, most: int, per_task: int) -> "CodedRows":
        """About `most` rows: the first `per_task` of each of some random tasks."""
        if len(self) <= most:
            return self
        order = np.random.default_rng(0).permutation(len(self.sizes))
        sizes = np.minimum(self.sizes[order], per_task)
        rows = np.flatnonzero(np.isin(self.task.codes, order[np.cumsum(sizes) - sizes < most]))
        task = pd.Series(self.task.codes[rows])
        return self.take(rows[task.groupby(task).cumcount() < per_task])

    def varies_within_tasks(self, column: CodedColumn) -> bool:
        """Whether some task holds two different values of the `column`."""
        one_of_each_task = np.zeros(len(self.task.values), column.codes.dtype)
        one_of_each_task[self.task.codes] = column.codes
        return bool((one_of_each_task[self.task.codes] != column.codes).any())

    def keys(self, columns: Iterable[CodedColumn]) -> np.ndarray:
        """A number for each row, which rows share if they are equal in all these columns."""
        total = np.zeros(len(self), np.uint64)
        for place, column in enumerate(columns):
            total += column.hashes(salt=place + 2)
        return total

    @cached_property
    def task_keys(self) -> np.ndarray:
        """Added to `keys`, these part the rows of different tasks."""
        return self.task.hashes(salt=0)

    @cached_property
    def target_keys(self) -> np.ndarray:
        """Added to `keys`, these part the rows of different targets."""
        return self.target.hashes(salt=1)

    def name_lines(self, *rows: int) -> str:
        """As in `lines 2 and 3`."""
        return f"{self.lines.name or 'row'}s {' and '.join(str(self.lines[row]) for row in rows)}"

    def name_task(self, row: int) -> str:
        """The task of this row, in quotes."""
        return repr(self.task.values[self.task.codes[row]])


def group_sizes(keys: np.ndarray) -> np.ndarray:
    """How often each distinct key occurs."""
    ordered = np.sort(keys)
    starts = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    return np.diff(starts, prepend=0, append=len(keys))


def equal_pairs(keys: np.ndarray) -> int:
    """How many pairs of rows have the same key."""
    sizes = group_sizes(keys)
    return int((sizes * (sizes - 1)).sum() // 2)


def is_repeat(keys: np.ndarray) -> np.ndarray:
    """Whether an earlier row has the same key."""
    return np.asarray(pd.Series(keys).duplicated())
