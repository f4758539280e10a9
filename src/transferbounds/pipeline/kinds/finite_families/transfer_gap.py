"""Theorem 7, beside the exact supremum over biases."""

from collections.abc import Iterator
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.specs.bounds import TransferGap
from transferbounds.pipeline.kinds.finite_families.summaries import beside, summaries
from transferbounds.theory import uniform
from transferbounds.theory.single_task import thm1_expected_gap_sound


def run(job: Job[TransferGap]) -> Iterator[dict[str, Any]]:
    tasks, samples = job.cell.factory["tasks"], job.cell.factory["samples"]
    for which, measured in summaries(job.cell, "worst transfer gap"):
        # ERM's training error is as near the best risk as the worst gap within its bias, and
        # a task with one point has no gap at all.
        gap = thm1_expected_gap_sound(samples=samples, log_growth=measured["log_growth_bias"])
        inputs = {
            "tasks": tasks,
            "log_growth_tasks": measured["log_growth_tasks"],
            "head_gap": 0.0 if job.cell.factory.get("point_masses") else gap.value,
        }
        which["exact_growth"] = bool(measured["exact_growth"])
        for variant, formula in (
            ("printed", uniform.thm7_expected_gap_printed),
            ("sound", uniform.thm7_expected_gap_sound),
        ):
            yield which | beside(
                formula(**inputs),
                measured["worst_gap"],
                bound="galanti_thm7_expected_gap",
                variant=variant,
                form="expected_gap",
                quantity="worst_gap",
            )
        if "transfer_risk" in measured:
            bound = uniform.thm7_certificate(
                empirical=measured["training_error"], delta=job.spec.delta, **inputs
            )
            yield which | beside(
                bound,
                measured["transfer_risk"],
                bound="galanti_thm7_certificate",
                quantity="transfer_risk",
            )
