"""Weighted domain adaptation: a new task's labels and the training rows, in one fit."""

from dataclasses import replace

import numpy as np

from transferbounds.learners.problem import TuningProblem
from transferbounds.learners.protocols import Learner
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.pooling import PooledRows
from transferbounds.tasks.rows import Tasks


def weighted_source(problem: TuningProblem) -> Learner:
    """Problem (8) of Liu, Yang and Tao: a weighted sum of the target's and the source's risk.

    The source's risk enters through its minimiser and its Hessian, which is exact for the square
    loss and second-order for classes. The tuned scale stands for the weight α.
    """
    seed = problem.rng.integers(2**31)

    def shared(tasks: Tasks) -> RidgeModel:
        mean = problem.pooled(tasks)
        values, axes, average = PooledRows.of(tasks).hessian_axes(mean, np.random.default_rng(seed))
        # The ridge term, without which the source leaves some directions free.
        values = np.maximum(values, 0) + 1e-2 * average + 1e-9
        loading = axes / np.sqrt(values * len(axes))
        return replace(problem.blank, mean=mean, loading=loading.astype(np.float32))

    return problem.tuned(shared, problem.scales(0.5, 0, 0))
