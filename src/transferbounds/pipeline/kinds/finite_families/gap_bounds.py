"""Theorems 1, 2 and 7 and Lemma 9, each beside the exact value that `gaps.py` measured."""

from collections.abc import Iterator
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.specs.bounds import (
    GibbsRisk,
    RepresentativeSamples,
    TransferGap,
    UniformGap,
)
from transferbounds.pipeline.kinds.finite_families.summaries import BoundRow, summaries
from transferbounds.theory import single_task, uniform
from transferbounds.theory.result import Bound


def uniform_gap(job: Job[UniformGap]) -> Iterator[BoundRow]:
    """Theorem 1: the expected worst gap on one task, and the certificate for ERM's concept."""
    samples = job.cell.factory["samples"]
    for keys, measured in summaries(job.cell, "worst gap"):
        for variant, formula in (
            ("printed", single_task.thm1_expected_gap_printed),
            ("sound", single_task.thm1_expected_gap_sound),
        ):
            yield keys | exact_row(
                formula(samples=samples, log_growth=measured["log_growth"]),
                truth=measured["worst_gap"],
                bound="galanti_thm1_expected_gap",
                variant=variant,
                form="expected_gap",
                quantity="worst_gap",
            )
        if "risk" in measured:
            certificate = single_task.thm1_certificate(
                empirical=measured["training_error"],
                samples=samples,
                log_growth=measured["log_growth"],
                delta=job.spec.delta,
            )
            yield keys | exact_row(
                certificate,
                truth=measured["risk"],
                bound="galanti_thm1_certificate",
                quantity="risk",
            )


def gibbs_risk(job: Job[GibbsRisk]) -> Iterator[BoundRow]:
    """Theorem 2: the PAC-Bayes bound on a posterior's risk, as printed and in its kl form."""
    formulas = {"printed": single_task.thm2_printed, "sound": single_task.thm2_sound}
    for keys, measured in summaries(job.cell, "gibbs concepts"):
        for variant, formula in formulas.items():
            result = formula(
                empirical=measured["gibbs_training_error"],
                kl=measured["kl"],
                samples=job.cell.factory["samples"],
                delta=job.spec.delta,
            )
            yield keys | exact_row(
                result,
                truth=measured["gibbs_risk"],
                bound="galanti_thm2",
                variant=variant,
                quantity="gibbs_risk",
            )


def transfer_gap(job: Job[TransferGap]) -> Iterator[BoundRow]:
    """Theorem 7: the expected worst gap over biases, and the certificate for C-ERM's bias."""
    tasks, samples = job.cell.factory["tasks"], job.cell.factory["samples"]
    for keys, measured in summaries(job.cell, "worst transfer gap"):
        keys["exact_growth"] = bool(measured["exact_growth"])
        log_growth = measured["log_growth_tasks"]
        # ERM's training error differs from the best true risk by at most the worst gap within its
        # bias, which Theorem 1 bounds. A task that sits on one point has no gap at all.
        head_gap = 0.0
        if not job.cell.factory.get("point_masses"):
            head_gap = single_task.thm1_expected_gap_sound(
                samples=samples, log_growth=measured["log_growth_bias"]
            ).value
        for variant, formula in (
            ("printed", uniform.thm7_expected_gap_printed),
            ("sound", uniform.thm7_expected_gap_sound),
        ):
            yield keys | exact_row(
                formula(tasks=tasks, log_growth_tasks=log_growth, head_gap=head_gap),
                truth=measured["worst_gap"],
                bound="galanti_thm7_expected_gap",
                variant=variant,
                form="expected_gap",
                quantity="worst_gap",
            )
        if "transfer_risk" in measured:
            certificate = uniform.thm7_certificate(
                empirical=measured["training_error"],
                tasks=tasks,
                log_growth_tasks=log_growth,
                head_gap=head_gap,
                delta=job.spec.delta,
            )
            yield keys | exact_row(
                certificate,
                truth=measured["transfer_risk"],
                bound="galanti_thm7_certificate",
                quantity="transfer_risk",
            )


def representative_samples(job: Job[RepresentativeSamples]) -> Iterator[BoundRow]:
    """Lemma 9: C-ERM's excess risk on the source tasks is at most twice the samples' worst gap."""
    for keys, measured in summaries(job.cell, "source excess"):
        yield keys | exact_row(
            Bound(2 * measured["worst_sample_gap"]),
            truth=measured["source_excess"],
            bound="galanti_lemma9",
            variant="printed",
            form="count",
            quantity="source_excess",
            trivial=0.5,
        )


def exact_row(result: Bound, truth: float, **columns: Any) -> BoundRow:
    """The row that puts a bound beside the exact value of what it bounds, plus `columns`."""
    return {
        "value": result.value,
        "terms": result.terms,
        "reason": " and ".join(f"needs {condition}" for condition in result.unmet),
        "truth": truth,
        "truth_error": 0.0,
        "truth_kind": "exact",
        **columns,
    }
