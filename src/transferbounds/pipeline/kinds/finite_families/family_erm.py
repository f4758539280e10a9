"""ERM within a narrowed class (T-ERM, Algorithm 1) or the whole class, with exact risks."""

import pandas as pd

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.families.setting import Setting
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.specs.learners import Erm


def run(job: Job[Erm]) -> pd.DataFrame:
    """`excess_risk` is the learned concept's, and `narrowing_loss` the narrowed class's best."""
    tasks, labels = job.tasks("truth"), job.spec.labels
    setting: Setting = restore(tasks.meta)
    rows = []
    for replicate in range(job.replicates):
        narrowed = job.model.arrays[replicate]["narrowed"] if job.spec.uses_source else None
        if (dimension := setting.dimension(narrowed)) is not None:
            rows.append((replicate, -1, 0, "vc_dimension", float(dimension)))
        drawn = tasks.replicate(replicate)
        assert drawn.latent is not None
        for task, (x, y, latent) in enumerate(zip(drawn.x, drawn.y, drawn.latent, strict=True)):
            best = setting.best_risk(None, latent)
            if narrowed is not None:
                loss = setting.best_risk(narrowed, latent) - best
                rows.append((replicate, task, 0, "narrowing_loss", loss))
            risks = setting.erm_risks(narrowed, (x, y, latent), labels, job.spec.ties)
            for count, risk in zip(labels, risks, strict=True):
                rows.append((replicate, task, count, "risk", risk))
                rows.append((replicate, task, count, "excess_risk", risk - best))
    return pd.DataFrame(rows, columns=["replicate", "task", "labels", "quantity", "value"])
