"""The narrowing of Lemma 4, on disks."""

from transferbounds.families.disks import positive_span
from transferbounds.job import Job, Model
from transferbounds.specs.narrowing import PositiveSpan


def run(job: Job[PositiveSpan]) -> Model:
    sources = map(job.tasks().flat, range(job.replicates))
    return Model([{"narrowed": positive_span(source.x, source.y)} for source in sources])
