"""The targets that measure compatibility errors, which are what Theorems 4 and 5 bound.

The compatibility error of a bias with the subject is how badly that bias can miss a concept of the
subject (section 3.1). It needs no labels. `compatibility_bounds.py` evaluates the theorems.
"""

from collections.abc import Iterator
from functools import cache
from math import log
from typing import NamedTuple

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.counting import require_steps
from transferbounds.pipeline.kinds.finite_families.families.disks import Disks
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import (
    FiniteTasks,
    subject_of,
)
from transferbounds.pipeline.kinds.finite_families.families.narrowing import gibbs_posterior
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.specs.learners import Compatibility, MutualErrors
from transferbounds.pipeline.kinds.finite_families.summaries import measure_sources


class _Row(NamedTuple):
    """One measurement. If it is about no single task or no single bias, that column is −1."""

    replicate: int
    task: int
    bias: int
    quantity: str
    value: float


def compatibility(job: Job[Compatibility]) -> pd.DataFrame:
    """The true and estimated compatibility error of each bias, and of a posterior over them."""
    environment = restore(job.tasks().meta)
    if isinstance(environment, SparseSets):
        return measure_sources(job, lambda _, source: _with_unseen_subject(environment, source))
    assert isinstance(environment, FiniteTasks | Disks), "the spec allows no other"
    return pd.DataFrame(list(_compatibility_rows(job, environment))).assign(role="source")


def _compatibility_rows(
    job: Job[Compatibility], environment: FiniteTasks | Disks
) -> Iterator[_Row]:
    """For each replicate: the numbers that the theorems need, and then the errors of every bias."""
    samples = job.tasks().replicate(0).y.shape[1]
    log_growth = environment.log_growth(2 * samples)
    bias_log_growths = cache(environment.bias_log_growths)
    for replicate in range(job.replicates):
        source = job.tasks().replicate(replicate)
        assert source.latent is not None
        subject = subject_of(source.latent)
        errors = environment.compatibility(source.x, source.latent)
        empirical = errors.on_sample.mean(axis=0)
        posterior, kl = gibbs_posterior(empirical, job.spec.sharpness)
        summary = {
            "worst_gap": np.abs(errors.expected - empirical).max(),
            "posterior_compatibility": posterior @ errors.expected,
            "posterior_empirical_compatibility": posterior @ empirical,
            "kl": kl,
            "log_biases": log(len(errors.expected)),
            # The subject is fixed before the sample is drawn, so there is only one to pay for.
            "log_subjects": 0.0,
            "log_growth": log_growth,
            "log_growth_bias": max(bias_log_growths(2 * samples)),
            "log_growth_subject": bias_log_growths(2 * samples)[subject],
            "log_patterns_subject": bias_log_growths(samples)[subject],
        }
        for quantity, value in summary.items():
            yield _Row(replicate, -1, -1, quantity, value)

        by_bias = [
            (-1, "compatibility", errors.expected),
            (-1, "empirical_compatibility", empirical),
        ]
        for task in range(min(job.spec.listed, len(errors.on_sample))):
            by_bias.append((task, "err_p", errors.on_distribution[task]))
            by_bias.append((task, "err_o", errors.on_sample[task]))
        for task, quantity, values in by_bias:
            for bias, value in enumerate(values):
                yield _Row(replicate, task, bias, quantity, value)


def _with_unseen_subject(environment: SparseSets, source: Samples) -> dict[str, float]:
    """The counter-example to Theorem 5, in which the subject is chosen after the sample.

    Prior and posterior both sit on the bias {0}. The subject consists of the sets that avoid the
    sample. Every subset of the domain gives such a subject, so there are 2^points of them.
    """
    log_growth = environment.log_growth(2 * source.y.shape[1])
    return {
        "posterior_compatibility": environment.unseen_compatibility(source.x),
        "posterior_empirical_compatibility": 0.0,
        "kl": 0.0,
        "log_subjects": environment.points * log(2),
        "log_growth": log_growth,
        "log_growth_bias": log_growth,
        "log_growth_subject": log_growth,
    }


def mutual_errors(job: Job[MutualErrors]) -> pd.DataFrame:
    """The left sides of Equations 9 to 11, which are the steps in the proofs of Theorems 4 and 5.

    Equations 9 and 10 compare the true disagreement of two concepts with that on the first task's
    sample. Equation 11 compares a mean over all tasks with that over the tasks that were drawn.
    """
    environment = restore(job.tasks().meta)
    assert isinstance(environment, FiniteTasks | SparseSets), "the spec allows no other"
    samples = job.tasks().replicate(0).y.shape[1]
    log_growth = environment.log_growth(2 * samples)
    if isinstance(environment, SparseSets):

        def measure_sparse(replicate: int, source: Samples) -> dict[str, float]:
            gap = 0.0 if environment.point_masses else environment.worst_gap(source.x[:1])
            return {"pair_gap": gap, "log_growth_pair": log_growth}

        return measure_sources(job, measure_sparse)

    family, bias_log_growths = environment.family, environment.bias_log_growths(2 * samples)
    require_steps(len(family.concepts) * family.concepts.size, "the gap of every pair of concepts")

    @cache
    def by_distribution(subject: int) -> np.ndarray:
        return family.compatibility(environment.distributions, subject)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        assert source.latent is not None
        subject, distributions = subject_of(source.latent), source.latent[:, 0].astype(int)
        # Equation 9 is for a bias that is fixed beforehand. This takes the one after the subject.
        bias = (subject + 1) % len(family.biases)
        frequencies = environment.counts(source.x[:1])[0] / samples
        # For every pair of concepts, their true disagreement minus that on the sample.
        gaps = family.distances(
            environment.distributions[distributions[0]] - frequencies, family.concepts
        )
        on_drawn_tasks = by_distribution(subject)[distributions].mean(axis=0)
        posterior, kl = gibbs_posterior(on_drawn_tasks, job.spec.sharpness)
        return {
            "pair_gap": np.abs(gaps[np.ix_(family.biases[bias], family.biases[subject])]).max(),
            "log_growth_pair": bias_log_growths[bias] + bias_log_growths[subject],
            "pair_excess": gaps.max(),
            "log_growth": log_growth,
            "posterior_compatibility": posterior @ by_distribution(subject).mean(axis=0),
            "posterior_source_compatibility": posterior @ on_drawn_tasks,
            "kl": kl,
        }

    return measure_sources(job, measure)
