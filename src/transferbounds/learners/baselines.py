"""The learners that share nothing, or everything."""

from dataclasses import replace
from functools import partial

import numpy as np

from transferbounds.learners.problem import Recipe, TuningProblem
from transferbounds.learners.protocols import Learner
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.pooling import PooledRows
from transferbounds.learners.ridge.tuning import Trials
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Tasks


def guess(problem: TuningProblem, median: bool = False) -> Learner:
    """The source's class shares, or its mean or median value, whatever the row and the task."""

    def fit(tasks: Tasks, rng: np.random.Generator) -> RidgeModel:
        mean = problem.blank.mean.copy()
        if tasks.classes == 0:
            mean[0] = np.median(tasks.y) if median else tasks.y.mean()
        else:
            counts = likelihood.targets(tasks.y, tasks.classes)[0].sum(0) + 0.5
            mean[0] = np.log(counts / (len(tasks.y) + 1 - counts if tasks.classes == 2 else 1))
        return replace(problem.blank, mean=mean)

    return Recipe(fit)


def target_only(problem: TuningProblem) -> Learner:
    """Ridge on the task's own labels; the source sets only its strength and the units."""
    trials = Trials(problem.tasks, problem.labels, problem.rng)
    model = replace(problem.blank, scales=problem.scales(0, 1, 1))
    if borrowed := problem.tasks.borrowed:
        own = np.eye(len(model.mean), len(model.mean) - 1 - borrowed, -1, np.float32)
        model = replace(model, loading=own, scales=problem.scales(1 / problem.length, 0, 1))
    model = trials.tune(model)
    return Recipe(lambda tasks, rng: model)


def _pooled(problem: TuningProblem, tasks: Tasks) -> RidgeModel:
    return replace(problem.blank, mean=PooledRows.of(tasks).fit(*problem.pooled))


def pooled(problem: TuningProblem) -> Learner:
    return Recipe(lambda tasks, rng: _pooled(problem, tasks))


def pooled_intercept(problem: TuningProblem) -> Learner:
    return problem.tuned(partial(_pooled, problem), problem.scales(0, 0, 0.5))
