"""Theorems 4 and 5 and their steps, each beside the exact value from `compatibility.py`."""

from collections.abc import Iterator
from functools import cache
from math import log, sqrt

import numpy as np

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.gap_bounds import exact_row
from transferbounds.pipeline.kinds.finite_families.specs.bounds import (
    CompatibilityGap,
    MutualGap,
    PerturbedCompatibility,
)
from transferbounds.pipeline.kinds.finite_families.summaries import BoundRow, summaries
from transferbounds.theory import adversary, single_task


def gap(job: Job[CompatibilityGap]) -> Iterator[BoundRow]:
    """Theorem 4: the expected worst gap between true and estimated compatibility error.

    The printed form needs the count τ(2k, m; C, K), which is too costly to find. Its lower bound
    τ_K(m)^2k is used, which is too small by at most a factor of the number of biases. That can only
    lower the printed bound, and so makes the test harder to pass.
    """
    tasks = job.cell.factory["tasks"]
    for keys, measured in summaries(job.cell, "compatibility"):
        printed_log_growth = 2 * tasks * measured["log_patterns_subject"]
        for variant, formula, log_growth_tasks in (
            ("printed", adversary.thm4_expected_gap_printed, printed_log_growth),
            ("sound", adversary.thm4_expected_gap_sound, measured["log_biases"]),
        ):
            result = formula(
                tasks=tasks,
                samples=job.cell.factory["samples"],
                log_growth_tasks=log_growth_tasks,
                log_growth_bias=measured["log_growth_bias"],
                log_growth_subject=measured["log_growth_subject"],
            )
            yield keys | exact_row(
                result,
                truth=measured["worst_gap"],
                bound="galanti_thm4_expected_gap",
                variant=variant,
                form="expected_gap",
                quantity="worst_gap",
            )


def perturbed(job: Job[PerturbedCompatibility]) -> Iterator[BoundRow]:
    """Theorem 5: the PAC-Bayes bound on the compatibility error of a posterior over biases."""
    tasks, samples, delta = job.cell.factory["tasks"], job.cell.factory["samples"], job.spec.delta
    for keys, measured in summaries(job.cell, "compatibility"):
        empirical = measured["posterior_empirical_compatibility"]
        printed = adversary.thm5_printed(
            empirical=empirical,
            kl=measured["kl"],
            tasks=tasks,
            samples=samples,
            log_growth=measured["log_growth"],
            delta=delta,
            epsilon=_best_epsilon(tasks, samples, delta, measured["log_growth"]),
        )
        # The formula adds ln(subjects) to the KL. The number of subjects may be far too large for
        # a float, so its logarithm is added here instead.
        sound = adversary.thm5_sound(
            empirical=empirical,
            kl=measured["kl"] + measured["log_subjects"],
            subjects=1,
            tasks=tasks,
            samples=samples,
            log_growth_bias=measured["log_growth_bias"],
            log_growth_subject=measured["log_growth_subject"],
            delta=delta,
        )
        for variant, result in (("printed", printed), ("sound", sound)):
            yield keys | exact_row(
                result,
                truth=measured["posterior_compatibility"],
                bound="galanti_thm5",
                variant=variant,
                quantity="posterior_compatibility",
            )


@cache
def _best_epsilon(tasks: int, samples: int, delta: float, log_growth: float) -> float:
    """The ε that makes the printed Theorem 5 least, among those that its restriction on k allows.

    The terms with ε do not depend on the data, so this choice costs no δ.
    """

    def value_at(epsilon: float) -> float:
        return adversary.thm5_printed(
            empirical=0,
            kl=0,
            tasks=tasks,
            samples=samples,
            log_growth=log_growth,
            delta=delta,
            epsilon=epsilon,
        ).value

    least_allowed = sqrt(8 * log(2 / delta) / tasks) * (1 + 1e-9)
    return float(min(np.geomspace(min(least_allowed, 1), 1, 50), key=value_at))


def mutual_gap(job: Job[MutualGap]) -> Iterator[BoundRow]:
    """Equations 9 to 11, which are the steps in the proofs of Theorems 4 and 5.

    Equation 9 is Theorem 1 for pairs of concepts, and Equation 11 is Theorem 2 with tasks in place
    of samples.
    """
    tasks, samples, delta = job.cell.factory["tasks"], job.cell.factory["samples"], job.spec.delta
    for keys, measured in summaries(job.cell, "mutual errors"):
        for variant, formula in (
            ("printed", single_task.thm1_expected_gap_printed),
            ("sound", single_task.thm1_expected_gap_sound),
        ):
            yield keys | exact_row(
                formula(samples=samples, log_growth=measured["log_growth_pair"]),
                truth=measured["pair_gap"],
                bound="galanti_eq9",
                variant=variant,
                form="expected_gap",
                quantity="pair_gap",
            )
        if "kl" not in measured:
            # On sparse sets only Equation 9 is measured.
            continue
        equation_10 = adversary.eq10_deviation(
            samples=samples, log_growth=measured["log_growth"], delta=delta
        )
        equation_11 = single_task.thm2_printed(
            empirical=measured["posterior_source_compatibility"],
            kl=measured["kl"],
            samples=tasks,
            delta=delta,
        )
        for name, result, quantity in (
            ("galanti_eq10", equation_10, "pair_excess"),
            ("galanti_eq11", equation_11, "posterior_compatibility"),
        ):
            yield keys | exact_row(
                result, truth=measured[quantity], bound=name, variant="printed", quantity=quantity
            )
