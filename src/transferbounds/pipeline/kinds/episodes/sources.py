"""Learns from the pool of source classes. Replicates differ in their random draws alone."""

from transferbounds.core.artifacts.arrays import Arrays
from transferbounds.core.job import Job, Model
from transferbounds.learners.episodic.catalogue import with_network
from transferbounds.learners.episodic.metric_choice import fit_metric
from transferbounds.numerics.resuming import Resumable
from transferbounds.pipeline.kinds.episodes.factory import pool_of
from transferbounds.pipeline.kinds.episodes.specs.learners import LearnedMetric, NetworkSource


def metric(job: Job[LearnedMetric]) -> Model:
    pool, ways = pool_of(job.tasks()), job.tasks().meta["ways"]
    rngs = (job.rng("metric", replicate) for replicate in range(job.replicates))
    arrays = [fit_metric(pool, ways, job.spec.shots, rng).arrays() for rng in rngs]
    return Model(arrays, {"learner": job.spec.kind})


def network(job: Job[NetworkSource]) -> Model:
    pool, learner = pool_of(job.tasks()), with_network()[job.spec.kind]
    run = Resumable(job.checkpoint)

    def fit(replicate: int) -> Arrays:
        return learner.fit(pool, job.spec, job.rng("network", replicate), job.device, run).arrays()

    return Model(run.replicates(job.replicates, fit), {"learner": job.spec.kind})
