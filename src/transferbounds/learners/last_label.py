"""The baseline for rows in order: the future will be like the last label."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from transferbounds.learners.baselines import constant_scores
from transferbounds.learners.problem import Recipe, TuningProblem
from transferbounds.learners.protocols import Learner, Support
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Tasks


@dataclass(frozen=True)
class LastLabel:
    unlabelled: np.ndarray
    """The scores (outputs) for a task that has no labels."""
    confidence: float
    """For classes, the log odds of the last label's class against any one other."""
    classes: int

    def embed(self, x: np.ndarray) -> np.ndarray:
        return x[:, :0]

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        scores = np.tile(self.unlabelled.astype(float), (len(queries), 1))
        if support.y.shape[1]:
            last, known = likelihood.targets(support.y[:, -1], self.classes)
            if self.classes:
                last = self.confidence * (2 * last - 1 if self.classes == 2 else last)
            scores[known] = last[known]
        return np.repeat(scores[:, None], queries.shape[1], axis=1)

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(arrays["unlabelled"], float(arrays["confidence"]), int(arrays["classes"]))


def last_label(problem: TuningProblem) -> Learner:
    def fit(tasks: Tasks, rng: np.random.Generator) -> LastLabel:
        confidence = _confidence(tasks, max(1, problem.labels)) if tasks.classes else 0.0
        return LastLabel(constant_scores(problem, tasks), confidence, tasks.classes)

    return Recipe(fit)


def _confidence(tasks: Tasks, labels: int) -> float:
    """From how often the later rows of a training task have the class of its last label."""
    firsts = tasks.starts[tasks.task]
    later = np.flatnonzero(np.arange(len(tasks.y)) - firsts >= labels)
    same = int((tasks.y[later] == tasks.y[firsts[later] + labels - 1]).sum())
    odds = (same + 1) / (len(later) - same + 1) * (tasks.classes - 1)
    # It always names that class, even where that is more often wrong than chance.
    return max(float(np.log(odds)), 0.01)
