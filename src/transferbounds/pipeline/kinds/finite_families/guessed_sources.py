"""The reduction from a transfer learner to a learner (Theorem 3).

One guess at the source labels is the true one, so T-ERM's result is among the candidates, and
held-out labels find one that is nearly as good.
"""

import numpy as np
import pandas as pd

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import FiniteTasks
from transferbounds.pipeline.kinds.finite_families.families.narrowing import guessed_biases
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.specs.learners import GuessedSources


def run(job: Job[GuessedSources]) -> pd.DataFrame:
    setting: FiniteTasks = restore(job.tasks().meta)
    rows = []
    for replicate in range(job.replicates):
        guessed = guessed_biases(setting.family, job.tasks().replicate(replicate).x[..., 0])
        biases = [setting.family.biases[bias] for bias in guessed]
        rows.append((replicate, -1, 0, "candidates", float(len(biases))))
        drawn = job.tasks("truth").replicate(replicate)
        assert drawn.latent is not None
        risks = setting.risks(drawn.latent)
        for count in job.spec.labels:
            half = (count + 1) // 2
            fit = setting.mistakes(drawn.x[:, :half], drawn.y[:, :half])
            held = setting.mistakes(drawn.x[:, half:count], drawn.y[:, half:count])
            candidates = np.stack([bias[fit[:, bias].argmin(axis=1)] for bias in biases], axis=1)
            for task, options in enumerate(candidates):
                risk = risks[task, options[held[task, options].argmin()]]
                rows.append((replicate, task, count, "risk", risk))
                rows.append((replicate, task, count, "excess_risk", risk - setting.noise))
    return pd.DataFrame(rows, columns=["replicate", "task", "labels", "quantity", "value"])
