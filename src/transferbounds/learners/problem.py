"""What a candidate is given to tune itself on, and the form in which it answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from transferbounds.learners.protocols import Fitted, Learner
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.pooling import tune_pooled
from transferbounds.learners.ridge.tuning import Trials, hold_out
from transferbounds.tasks.rows import Tasks


@dataclass(frozen=True)
class Recipe:
    """A learner made of one function, which holds whatever was tuned."""

    function: Callable[[Tasks, np.random.Generator], Fitted]

    def fit(self, tasks: Tasks, rng: np.random.Generator) -> Fitted:
        return self.function(tasks, rng)


@dataclass
class TuningProblem:
    """Source tasks, and their split into those that fit a model and those that tune it."""

    tasks: Tasks
    labels: int
    rng: np.random.Generator
    own: Learner | None = None
    """The model that the user gave."""

    def __post_init__(self) -> None:
        self.fitting, self.checking = hold_out(self.tasks)
        self.trials = Trials(self.checking, self.labels, self.rng)
        self.blank = RidgeModel.blank(self.tasks.pool.shape[1], self.tasks.classes)
        self.sample = self.tasks.pool[self.rng.choice(self.tasks.rows, 2000)]
        self.length = float(np.sqrt((self.sample**2).sum(1).mean())) or 1.0

    @cached_property
    def pooled(self) -> tuple[float, np.ndarray]:
        return tune_pooled(self.fitting, self.checking)

    def scales(self, learned: float, inputs: float, intercept: float) -> np.ndarray:
        return np.array([learned, inputs / self.length, intercept], np.float32)

    def tuned(self, shared: Callable[[Tasks], RidgeModel], scales: np.ndarray) -> Learner:
        """The learner that fits `shared`, with the best scales that a search from these finds."""
        best = self.trials.tune(replace(shared(self.fitting), scales=scales)).scales
        return Recipe(lambda tasks, rng: replace(shared(tasks), scales=best))


def users_own(problem: TuningProblem) -> Learner:
    assert problem.own is not None, "the job has looked up the user's model"
    return problem.own
