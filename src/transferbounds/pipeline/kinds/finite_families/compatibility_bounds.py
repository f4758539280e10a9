"""Theorems 4 and 5, beside exact compatibility errors."""

from collections.abc import Iterator
from functools import cache, partial
from math import log, sqrt
from typing import Any

import numpy as np

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.specs.bounds import (
    CompatibilityGap,
    PerturbedCompatibility,
)
from transferbounds.pipeline.kinds.finite_families.summaries import beside, summaries
from transferbounds.theory import adversary


def gap(job: Job[CompatibilityGap]) -> Iterator[dict[str, Any]]:
    """The printed τ(2k, m; C, K) is taken at its floor τ_K(m)^2k, within a factor |C| of it.

    That can only lower the printed bound, and so make its test harder to pass.
    """
    tasks = job.cell.factory["tasks"]
    for which, measured in summaries(job.cell, "compatibility"):
        floor = 2 * tasks * measured["log_patterns_subject"]
        for variant, formula, log_growth_tasks in (
            ("printed", adversary.thm4_expected_gap_printed, floor),
            ("sound", adversary.thm4_expected_gap_sound, measured["log_biases"]),
        ):
            bound = formula(
                tasks=tasks,
                samples=job.cell.factory["samples"],
                log_growth_tasks=log_growth_tasks,
                log_growth_bias=measured["log_growth_bias"],
                log_growth_subject=measured["log_growth_subject"],
            )
            yield which | beside(
                bound,
                measured["worst_gap"],
                bound="galanti_thm4_expected_gap",
                variant=variant,
                form="expected_gap",
                quantity="worst_gap",
            )


def perturbed(job: Job[PerturbedCompatibility]) -> Iterator[dict[str, Any]]:
    sizes = {name: job.cell.factory[name] for name in ("tasks", "samples")}
    sizes["delta"] = job.spec.delta
    for which, measured in summaries(job.cell, "compatibility"):
        inputs = {"empirical": measured["posterior_empirical_compatibility"], **sizes}
        printed = adversary.thm5_printed(
            kl=measured["kl"],
            log_growth=measured["log_growth"],
            epsilon=_best_epsilon(log_growth=measured["log_growth"], **sizes),
            **inputs,
        )
        # A list of subjects costs the logarithm of its length, which is all that is kept of it.
        sound = adversary.thm5_sound(
            kl=measured["kl"] + measured["log_subjects"],
            subjects=1,
            log_growth_bias=measured["log_growth_bias"],
            log_growth_subject=measured["log_growth_subject"],
            **inputs,
        )
        for variant, bound in (("printed", printed), ("sound", sound)):
            yield which | beside(
                bound,
                measured["posterior_compatibility"],
                bound="galanti_thm5",
                variant=variant,
                quantity="posterior_compatibility",
            )


@cache
def _best_epsilon(tasks: int, samples: int, delta: float, log_growth: float) -> float:
    """The best of a grid that starts just above the least ε that the restriction on k allows."""
    least = sqrt(8 * log(2 / delta) / tasks) * (1 + 1e-9)
    sizes: dict[str, Any] = {"tasks": tasks, "samples": samples, "delta": delta}
    bound = partial(adversary.thm5_printed, empirical=0, kl=0, log_growth=log_growth, **sizes)
    return float(min(np.geomspace(min(least, 1), 1, 50), key=lambda e: bound(epsilon=e).value))
