"""The tasks of a user's table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, World
from transferbounds.kinds.table.specs import Table
from transferbounds.learning.prepare import Prepared, TableColumns, prepare
from transferbounds.learning.tasks import Tasks
from transferbounds.tables.read import read_table

_AT_HAND: dict[Path, Prepared] = {}


@contextmanager
def at_hand(path: Path, data: Prepared) -> Iterator[None]:
    """Within the block, the jobs of this process take `data` for the table at `path`."""
    _AT_HAND[path] = data
    try:
        yield
    finally:
        del _AT_HAND[path]


def run(job: Job[Table]) -> World:
    spec = job.spec
    if job.role == "truth":
        raise InputError("A table has no truth tasks. Set target.tasks.truth to 0.")
    layout = TableColumns(
        spec.task,
        spec.target,
        spec.features,
        categorical=spec.categorical,
        target_type=spec.target_type,
        target_range=spec.target_range,
    )
    data = _AT_HAND.get(spec.path) or prepare(
        read_table(spec.path, [spec.task, spec.target]), layout, job.seed, spec.min_rows
    )
    tasks = _whole(job, data) if spec.whole else _large_enough(job, data)
    # Each role keeps only its own rows, so that the source's file shows nothing of the others.
    used, rows = np.unique(tasks.rows, return_inverse=True)
    tasks = replace(tasks, pool=tasks.pool[used], rows=rows)
    most = job.size.support + job.size.queries or None

    def draw(replicate: int, task: int) -> Task:
        order = job.rng("rows", job.role, replicate, task).permutation(sizes[task])
        entries = tasks.starts[task] + order[:most]
        if spec.whole:
            return Task(y=tasks.y[entries], row=tasks.rows[entries], support=len(entries))
        return Task(y=tasks.y[entries], x=tasks.pool[tasks.rows[entries]])

    sizes, source = tasks.sizes, data.tasks["source"]
    meta = {
        "inputs": tasks.pool.shape[1],
        "outcome": asdict(data.outcome),
        "own_source_tasks": len(source),
    }
    if source.classes:
        meta["trivial"] = 1 - np.unique(source.y, return_counts=True)[1].max() / len(source.y)
    return World(draw, meta, tasks.pool if spec.whole else None, tasks=len(tasks))


def _whole(job: Job[Table], data: Prepared) -> Tasks:
    if job.role != "source":
        return data.tasks[job.role]
    both = data.tasks["source"].plus(data.tasks["validation"])
    return both.select(np.arange(min(len(both), job.size.tasks)))


def _large_enough(job: Job[Table], data: Prepared) -> Tasks:
    tasks, rows = data.tasks[job.role], job.size.support + job.size.queries
    if "binary" in job.spec.provides() and tasks.classes != 2:
        raise InputError(
            f"The target {data.outcome.name!r} does not have two classes. Set factory.whole to "
            "true and use table_learner, or set factory.target_type to number."
        )
    able = np.flatnonzero(tasks.sizes >= rows)
    if len(able) < (job.size.tasks if job.role == "source" else 1):
        keys = "factory.tasks or factory.samples"
        raise InputError(
            f"{len(able):,} of the table's {len(tasks):,} {job.role} tasks have {rows:,} rows. "
            f"Lower {keys if job.role == 'source' else 'target.labels or target.queries'}."
        )
    return tasks.select(able[: job.size.tasks])
