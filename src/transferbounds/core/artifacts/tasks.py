"""The factory's table: written and read a row group at a time, so any size streams.

A row is one sample: `replicate`, `task`, `split`, its features `x` or a pool `row`, and `y`.
A task's first row carries its `latent` vector, if any. A pool comes first, as replicate -1.
A row group holds whole tasks of one replicate.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from transferbounds.core.artifacts.files import open_verified, writing
from transferbounds.core.errors import InputError
from transferbounds.core.metadata import meta_of
from transferbounds.core.specs import Size

_GROUP_VALUES = 1 << 22
_SPLITS = ("support", "query", "pool")


@dataclass(frozen=True)
class Task:
    """One task's samples, support first: `x` (samples, inputs), or else `row` of the pool."""

    y: np.ndarray | None = None
    x: np.ndarray | None = None
    row: np.ndarray | None = None
    # Hidden parameters, for exact truths. No learner may read them.
    latent: np.ndarray | None = None
    # How many samples are support, where that is not what the job asked for.
    support: int | None = None


@dataclass(frozen=True)
class TaskSampler:
    """What a factory returns. `draw(replicate, task)` gives one task."""

    draw: Callable[[int, int], Task]
    meta: dict[str, Any] = field(default_factory=dict)
    pool: np.ndarray | None = None
    pool_y: np.ndarray | None = None
    # How many tasks there are, where the data decide that.
    tasks: int | None = None


@dataclass(frozen=True)
class Samples:
    """Samples of several tasks: (tasks, samples, ...) with the support first, or flat.

    Flat arrays have one axis of samples, and `task` and `is_support` tell them apart.
    `y` is float64, NaN where unlabelled. `latent` is (tasks, values) in both forms.
    """

    task: np.ndarray
    is_support: np.ndarray
    y: np.ndarray
    # Features, or else numbers of rows of `pool`.
    stored: np.ndarray
    pool: np.ndarray | None
    latent: np.ndarray | None

    @cached_property
    def x(self) -> np.ndarray:
        return self.stored if self.pool is None else self.pool[self.stored]

    @property
    def row(self) -> np.ndarray | None:
        return None if self.pool is None else self.stored

    @property
    def support(self) -> int:
        """Support samples of each task. `x[:, support:]` are its queries."""
        return int(self.is_support[0].sum())


def _lists(matrix: np.ndarray) -> pa.Array:
    """A column with each row of the matrix as a list."""
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    values = pa.array(np.ascontiguousarray(matrix).ravel())
    # Parquet reads values that cannot be null about twice as fast.
    return pa.ListArray.from_arrays(offsets, values, pa.list_(pa.field("item", values.type, False)))


def _inputs(task: Task) -> np.ndarray:
    inputs, axes = (task.row, 1) if task.x is None else (task.x, 2)
    if inputs is None or np.ndim(inputs) != axes or not len(inputs):
        raise InputError("A task needs x of shape (samples, inputs), or row of shape (samples,).")
    if task.y is not None and np.shape(task.y) != (len(inputs),):
        raise InputError(f"A task has {len(inputs)} samples, but y of shape {np.shape(task.y)}.")
    return np.asarray(inputs)


def _splits(codes: np.ndarray) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int8), _SPLITS)


def _row_group(replicate: int, first: int, tasks: Sequence[Task], support: int) -> dict[str, Any]:
    inputs = [_inputs(task) for task in tasks]
    sizes = np.array([len(part) for part in inputs])
    starts = np.cumsum(sizes) - sizes
    supports = [support if task.support is None else task.support for task in tasks]
    labels = [
        np.full(size, np.nan) if task.y is None else task.y
        for task, size in zip(tasks, sizes, strict=True)
    ]
    stored = np.concatenate(inputs)
    columns = {
        "replicate": np.full(len(stored), replicate, np.int32),
        "task": np.repeat(np.arange(first, first + len(tasks), dtype=np.int32), sizes),
        "split": _splits(np.arange(len(stored)) >= np.repeat(starts + supports, sizes)),
        "y": pa.array(np.concatenate(labels, dtype=np.float64), from_pandas=True),
        **({"x": _lists(stored)} if stored.ndim == 2 else {"row": stored.astype(np.int32)}),
    }
    if tasks[0].latent is not None:
        latent = np.stack([np.ravel(np.asarray(task.latent, np.float64)) for task in tasks])
        owner = np.full(len(stored), -1)
        owner[starts] = np.arange(len(tasks))
        columns["latent"] = _lists(latent).take(pa.array(owner, mask=owner < 0))
    return columns


def _row_groups(sampler: TaskSampler, size: Size, replicates: int) -> Iterator[dict[str, Any]]:
    count = size.tasks if sampler.tasks is None else sampler.tasks
    for replicate in range(replicates):
        waiting: list[Task] = []
        values = 0
        for index in range(count):
            waiting.append(sampler.draw(replicate, index))
            inputs = _inputs(waiting[-1])
            values += inputs.size + 4 * len(inputs)
            if values >= _GROUP_VALUES or index == count - 1:
                yield _row_group(replicate, index + 1 - len(waiting), waiting, size.support)
                waiting, values = [], 0


def _pool_group(pool: np.ndarray, classes: np.ndarray | None) -> dict[str, Any]:
    minus_ones = np.full(len(pool), -1, np.int32)
    return {
        "replicate": minus_ones,
        "task": minus_ones,
        "split": _splits(np.full(len(pool), _SPLITS.index("pool"))),
        "y": pa.nulls(len(pool), pa.float64()) if classes is None else classes.astype(np.float64),
        "row": np.arange(len(pool), dtype=np.int32),
        "x": _lists(pool),
    }


def _has_few_values(x: pa.Array | None) -> bool:
    """Whether x has few distinct values, which a dictionary stores in half the time and space."""
    return (
        x is not None and len(np.unique(x.values[: 1 << 14].to_numpy(zero_copy_only=False))) <= 256
    )


def write_tasks(
    path: Path, sampler: TaskSampler, size: Size, replicates: int, record: Mapping[str, Any]
) -> None:
    groups = _row_groups(sampler, size, replicates)
    first = [] if sampler.pool is None else [_pool_group(sampler.pool, sampler.pool_y)]
    try:
        first.append(next(groups))
    except StopIteration:
        raise InputError("The factory has no task for this role. Give it more data.") from None
    schema = pa.unify_schemas([pa.table(columns).schema for columns in first])
    dictionary_columns = ["replicate", "task", "split", "y"]
    if sampler.pool is None and _has_few_values(first[0].get("x")):
        dictionary_columns.append("x.list.element")
    with writing(
        path, schema, record, use_dictionary=dictionary_columns, write_statistics=["replicate"]
    ) as writer:
        for columns in chain(first, groups):
            rows = len(columns["task"])
            filled = [columns.get(f.name, pa.nulls(rows, f.type)) for f in schema]
            writer.write_table(pa.table(filled, schema=schema), row_group_size=rows)


def _matrix(column: pa.ChunkedArray) -> np.ndarray:
    values = column.combine_chunks().flatten().to_numpy(zero_copy_only=False, writable=True)
    return np.asarray(values.reshape(len(column) - column.null_count, -1))


def _digest(*arrays: np.ndarray | None) -> bytes:
    digest = hashlib.sha256()
    for array in arrays:
        if array is not None:
            digest.update(f"{array.dtype} {array.shape}".encode())
            digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


class TaskFile:
    """One role's tasks, in every replicate."""

    def __init__(self, path: Path) -> None:
        self._file, record = open_verified(path)
        self.meta: dict[str, Any] = meta_of(record)
        self._groups: dict[int, list[int]] = {}
        for index in range(self._file.num_row_groups):
            replicate = self._file.metadata.row_group(index).column(0).statistics.min
            self._groups.setdefault(replicate, []).append(index)
        self.pool: np.ndarray | None = None
        self.pool_y: np.ndarray | None = None
        if -1 in self._groups:
            table = self._file.read_row_groups(self._groups[-1], ["x", "y"], use_threads=False)
            self.pool, self.pool_y = _matrix(table["x"]), np.array(table["y"])

    def replicate(self, replicate: int) -> Samples:
        """All tasks of a replicate, task axis first. They must be of one size."""
        return self._stacked(self._read(self._groups[replicate]))

    def flat(self, replicate: int) -> Samples:
        """All samples of a replicate along one axis, for tasks of any sizes."""
        return self._read(self._groups[replicate])

    def sizes(self, replicate: int) -> np.ndarray:
        """How many samples each task has."""
        table = self._file.read_row_groups(self._groups[replicate], ["task"], use_threads=False)
        return np.bincount(np.array(table["task"]))

    def blocks(self, replicate: int) -> int:
        """The number of blocks in which a replicate can be read."""
        return len(self._groups[replicate])

    def block(self, replicate: int, index: int) -> Samples:
        """Some whole tasks of a replicate: a few million values at most, or else one task."""
        return self._stacked(self._read([self._groups[replicate][index]]))

    def replicate_digest(self, replicate: int) -> str:
        """A digest of all that a replicate's tasks hold, apart from the pool."""
        digest = hashlib.sha256()
        for group in self._groups[replicate]:
            part = self._read([group])
            digest.update(_digest(part.task, part.is_support, part.y, part.stored, part.latent))
        return digest.hexdigest()

    def pool_digest(self) -> str:
        return _digest(self.pool, self.pool_y).hex()

    def _read(self, groups: list[int]) -> Samples:
        table = self._file.read_row_groups(groups, use_threads=False)
        split = table["split"].unify_dictionaries().combine_chunks()
        is_support = np.array([name == "support" for name in split.dictionary.to_pylist()])
        return Samples(
            task=np.array(table["task"]),
            is_support=is_support[split.indices.to_numpy()],
            y=np.array(table["y"]),
            stored=_matrix(table["x"]) if self.pool is None else np.array(table["row"], np.int64),
            pool=self.pool,
            latent=_matrix(table["latent"]) if "latent" in table.column_names else None,
        )

    @staticmethod
    def _stacked(flat: Samples) -> Samples:
        """The same samples, with an axis of tasks first."""
        sizes = np.bincount(flat.task - flat.task[0])
        if (sizes != sizes[0]).any():
            raise InputError("This kind needs tasks of one size. Set the factory's `samples`.")
        task, is_support, y, stored = (
            array.reshape(len(sizes), -1, *array.shape[1:])
            for array in (flat.task, flat.is_support, flat.y, flat.stored)
        )
        return Samples(task, is_support, y, stored, flat.pool, flat.latent)
