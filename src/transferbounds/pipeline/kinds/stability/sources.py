"""The sources that learn linear structure: sparse-coding bases, or a dictionary for the tasks."""

import numpy as np

from transferbounds.core.job import Job, Model
from transferbounds.numerics.sparse_coding import learn_bases
from transferbounds.pipeline.kinds.stability.dictionary_learning import Moments, learn_dictionary
from transferbounds.pipeline.kinds.stability.specs import SparseBases, TaskDictionary


def sparse_bases(job: Job[SparseBases]) -> Model:
    """Learns bases from the source's inputs. Stores `bases`, and the error by round as `curve`."""
    spec, replicates = job.spec, []
    for replicate in job.new_replicates:
        x = job.tasks("source").flat(replicate).x
        bases, curve = learn_bases(x, spec.atoms, spec.r1, job.rng("bases", replicate), spec.rounds)
        replicates.append({"bases": bases, "curve": curve})
    return Model(replicates, {"r1": spec.r1})


def task_dictionary(job: Job[TaskDictionary]) -> Model:
    """Learns a dictionary from the labelled source tasks. Stores the fields of `Dictionary`."""
    spec, replicates = job.spec, []
    for replicate in job.new_replicates:
        samples = job.tasks("source").replicate(replicate)
        tasks = Moments.of(zip(samples.x, samples.y, strict=True))
        rng = job.rng("dictionary", replicate)
        learned = learn_dictionary(tasks, spec.atoms, spec.code_limit, rng, spec.rounds)
        replicates.append({name: np.asarray(value) for name, value in vars(learned).items()})
    return Model(replicates, {"code_limit": spec.code_limit})
