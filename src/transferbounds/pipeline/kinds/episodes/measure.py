"""The targets: they score a model on the episodes of every role, and return a table of errors."""

from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, TaskFile
from transferbounds.evaluation.classes.scoring import added_errors, episode_errors
from transferbounds.learners.episodic.catalogue import restore
from transferbounds.learners.protocols import Adapter, embedded
from transferbounds.pipeline.kinds.episodes.factory import pool_of
from transferbounds.pipeline.kinds.episodes.specs.base import EpisodeTarget
from transferbounds.pipeline.kinds.episodes.specs.learners import Adapted
from transferbounds.tasks.class_split import joined
from transferbounds.tasks.episodes import EpisodeSize, draw_added, draw_groups

# For a replicate, the features of each row of a role's pool.
Features = Callable[[int, TaskFile], np.ndarray]


def frozen(job: Job[EpisodeTarget]) -> pd.DataFrame:
    return measure(job, lambda _: restore(job.spec.kind, {}))


def adapted(job: Job[Adapted]) -> pd.DataFrame:
    name, arrays = job.model.meta["learner"], job.model.arrays
    return measure(job, lambda index: restore(name, arrays[index], job.spec.module, job.device))


def measure(
    job: Job[EpisodeTarget],
    model_of: Callable[[int], Adapter],
    features: Features = lambda _, tasks: pool_of(tasks).x,
) -> pd.DataFrame:
    """`model_of(replicate)` gives the model. All learners meet the same episodes."""
    frames = []
    for replicate in job.new_replicates:
        model = model_of(replicate)
        for role in job.roles:
            measured = _errors(job, model, role, replicate, features)
            for quantity, size, errors, queries in measured:
                columns = {
                    "replicate": replicate,
                    "role": role,
                    "task": np.arange(len(errors)),
                    "labels": size.labels,
                    "quantity": quantity,
                    "value": errors,
                    "count": queries,
                    "shots": size.shots,
                }
                frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)


def _errors(
    job: Job[EpisodeTarget], model: Adapter, role: str, replicate: int, features: Features
) -> Iterator[tuple[str, EpisodeSize, np.ndarray, int]]:
    """Each quantity at each size: its errors, and how many queries each of those rests on."""
    tasks = job.tasks(role)
    x, y = embedded(model, features(replicate, tasks)), pool_of(tasks).y
    largest = EpisodeSize(tasks.meta["ways"], max(job.spec.shots), job.spec.queries)

    def at_each_size(episodes: np.ndarray) -> Iterator[tuple[EpisodeSize, np.ndarray]]:
        """Fewer shots keep the first of the support, and the same queries."""
        for shots in job.spec.shots:
            size = largest._replace(shots=shots)
            yield size, np.delete(episodes, np.s_[size.labels : largest.labels], axis=-1)

    for size, episodes in at_each_size(tasks.replicate(replicate).stored):
        yield "risk", size, episode_errors(model, x, episodes, size), size.queries
    if role != "certificate":
        return
    for size, episodes in at_each_size(draw_groups(y, largest, job.rng("groups", replicate))):
        errors, queries = episode_errors(model, x, episodes, size), episodes[0, :, size.labels :]
        yield "group_risk", size, errors.mean(axis=1), queries.size
        yield "group_risk_once", size, errors[:, 0], queries[0].size
    if job.spec.added_class:
        files = [job.tasks(each) for each in ("source", "validation") if each in job.paths]
        known = reduce(joined, (pool_of(f)._replace(x=features(replicate, f)) for f in files))
        both = np.r_[x, embedded(model, known.x)]
        drawn = draw_added(y, known.y, largest, job.rng("added", replicate))
        for size, episodes in at_each_size(drawn):
            errors = added_errors(model, both, episodes, size)
            yield "added_class_risk", size, errors, episodes[0, :, size.labels :].size
