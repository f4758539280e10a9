"""Adapts a model to the support rows of tasks, and measures it on their other rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.learners.protocols import Adapter, Support, embedded
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import DRAWS, Episodes, Tasks

_CALL_VALUES = 1_000_000


class ScoredRows(NamedTuple):
    """The query rows of some tasks, after the model was adapted to one support set of each."""

    task: np.ndarray
    y: np.ndarray
    """Coded as in `Tasks`."""
    scores: np.ndarray
    """(rows, outputs), as `Fitted.adapt` gives them."""
    predicted: np.ndarray
    """(rows, outputs): standardised values, the chance of the second class, or of each class."""


@dataclass(frozen=True)
class _AlreadyEmbedded:
    """A model without its `embed` step."""

    model: Adapter

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        return self.model.adapt(support, queries)


def embedded_once(model: Adapter, pool: np.ndarray) -> tuple[Adapter, np.ndarray]:
    """The model and the rows in a form that gives the same scores, and is quicker to use often."""
    parts = np.array_split(pool, 1 + len(pool) // 10_000)
    return _AlreadyEmbedded(model), np.concatenate([embedded(model, part) for part in parts])


def episode_scores(model: Adapter, pool: np.ndarray, episodes: Episodes) -> np.ndarray:
    """The scores (tasks, draws, rows, outputs) of the model, adapted to each support set."""
    distinct, places = np.unique(episodes.batch.rows, return_inverse=True)
    x = embedded(model, pool[distinct])[places]
    support_x, support_y = episodes.pick(x), episodes.pick(episodes.batch.y)
    tasks, draws, labels = episodes.support.shape
    # Each support set is passed as a task of its own, so one call of the model serves several.
    step, parts = max(1, _CALL_VALUES // max(1, x.size)), []
    for first in range(0, draws, step):
        count = min(step, draws - first)
        support = Support(
            support_x[:, first : first + count].reshape(tasks * count, labels, x.shape[-1]),
            support_y[:, first : first + count].reshape(tasks * count, labels),
        )
        found = model.adapt(support, np.repeat(x, count, axis=0) if count > 1 else x)
        parts.append(found.reshape(tasks, count, *found.shape[1:]))
    scores = np.concatenate(parts, axis=1)
    if not np.isfinite(scores).all():
        raise InputError(
            "The model gave a prediction that is infinite or not a number. If it is your own "
            "model, make it return a finite score for every row."
        )
    return scores


def score(
    model: Adapter,
    tasks: Tasks,
    batches: Iterable[Episodes],
    losses: Sequence[Loss],
    class_shares: np.ndarray | None = None,
) -> list[TaskLosses]:
    """Each of these losses on the tasks that were drawn, in their order."""
    shares = np.ones(tasks.classes) if class_shares is None else class_shares
    counts = np.zeros(len(tasks), int)
    found = np.full((len(losses), len(tasks), DRAWS), np.nan)
    for episodes in batches:
        scores, queries = episode_scores(model, tasks.pool, episodes), episodes.queries
        counts[episodes.tasks] = queries[:, 0].sum(-1)
        for loss, values in zip(losses, found, strict=True):
            measured = loss.of_episodes(scores, episodes.batch.y[:, None], queries, shares)
            values[episodes.tasks, : scores.shape[1]] = measured
    return [TaskLosses.of(values, counts) for values in found]


def scored_rows(model: Adapter, tasks: Tasks, labels: int, rng: np.random.Generator) -> ScoredRows:
    """Adapts the model to one support set of each task, and predicts all its other rows."""
    parts = []
    for episodes in tasks.episodes(labels, 1, rng):
        lines, places = np.nonzero(episodes.queries[:, 0])
        scores = episode_scores(model, tasks.pool, episodes)[lines, 0, places].astype(float)
        parts.append((episodes.tasks[lines], episodes.batch.y[lines, places], scores))
    task, y, scores = (np.concatenate(columns) for columns in zip(*parts, strict=True))
    return ScoredRows(task, y, scores, likelihood.predictions(scores, tasks.classes))
