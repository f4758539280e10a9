"""The narrowing of Lemma 4, on disks."""

from transferbounds.core.job import Job, Model
from transferbounds.pipeline.kinds.finite_families.families.disks import positive_span
from transferbounds.pipeline.kinds.finite_families.specs.learners import PositiveSpan


def run(job: Job[PositiveSpan]) -> Model:
    sources = map(job.tasks().flat, range(job.replicates))
    return Model([{"narrowed": positive_span(source.x, source.y)} for source in sources])
