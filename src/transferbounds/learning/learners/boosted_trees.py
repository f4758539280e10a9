"""Boosted trees on top of the pooled linear model, with a correction for each task."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np

from transferbounds.learning import likelihood
from transferbounds.learning.learners.corrected import Corrected, Unadapted
from transferbounds.learning.learners.problem import Recipe, TuningProblem
from transferbounds.learning.protocols import Learner
from transferbounds.learning.ridge.pooling import PooledRows
from transferbounds.learning.tasks import Tasks

if TYPE_CHECKING:
    from lightgbm import Booster

ROUNDS = 400
PATIENCE = 20
MOST_VALUES = 20_000_000
SETTINGS = {
    "learning_rate": 0.08,
    "num_leaves": 15,
    "min_data_in_leaf": 20,
    "lambda_l2": 10.0,
    "feature_fraction": 0.7,
    "max_bin": 127,
    "num_threads": 1,
    "deterministic": True,
    "force_row_wise": True,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Trees(Unadapted):
    linear: np.ndarray
    text: str
    """The trees in LightGBM's own text format, or nothing."""

    @cached_property
    def _booster(self) -> "Booster":
        from lightgbm import Booster

        return Booster(model_str=self.text)

    def embed(self, x: np.ndarray) -> np.ndarray:
        scores = self.linear[0] + x @ self.linear[1:]
        if self.text and len(x):
            scores += np.reshape(
                self._booster.predict(x, raw_score=True, num_threads=1), scores.shape
            )
        return scores

    def arrays(self) -> dict[str, np.ndarray]:
        return {"linear": self.linear, "text": np.frombuffer(self.text.encode(), np.uint8)}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(arrays["linear"], arrays["text"].tobytes().decode())


class CorrectedTrees(Corrected):
    base_type = Trees


def boosted_trees(problem: TuningProblem) -> Learner:
    return CorrectedTrees.tune(problem, Recipe(partial(_fit, problem)))


def _fit(problem: TuningProblem, tasks: Tasks, rng: np.random.Generator) -> Trees:
    """The trees start from each task's own intercept, so they need not tell the tasks apart."""
    import lightgbm

    linear = PooledRows.of(tasks).fit(*problem.pooled)
    entries = rng.permutation(len(tasks.y))[: MOST_VALUES // (tasks.pool.shape[1] + 100)]
    entries = entries[likelihood.targets(tasks.y[entries], tasks.classes)[1]]
    x, y, task = tasks.pool[tasks.rows[entries]], tasks.y[entries], tasks.task[entries]
    if len(y) < 100 or not np.ptp(x, axis=0).any():
        return Trees(linear, "")
    start = linear[0] + x @ linear[1:]
    start = start + _intercepts(start, y, task, tasks.classes)[task]
    objective = {0: "regression", 2: "binary"}.get(tasks.classes, "multiclass")
    settings = SETTINGS | {"objective": objective, "num_class": tasks.outputs}
    settings["seed"] = int(rng.integers(2**31))
    labels = y > 0 if tasks.classes == 2 else y

    def rows(part: slice) -> lightgbm.Dataset:
        return lightgbm.Dataset(x[part], labels[part], init_score=start[part].squeeze())

    checked = len(y) // 6
    booster = lightgbm.train(
        settings,
        rows(slice(checked, None)),
        max(20, ROUNDS // tasks.outputs),
        [rows(slice(checked))],
        callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
    )
    return Trees(linear, booster.model_to_string())


def _intercepts(scores: np.ndarray, y: np.ndarray, task: np.ndarray, classes: int) -> np.ndarray:
    """Each task's most probable intercept (tasks, outputs), by damped Newton steps."""

    def sums(values: np.ndarray) -> np.ndarray:
        return np.stack([np.bincount(task, each) for each in values.T], axis=1)

    wanted, found = likelihood.targets(y, classes)[0], 0 * sums(scores)
    for _ in range(6):
        predicted = likelihood.predictions(scores + found[task], classes)
        slope = sums(wanted - predicted) - 4 * found
        found += np.clip(slope / (sums(likelihood.curvature(predicted, classes)) + 4), -1, 1)
    return found
