"""The left side of Theorem 1 on one sample, as an exact supremum."""

from functools import cache

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.per_replicate import on_sources
from transferbounds.pipeline.kinds.finite_families.specs.learners import WorstGap


def run(job: Job[WorstGap]) -> pd.DataFrame:
    setting = restore(job.tasks().meta)
    log_growth = cache(setting.log_growth)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        x, y = source.x[:1], source.y[:1]
        growth = {"log_growth": log_growth(2 * y.size)}
        if isinstance(setting, SparseSets):
            return {"worst_gap": 0.0 if setting.point_masses else setting.worst_gap(x), **growth}
        assert source.latent is not None
        training, risks = setting.mistakes(x, y)[0] / y.size, setting.risks(source.latent[0])
        return {
            "worst_gap": np.abs(risks - training).max(),
            "training_error": training.min(),
            "risk": risks[training.argmin()],
            **growth,
        }

    return on_sources(job, measure)
