"""A Gibbs posterior over the concepts of a finite family, for one task."""

import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import FiniteTasks
from transferbounds.pipeline.kinds.finite_families.families.narrowing import gibbs_posterior
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.per_replicate import on_sources
from transferbounds.pipeline.kinds.finite_families.specs.learners import GibbsConcepts


def run(job: Job[GibbsConcepts]) -> pd.DataFrame:
    setting: FiniteTasks = restore(job.tasks().meta)

    def measure(replicate: int, source: Samples) -> dict[str, float]:
        assert source.latent is not None
        mistakes = setting.mistakes(source.x[:1], source.y[:1])[0]
        posterior, kl = gibbs_posterior(mistakes, job.spec.sharpness)
        return {
            "gibbs_training_error": posterior @ mistakes / source.y.shape[1],
            "gibbs_risk": posterior @ setting.risks(source.latent[0]),
            "kl": kl,
        }

    return on_sources(job, measure)
