"""Fits heads on support rows and measures them on the other rows of the same tasks."""

from collections.abc import Iterable

import numpy as np

from transferbounds.learning import likelihood
from transferbounds.learning.protocols import Fitted, Support, embedded
from transferbounds.learning.tasks import Episodes, Tasks

_CALL_VALUES = 1_000_000


def episode_scores(model: Fitted, pool: np.ndarray, episodes: Episodes) -> np.ndarray:
    """The scores (tasks, draws, rows, outputs) of the model, adapted to each support set."""
    distinct, places = np.unique(episodes.batch.rows, return_inverse=True)
    x = embedded(model, pool[distinct])[places]
    known, y = episodes.pick(x), episodes.pick(episodes.batch.y)
    # Small tasks are copied, so that one call serves several draws.
    step, scores = max(1, _CALL_VALUES // max(1, x.size)), []
    for first in range(0, y.shape[1], step):
        draws = min(step, y.shape[1] - first)
        support = Support(
            *(
                each[:, first : first + step].reshape(len(x) * draws, *each.shape[2:])
                for each in (known, y)
            )
        )
        found = model.adapt(support, np.repeat(x, draws, axis=0) if draws > 1 else x)
        scores.append(found.reshape(len(x), draws, *found.shape[1:]))
    return np.concatenate(scores, axis=1)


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
    model: Fitted,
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
        scores = episode_scores(model, tasks.pool, episodes)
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
