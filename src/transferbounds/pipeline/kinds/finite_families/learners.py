"""The targets that learn a new task in a family, and report the exact risk of what they learned.

A row that is about no single task has −1 as its `task`, and one that is about no number of labels
has 0 as its `labels`.
"""

import numpy as np
import pandas as pd

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.families.environment import Environment
from transferbounds.pipeline.kinds.finite_families.families.narrowing import guessed_biases
from transferbounds.pipeline.kinds.finite_families.families.stored import restore, restore_finite
from transferbounds.pipeline.kinds.finite_families.specs.learners import Erm, GuessedSources

_COLUMNS = ["replicate", "task", "labels", "quantity", "value"]


def erm(job: Job[Erm]) -> pd.DataFrame:
    """ERM within the class that the source kept (`t_erm`), or within the whole class (`erm`).

    `excess_risk` is how much worse the learned concept is than the best of the whole class, and
    `narrowing_loss` is the same for the best concept that the source kept.
    """
    tasks, labels = job.tasks("truth"), job.spec.labels
    environment = restore(tasks.meta)
    assert isinstance(environment, Environment), "the spec needs exact risks"
    rows = []
    for replicate in range(job.replicates):
        narrowed = job.model.arrays[replicate]["narrowed"] if job.spec.uses_source else None
        dimension = environment.dimension(narrowed)
        if dimension is not None:
            rows.append((replicate, -1, 0, "vc_dimension", float(dimension)))
        drawn = tasks.replicate(replicate)
        assert drawn.latent is not None
        for task, (x, y, latent) in enumerate(zip(drawn.x, drawn.y, drawn.latent, strict=True)):
            best_risk = environment.best_risk(None, latent)
            if narrowed is not None:
                narrowing_loss = environment.best_risk(narrowed, latent) - best_risk
                rows.append((replicate, task, 0, "narrowing_loss", narrowing_loss))
            risks = environment.erm_risks(narrowed, (x, y, latent), labels, job.spec.ties)
            for count, risk in zip(labels, risks, strict=True):
                rows.append((replicate, task, count, "risk", risk))
                rows.append((replicate, task, count, "excess_risk", risk - best_risk))
    return pd.DataFrame(rows, columns=_COLUMNS)


def guessed_sources(job: Job[GuessedSources]) -> pd.DataFrame:
    """Turns a transfer learner into a learner that needs no source labels, as Theorem 3 does.

    It tries every labelling of the source points. One of them is the true one, so the transfer
    learner's result is among the candidates. Held-out labels then find one that is nearly as good.
    """
    environment = restore_finite(job.tasks().meta)
    rows = []
    for replicate in range(job.replicates):
        source_points = job.tasks().replicate(replicate).x[..., 0]
        guessed = guessed_biases(environment.family, source_points)
        biases = [environment.family.biases[bias] for bias in guessed]
        rows.append((replicate, -1, 0, "candidates", float(len(biases))))
        drawn = job.tasks("truth").replicate(replicate)
        assert drawn.latent is not None
        risks = environment.risks(drawn.latent)
        for count in job.spec.labels:
            half = (count + 1) // 2
            training = environment.mistakes(drawn.x[:, :half], drawn.y[:, :half])
            held_out = environment.mistakes(drawn.x[:, half:count], drawn.y[:, half:count])
            # The concept that ERM picks within each guessed bias, as (tasks, biases).
            fitted = np.stack([bias[training[:, bias].argmin(axis=1)] for bias in biases], axis=1)
            for task, candidates in enumerate(fitted):
                risk = risks[task, candidates[held_out[task, candidates].argmin()]]
                rows.append((replicate, task, count, "risk", risk))
                rows.append((replicate, task, count, "excess_risk", risk - environment.noise))
    return pd.DataFrame(rows, columns=_COLUMNS)
