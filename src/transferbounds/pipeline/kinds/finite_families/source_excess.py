"""The chosen bias's excess risk on the source tasks, and how representative their samples are."""

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import FiniteTasks
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.per_replicate import on_sources
from transferbounds.pipeline.kinds.finite_families.specs.learners import SourceExcess


def run(job: Job[SourceExcess]) -> pd.DataFrame:
    setting: FiniteTasks = restore(job.tasks().meta)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        assert source.latent is not None
        risks = setting.risks(source.latent)
        training = setting.mistakes(source.x, source.y) / source.y.shape[1]
        by_bias = setting.family.best(risks).mean(axis=0)
        return {
            "source_excess": by_bias[job.model.arrays[replicate]["bias"]] - by_bias.min(),
            "worst_sample_gap": np.abs(risks - training).max(),
        }

    return on_sources(job, measure)
