"""C-ERM over a finite family."""

from transferbounds.core.job import Job, Model
from transferbounds.pipeline.kinds.finite_families.families.narrowing import class_erm
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.specs.learners import ClassErm


def run(job: Job[ClassErm]) -> Model:
    setting = restore(job.tasks().meta)
    arrays = []
    for source in map(job.tasks().replicate, range(job.replicates)):
        bias = class_erm(setting.family, setting.mistakes(source.x, source.y))
        arrays.append({"bias": bias, "narrowed": setting.family.mask([int(bias)])})
    return Model(arrays)
