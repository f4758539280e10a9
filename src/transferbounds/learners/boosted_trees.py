"""Boosted trees on top of the pooled linear model, with a correction for each task."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np

from transferbounds.learners.corrected import Corrected, Unadapted
from transferbounds.learners.problem import Recipe, TuningProblem
from transferbounds.learners.protocols import Learner
from transferbounds.learners.ridge.pooling import PooledRows
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Tasks

if TYPE_CHECKING:
    from lightgbm import Booster

ROUNDS = 400
PATIENCE = 20
TREE_INPUTS = 100
FOLDS = 5
BAGGED_ROWS = 15_000
MOST_VALUES = 20_000_000
SETTINGS = {
    "learning_rate": 0.08,
    "num_leaves": 15,
    "min_data_in_leaf": 20,
    "lambda_l2": 10.0,
    "num_threads": 1,
    "deterministic": True,
    "force_row_wise": True,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Trees(Unadapted):
    linear: np.ndarray
    texts: list[str]
    """Models whose scores are averaged, in LightGBM's own text format."""

    @cached_property
    def _boosters(self) -> list["Booster"]:
        from lightgbm import Booster

        return [Booster(model_str=text) for text in self.texts]

    def embed(self, x: np.ndarray) -> np.ndarray:
        scores = self.linear[0] + x @ self.linear[1:]
        for booster in self._boosters if len(x) else ():
            found = booster.predict(x, raw_score=True, num_threads=1)
            scores += np.reshape(found, scores.shape) / len(self.texts)
        return scores

    def arrays(self) -> dict[str, np.ndarray]:
        texts = np.frombuffer("\0".join(self.texts).encode(), np.uint8)
        return {"linear": self.linear, "texts": texts}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(
            arrays["linear"], [*filter(None, arrays["texts"].tobytes().decode().split("\0"))]
        )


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
        return Trees(linear, [])
    start = linear[0] + x @ linear[1:]
    start = start + _intercepts(start, y, task, tasks.classes)[task]
    objective = {0: "regression", 2: "binary"}.get(tasks.classes, "multiclass")
    settings = SETTINGS | {"objective": objective, "num_class": tasks.outputs}
    # A tree costs as much as the inputs that it may split on, and their bins.
    settings["feature_fraction"] = min(0.7, TREE_INPUTS / x.shape[1])
    settings["max_bin"] = 255 if x.shape[1] <= 2 * TREE_INPUTS else 31
    settings["seed"] = int(rng.integers(2**31))
    labels = y > 0 if tasks.classes == 2 else y

    data = lightgbm.Dataset(
        x, labels, init_score=start.squeeze(), params=settings, free_raw_data=False
    )
    texts = []
    # Few rows stop the boosting at a noisy round, so fits that other rows stop are averaged.
    for fold in range(int(np.clip(BAGGED_ROWS // (len(y) * tasks.outputs), 1, FOLDS))):
        checks = np.arange(len(y)) % FOLDS == fold
        fit, check = (data.subset(np.flatnonzero(rows).tolist()) for rows in (~checks, checks))
        stop = lightgbm.early_stopping(PATIENCE, verbose=False)
        booster = lightgbm.train(
            settings, fit, max(20, ROUNDS // tasks.outputs), [check], callbacks=[stop]
        )
        texts.append(booster.model_to_string())
    return Trees(linear, texts)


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
