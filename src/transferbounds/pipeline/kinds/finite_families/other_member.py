"""The narrowing of Lemma 2, on sines."""

from transferbounds.core.job import Job, Model
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.specs.learners import OtherMember


def run(job: Job[OtherMember]) -> Model:
    setting = restore(job.tasks().meta)
    sources = map(job.tasks().flat, range(job.replicates))
    return Model([{"narrowed": setting.narrow(source.x, source.y)} for source in sources])
