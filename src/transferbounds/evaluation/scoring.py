"""Fits heads on support rows and measures them on the other rows of the same tasks."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.evaluation.losses import Ruler
from transferbounds.learners.protocols import Adapter, Support, embedded
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import DRAWS, Episodes, Tasks

_CALL_VALUES = 1_000_000


@dataclass(frozen=True)
class _Embedded:
    model: Adapter

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        return self.model.adapt(support, queries)


def embedded_once(model: Adapter, pool: np.ndarray) -> tuple[Adapter, np.ndarray]:
    """The two in a form that scores alike, for rows that will be scored again and again."""
    parts = np.array_split(pool, 1 + len(pool) // 10_000)
    return _Embedded(model), np.concatenate([embedded(model, part) for part in parts])


def episode_scores(model: Adapter, pool: np.ndarray, episodes: Episodes) -> np.ndarray:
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


class TaskLosses(NamedTuple):
    """One measure of some tasks, as shares. It is defined for each task's first support set."""

    task: np.ndarray
    queries: np.ndarray
    mean: np.ndarray
    """Over the support sets, with misses capped."""
    draws: np.ndarray
    """(tasks, sets), with misses as they are. NaN where a set is lacking or the loss undefined."""

    @property
    def once(self) -> np.ndarray:
        """From one set of labels, as a user has."""
        return self.draws[:, 0]


def score(
    model: Adapter, tasks: Tasks, batches: Iterable[Episodes], ruler: Ruler, *quantities: str
) -> dict[str, TaskLosses]:
    """Each quantity on the tasks that were drawn, in their order."""
    counts = np.zeros(len(tasks), int)
    found = {name: np.full((2, len(tasks), DRAWS), np.nan) for name in quantities}
    for episodes in batches:
        scores, queries = episode_scores(model, tasks.pool, episodes), episodes.queries
        if not np.isfinite(scores).all():
            raise InputError("The model gave a score that is no finite number. Mend the model.")
        counts[episodes.tasks] = queries[:, 0].sum(-1)
        for name, values in found.items():
            measured = ruler.measure(name, scores, episodes.batch.y[:, None], queries)
            values[:, episodes.tasks, : scores.shape[1]] = measured

    def defined(capped: np.ndarray, real: np.ndarray) -> TaskLosses:
        kept = np.flatnonzero(np.isfinite(real[:, 0]))
        return TaskLosses(kept, counts[kept], np.nanmean(capped[kept], axis=1), real[kept])

    return {name: defined(*values) for name, values in found.items()}


def query_predictions(
    model: Adapter, tasks: Tasks, labels: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From one support set of each task: each other row's task, label and prediction."""
    parts = []
    for episodes in tasks.episodes(labels, 1, rng):
        lines, places = np.nonzero(episodes.queries[:, 0])
        scores = episode_scores(model, tasks.pool, episodes)[lines, 0, places].astype(float)
        predicted = likelihood.predictions(scores, tasks.classes)
        parts.append((episodes.tasks[lines], episodes.batch.y[lines, places], predicted))
    task, y, predicted = map(np.concatenate, zip(*parts, strict=True))
    return task, y, predicted
