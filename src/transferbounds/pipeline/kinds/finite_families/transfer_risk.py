"""The exact transfer risk of the bias that a source chose."""

import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import (
    FiniteTasks,
    subject_of,
)
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.per_replicate import on_sources
from transferbounds.pipeline.kinds.finite_families.specs.learners import TransferRisk


def run(job: Job[TransferRisk]) -> pd.DataFrame:
    setting: FiniteTasks = restore(job.tasks().meta)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        risks = setting.transfer_risks(subject_of(source.latent))
        risk = risks[job.model.arrays[replicate]["bias"]]
        return {"transfer_risk": risk, "excess_transfer_risk": risk - risks.min()}

    return on_sources(job, measure)
