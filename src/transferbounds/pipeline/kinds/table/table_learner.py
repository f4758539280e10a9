"""Tunes one candidate on a table's source tasks, and fits it without and with validation tasks."""

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Model
from transferbounds.data.target import Target
from transferbounds.evaluation.candidate import fit_candidate
from transferbounds.pipeline.kinds.table.at_hand import MODELS
from transferbounds.pipeline.kinds.table.specs import TableLearner
from transferbounds.pipeline.kinds.table.stored import read_tasks


def run(job: Job[TableLearner]) -> Model:
    spec, file, stored = job.spec, job.tasks("source"), []
    if spec.model is not None and spec.model not in MODELS:
        raise InputError(
            "This study fits a model that was given to `certify` in Python, and no file holds it. "
            "Call `certify` again."
        )
    own = None if spec.model is None else MODELS[spec.model](Target(**file.meta["outcome"]))
    for replicate in range(job.replicates):
        tasks, rng = read_tasks(file, replicate), job.rng("table_learner", replicate)
        fits = fit_candidate(
            spec.learner, tasks, file.meta["own_source_tasks"], spec.labels, rng, own
        )
        stored.append({k: v for role, fit in fits.items() for k, v in fit.arrays(role).items()})
    return Model(stored, {"learner": spec.learner, "fitted_tasks": len(tasks)})
