"""The learners that share nothing between tasks, or everything."""

from dataclasses import replace

import numpy as np

from transferbounds.learners.numbers.aim import best_constant
from transferbounds.learners.problem import Recipe, TuningProblem
from transferbounds.learners.protocols import Learner
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.tuning import Trials
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Tasks


def constant_scores(problem: TuningProblem, tasks: Tasks) -> np.ndarray:
    """The scores (outputs) for the classes' shares, or for the number that the loss aims at."""
    if not tasks.classes:
        return np.array([best_constant(tasks.y, problem.aim, problem.zero)])
    counts = likelihood.targets(tasks.y, tasks.classes)[0].sum(0) + 0.5
    return np.asarray(np.log(counts / (len(tasks.y) + 1 - counts if tasks.classes == 2 else 1)))


def guess(problem: TuningProblem) -> Learner:
    """The same answer, whatever the row and the task."""

    def fit(tasks: Tasks, rng: np.random.Generator) -> RidgeModel:
        mean = problem.blank.mean.copy()
        mean[0] = constant_scores(problem, tasks)
        return replace(problem.blank, mean=mean)

    return Recipe(fit)


def guess_median(problem: TuningProblem) -> Learner:
    return guess(replace(problem, aim="median"))


def target_only(problem: TuningProblem) -> Learner:
    """A ridge model of the task's own labels. Training sets only its strength and the units."""
    trials = Trials(problem.tasks, problem.labels, problem.rng)
    model = replace(problem.blank, scales=problem.scales(0, 1, 1))
    if borrowed := problem.tasks.borrowed:
        # It must not use the features that were learned from other tasks' targets.
        own_inputs = np.eye(len(model.mean), len(model.mean) - 1 - borrowed, -1, np.float32)
        scales = problem.scales(1 / problem.row_length, 0, 1)
        model = replace(model, loading=own_inputs, scales=scales)
    model = trials.tune(model)
    return Recipe(lambda tasks, rng: model)


def pooled(problem: TuningProblem) -> Learner:
    """One linear model, which ignores a task's labels."""
    return Recipe(lambda tasks, rng: replace(problem.blank, mean=problem.pooled(tasks)))


def pooled_intercept(problem: TuningProblem) -> Learner:
    """Shared slopes, with an intercept that each task's labels move."""

    def shared(tasks: Tasks) -> RidgeModel:
        return replace(problem.blank, mean=problem.linear(tasks))

    return problem.tuned(shared, problem.scales(0, 0, 0.5))
