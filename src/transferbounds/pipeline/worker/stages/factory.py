"""Draws a factory's tasks, and checks each against the capabilities that the factory gives."""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from transferbounds.core.artifacts.files import Record
from transferbounds.core.artifacts.tasks import write_tasks
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.core.metadata import warnings_in
from transferbounds.core.specs import Spec

_TASK_FIELDS = {field.name for field in fields(Task)}


def run(job: Job[Spec], function: Callable[..., Any], destination: Path, record: Record) -> str:
    """Returns the factory's `warnings`, for the terminal."""
    sampler = _as_sampler(function(job), job.spec.kind)
    capabilities = job.spec.provides()

    def draw_and_check(replicate: int, index: int) -> Task:
        task = sampler.draw(replicate, index)
        if broken := _broken_promise(task, job, capabilities):
            raise InputError(f"The factory {job.spec.kind} promises {broken}.")
        return task

    checked = replace(sampler, draw=draw_and_check)
    write_tasks(destination, checked, job.size, job.replicates, record | {"meta": sampler.meta})
    return "\n".join(f"Warning: {line}" for line in warnings_in(sampler.meta))


def _as_sampler(result: Any, kind: str) -> TaskSampler:
    """A plugin's factory returns a function, or a dict of `draw` and `meta`."""
    if isinstance(result, TaskSampler):
        return result
    values = result if isinstance(result, Mapping) else {"draw": result}
    if not callable(values.get("draw")):
        raise InputError(f"The factory {kind} must return a function `draw(replicate, task)`.")

    def draw(replicate: int, task: int) -> Task:
        drawn = values["draw"](replicate, task)
        if not isinstance(drawn, Mapping) or drawn.keys() - _TASK_FIELDS:
            raise InputError(f"The `draw` of the factory {kind} must return a dict of `x` and `y`.")
        return Task(**drawn)

    return TaskSampler(draw, values.get("meta", {}))


def _broken_promise(task: Task, job: Job[Spec], capabilities: set[str]) -> str:
    if "binary" in capabilities and task.y is not None:
        labels = np.asarray(task.y, float)
        # NaN stands for no label, and fails this comparison.
        others = labels[np.abs(np.abs(labels) - 1) > 0]
        if others.size:
            return f"`binary`, but drew the label {others[0]:g}. Use -1 and 1"
    if "features" in capabilities and task.x is not None and not np.isfinite(task.x).all():
        return "`features`, but drew an x that is NaN or infinite. Draw finite numbers"
    if "equal_sizes" in capabilities and task.support is None:
        shape = np.shape(task.row if task.x is None else task.x)  # type: ignore[arg-type]
        if shape and shape[0] < job.size.support + min(job.size.queries, 1):
            return (
                f"`equal_sizes`, but drew {shape[0]} samples. Draw job.size.support + "
                f"job.size.queries, here {job.size.support + job.size.queries}"
            )
    return ""
