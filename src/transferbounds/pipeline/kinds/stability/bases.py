"""Linear structure learned from the source: sparse-coding bases, or a dictionary for its tasks."""

import numpy as np

from transferbounds.core.job import Job, Model
from transferbounds.numerics.sparse_coding import learn_bases
from transferbounds.pipeline.kinds.stability.dictionary_learning import Moments, learn_dictionary
from transferbounds.pipeline.kinds.stability.specs import SparseBases, TaskDictionary


def sparse_bases(job: Job[SparseBases]) -> Model:
    spec, arrays = job.spec, []
    for replicate in range(job.replicates):
        x, rng = job.tasks().flat(replicate).x, job.rng("bases", replicate)
        bases, curve = learn_bases(x, spec.atoms, spec.r1, rng, spec.rounds)
        arrays.append({"bases": bases, "curve": curve})
    return Model(arrays, {"r1": spec.r1})


def task_dictionary(job: Job[TaskDictionary]) -> Model:
    spec, arrays = job.spec, []
    for replicate in range(job.replicates):
        samples, rng = job.tasks().replicate(replicate), job.rng("dictionary", replicate)
        tasks = Moments.of(zip(samples.x, samples.y, strict=True))
        learned = learn_dictionary(tasks, spec.atoms, spec.code_limit, rng, spec.rounds)
        arrays.append({name: np.asarray(value) for name, value in vars(learned).items()})
    return Model(arrays, {"code_limit": spec.code_limit})
