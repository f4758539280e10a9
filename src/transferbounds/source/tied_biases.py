"""A cautious narrowing: every bias that the sources do not speak against."""

import numpy as np

from transferbounds.families.narrowing import bias_mistakes
from transferbounds.families.stored import restore
from transferbounds.job import Job, Model
from transferbounds.specs.narrowing import TiedBiases


def run(job: Job[TiedBiases]) -> Model:
    setting = restore(job.tasks().meta)
    arrays = []
    for source in map(job.tasks().replicate, range(job.replicates)):
        mistakes = bias_mistakes(setting.family, setting.mistakes(source.x, source.y))
        arrays.append({"narrowed": setting.family.mask(np.flatnonzero(mistakes == mistakes.min()))})
    return Model(arrays)
