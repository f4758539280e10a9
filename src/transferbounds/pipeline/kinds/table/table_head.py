"""Scores a table's held-out tasks, each from labels of its own."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from transferbounds.core.job import Job
from transferbounds.data.target import Target
from transferbounds.evaluation.estimates.learning_curve import learning_curve
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.pipeline.kinds.table.specs import TableHead
from transferbounds.pipeline.kinds.table.stored import (
    loss_rows,
    mean_rows,
    quantity_of,
    read_candidate,
    read_tasks,
    replicate_seed,
    unit_of,
)


def run(job: Job[TableHead]) -> pd.DataFrame:
    parts = [
        pd.DataFrame(part | {"replicate": replicate, "role": role})
        for replicate in range(job.replicates)
        for role in job.roles
        for part in _measure(job, replicate, role)
    ]
    return pd.concat(parts, ignore_index=True)


def _measure(job: Job[TableHead], replicate: int, role: str) -> Iterator[dict[str, object]]:
    spec, file, seed = job.spec, job.tasks(role), replicate_seed(job.seed, replicate)
    tasks, fit = read_tasks(file, replicate), read_candidate(job.model, role, replicate)
    target = Target(**file.meta["outcome"])
    usual = Loss.for_target(None, target)
    squared = Loss("brier" if target.classes else "squared", target)
    wanted = [usual, squared, *(Loss.for_target(name, target) for name in spec.losses)]
    losses = list({loss.name: loss for loss in wanted}.values())

    for labels in spec.labels:
        score = partial(fit.losses, tasks, losses, labels=labels, seed=seed, role=role)
        found = score(queries=spec.queries)
        if spec.queries is not None and tasks.sizes.max() > labels + spec.queries:
            # A level must hold for all of a task's rows, which a sample of them does not show.
            found = [_with_sets(*pair) for pair in zip(found, score(), strict=True)]
        for loss, each in zip(losses, found, strict=True):
            for rows in loss_rows(quantity_of(loss), each, unit_of(loss, file.meta)):
                yield rows | {"labels": labels}
    if role == "certificate" and spec.curve:
        curve = learning_curve(fit, tasks, losses, labels=spec.labels, seed=seed)
        for labels, found in curve.items():
            for loss, each in zip(losses, found, strict=True):
                rows = mean_rows(f"{quantity_of(loss)}_curve", each, unit_of(loss, file.meta))
                yield rows | {"labels": labels}


def _with_sets(means: TaskLosses, whole: TaskLosses) -> TaskLosses:
    """The means of the first and the sets of the second, for the tasks that have both."""
    task, first, second = np.intersect1d(means.task, whole.task, return_indices=True)
    return TaskLosses(task, means.queries[first], means.mean[first], whole.draws[second])
