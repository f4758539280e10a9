"""Boosted trees on top of a linear model, with a correction for each task."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np

from transferbounds.learners.corrected import Corrected, Unadapted
from transferbounds.learners.problem import Recipe, TuningProblem
from transferbounds.learners.protocols import Learner
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Tasks

if TYPE_CHECKING:
    from lightgbm import Booster

ROUNDS = 400
LEARNING_RATE = 0.08
PATIENCE = 20
LEAST_PROGRESS = 5e-4
"""Boosting stops once `PATIENCE` rounds gain less than this share of the loss at the start."""
TREE_INPUTS = 100
"""One tree may split on about this many inputs, at most."""
FOLDS = 5
AVERAGED_ROWS = 15_000
"""Fits are averaged for as long as they have fewer rows than this between them."""
FEWEST_ROWS = 100
MOST_VALUES = 20_000_000
INTERCEPT_RIDGE = 4.0
SETTINGS = {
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
    trees = Recipe(partial(_fit, problem, False), draft=partial(_fit, problem, True))
    return CorrectedTrees.tune(problem, trees)


def _fit(problem: TuningProblem, is_draft: bool, tasks: Tasks, rng: np.random.Generator) -> Trees:
    """The trees start from each task's own intercept, so they need not tell the tasks apart.

    A draft takes steps of twice the size, and is a single fit.
    """
    import lightgbm

    linear = problem.linear(tasks)
    entries = rng.permutation(len(tasks.y))[: MOST_VALUES // (tasks.pool.shape[1] + 100)]
    _, known = likelihood.targets(tasks.y[entries], tasks.classes)
    entries = entries[known]
    x, y, task = tasks.pool[tasks.rows[entries]], tasks.y[entries], tasks.task[entries]
    if len(y) < FEWEST_ROWS or not np.ptp(x, axis=0).any():
        return Trees(linear, [])
    start = linear[0] + x @ linear[1:]
    start = start + _intercepts(start, y, task, tasks.classes)[task]
    objective = {0: "regression", 2: "binary"}.get(tasks.classes, "multiclass")
    settings = SETTINGS | {"objective": objective, "num_class": tasks.outputs}
    # A tree costs as much as the inputs that it may split on, and their bins.
    settings["feature_fraction"] = min(0.7, TREE_INPUTS / x.shape[1])
    settings["max_bin"] = 255 if x.shape[1] <= 2 * TREE_INPUTS else 31
    settings["seed"] = int(rng.integers(2**31))
    pace = 2 if is_draft else 1
    settings["learning_rate"] = pace * LEARNING_RATE
    labels = y > 0 if tasks.classes == 2 else y
    data = lightgbm.Dataset(
        x, labels, init_score=start.squeeze(), params=settings, free_raw_data=False
    )

    # Each fit sets a fifth of the rows aside, to know when to stop. If those are few, it stops
    # too early or too late by chance, so several fits with different fifths are averaged.
    fits = int(np.clip(AVERAGED_ROWS // (len(y) * tasks.outputs), 1, 1 if is_draft else FOLDS))
    wanted, _ = likelihood.targets(y, tasks.classes)
    least_progress = LEAST_PROGRESS * float(likelihood.loss(start, wanted, tasks.classes).mean())
    texts = []
    for fold in range(fits):
        aside = np.arange(len(y)) % FOLDS == fold
        booster = lightgbm.train(
            settings,
            data.subset(np.flatnonzero(~aside).tolist()),
            num_boost_round=max(20, ROUNDS // tasks.outputs // pace),
            valid_sets=[data.subset(np.flatnonzero(aside).tolist())],
            callbacks=[
                lightgbm.early_stopping(PATIENCE // pace, verbose=False, min_delta=least_progress)
            ],
            # Otherwise LightGBM writes the model out and reads it back, which is done here anyway.
            keep_training_booster=True,
        )
        texts.append(_without_ranges(booster.model_to_string(), x.shape[1]))
    return Trees(linear, texts)


def _without_ranges(text: str, inputs: int) -> str:
    """LightGBM notes each input's least and greatest value. Those are cells, and never used."""
    blank = "feature_infos=" + " ".join(["none"] * inputs)
    return re.sub(r"^feature_infos=.*$", blank, text, count=1, flags=re.MULTILINE)


def _intercepts(scores: np.ndarray, y: np.ndarray, task: np.ndarray, classes: int) -> np.ndarray:
    """Each task's most probable intercept (tasks, outputs), beside these shared scores."""

    def sums(values: np.ndarray) -> np.ndarray:
        return np.stack([np.bincount(task, each) for each in values.T], axis=1)

    wanted, _ = likelihood.targets(y, classes)
    if not classes:
        misses, counts = wanted - scores, np.bincount(task)[:, None]
        means = sums(misses) / np.maximum(counts, 1)
        noise = ((misses - means[task]) ** 2).sum() / max(1, len(y) - np.count_nonzero(counts))
        between = max((misses**2).mean() - noise, 0.25 * noise) + 1e-12
        return np.asarray(sums(misses) / (counts + noise / between + 1e-12))
    found = np.zeros_like(sums(scores))
    for _ in range(6):
        predicted = likelihood.predictions(scores + found[task], classes)
        slope = sums(wanted - predicted) - INTERCEPT_RIDGE * found
        curvature = sums(likelihood.curvature(predicted, classes)) + INTERCEPT_RIDGE
        found += np.clip(slope / curvature, -1, 1)
    return found
