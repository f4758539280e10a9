"""Tunes one candidate on a table's source tasks, and fits it without and with validation tasks."""

import numpy as np

from transferbounds.job import Job, Model
from transferbounds.specs.tables import TableLearner
from transferbounds.tabular.candidates import CANDIDATES, Problem
from transferbounds.tabular.stored import pack, read_tasks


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
