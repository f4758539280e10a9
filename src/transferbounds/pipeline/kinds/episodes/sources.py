"""Learns from the pool of source classes. Replicates differ in their random draws alone."""

from collections.abc import Callable
from typing import Any

from transferbounds.core.artifacts.arrays import Arrays
from transferbounds.core.job import Job, Model
from transferbounds.learners.episodic.catalogue import with_network
from transferbounds.learners.episodic.metric_choice import fit_metric
from transferbounds.numerics.resuming import Resumable
from transferbounds.pipeline.kinds.episodes.factory import pool_of
from transferbounds.pipeline.kinds.episodes.specs.learners import LearnedMetric, NetworkSource


def metric(job: Job[LearnedMetric]) -> Model:
    pool, ways = pool_of(job.tasks()), job.tasks().meta["ways"]
    rngs = (job.rng("metric", replicate) for replicate in job.new_replicates)
    arrays = [fit_metric(pool, ways, job.spec.shots, rng).arrays() for rng in rngs]
    return Model(arrays, {"learner": job.spec.kind})


def network(job: Job[NetworkSource]) -> Model:
    pool, learner = pool_of(job.tasks()), with_network()[job.spec.kind]

    def fit(replicate: int, run: Resumable) -> Arrays:
        return learner.fit(pool, job.spec, job.rng("network", replicate), job.device, run).arrays()

    return Model(train_replicates(job, fit), {"learner": job.spec.kind})


def train_replicates(job: Job[Any], fit: Callable[[int, Resumable], Arrays]) -> list[Arrays]:
    """The arrays of each new replicate. An interrupted job goes on from its checkpoint."""
    run, numbers = Resumable(job.checkpoint), job.new_replicates
    return run.replicates(len(numbers), lambda place: fit(numbers[place], run))
