"""Between the pipeline's artifacts, and the tasks and losses of `learning`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from transferbounds.core.job import Model, TaskFile
from transferbounds.evaluation.candidate import FittedCandidate
from transferbounds.evaluation.scoring import TaskLosses
from transferbounds.tasks.rows import DRAWS, Tasks


def read_tasks(file: TaskFile, replicate: int) -> Tasks:
    samples = file.flat(replicate)
    assert samples.pool is not None, "whole tasks point into a pool"
    classes = len(file.meta["outcome"]["classes"])
    tasks = Tasks.from_rows(samples.pool, samples.task, samples.stored, samples.y, classes)
    return replace(tasks, ordered=file.meta["ordered"], borrowed=file.meta["borrowed"])


def read_candidate(source: Model, role: str, replicate: int = 0) -> FittedCandidate:
    """The fit that may be scored on this role."""
    return FittedCandidate.restore(source.meta["learner"], role, source.arrays[replicate])


def loss_rows(quantity: str, losses: TaskLosses, sets: bool) -> Iterator[dict[str, object]]:
    """The columns of some rows of a target's table. With `sets`, each support set gets a row."""
    common = {"task": losses.task, "count": losses.queries, "set": -1}
    yield common | {"quantity": quantity, "value": losses.mean}
    if sets:
        yield common | {"quantity": f"{quantity}_once", "value": losses.once}
        lines, places = np.nonzero(np.isfinite(losses.draws))
        each = {"task": losses.task[lines], "count": losses.queries[lines], "set": places}
        yield each | {"quantity": f"{quantity}_by_set", "value": losses.draws[lines, places]}


def read_losses(rows: pd.DataFrame, quantity: str) -> TaskLosses:
    """Undoes `loss_rows`, for the rows of one learner, role, replicate and count of labels.

    A target that gives `_once` alone has one set.
    """
    means, once, sets = (
        rows[rows["quantity"] == quantity + ending].sort_values("task")
        for ending in ("", "_once", "_by_set")
    )
    task = means["task"].to_numpy()
    draws = np.full((len(task), DRAWS), np.nan)
    if len(sets):
        draws[np.searchsorted(task, sets["task"]), sets["set"].to_numpy(int)] = sets["value"]
    draws[np.searchsorted(task, once["task"]), 0] = once["value"]
    return TaskLosses(task, means["count"].to_numpy(), means["value"].to_numpy(), draws)
