"""Tunes one candidate on a table's source tasks, and fits it without and with validation tasks."""

import numpy as np

from transferbounds.core.job import Job, Model
from transferbounds.kinds.table.specs import TableLearner
from transferbounds.kinds.table.stored import pack, read_tasks
from transferbounds.learning.learners.catalogue import LEARNERS
from transferbounds.learning.learners.problem import TuningProblem


def run(job: Job[TableLearner]) -> Model:
    file, fits = job.tasks("source"), []
    for replicate in range(job.replicates):
        tasks = read_tasks(file, replicate)
        own = tasks.select(np.arange(min(len(tasks), file.meta["own_source_tasks"])))
        rng = job.rng("table_learner", replicate)
        learner = LEARNERS[job.spec.learner].tune(TuningProblem(own, job.spec.labels, rng))
        first = learner.fit(own, rng)
        final = learner.fit(tasks, rng) if len(tasks) > len(own) else first
        fits.append(pack("first", first) | pack("final", final))
    return Model(fits, {"learner": job.spec.learner, "fitted_tasks": len(tasks)})
