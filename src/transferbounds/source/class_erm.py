"""C-ERM over a finite family."""

from transferbounds.families.narrowing import class_erm
from transferbounds.families.stored import restore
from transferbounds.job import Job, Model
from transferbounds.specs.narrowing import ClassErm


def run(job: Job[ClassErm]) -> Model:
    setting = restore(job.tasks().meta)
    arrays = []
    for source in map(job.tasks().replicate, range(job.replicates)):
        bias = class_erm(setting.family, setting.mistakes(source.x, source.y))
        arrays.append({"bias": bias, "narrowed": setting.family.mask([int(bias)])})
    return Model(arrays)
