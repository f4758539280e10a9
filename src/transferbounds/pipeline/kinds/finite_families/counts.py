"""The target `counts`: exact dimensions and growth functions of a finite family."""

from functools import cache

import pandas as pd

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.families.counting import growth, vc_dimension
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import subject_of
from transferbounds.pipeline.kinds.finite_families.families.shattering import (
    least_candidate,
    lone_concepts,
)
from transferbounds.pipeline.kinds.finite_families.families.stored import restore_finite
from transferbounds.pipeline.kinds.finite_families.families.transfer_growth import (
    adversary_growth,
    transfer_growth,
)
from transferbounds.pipeline.kinds.finite_families.specs.learners import Counts
from transferbounds.pipeline.kinds.finite_families.summaries import measure_sources


def run(job: Job[Counts]) -> pd.DataFrame:
    """Counts what the spec lists.

    Only `adversary_growth` depends on the replicate, by its subject.
    """
    family = restore_finite(job.tasks().meta).family
    tasks, samples = job.tasks().replicate(0).y.shape
    counts = {}
    if "vc_dimension" in job.spec.of:
        counts["vc_dimension"] = vc_dimension(family.concepts)
        counts["bias_vc_dimension"] = max(vc_dimension(family.concepts[b]) for b in family.biases)
    if "growth" in job.spec.of:
        counts["growth"] = growth(family.concepts, samples)
    if "transfer_growth" in job.spec.of:
        counts["transfer_growth"] = transfer_growth(family, tasks, samples)
    if "w_candidate" in job.spec.of:
        counts["w_candidate"] = least_candidate(family, samples)
        counts["lone_concepts"] = lone_concepts(family)
        counts["points"] = family.points

    @cache
    def counts_for(subject: int) -> dict[str, int]:
        if "adversary_growth" not in job.spec.of:
            return counts
        return {**counts, "adversary_growth": adversary_growth(family, subject, tasks, samples)}

    return measure_sources(job, lambda _, source: counts_for(subject_of(source.latent)))
