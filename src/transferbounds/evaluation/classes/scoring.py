"""Scores a few-shot model on episodes, a batch at a time."""

from dataclasses import dataclass

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.learners.protocols import Adapter, Support
from transferbounds.tasks.episodes import EpisodeSize

# Few enough to stay in the processor's cache between gathering and scoring.
_BATCH_VALUES = 1 << 20


@dataclass(frozen=True)
class ClassLosses:
    """One model's errors on the held-out classes: the samples that its guarantees are made from."""

    tasks: np.ndarray
    """On each of many tasks, which overlap in their classes."""
    groups: np.ndarray
    """The mean over the tasks of each group of classes. No two groups share a class."""
    groups_once: np.ndarray
    """On the first task of each group, which has one set of labelled examples as a user's does."""
    added: np.ndarray
    """On each class's own examples, when it alone joins known classes. Empty if none is known."""


def episode_scores(
    model: Adapter, x: np.ndarray, support: np.ndarray, queries: np.ndarray, ways: int
) -> np.ndarray:
    """The scores (episodes, queries, ways) that the model gives once it has seen each support.

    Args:
        model: Adapts to a task.
        x: The pool's features, as the model's `embed` gives them.
        support: Rows (episodes, labels) of `x`, in which the classes take turns.
        queries: Rows (episodes, queries) of `x`.
        ways: The classes of an episode.
    """
    labels = np.arange(support.shape[1]) % ways
    step = max(1, _BATCH_VALUES // ((support.shape[1] + queries.shape[1]) * x[0].size))
    scores = []
    for start in range(0, len(support), step):
        shown, asked = support[start : start + step], queries[start : start + step]
        labelled = Support(x.take(shown, 0), np.tile(labels, (len(shown), 1)))
        scores.append(model.adapt(labelled, x.take(asked, 0)))
        if np.isnan(scores[-1]).any():
            raise InputError(
                "The learner scored NaN. Lower its learning rate, or scale the features."
            )
    return np.concatenate(scores)


def episode_errors(
    model: Adapter, x: np.ndarray, episodes: np.ndarray, size: EpisodeSize
) -> np.ndarray:
    """The share of wrong queries in each episode. `episodes` holds rows along its last axis."""
    predicted = _predicted(model, x, episodes, size)
    return np.asarray((predicted != np.arange(predicted.shape[-1]) % size.ways).mean(axis=-1))


def added_errors(
    model: Adapter, x: np.ndarray, episodes: np.ndarray, size: EpisodeSize
) -> np.ndarray:
    """Each new class's error, as a mean over the episodes that `draw_added` gave for it."""
    return np.asarray((_predicted(model, x, episodes, size) != size.ways - 1).mean(axis=(1, 2)))


def _predicted(
    model: Adapter, x: np.ndarray, episodes: np.ndarray, size: EpisodeSize
) -> np.ndarray:
    support, queries = np.split(episodes.reshape(-1, episodes.shape[-1]), [size.labels], axis=1)
    scores = episode_scores(model, x, support, queries, size.ways)
    return scores.argmax(axis=2).reshape(*episodes.shape[:-1], -1)
