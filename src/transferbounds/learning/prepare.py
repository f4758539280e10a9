"""From a user's table to encoded tasks, split into source, validation and certificate sets."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.learning.encoders.columns import Encoding, fit_encoding
from transferbounds.learning.tasks import Tasks
from transferbounds.tables import limits
from transferbounds.tables.cells import as_text
from transferbounds.tables.names import find_column, fold
from transferbounds.tables.outcome import Outcome, TargetType, fit_outcome, target_text
from transferbounds.tables.read import UNNAMED

VALIDATION_SHARE = 0.2
CERTIFICATE_SHARE = 0.3
ROLES = ("source", "validation", "certificate")


@dataclass(frozen=True)
class TableColumns:
    """What a user says about a table's columns."""

    task: str
    target: str
    features: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    target_type: TargetType = "auto"
    target_range: tuple[float, float] | None = None

    def resolve(self, frame: pd.DataFrame) -> "TableColumns":
        """The same, in the table's own spelling and with every feature listed."""
        columns = list(frame)
        task, target = find_column(self.task, columns), find_column(self.target, columns)
        if task == target:
            raise InputError(f"Column {task!r} cannot be both the task and the target.")
        named, ignored, categorical = (
            {find_column(name, columns) for name in names or ()}
            for names in (self.features, self.ignore, self.categorical)
        )
        for name in sorted(named & {task, target}):
            what = "task" if name == task else "target"
            raise InputError(f"Column {name!r} is the {what}. Take it out of the features.")
        if self.features is None:
            named = {name for name in columns if not name.startswith(UNNAMED)} - {task, target}
        features = sorted(named - ignored, key=lambda name: (fold(name), name))
        categorical |= {name for name in features if frame[name].dtype == "category"}
        declared = [name for name in features if name in categorical]
        return TableColumns(
            task, target, features, (), declared, self.target_type, self.target_range
        )


@dataclass(frozen=True)
class Prepared:
    encoding: Encoding
    outcome: Outcome
    ids: dict[str, list[str]]
    """For each role, the names of its tasks."""
    tasks: dict[str, Tasks]
    compact: np.ndarray
    """The pool's rows before `Encoding.expand`."""
    unlabelled_rows: int
    unnamed_rows: int


def usable_rows(frame: pd.DataFrame, layout: TableColumns) -> tuple[pd.Series, int, int]:
    """The task of each row that has a task and a target, and how many rows lack each."""
    ids, labelled = as_text(frame[layout.task]), target_text(frame[layout.target]) != ""
    named = ids != ""
    for name, filled in ((layout.task, named), (layout.target, labelled)):
        if not filled.any():
            raise InputError(f"Column {name!r} is empty. Check that it is the one you mean.")
    return ids[named & labelled], int((named & ~labelled).sum()), int((~named).sum())


def role_sizes(tasks: int) -> tuple[int, int]:
    """How many of the tasks that can be scored validate, and how many certify."""
    return max(1, int(tasks * VALIDATION_SHARE)), math.ceil(round(tasks * CERTIFICATE_SHARE, 6))


def split_tasks(sizes: pd.Series, seed: int, min_rows: int) -> dict[str, list[str]]:
    """Deal the tasks to roles by their names alone. Those too small to score join the source."""
    order = sorted(sizes.index, key=lambda name: hashlib.sha256(f"{seed}/{name}".encode()).digest())
    large = [name for name, size in sizes[order].items() if size >= min_rows]
    if len(large) < 3:
        third = f"the third largest has {sizes.nlargest(3).iloc[-1]:,}" if len(sizes) > 2 else ""
        raise InputError(
            f"The table has {len(sizes):,} tasks with labelled rows, and {len(large)} with "
            f"{min_rows:,} or more; at least 3 are needed, to learn, to choose and to certify. "
            + (f"Ask for fewer labels ({third} rows), or check" if third else "Check")
            + " that the task column is the right one."
        )
    validation, certificate = role_sizes(len(large))
    held = set(large[: certificate + validation])
    return {
        "source": [name for name in order if name not in held],
        "validation": large[certificate : certificate + validation],
        "certificate": large[:certificate],
    }


def prepare(frame: pd.DataFrame, layout: TableColumns, seed: int, min_rows: int) -> Prepared:
    """Split and encode a table. Nothing about the encoding depends on a held-out task."""
    layout = layout.resolve(frame)
    ids, unlabelled, unnamed = usable_rows(frame, layout)
    frame = frame.loc[ids.index] if len(ids) < len(frame) else frame
    names = split_tasks(ids.value_counts(), seed, min_rows)
    task = pd.Index([name for role in ROLES for name in names[role]]).get_indexer(ids)
    in_source = task < len(names["source"])
    source = frame[in_source]
    outcome = fit_outcome(source, layout.target, layout.target_type, layout.target_range)
    encoding = fit_encoding(source, task[in_source], layout.features or [], layout.categorical)
    y = outcome.encode(frame)

    # Source rows come first, so that their places in the pool ignore the other tasks too.
    order = np.lexsort((_shuffle_keys(task, seed), task))
    compact = encoding.compact(frame)[order]
    rows, firsts = distinct_rows(compact)
    if len(firsts) * encoding.width > limits.ENCODED_CELLS:
        raise InputError(
            f"The table has {len(firsts):,} distinct rows of {encoding.width:,} inputs, with one "
            f"for each category; the limit is {limits.ENCODED_CELLS:,} cells. Leave out the "
            "columns with the most categories, or keep fewer rows of each task."
        )
    compact = compact[firsts]
    pool = encoding.expand(compact)
    everything = Tasks.from_rows(pool, task[order], rows, y[order], len(outcome.classes))
    ends = np.cumsum([len(names[role]) for role in ROLES])
    tasks = {
        role: everything.select(np.arange(end - len(names[role]), end))
        for role, end in zip(ROLES, ends, strict=True)
    }
    return Prepared(encoding, outcome, names, tasks, compact, unlabelled, unnamed)


def distinct_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number among the distinct rows, in order of appearance, and their first places."""
    if not values.shape[1]:
        return np.zeros(len(values), int), np.zeros(1, int)
    rows, _ = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(values), index=False))
    return rows, np.unique(rows, return_index=True)[1]


def _shuffle_keys(task: np.ndarray, seed: int) -> np.ndarray:
    """A random key for each row, from its task and its place in that task alone."""
    places = pd.Series(task).groupby(task).cumcount().to_numpy()
    return pd.util.hash_array(pd.util.hash_array(task + (seed << 32) % 2**62) + places.astype("u8"))
