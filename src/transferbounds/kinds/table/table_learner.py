"""Tunes one candidate on a table's source tasks, and fits it without and with validation tasks."""

import numpy as np

from transferbounds.core.job import Job, Model
from transferbounds.kinds.table.specs import TableLearner
from transferbounds.kinds.table.stored import pack, read_tasks
from transferbounds.learning.ridge.candidates import CANDIDATES, Problem


def run(job: Job[TableLearner]) -> Model:
    file, fits = job.tasks("source"), []
    for replicate in range(job.replicates):
        tasks = read_tasks(file, replicate)
        own = tasks.select(np.arange(min(len(tasks), file.meta["own_source_tasks"])))
        problem = Problem(own, job.spec.labels, job.rng("table_learner", replicate))
        recipe = CANDIDATES[job.spec.learner](problem)
        first = recipe(own)
        final = recipe(tasks) if len(tasks) > len(own) else first
        fits.append(pack("first", first) | pack("final", final))
    return Model(fits, {"fitted_tasks": len(tasks)})
