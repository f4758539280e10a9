"""The tasks of a user's table."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.data.cells import as_text
from transferbounds.data.checks import Checks, check_table
from transferbounds.data.names import find_column
from transferbounds.data.read import read_table
from transferbounds.data.table_columns import TableColumns
from transferbounds.evaluation.table_split import TableSplit, split_table
from transferbounds.features.embedded import EmbeddedValues
from transferbounds.pipeline.kinds.table.one_pool import resampled
from transferbounds.pipeline.kinds.table.specs import Table
from transferbounds.pipeline.kinds.table.stored import range_width
from transferbounds.tasks.rows import Tasks
from transferbounds.tasks.splitting import SplitRule


def _embedded(job: Job[Table], frame: pd.DataFrame) -> Iterator[EmbeddedValues]:
    for place, each in enumerate(job.spec.embedded):
        listing = frame if each.values is None else read_table(each.values, [each.column])
        name, listed = find_column(each.column, frame), find_column(each.column, listing)
        first = ~(values := as_text(listing[listed])).duplicated().to_numpy()
        yield EmbeddedValues(name, pd.Index(values[first]), job.embedding(str(place))[first])


def _split(job: Job[Table]) -> TableSplit:
    spec = job.spec
    columns = TableColumns(
        task=[spec.task] if isinstance(spec.task, str) else spec.task,
        target=spec.target,
        features=spec.features,
        categorical=spec.categorical,
        target_type=spec.target_type,
        target_range=spec.target_range,
        order=spec.order,
        predictions=spec.predictions,
        text=[each.column for each in spec.embedded if each.encoder.medium == "text"],
        image=[each.column for each in spec.embedded if each.encoder.medium == "image"],
    )
    rule = SplitRule(
        job.seed,
        spec.min_rows,
        rule=spec.split,
        holdout=spec.holdout,
        fold=spec.fold,
        source_share=spec.reference if spec.population == "source" else None,
        train_share=spec.train_share,
        loss=spec.loss,
    )
    frame = read_table(spec.path, [*columns.task, columns.target])
    embedded = list(_embedded(job, frame))
    split = split_table(check_table(frame, columns, Checks(spec.allow)), columns, rule, embedded)
    return split.with_predictions(columns.resolve(frame).predictions, spec.holdout_only, spec.rival)


def run(job: Job[Table]) -> TaskSampler:
    spec = job.spec
    if spec.population == "source":
        return resampled(job, _split(job))
    if job.role == "truth":
        raise InputError(
            "A table has no truth tasks. Set target.tasks.truth to 0, or factory.population to "
            "source."
        )
    split = _split(job)
    # Each role keeps only its own rows, so that the source's file shows nothing of the others.
    tasks = (_whole(job, split) if spec.whole else _large_enough(job, split)).alone()
    most = job.size.support + job.size.queries or None

    def draw(replicate: int, task: int) -> Task:
        # The split has shuffled the rows, and the first replicate keeps them as `certify` has them.
        order = np.arange(tasks.sizes[task])
        if replicate and not tasks.ordered:
            order = job.rng("rows", job.role, replicate, task).permutation(order)
        entries = tasks.starts[task] + order[:most]
        if spec.whole:
            return Task(y=tasks.y[entries], row=tasks.rows[entries], support=len(entries))
        return Task(y=tasks.y[entries], x=tasks.pool[tasks.rows[entries]])

    source = split.certificate if spec.split == "none" else split.source
    meta = {
        "inputs": tasks.pool.shape[1],
        "outcome": asdict(split.target),
        "width": range_width(split.target, source),
        "own_source_tasks": len(source),
        "ordered": tasks.ordered,
        "borrowed": tasks.borrowed,
        "amounts": tasks.amounts,
        "bounded": bool(source.classes or spec.target_range),
    }
    if source.classes:
        meta["trivial"] = 1 - np.unique(source.y, return_counts=True)[1].max() / len(source.y)
    return TaskSampler(draw, meta, tasks.pool if spec.whole else None, tasks=len(tasks))


def _whole(job: Job[Table], split: TableSplit) -> Tasks:
    if job.role != "source":
        return split.of_role(job.role)
    if job.spec.split == "none":
        return split.certificate
    return split.training.select(np.arange(min(len(split.training), job.size.tasks)))


def _large_enough(job: Job[Table], split: TableSplit) -> Tasks:
    tasks, rows = split.of_role(job.role), job.size.support + job.size.queries
    if "binary" in job.spec.provides() and tasks.classes != 2:
        raise InputError(
            f"The target {split.target.name!r} does not have two classes. Set factory.whole to "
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
