"""Scores a table's held-out tasks, each from random labels of its own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from transferbounds.core.job import Job
from transferbounds.data.target import Target
from transferbounds.evaluation.losses import QUANTITY
from transferbounds.evaluation.scoring import TaskLosses, embedded_once, score
from transferbounds.pipeline.kinds.table.specs import TableHead
from transferbounds.pipeline.kinds.table.stored import loss_rows, read_candidate, read_tasks
from transferbounds.tasks.rows import Tasks, support_draws

CURVE = (1, 2, 5, 10, 20, 50, 100)
CURVE_TASKS = 200
CURVE_SETS = 200
CURVE_QUERIES = 256


def run(job: Job[TableHead]) -> pd.DataFrame:
    parts = [
        pd.DataFrame(part | {"replicate": replicate, "role": role})
        for replicate in range(job.replicates)
        for role in job.roles
        for part in _measure(job, replicate, role)
    ]
    return pd.concat(parts, ignore_index=True)


def _measure(job: Job[TableHead], replicate: int, role: str) -> Iterator[dict[str, object]]:
    spec, file = job.spec, job.tasks(role)
    tasks, fit = read_tasks(file, replicate), read_candidate(job.model, role, replicate)
    ruler = fit.ruler(Target(**file.meta["outcome"]), file.meta["bounded"])
    model, pool = embedded_once(fit.model, tasks.pool)
    wanted = [QUANTITY[loss] for loss in spec.losses if tasks.classes]
    quantities = list(dict.fromkeys(["risk", "squared_risk", *wanted]))

    def scored(
        some: Tasks, labels: int, draws: int, most: int | None, use: str
    ) -> dict[str, TaskLosses]:
        episodes = some.episodes(
            labels, draws, job.rng("support", role, replicate, labels, use), most
        )
        return score(model, replace(some, pool=pool), episodes, ruler, *quantities)

    for labels in spec.labels:
        draws = support_draws(len(tasks), labels, tasks.outputs)
        found = scored(tasks, labels, draws, spec.queries, "")
        if spec.queries is not None and tasks.sizes.max() > labels + spec.queries:
            # A quantile of losses on some of a task's rows is none of losses on all of them.
            whole = scored(tasks, labels, 1, None, "_once")
            found = {name: _with_sets(found[name], whole[name]) for name in found}
        for quantity, losses in found.items():
            yield from (rows | {"labels": labels} for rows in loss_rows(quantity, losses, True))
    if role == "certificate" and spec.curve:
        counts = _curve_counts(tasks, spec.labels)
        common = np.flatnonzero(tasks.sizes > max(counts))[: max(40, CURVE_TASKS // tasks.outputs)]
        some = tasks.select(common)
        draws = int(np.clip(CURVE_SETS / max(1, len(some)) / tasks.outputs, 1, 20))
        for labels in counts:
            for quantity, losses in scored(some, labels, draws, CURVE_QUERIES, "_curve").items():
                (rows,) = loss_rows(
                    f"{quantity}_curve", losses._replace(task=common[losses.task]), False
                )
                yield rows | {"labels": labels}


def _with_sets(means: TaskLosses, whole: TaskLosses) -> TaskLosses:
    """The means of the first and the sets of the second, for the tasks that have both."""
    task, first, second = np.intersect1d(means.task, whole.task, return_indices=True)
    return TaskLosses(task, means.queries[first], means.mean[first], whole.draws[second])


def _curve_counts(tasks: Tasks, wanted: tuple[int, ...]) -> list[int]:
    """The wanted counts, and round ones that leave three quarters of the tasks rows to score."""
    room = min(np.quantile(tasks.sizes, 0.25) * 0.9, 2 * CURVE[-1] / tasks.outputs**0.5)
    return sorted({*wanted, *(count for count in CURVE if count < room)})
