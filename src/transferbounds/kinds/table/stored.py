"""Between the pipeline's artifacts and this package's tasks and models."""

import numpy as np

from transferbounds.core.job import Model, TaskFile
from transferbounds.learning.learners.catalogue import LEARNERS
from transferbounds.learning.protocols import Fitted
from transferbounds.learning.tasks import Tasks

FIT_FOR = {"validation": "first", "certificate": "final"}
"""Which of a learner's two fits is scored on each role."""


def read_tasks(file: TaskFile, replicate: int) -> Tasks:
    samples = file.flat(replicate)
    assert samples.pool is not None, "whole tasks point into a pool"
    classes = len(file.meta["outcome"]["classes"])
    return Tasks.from_rows(samples.pool, samples.task, samples.stored, samples.y, classes)


def pack(fit: str, model: Fitted) -> dict[str, np.ndarray]:
    return {f"{fit}.{name}": array for name, array in model.arrays().items()}


def unpack(fit: str, source: Model, replicate: int = 0) -> Fitted:
    arrays, prefix = source.arrays[replicate], f"{fit}."
    named = {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
    return LEARNERS[source.meta["learner"]].model.restore(named)
