"""Theorem 14, beside the exact VC dimension."""

from collections.abc import Iterator
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.specs.bounds import WDimension
from transferbounds.pipeline.kinds.finite_families.summaries import beside, summaries
from transferbounds.theory.adversary import thm14_printed, thm14_sound


def run(job: Job[WDimension]) -> Iterator[dict[str, Any]]:
    tasks, samples = job.cell.factory["tasks"], job.cell.factory["samples"]
    for which, measured in summaries(job.cell, "w_candidate"):
        if not {"w_candidate", "vc_dimension"} <= measured.keys():
            continue
        labels, lone = int(measured["w_candidate"]), int(measured["lone_concepts"])
        for variant, bound in (
            ("printed", thm14_printed(tasks=tasks, samples=samples, labels=labels)),
            ("sound", thm14_sound(samples=samples, labels=labels, lone=lone)),
        ):
            yield which | beside(
                bound,
                measured["vc_dimension"],
                bound="galanti_thm14",
                variant=variant,
                form="count",
                quantity="vc_dimension",
                trivial=measured["points"],
            )
