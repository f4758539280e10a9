"""The table of a target that measures a few numbers on each replicate's source tasks."""

from collections.abc import Callable, Mapping

import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.core.specs import Spec


def on_sources(
    job: Job[Spec], measure: Callable[[int, Samples], Mapping[str, float]]
) -> pd.DataFrame:
    rows = [
        (replicate, quantity, float(value))
        for replicate in range(job.replicates)
        for quantity, value in measure(replicate, job.tasks().replicate(replicate)).items()
    ]
    return pd.DataFrame(rows, columns=["replicate", "quantity", "value"]).assign(role="source")
