"""Tunes a learner on a table's source tasks, and fits it without and with the validation tasks."""

import numpy as np

from transferbounds.core.job import Job, Model
from transferbounds.data.target import Target
from transferbounds.evaluation.candidate import Candidate, Trainer
from transferbounds.evaluation.choice import choose_learner
from transferbounds.evaluation.losses import Loss
from transferbounds.pipeline.kinds.table.specs import TableLearner
from transferbounds.pipeline.kinds.table.stored import candidate_arrays, read_tasks, replicate_seed


def run(job: Job[TableLearner]) -> Model:
    spec, file, stored = job.spec, job.tasks("source"), []
    loss = Loss.for_target(spec.loss, Target(**file.meta["outcome"]))
    candidates = [Candidate(name) for name in spec.among or [spec.learner]]
    for replicate in range(job.replicates):
        tasks = read_tasks(file, replicate)
        source, validation = np.split(np.arange(len(tasks)), [file.meta["own_source_tasks"]])
        trainer = Trainer(
            tasks.select(source),
            tasks.select(validation),
            labels=spec.labels,
            loss=loss,
            seed=replicate_seed(job.seed, replicate),
        )
        chosen = Candidate(choose_learner(trainer, candidates).learner)
        fits = {
            "validation": trainer.fit_to_source(chosen),
            "certificate": trainer.fit_to_all(chosen),
        }
        stored.append(candidate_arrays(fits))
    return Model(stored, {"learner": spec.learner, "fitted_tasks": len(tasks)})
