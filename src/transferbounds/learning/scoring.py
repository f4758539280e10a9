"""Fits heads on support rows and measures them on the other rows of the same tasks."""

from collections.abc import Iterable

import numpy as np

from transferbounds.learning import likelihood
from transferbounds.learning.ridge.heads import fit_heads
from transferbounds.learning.ridge.model import RidgeModel, join
from transferbounds.learning.tasks import Episodes, Tasks


def view(
    model: RidgeModel, pool: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """`RidgeModel.parts` for an array of pool rows, with each distinct row computed once."""
    distinct, places = np.unique(rows, return_inverse=True)
    shared, parts = model.parts(pool[distinct])
    parts = [
        part if scale else part[:, :0] for part, scale in zip(parts, model.scales, strict=True)
    ]
    return shared[places], [part[places] for part in parts]


def adapt(
    shared: np.ndarray,
    features: np.ndarray,
    episodes: Episodes,
    classes: int,
    tolerance: float = 1e-7,
) -> np.ndarray:
    """The scores (tasks, draws, rows, outputs) of a head fitted to each support set."""
    tasks, draws, labels = episodes.support.shape
    support = [
        episodes.pick(values).reshape(tasks * draws, labels, *values.shape[2:]).astype(float)
        for values in (features, shared, episodes.batch.y)
    ]
    heads = fit_heads(support[0], support[1], support[2], classes, tolerance=tolerance)
    width, outputs = heads.shape[1:]
    wide = heads.reshape(tasks, draws, width, outputs).transpose(0, 2, 1, 3)
    moves = features @ wide.reshape(tasks, width, draws * outputs).astype(features.dtype)
    return shared[:, None] + moves.reshape(tasks, -1, draws, outputs).transpose(0, 2, 1, 3)


def row_losses(
    scores: np.ndarray, y: np.ndarray, classes: int, limits: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's error and squared error.

    For classes they are the 0-1 error and the Brier score, both in [0, 1]; a class that the
    source never saw is always a mistake. A number is predicted within `limits`, and a miss
    counts as at most their width.
    """
    if classes == 0:
        miss = np.abs(np.clip(scores[..., 0].astype(float), *limits) - y)
        miss = np.minimum(miss, limits[1] - limits[0])
        return miss, miss**2
    wanted, known = likelihood.targets(y, classes)
    squared = ((likelihood.predictions(scores, classes) - wanted) ** 2).sum(-1)
    if classes == 2:
        return ((scores[..., 0] > 0) != (y > 0)) | ~known, np.where(known, squared, 1)
    return scores.argmax(-1) != y, np.where(known, squared / 2, 1)


def task_means(values: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """(tasks, draws, rows) -> (tasks). Every draw of a task has as many queries."""
    return (values * queries).sum((1, 2), dtype=float) / queries.sum((1, 2))


def score(
    model: RidgeModel,
    tasks: Tasks,
    batches: Iterable[Episodes],
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> dict[str, np.ndarray]:
    """For each `task` that was drawn, its `queries` and its mean `error` and `squared` error.

    `error_once` and `squared_once` are those of its first support set alone.
    """
    names = ("task", "queries", "error", "squared", "error_once", "squared_once")
    found: dict[str, list[np.ndarray]] = {name: [] for name in names}
    for episodes in batches:
        shared, parts = view(model, tasks.pool, episodes.batch.rows)
        scores = adapt(shared, join(parts, model.scales), episodes, tasks.classes)
        if not np.isfinite(scores).all():
            raise FloatingPointError("A head gave a score that is not a number.")
        error, squared = row_losses(scores, episodes.batch.y[:, None], tasks.classes, limits)
        queries = episodes.queries
        found["task"].append(episodes.tasks)
        found["queries"].append(queries[:, 0].sum(-1))
        for name, values in (("error", error), ("squared", squared)):
            found[name].append(task_means(values, queries))
            found[f"{name}_once"].append(task_means(values[:, :1], queries[:, :1]))
    return {name: np.concatenate(parts or [np.zeros(0, int)]) for name, parts in found.items()}
