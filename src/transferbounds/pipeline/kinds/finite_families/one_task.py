"""Theorems 1 and 2, beside exact truths on one task."""

from collections.abc import Iterator
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.specs.bounds import GibbsRisk, UniformGap
from transferbounds.pipeline.kinds.finite_families.summaries import beside, summaries
from transferbounds.theory import single_task


def uniform_gap(job: Job[UniformGap]) -> Iterator[dict[str, Any]]:
    for which, measured in summaries(job.cell, "worst gap"):
        inputs = {"samples": job.cell.factory["samples"], "log_growth": measured["log_growth"]}
        for variant, formula in (
            ("printed", single_task.thm1_expected_gap_printed),
            ("sound", single_task.thm1_expected_gap_sound),
        ):
            yield which | beside(
                formula(**inputs),
                measured["worst_gap"],
                bound="galanti_thm1_expected_gap",
                variant=variant,
                form="expected_gap",
                quantity="worst_gap",
            )
        if "risk" in measured:
            bound = single_task.thm1_certificate(
                empirical=measured["training_error"], delta=job.spec.delta, **inputs
            )
            yield which | beside(
                bound, measured["risk"], bound="galanti_thm1_certificate", quantity="risk"
            )


def gibbs_risk(job: Job[GibbsRisk]) -> Iterator[dict[str, Any]]:
    formulas = {"printed": single_task.thm2_printed, "sound": single_task.thm2_sound}
    for which, measured in summaries(job.cell, "gibbs concepts"):
        for variant, formula in formulas.items():
            bound = formula(
                empirical=measured["gibbs_training_error"],
                kl=measured["kl"],
                samples=job.cell.factory["samples"],
                delta=job.spec.delta,
            )
            yield which | beside(
                bound,
                measured["gibbs_risk"],
                bound="galanti_thm2",
                variant=variant,
                quantity="gibbs_risk",
            )
