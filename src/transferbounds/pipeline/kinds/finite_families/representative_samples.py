"""Lemma 9: on samples that are ε/2-representative, C-ERM is within ε on the source tasks."""

from collections.abc import Iterator
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.specs.bounds import RepresentativeSamples
from transferbounds.pipeline.kinds.finite_families.summaries import beside, summaries
from transferbounds.theory.result import Bound


def run(job: Job[RepresentativeSamples]) -> Iterator[dict[str, Any]]:
    for which, measured in summaries(job.cell, "source excess"):
        yield which | beside(
            Bound(2 * measured["worst_sample_gap"]),
            measured["source_excess"],
            bound="galanti_lemma9",
            variant="printed",
            form="count",
            quantity="source_excess",
            trivial=0.5,
        )
