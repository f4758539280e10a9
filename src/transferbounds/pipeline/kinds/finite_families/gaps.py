"""The targets that compare true risks with training errors on the source tasks, exactly.

They give the left sides of Theorems 1, 2 and 7 and of Lemma 9, and the counts that the right sides
need. `gap_bounds.py` evaluates those right sides.
"""

from math import log

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.counting import SearchTooLarge
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import (
    FiniteTasks,
    subject_of,
)
from transferbounds.pipeline.kinds.finite_families.families.narrowing import (
    bias_mistakes,
    gibbs_posterior,
)
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets
from transferbounds.pipeline.kinds.finite_families.families.stored import restore, restore_finite
from transferbounds.pipeline.kinds.finite_families.families.transfer_growth import transfer_growth
from transferbounds.pipeline.kinds.finite_families.specs.learners import (
    GibbsConcepts,
    SourceExcess,
    TransferRisk,
    WorstGap,
    WorstTransferGap,
)
from transferbounds.pipeline.kinds.finite_families.summaries import measure_sources


def worst_gap(job: Job[WorstGap]) -> pd.DataFrame:
    """On the first task, any concept's largest gap between true and training error."""
    environment = restore(job.tasks().meta)
    assert isinstance(environment, FiniteTasks | SparseSets), "the spec allows no other"
    samples = job.tasks().replicate(0).y.shape[1]
    log_growth = environment.log_growth(2 * samples)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        x, y = source.x[:1], source.y[:1]
        if isinstance(environment, SparseSets):
            # The sample of a task that sits on one point is its whole distribution.
            gap = 0.0 if environment.point_masses else environment.worst_gap(x)
            return {"worst_gap": gap, "log_growth": log_growth}
        assert source.latent is not None
        training_errors = environment.mistakes(x, y)[0] / samples
        risks = environment.risks(source.latent[0])
        return {
            "worst_gap": np.abs(risks - training_errors).max(),
            "training_error": training_errors.min(),
            "risk": risks[training_errors.argmin()],
            "log_growth": log_growth,
        }

    return measure_sources(job, measure)


def gibbs_concepts(job: Job[GibbsConcepts]) -> pd.DataFrame:
    """On the first task, the true and training error of a posterior over concepts (Theorem 2)."""
    environment = restore_finite(job.tasks().meta)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        assert source.latent is not None
        mistakes = environment.mistakes(source.x[:1], source.y[:1])[0]
        posterior, kl = gibbs_posterior(mistakes, job.spec.sharpness)
        return {
            "gibbs_training_error": posterior @ mistakes / source.y.shape[1],
            "gibbs_risk": posterior @ environment.risks(source.latent[0]),
            "kl": kl,
        }

    return measure_sources(job, measure)


def worst_transfer_gap(job: Job[WorstTransferGap]) -> pd.DataFrame:
    """The largest gap between any bias's transfer risk and its training error (Theorem 7)."""
    environment = restore(job.tasks().meta)
    assert isinstance(environment, FiniteTasks | SparseSets), "the spec allows no other"
    tasks, samples = job.tasks().replicate(0).y.shape
    growth = _growth_for_theorem_7(environment, tasks, samples)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        if isinstance(environment, SparseSets):
            return {"worst_gap": environment.worst_gap(source.x), **growth}
        risks = environment.transfer_risks(subject_of(source.latent))
        mistakes = bias_mistakes(environment.family, environment.mistakes(source.x, source.y))
        training_errors = mistakes / source.y.size
        return {
            "worst_gap": np.abs(risks - training_errors).max(),
            "training_error": training_errors.min(),
            "transfer_risk": risks[training_errors.argmin()],
            **growth,
        }

    return measure_sources(job, measure)


def _growth_for_theorem_7(
    environment: FiniteTasks | SparseSets, tasks: int, samples: int
) -> dict[str, float]:
    """The logarithms of the growth function over 2k tasks, and of the largest within one bias.

    If the search for the first would be too large, the number of biases stands in for it. That is
    an upper bound, and `exact_growth` is then false.
    """
    exact = True
    if isinstance(environment, SparseSets):
        # Each concept is a bias of its own, so the biases are counted as concepts on 2km points.
        over_tasks, within_bias = environment.log_growth(2 * tasks * samples), 0.0
    else:
        within_bias = max(environment.bias_log_growths(2 * samples))
        try:
            over_tasks = log(transfer_growth(environment.family, 2 * tasks, samples))
        except SearchTooLarge:
            over_tasks, exact = log(len(environment.family.biases)), False
    return {"log_growth_tasks": over_tasks, "log_growth_bias": within_bias, "exact_growth": exact}


def transfer_risk(job: Job[TransferRisk]) -> pd.DataFrame:
    """The transfer risk of the bias that the source chose, and its excess over the best bias's."""
    environment = restore_finite(job.tasks().meta)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        risks = environment.transfer_risks(subject_of(source.latent))
        risk = risks[job.model.arrays[replicate]["bias"]]
        return {"transfer_risk": risk, "excess_transfer_risk": risk - risks.min()}

    return measure_sources(job, measure)


def source_excess(job: Job[SourceExcess]) -> pd.DataFrame:
    """The chosen bias's excess risk on the source tasks, and their samples' worst gap (Lemma 9)."""
    environment = restore_finite(job.tasks().meta)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        assert source.latent is not None
        risks = environment.risks(source.latent)
        training_errors = environment.mistakes(source.x, source.y) / source.y.shape[1]
        bias_risks = environment.family.best(risks).mean(axis=0)
        return {
            "source_excess": bias_risks[job.model.arrays[replicate]["bias"]] - bias_risks.min(),
            "worst_sample_gap": np.abs(risks - training_errors).max(),
        }

    return measure_sources(job, measure)
