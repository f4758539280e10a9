"""The left side of Theorem 7 on one set of source tasks, as an exact supremum, with ERM heads."""

from math import log

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.counting import SearchTooLarge
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import (
    FiniteTasks,
    subject_of,
)
from transferbounds.pipeline.kinds.finite_families.families.narrowing import bias_mistakes
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.families.transfer_growth import transfer_growth
from transferbounds.pipeline.kinds.finite_families.per_replicate import on_sources
from transferbounds.pipeline.kinds.finite_families.specs.learners import WorstTransferGap


def run(job: Job[WorstTransferGap]) -> pd.DataFrame:
    setting = restore(job.tasks().meta)
    growth = _growth(setting, *job.tasks().replicate(0).y.shape)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        if isinstance(setting, SparseSets):
            return {"worst_gap": setting.worst_gap(source.x), **growth}
        risks = setting.transfer_risks(subject_of(source.latent))
        training = bias_mistakes(setting.family, setting.mistakes(source.x, source.y))
        training /= source.y.size
        return {
            "worst_gap": np.abs(risks - training).max(),
            "training_error": training.min(),
            "transfer_risk": risks[training.argmin()],
            **growth,
        }

    return on_sources(job, measure)


def _growth(setting: FiniteTasks | SparseSets, tasks: int, samples: int) -> dict[str, float]:
    """ln τ(2k, m, r), or ln |C| where the search is too large; and ln τ(2m) of the largest bias."""
    exact = True
    if isinstance(setting, SparseSets):
        # Each concept is a bias of its own, and so shows one pattern on all 2km points.
        over_tasks, within_bias = setting.log_growth(2 * tasks * samples), 0.0
    else:
        within_bias = max(setting.bias_log_growths(2 * samples))
        try:
            over_tasks = log(transfer_growth(setting.family, 2 * tasks, samples))
        except SearchTooLarge:
            over_tasks, exact = log(len(setting.family.biases)), False
    return {"log_growth_tasks": over_tasks, "log_growth_bias": within_bias, "exact_growth": exact}
