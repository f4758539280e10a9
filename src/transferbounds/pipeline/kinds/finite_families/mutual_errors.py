"""The left sides of Equations 9 to 11, exactly."""

from functools import cache

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.counting import require_steps
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import (
    FiniteTasks,
    subject_of,
)
from transferbounds.pipeline.kinds.finite_families.families.narrowing import gibbs_posterior
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.per_replicate import on_sources
from transferbounds.pipeline.kinds.finite_families.specs.learners import MutualErrors


def run(job: Job[MutualErrors]) -> pd.DataFrame:
    setting = restore(job.tasks().meta)
    points = 2 * job.tasks().replicate(0).y.shape[1]
    log_growth = setting.log_growth(points)
    if isinstance(setting, SparseSets):
        return on_sources(
            job,
            lambda _, source: {
                "pair_gap": 0.0 if setting.point_masses else setting.worst_gap(source.x[:1]),
                "log_growth_pair": log_growth,
            },
        )
    assert isinstance(setting, FiniteTasks)
    family, bias_growths = setting.family, setting.bias_log_growths(points)
    require_steps(len(family.concepts) * family.concepts.size, "the gap of every pair of concepts")
    on_distributions = cache(lambda subject: family.compatibility(setting.distributions, subject))

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        assert source.latent is not None
        subject, drawn = subject_of(source.latent), source.latent[:, 0].astype(int)
        # Equation 9 is for a bias fixed beforehand: here the one after the subject.
        bias = (subject + 1) % len(family.biases)
        surplus = setting.distributions[drawn[0]] - setting.counts(source.x[:1])[0] * 2 / points
        gaps = family.distances(surplus, family.concepts)
        empirical = on_distributions(subject)[drawn].mean(axis=0)
        posterior, kl = gibbs_posterior(empirical, job.spec.sharpness)
        return {
            "pair_gap": np.abs(gaps[np.ix_(family.biases[bias], family.biases[subject])]).max(),
            "log_growth_pair": bias_growths[bias] + bias_growths[subject],
            "pair_excess": gaps.max(),
            "log_growth": log_growth,
            "posterior_compatibility": posterior @ on_distributions(subject).mean(axis=0),
            "posterior_source_compatibility": posterior @ empirical,
            "kl": kl,
        }

    return on_sources(job, measure)
