"""Chooses the scale on which all learners see a numeric target. Only training tasks decide."""

from dataclasses import replace

import numpy as np

from transferbounds.core.streams import stream
from transferbounds.evaluation.loss_names import AMOUNTS
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.scoring import score
from transferbounds.learners.numbers.model import NumberLearner, Scaling, skewness
from transferbounds.learners.numbers.scale import ScaleKind
from transferbounds.learners.problem import Recipe
from transferbounds.learners.ridge.random_intercepts import quick_linear_model
from transferbounds.tasks.rows import Tasks

FOLDS = 3
SKEWED = 0.75
"""The log scale is tried for a target with more skewness than this."""
UNEQUAL_SIZES = 2.0
"""Other scales are tried if the large tasks' targets are this many times those of the small."""
HEAD_START = 0.03
"""Logarithms of both the target and the amounts win a near tie, since only they carry over to a
task that is far larger than any in training."""
_MOST_TASKS, _MOST_ROWS, _MOST_VALUES, _SUPPORT_SETS = 1500, 12_000, 2_000_000, 150


def choose_scaling(tasks: Tasks, loss: Loss, *, labels: int, seed: int) -> Scaling:
    """The scale on which a quick linear model does best, by cross-validation over these tasks."""
    scalings = [
        Scaling.of(tasks, kind, log_inputs=log_inputs, zero=loss.target.zero, labels=labels)
        for kind in _kinds_to_try(tasks, loss, labels)
        for log_inputs in ([False, True] if tasks.amounts else [False])
    ]
    scorable = np.flatnonzero(tasks.sizes > labels)[:_MOST_TASKS]
    if len(scalings) == 1 or len(scorable) < 2:
        return scalings[0]
    rows = min(_MOST_ROWS, _MOST_VALUES // tasks.pool.shape[1])
    some = fewer_rows(tasks.select(scorable), labels + max(1, rows // len(scorable)), labels)
    losses = np.array([_cross_validated(each, some, loss, seed) for each in scalings])
    means = balanced_by_size(losses).mean(1)
    all_logs = [each.target.kind == "log" and len(each.inputs.places) > 0 for each in scalings]
    means[all_logs] *= 1 - HEAD_START
    return scalings[int(means.argmin())]


def quick_learner(scaling: Scaling, loss: Loss) -> NumberLearner:
    """A linear model with an intercept for each task, on this scale and aimed at this loss."""
    linear = Recipe(lambda tasks, rng: quick_linear_model(tasks, scaling.labels))
    return NumberLearner(linear, scaling, loss.aim, never_negative=loss.target.sign != "any")


def balanced_by_size(losses: np.ndarray) -> np.ndarray:
    """The losses (models, tasks), each divided by the root of its task's typical loss.

    Where tasks differ a hundredfold in size, the luck of the largest would otherwise decide a
    comparison alone. Large tasks still count more, as they do in the mean.
    """
    typical = np.median(losses, axis=0)
    return np.asarray(losses / np.sqrt(typical + 0.01 * typical.mean() + 1e-300))


def _kinds_to_try(tasks: Tasks, loss: Loss, labels: int) -> list[ScaleKind]:
    sizes = tasks.means(np.abs(tasks.y - loss.target.zero))
    small, large = np.quantile(sizes, [0.1, 0.9])
    unequal = large > UNEQUAL_SIZES * small
    kinds: list[ScaleKind] = ["plain"]
    if unequal or loss.name in AMOUNTS or skewness(tasks.y) > SKEWED:
        if loss.target.sign != "any":
            kinds.append("log")
        if labels:
            kinds.append("own")
    return kinds


def fewer_rows(tasks: Tasks, most: int, labels: int) -> Tasks:
    """With about `most` rows of each task: its first `labels`, and others spread evenly."""
    places = np.arange(len(tasks.y)) - tasks.starts[tasks.task]
    steps = -(-tasks.sizes // most)
    kept = (places <= labels) | (places % steps[tasks.task] == 0)
    starts = np.r_[0, np.cumsum(np.bincount(tasks.task[kept]))]
    return replace(tasks, rows=tasks.rows[kept], y=tasks.y[kept], starts=starts).alone()


def _cross_validated(scaling: Scaling, tasks: Tasks, loss: Loss, seed: int) -> np.ndarray:
    """Each task's loss under a model that was fitted to the other folds."""
    learner = quick_learner(scaling, loss)
    folds, draws = np.arange(len(tasks)) % FOLDS, int(np.clip(_SUPPORT_SETS / len(tasks), 1, 8))
    losses = np.zeros(len(tasks))
    for fold in np.unique(folds):
        fitting, held = (tasks.select(np.flatnonzero(to)) for to in (folds != fold, folds == fold))
        model = learner.fit(fitting, stream(seed, "scale", "fit"))
        episodes = held.episodes(scaling.labels, draws, stream(seed, "scale"), held.sizes.max())
        losses[folds == fold] = score(model, held, episodes, [loss])[0].mean
    return losses
