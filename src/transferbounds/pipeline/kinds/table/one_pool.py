"""A table's tasks as a population of their own: every role draws from one pool of them.

The encoding is fitted to reference tasks, which are never drawn. So given those, all roles' tasks
are independent and alike, and so are a task's rows.
"""

from dataclasses import asdict
from typing import Any

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.data.target import Target
from transferbounds.evaluation.table_split import TableSplit
from transferbounds.pipeline.kinds.table.specs import Table
from transferbounds.pipeline.kinds.table.stored import range_width
from transferbounds.tasks.rows import Tasks


def _task_means(tasks: Tasks, values: np.ndarray) -> np.ndarray:
    return np.bincount(tasks.task, values) / tasks.sizes


def _binary(tasks: Tasks, outcome: Target) -> dict[str, Any]:
    """Guessing is each task's commoner class."""
    if tasks.classes != 2 or not tasks.y.all():
        raise InputError(
            f"The target {outcome.name!r} does not have two classes. Merge its classes into two, "
            "or set factory.target_type to number."
        )
    return {"trivial": float((1 - np.abs(_task_means(tasks, tasks.y))).mean() / 2)}


def _numeric(tasks: Tasks, clip: float) -> dict[str, Any]:
    """The theorems' loss reaches 1 at an error of `clip`. Guessing is each task's mean."""
    errors = (tasks.y - _task_means(tasks, tasks.y)[tasks.task]) / clip
    trivial = float(_task_means(tasks, np.minimum(1, errors**2)).mean())
    return {"clip": clip, "trivial": trivial}


def resampled(job: Job[Table], split: TableSplit) -> TaskSampler:
    tasks = split.certificate.alone()

    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        chosen, count = rng.integers(len(tasks)), job.size.support + job.size.queries
        entries = tasks.starts[chosen] + rng.integers(tasks.sizes[chosen], size=count)
        return Task(y=tasks.y[entries], row=tasks.rows[entries])

    meta = {
        "inputs": tasks.pool.shape[1],
        "outcome": asdict(split.target),
        "one_population": True,
        "population": f"{len(tasks):,} of the table's tasks, on their {len(tasks.y):,} rows",
    }
    if "binary" in job.spec.provides():
        meta |= _binary(tasks, split.target)
    else:
        meta |= _numeric(tasks, range_width(split.target, split.source) / split.target.scale)
    return TaskSampler(draw, meta, tasks.pool)
