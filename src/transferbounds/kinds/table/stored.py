"""Between the pipeline's artifacts and this package's tasks and models."""

from collections.abc import Mapping

import numpy as np

from transferbounds.core.job import TaskFile
from transferbounds.learning.ridge.model import RidgeModel
from transferbounds.learning.tasks import Tasks

FIT_FOR = {"validation": "first", "certificate": "final"}
"""Which of a learner's two fits is scored on each role."""


def read_tasks(file: TaskFile, replicate: int) -> Tasks:
    samples = file.flat(replicate)
    assert samples.pool is not None, "whole tasks point into a pool"
    classes = len(file.meta["outcome"]["classes"])
    return Tasks.from_rows(samples.pool, samples.task, samples.stored, samples.y, classes)


def pack(fit: str, model: RidgeModel) -> dict[str, np.ndarray]:
    return {f"{fit}.{name}": array for name, array in model.arrays().items()}


def unpack(fit: str, arrays: Mapping[str, np.ndarray]) -> RidgeModel:
    named = {name.partition(".")[2]: each for name, each in arrays.items() if name.startswith(fit)}
    return RidgeModel(**named)
