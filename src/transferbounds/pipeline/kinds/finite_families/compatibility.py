"""Compatibility errors (section 3.1), and the growth functions that Theorems 4 and 5 take."""

from collections.abc import Iterator
from functools import cache
from math import log

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.disks import Disks
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import (
    FiniteTasks,
    subject_of,
)
from transferbounds.pipeline.kinds.finite_families.families.narrowing import gibbs_posterior
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.per_replicate import on_sources
from transferbounds.pipeline.kinds.finite_families.specs.learners import Compatibility


def run(job: Job[Compatibility]) -> pd.DataFrame:
    setting = restore(job.tasks().meta)
    if isinstance(setting, SparseSets):
        return on_sources(job, lambda _, source: _unseen_subject(setting, source))
    columns = ["replicate", "task", "bias", "quantity", "value"]
    return pd.DataFrame(_rows(job, setting), columns=columns).assign(role="source")


def _rows(
    job: Job[Compatibility], setting: FiniteTasks | Disks
) -> Iterator[tuple[int, int, int, str, float]]:
    """Rows about no one task, or no one bias, have -1 in that column."""
    samples = job.tasks().replicate(0).y.shape[1]
    log_growth, bias_growths = setting.log_growth(2 * samples), cache(setting.bias_log_growths)
    for replicate in range(job.replicates):
        source = job.tasks().replicate(replicate)
        assert source.latent is not None
        subject = subject_of(source.latent)
        expected, on_distribution, on_sample = setting.compatibility(source.x, source.latent)
        empirical = on_sample.mean(axis=0)
        posterior, kl = gibbs_posterior(empirical, job.spec.sharpness)
        summary = {
            "worst_gap": np.abs(expected - empirical).max(),
            "posterior_compatibility": posterior @ expected,
            "posterior_empirical_compatibility": posterior @ empirical,
            "kl": kl,
            "log_biases": log(len(expected)),
            "log_subjects": 0.0,
            "log_growth": log_growth,
            "log_growth_bias": max(bias_growths(2 * samples)),
            "log_growth_subject": bias_growths(2 * samples)[subject],
            "log_patterns_subject": bias_growths(samples)[subject],
        }
        yield from ((replicate, -1, -1, *item) for item in summary.items())
        by_bias = [(-1, "compatibility", expected), (-1, "empirical_compatibility", empirical)]
        for task in range(min(job.spec.listed, len(on_sample))):
            by_bias += [(task, "err_p", on_distribution[task]), (task, "err_o", on_sample[task])]
        for task, quantity, values in by_bias:
            yield from ((replicate, task, b, quantity, value) for b, value in enumerate(values))


def _unseen_subject(setting: SparseSets, source: Samples) -> dict[str, float]:
    """Prior and posterior sit on the bias {0}, and K is the sets of points not in the sample.

    Every subset of the domain gives such a subject, and each is a bias of the family.
    """
    growth = setting.log_growth(2 * source.y.shape[1])
    return {
        "posterior_compatibility": setting.unseen_compatibility(source.x),
        "posterior_empirical_compatibility": 0.0,
        "kl": 0.0,
        "log_subjects": setting.points * log(2),
        "log_growth": growth,
        "log_growth_bias": growth,
        "log_growth_subject": growth,
    }
