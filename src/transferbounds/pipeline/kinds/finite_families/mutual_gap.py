"""Equations 9 to 11, the steps behind Theorems 4 and 5, beside their exact left sides."""

from collections.abc import Iterator
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.specs.bounds import MutualGap
from transferbounds.pipeline.kinds.finite_families.summaries import beside, summaries
from transferbounds.theory import adversary, single_task


def run(job: Job[MutualGap]) -> Iterator[dict[str, Any]]:
    """Equation 9 is Theorem 1 for pairs of concepts, and Equation 11 is Theorem 2 for tasks."""
    tasks, samples, delta = job.cell.factory["tasks"], job.cell.factory["samples"], job.spec.delta
    for which, measured in summaries(job.cell, "mutual errors"):
        for variant, formula in (
            ("printed", single_task.thm1_expected_gap_printed),
            ("sound", single_task.thm1_expected_gap_sound),
        ):
            yield which | beside(
                formula(samples=samples, log_growth=measured["log_growth_pair"]),
                measured["pair_gap"],
                bound="galanti_eq9",
                variant=variant,
                form="expected_gap",
                quantity="pair_gap",
            )
        if "kl" not in measured:
            continue
        steps = {
            ("galanti_eq10", "pair_excess"): adversary.eq10_deviation(
                samples=samples, log_growth=measured["log_growth"], delta=delta
            ),
            ("galanti_eq11", "posterior_compatibility"): single_task.thm2_printed(
                empirical=measured["posterior_source_compatibility"],
                kl=measured["kl"],
                samples=tasks,
                delta=delta,
            ),
        }
        for (name, quantity), bound in steps.items():
            row = beside(bound, measured[quantity], bound=name, quantity=quantity)
            yield which | row | {"variant": "printed"}
