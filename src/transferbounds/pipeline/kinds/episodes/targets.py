"""Scores a learner of the catalogue on new tasks."""

import pandas as pd

from transferbounds.core.job import Job
from transferbounds.learners.episodic.catalogue import restore
from transferbounds.pipeline.kinds.episodes.measure import measure
from transferbounds.pipeline.kinds.episodes.specs.base import EpisodeTarget
from transferbounds.pipeline.kinds.episodes.specs.learners import Adapted


def frozen(job: Job[EpisodeTarget]) -> pd.DataFrame:
    return measure(job, lambda _: restore(job.spec.kind, {}))


def adapted(job: Job[Adapted]) -> pd.DataFrame:
    name, arrays = job.model.meta["learner"], job.model.arrays
    return measure(job, lambda index: restore(name, arrays[index], job.spec.module, job.device))
