"""Draws a factory's tasks, holding each to the words that the factory gives."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from transferbounds.core.artifacts.tasks import write_tasks
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.core.metadata import warnings_in
from transferbounds.core.specs import Spec

_TASK_KEYS = {field.name for field in fields(Task)}


def _world(result: Any, kind: str) -> TaskSampler:
    """A plugin's factory returns plain values."""
    if isinstance(result, TaskSampler):
        return result
    values = result if isinstance(result, Mapping) else {"draw": result}
    if not callable(values.get("draw")):
        raise InputError(f"The factory {kind} must return a function `draw(replicate, task)`.")

    def draw(replicate: int, task: int) -> Task:
        drawn = values["draw"](replicate, task)
        if not isinstance(drawn, Mapping) or drawn.keys() - _TASK_KEYS:
            raise InputError(f"The `draw` of the factory {kind} must return a dict of `x` and `y`.")
        return Task(**drawn)

    return TaskSampler(draw, values.get("meta", {}))


def _broken_promise(task: Task, job: Job[Spec], words: set[str]) -> str:
    if "binary" in words and task.y is not None:
        y = np.asarray(task.y, float)
        if (odd := y[np.abs(np.abs(y) - 1) > 0]).size:
            return f"`binary`, but drew the label {odd[0]:g}. Use -1 and 1"
    if "features" in words and task.x is not None and not np.isfinite(task.x).all():
        return "`features`, but drew an x that is NaN or infinite. Draw finite numbers"
    if "equal_sizes" in words and task.support is None:
        drawn = np.asarray(task.row if task.x is None else task.x).shape[:1]
        if drawn and drawn[0] < job.size.support + min(job.size.queries, 1):
            return (
                f"`equal_sizes`, but drew {drawn[0]} samples. Draw job.size.support + "
                f"job.size.queries, here {job.size.support + job.size.queries}"
            )
    return ""


def store(job: Job[Spec], result: Any, path: Path, record: dict[str, Any]) -> str:
    """Returns the factory's `warnings`, for the terminal."""
    world, words = _world(result, job.spec.kind), job.spec.provides()

    def draw(replicate: int, index: int) -> Task:
        task = world.draw(replicate, index)
        if broken := _broken_promise(task, job, words):
            raise InputError(f"The factory {job.spec.kind} promises {broken}.")
        return task

    checked = replace(world, draw=draw)
    write_tasks(path, checked, job.size, job.replicates, record | {"meta": world.meta})
    return "\n".join(f"Warning: {line}" for line in warnings_in(world.meta))
