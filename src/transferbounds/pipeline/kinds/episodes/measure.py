"""Scores a model on the episodes of every role, a batch at a time."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, TaskFile
from transferbounds.learners.protocols import Adapter, Support, embedded
from transferbounds.pipeline.kinds.episodes.specs.base import EpisodeTarget
from transferbounds.tasks.episodes import Classes, draw_episode, members_of

# Few enough to stay in the cache between gathering and scoring.
_BATCH_VALUES = 1 << 20
# Shared among the groups of classes, each of which gets at least ten.
_GROUP_EPISODES = 1000
# For a replicate, the features of each row of a role's pool.
Features = Callable[[int, TaskFile], np.ndarray]


def pool_of(tasks: TaskFile) -> Classes:
    assert tasks.pool is not None and tasks.pool_y is not None, "episodes come from a pool"
    image = tasks.meta["image"]
    return Classes(tasks.pool, tasks.pool_y.astype(np.int64), image and tuple(image))


def errors(
    model: Adapter, x: np.ndarray, support: np.ndarray, queries: np.ndarray, ways: int
) -> np.ndarray:
    """Each episode's error. `support` and `queries` are rows of `x`; classes take turns."""
    step = max(1, _BATCH_VALUES // ((support.shape[1] + queries.shape[1]) * x[0].size))
    found = []
    for start in range(0, len(support), step):
        shown, asked = support[start : start + step], queries[start : start + step]
        y = np.tile(np.arange(shown.shape[1]) % ways, (len(shown), 1))
        scores = model.adapt(Support(x.take(shown, 0), y), x.take(asked, 0))
        if np.isnan(scores).any():
            raise InputError(
                "The learner scored NaN. Lower its learning rate, or scale the features."
            )
        found.append((scores.argmax(2) != np.arange(asked.shape[1]) % ways).mean(1))
    return np.concatenate(found)


def _grouped(job: Job[EpisodeTarget], y: np.ndarray, ways: int, replicate: int) -> np.ndarray:
    """Rows (groups, episodes, size), from one split of the classes into groups of `ways`."""
    rng, members, shots = job.rng("groups", replicate), members_of(y), max(job.spec.shots)
    groups = rng.permutation(len(members))[: len(members) // ways * ways].reshape(-1, ways)
    each = shots + math.ceil(job.spec.queries / ways)
    episodes = range(max(10, _GROUP_EPISODES // len(groups)))
    pools = ([members[index] for index in group] for group in groups)
    return np.array(
        [[draw_episode(own, ways, each, rng, shots) for _ in episodes] for own in pools]
    )


def _rows(
    job: Job[EpisodeTarget], model: Adapter, role: str, replicate: int, features: Features
) -> Iterator[pd.DataFrame]:
    tasks = job.tasks(role)
    pool, ways = pool_of(tasks), tasks.meta["ways"]
    x, first = embedded(model, features(replicate, tasks)), max(job.spec.labels)
    drawn = {"risk": tasks.replicate(replicate).stored[:, None]}
    if role == "certificate":
        drawn["group_risk"] = _grouped(job, pool.y, ways, replicate)
    for quantity, rows in drawn.items():
        flat = rows.reshape(-1, rows.shape[2])
        for shots in job.spec.shots:
            each = errors(model, x, flat[:, : shots * ways], flat[:, first:], ways)
            yield pd.DataFrame(
                {
                    "replicate": replicate,
                    "role": role,
                    "task": np.arange(len(rows)),
                    "labels": shots * ways,
                    "quantity": quantity,
                    "value": each.reshape(len(rows), -1).mean(1),
                    "count": rows[0, :, first:].size,
                    "shots": shots,
                }
            )


def measure(
    job: Job[EpisodeTarget],
    model_of: Callable[[int], Adapter],
    features: Features = lambda _, tasks: pool_of(tasks).x,
) -> pd.DataFrame:
    """`model_of(replicate)` gives the model. All learners meet the same episodes."""
    frames: list[pd.DataFrame] = []
    for replicate in range(job.replicates):
        model = model_of(replicate)
        for role in job.roles:
            frames += _rows(job, model, role, replicate, features)
    return pd.concat(frames, ignore_index=True)
