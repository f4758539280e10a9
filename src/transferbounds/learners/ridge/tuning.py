"""Tunes the prior of the head on source tasks that the shared weights were not fitted to."""

from dataclasses import replace
from functools import cache

import numpy as np

from transferbounds.learners.ridge.heads import fit_heads
from transferbounds.learners.ridge.model import RidgeModel, join
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Episodes, Tasks

MOST_DOUBLINGS = 8
"""How often a scale may be doubled, or halved, from where it starts."""


def hold_out(tasks: Tasks) -> tuple[Tasks, Tasks]:
    """Tasks to fit and tasks to check the fit. Fewer than three have to serve as both."""
    if len(tasks) < 3:
        return tasks, tasks
    order = np.arange(len(tasks))
    held = (order % 3 == 2) & (order < 900)
    return tasks.select(order[~held]), tasks.select(order[held])


def _view(
    model: RidgeModel, pool: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """`RidgeModel.parts` for an array of pool rows, with each distinct row computed once."""
    distinct, places = np.unique(rows, return_inverse=True)
    shared, parts = model.parts(pool[distinct])
    parts = [
        part if scale else part[:, :0] for part, scale in zip(parts, model.scales, strict=True)
    ]
    return shared[places], [part[places] for part in parts]


def _adapt(
    shared: np.ndarray,
    features: np.ndarray,
    episodes: Episodes,
    classes: int,
) -> np.ndarray:
    """The scores (tasks, draws, rows, outputs) of a head fitted to each support set."""
    tasks, draws, labels = episodes.support.shape
    support = [
        episodes.pick(values).reshape(tasks * draws, labels, *values.shape[2:]).astype(float)
        for values in (features, shared, episodes.batch.y)
    ]
    heads = fit_heads(support[0], support[1], support[2], classes, tolerance=1e-2)
    width, outputs = heads.shape[1:]
    wide = heads.reshape(tasks, draws, width, outputs).transpose(0, 2, 1, 3)
    moves = features @ wide.reshape(tasks, width, draws * outputs).astype(features.dtype)
    return shared[:, None] + moves.reshape(tasks, -1, draws, outputs).transpose(0, 2, 1, 3)


class Trials:
    """Fixed episodes, on which models are compared by their mean loss on the queries."""

    def __init__(self, tasks: Tasks, labels: int, rng: np.random.Generator) -> None:
        # Many tiny tasks beside a few large ones must not decide how many labels are tried.
        large = tasks.sizes[tasks.sizes > labels]
        usual_rows = np.median(large if len(large) > 1 else tasks.sizes)
        labels = min(labels, int(usual_rows * 2 / 3))
        # The cost of one head for each task, where a head of 10 labels and one output costs 1.
        cost = len(tasks) * max(1.0, labels / 10) ** 2 * tasks.outputs
        draws = int(np.clip(600 / cost, 1, 12))
        most_tasks = max(20, int(len(tasks) * 1200 / cost))
        self.tasks = tasks.select(np.flatnonzero(tasks.sizes > labels)[:most_tasks])
        self.batches = list(self.tasks.episodes(labels, draws, rng, queries=96))

    def loss(self, model: RidgeModel) -> float:
        """Half the squared error, or the log loss, as a mean over the tasks."""
        return self._loss(self._views(model), model.scales)

    def tune(self, model: RidgeModel) -> RidgeModel:
        """The model with better scales. Each that is not 0 moves for as long as the loss falls."""
        views = self._views(model)

        @cache
        def loss(powers: tuple[float, ...]) -> float:
            return self._loss(views, model.scales * 2.0 ** np.array(powers))

        # A few tasks can be alike by luck, and a head that cannot move fails on all the others.
        lowest = -min(MOST_DOUBLINGS, len(self.tasks) / 2)

        def improves(trial: np.ndarray, best: np.ndarray) -> bool:
            is_allowed = trial.min() >= lowest and trial.max() <= MOST_DOUBLINGS
            return bool(is_allowed and loss(tuple(trial)) < loss(tuple(best)) * (1 - 1e-4))

        best = np.zeros(len(model.scales))
        for stride in (1.0, 0.5):
            for axis in np.eye(len(best))[model.scales > 0]:
                for move in (stride * axis, -stride * axis):
                    while improves(best + move, best):
                        best = best + move
        return replace(model, scales=(model.scales * 2**best).astype(np.float32))

    def _views(self, model: RidgeModel) -> list[tuple[Episodes, np.ndarray, list[np.ndarray]]]:
        return [(each, *_view(model, self.tasks.pool, each.batch.rows)) for each in self.batches]

    def _loss(
        self, views: list[tuple[Episodes, np.ndarray, list[np.ndarray]]], scales: np.ndarray
    ) -> float:
        classes, losses = self.tasks.classes, []
        for episodes, shared, parts in views:
            scores = _adapt(shared, join(parts, scales), episodes, classes)
            wanted, _ = likelihood.targets(episodes.batch.y[:, None], classes)
            values = likelihood.loss(scores, wanted, classes) * episodes.queries
            losses.append(values.sum((1, 2), dtype=float) / episodes.queries.sum((1, 2)))
        return float(np.concatenate(losses).mean())
