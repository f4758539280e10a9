"""The tasks of a user's table."""

from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.data.cells import as_text
from transferbounds.data.names import find_column
from transferbounds.data.read import read_table
from transferbounds.data.table_columns import TableColumns
from transferbounds.evaluation.prepare import Prepared, prepare
from transferbounds.features.embedded import EmbeddedValues
from transferbounds.pipeline.kinds.table.at_hand import TABLES
from transferbounds.pipeline.kinds.table.one_pool import resampled
from transferbounds.pipeline.kinds.table.specs import Table
from transferbounds.tasks.rows import Tasks
from transferbounds.tasks.splitting import ROLES, Split


def _embedded(job: Job[Table], frame: pd.DataFrame) -> Iterator[EmbeddedValues]:
    for place, each in enumerate(job.spec.embedded):
        listing = frame if each.values is None else read_table(each.values, [each.column])
        name, listed = find_column(each.column, frame), find_column(each.column, listing)
        first = ~(values := as_text(listing[listed])).duplicated().to_numpy()
        yield EmbeddedValues(name, pd.Index(values[first]), job.embedding(str(place))[first])


def _prepared(job: Job[Table]) -> Prepared:
    spec = job.spec
    task = [spec.task] if isinstance(spec.task, str) else spec.task
    columns = TableColumns(
        task,
        spec.target,
        spec.features,
        categorical=spec.categorical,
        target_type=spec.target_type,
        target_range=spec.target_range,
        order=spec.order,
        predictions=spec.predictions,
        text=[each.column for each in spec.embedded if each.encoder.medium == "text"],
        image=[each.column for each in spec.embedded if each.encoder.medium == "image"],
    )
    split = Split(job.seed, spec.min_rows, spec.split, spec.holdout, spec.fold)
    if spec.population == "source":
        split = replace(split, source_share=spec.reference)
    if (lent := TABLES.get(spec.path)) is None:
        frame = read_table(spec.path, [*task, spec.target])
        return prepare(frame, columns, split, list(_embedded(job, frame)))
    if spec.fold is None:
        return lent.data
    if spec.fold not in lent.folds:
        lent.folds = {spec.fold: prepare(lent.data.rows.frame, columns, split, lent.data.embedded)}
    return lent.folds[spec.fold]


def run(job: Job[Table]) -> TaskSampler:
    spec = job.spec
    if spec.population == "source":
        return resampled(job, _prepared(job))
    if job.role == "truth":
        raise InputError(
            "A table has no truth tasks. Set target.tasks.truth to 0, or factory.population to "
            "source."
        )
    data = _prepared(job)
    if spec.predictions is not None:
        column = find_column(spec.predictions, list(data.rows.frame))
        data = data.with_scores(column, ROLES[-1:] if spec.holdout_only else ROLES)
    # Each role keeps only its own rows, so that the source's file shows nothing of the others.
    tasks = (_whole(job, data) if spec.whole else _large_enough(job, data)).alone()
    most = job.size.support + job.size.queries or None

    def draw(replicate: int, task: int) -> Task:
        order = job.rng("rows", job.role, replicate, task).permutation(sizes[task])
        entries = tasks.starts[task] + (np.sort(order) if tasks.ordered else order)[:most]
        if spec.whole:
            return Task(y=tasks.y[entries], row=tasks.rows[entries], support=len(entries))
        return Task(y=tasks.y[entries], x=tasks.pool[tasks.rows[entries]])

    sizes, source = tasks.sizes, data.tasks["certificate" if spec.split == "none" else "source"]
    meta = {
        "inputs": tasks.pool.shape[1],
        "outcome": asdict(data.outcome),
        "own_source_tasks": len(source),
        "ordered": tasks.ordered,
        "borrowed": tasks.borrowed,
        # A range that the certificate tasks set themselves bounds no new task's loss.
        "bounded": bool(source.classes or spec.target_range or spec.split != "none"),
    }
    if source.classes:
        meta["trivial"] = 1 - np.unique(source.y, return_counts=True)[1].max() / len(source.y)
    return TaskSampler(draw, meta, tasks.pool if spec.whole else None, tasks=len(tasks))


def _whole(job: Job[Table], data: Prepared) -> Tasks:
    if job.role != "source":
        return data.tasks[job.role]
    if job.spec.split == "none":
        return data.tasks["certificate"]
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
