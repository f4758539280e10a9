"""What a learner is given to tune itself on, and the form in which it answers."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from transferbounds.learners.numbers.aim import Aim
from transferbounds.learners.protocols import Fitted, Learner
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.pooling import PooledRows, tune_pooled
from transferbounds.learners.ridge.random_intercepts import MOST_INPUTS, fit_random_intercepts
from transferbounds.learners.ridge.tuning import Trials, hold_out
from transferbounds.tasks.rows import Tasks

Fit = Callable[[Tasks, np.random.Generator], Fitted]


@dataclass(frozen=True)
class Recipe:
    """A learner made of one function, which holds whatever was tuned."""

    function: Fit
    draft: Fit | None = None
    """A quicker fit, which is good enough for tuning and comparing."""

    def fit(self, tasks: Tasks, rng: np.random.Generator) -> Fitted:
        return self.function(tasks, rng)


def draft_of(learner: Learner) -> Learner:
    """The learner's quicker form, if it has one."""
    return Recipe(learner.draft) if isinstance(learner, Recipe) and learner.draft else learner


@dataclass
class TuningProblem:
    """Source tasks, split into those that fit a model and those that check it.

    All learners of a run share one, through `for_learner`. So they are tuned on the same
    episodes, and the pooled model is tuned once.
    """

    tasks: Tasks
    labels: int
    rng: np.random.Generator
    own: Learner | None = None
    """The model that the user gave."""
    aim: Aim = "mean"
    """What a constant answer for a numeric target should be."""
    zero: float = 0.0
    """The value of a numeric target that stands for 0."""

    def __post_init__(self) -> None:
        self.fitting, self.checking = hold_out(self.tasks)
        self.trials = Trials(self.checking, self.labels, self.rng)
        self.blank = RidgeModel.blank(self.tasks.pool.shape[1], self.tasks.classes)
        self.sample = self.tasks.pool[self.rng.choice(self.tasks.rows, 2000)]
        self.row_length = float(np.sqrt((self.sample**2).sum(1).mean())) or 1.0
        self._tuned_pooled = cache(partial(tune_pooled, self.fitting, self.checking))

    def for_learner(self, rng: np.random.Generator, own: Learner | None) -> "TuningProblem":
        """The same problem, with one learner's own randomness."""
        problem = copy(self)
        problem.rng, problem.own = rng, own
        return problem

    @property
    def pooled_ridge(self) -> float:
        return self._tuned_pooled()[0]

    def pooled(self, tasks: Tasks) -> np.ndarray:
        """The weights (1 + inputs, outputs) of one linear model for all rows of these tasks."""
        ridge, weights = self._tuned_pooled()
        return weights if tasks is self.fitting else PooledRows.of(tasks).fit(ridge, weights)

    def linear(self, tasks: Tasks) -> np.ndarray:
        """The same for a model whose intercept will be refitted to each task's labels."""
        if tasks.classes or not self.labels or tasks.pool.shape[1] > MOST_INPUTS:
            return self.pooled(tasks)
        return fit_random_intercepts(tasks).weights

    def scales(self, learned: float, inputs: float, intercept: float) -> np.ndarray:
        """The `scales` of a `RidgeModel`, with that of the inputs in units of a row's length."""
        return np.array([learned, inputs / self.row_length, intercept], np.float32)

    def tuned(self, shared: Callable[[Tasks], RidgeModel], scales: np.ndarray) -> Learner:
        """The learner that fits `shared`, with the best scales that a search from these finds."""
        best = self.trials.tune(replace(shared(self.fitting), scales=scales)).scales
        return Recipe(lambda tasks, rng: replace(shared(tasks), scales=best))


def users_own(problem: TuningProblem) -> Learner:
    assert problem.own is not None, "the trainer passes on the user's model"
    return problem.own
