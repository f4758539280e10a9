"""A cautious narrowing: every bias that the sources do not speak against."""

import numpy as np

from transferbounds.core.job import Job, Model
from transferbounds.pipeline.kinds.finite_families.families.narrowing import bias_mistakes
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.specs.learners import TiedBiases


def run(job: Job[TiedBiases]) -> Model:
    setting = restore(job.tasks().meta)
    arrays = []
    for source in map(job.tasks().replicate, range(job.replicates)):
        mistakes = bias_mistakes(setting.family, setting.mistakes(source.x, source.y))
        arrays.append({"narrowed": setting.family.mask(np.flatnonzero(mistakes == mistakes.min()))})
    return Model(arrays)
