"""Deals texts into a few fixed tasks. A sample is the number of its text among the examples."""

from functools import lru_cache

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.data.examples import read_examples
from transferbounds.pipeline.kinds.deep.specs.coded_updates import TextTasks


def run(job: Job[TextTasks]) -> TaskSampler:
    spec, examples = job.spec, read_examples(job.spec.examples)
    if examples.medium != "text" or not examples.names:
        raise InputError("These tasks need texts with classes. Name examples.text and its label.")
    if job.role not in ("source", "truth") or job.size.tasks != spec.tasks:
        raise InputError("The factory text_tasks has no new tasks. Use the target decoded_encoder.")
    # A bound counts every row as fresh evidence, which a copy is not.
    classes = np.where(pd.Series(examples.stored).duplicated(), -1, examples.classes)
    members = [np.flatnonzero(classes == each) for each in range(len(examples.names))]
    taken = spec.samples // spec.ways
    usable = [rows for rows in members if len(rows) > taken]
    if len(usable) < spec.tasks * spec.ways:
        raise InputError(
            f"The tasks need {spec.tasks * spec.ways:,} classes with more than {taken:,} different "
            f"texts, but there are {len(usable):,}. Lower factory.tasks, ways or samples."
        )

    @lru_cache(maxsize=1)
    def dealt(replicate: int) -> list[np.ndarray]:
        """The texts of each class in random order, the same for both roles."""
        rng = job.rng("text tasks", replicate)
        return [rng.permutation(usable[each]) for each in rng.permutation(len(usable))]

    def draw(replicate: int, task: int) -> Task:
        own = dealt(replicate)[task * spec.ways : (task + 1) * spec.ways]
        turns = np.arange(taken)
        if job.role == "truth":
            fresh = min(job.size.queries // spec.ways, min(map(len, own)) - taken)
            turns = np.r_[np.arange(spec.shots), taken + np.arange(fresh)]
        rows = np.stack([each[turns] for each in own], axis=1).ravel()
        y = np.arange(len(rows)) % spec.ways
        return Task(y=y, row=rows, support=spec.ways * spec.shots)

    meta = {"inputs": 1, "trivial": 1 - 1 / spec.ways, "ways": spec.ways}
    return TaskSampler(draw, meta, pool=np.arange(len(classes), dtype=np.float32)[:, None])
