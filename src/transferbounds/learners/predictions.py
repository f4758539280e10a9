"""Predictions that were made elsewhere. They are the last of a row's features."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from transferbounds.learners.corrected import Corrected, Unadapted
from transferbounds.learners.problem import Recipe, TuningProblem
from transferbounds.learners.protocols import Learner


@dataclass(frozen=True)
class Predictions(Unadapted):
    outputs: int

    def embed(self, x: np.ndarray) -> np.ndarray:
        return x[:, -self.outputs :]

    def arrays(self) -> dict[str, np.ndarray]:
        return {"outputs": np.array(self.outputs)}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(int(arrays["outputs"]))


class CorrectedPredictions(Corrected):
    base_type = Predictions


def as_given(problem: TuningProblem) -> Learner:
    return Recipe(lambda tasks, rng: Predictions(tasks.outputs))


def corrected(problem: TuningProblem) -> Learner:
    return CorrectedPredictions.tune(problem, as_given(problem), calibrate=True)
