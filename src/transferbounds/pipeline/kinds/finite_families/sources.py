"""The sources for families with exact risks. Each is a narrowing (Definition 6).

A narrowing reads the source tasks and keeps a part of the class, in which the target then learns.
That part is stored as the array `narrowed`, in the format of its environment.
"""

import numpy as np

from transferbounds.core.job import Job, Model
from transferbounds.pipeline.kinds.finite_families.families.disks import positive_span
from transferbounds.pipeline.kinds.finite_families.families.narrowing import (
    bias_mistakes,
    class_erm,
)
from transferbounds.pipeline.kinds.finite_families.families.sines import Sines
from transferbounds.pipeline.kinds.finite_families.families.stored import restore, restore_finite
from transferbounds.pipeline.kinds.finite_families.specs.learners import (
    ClassErm,
    OtherMember,
    PositiveSpan,
    TiedBiases,
)


def keep_best_bias(job: Job[ClassErm]) -> Model:
    """Keeps the first bias with the fewest mistakes, and also stores its number as `bias`."""
    environment = restore_finite(job.tasks().meta)
    replicates = []
    for replicate in range(job.replicates):
        source = job.tasks().replicate(replicate)
        bias = class_erm(environment.family, environment.mistakes(source.x, source.y))
        replicates.append({"bias": bias, "narrowed": environment.family.mask([int(bias)])})
    return Model(replicates)


def keep_tied_biases(job: Job[TiedBiases]) -> Model:
    """Keeps every bias with the fewest mistakes."""
    environment = restore_finite(job.tasks().meta)
    replicates = []
    for replicate in range(job.replicates):
        source = job.tasks().replicate(replicate)
        mistakes = bias_mistakes(environment.family, environment.mistakes(source.x, source.y))
        tied = np.flatnonzero(mistakes == mistakes.min())
        replicates.append({"narrowed": environment.family.mask(tied)})
    return Model(replicates)


def keep_positive_span(job: Job[PositiveSpan]) -> Model:
    """Keeps the disks within the span of the sources' positive points (Lemma 4)."""
    sources = [job.tasks().flat(replicate) for replicate in range(job.replicates)]
    return Model([{"narrowed": positive_span(source.x, source.y)} for source in sources])


def keep_other_member(job: Job[OtherMember]) -> Model:
    """Keeps the wave if the sources are its partner, and otherwise the partners (Lemma 2)."""
    environment = restore(job.tasks().meta)
    assert isinstance(environment, Sines), "the spec needs sines"
    sources = [job.tasks().flat(replicate) for replicate in range(job.replicates)]
    return Model([{"narrowed": environment.narrow(source.x, source.y)} for source in sources])
