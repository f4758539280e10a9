"""The episodic PAC-Bayes certificate. It counts the posterior's tasks, and none of the prior's."""

from collections.abc import Iterator
from typing import Any

from transferbounds.core.bound_rows import mean_truth
from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.pac_bayes.gibbs_risks import paid_for
from transferbounds.pipeline.kinds.pac_bayes.specs.episodic import EpisodicPacBayes
from transferbounds.theory.pac_bayes import episodic_pac_bayes

_KEYS = ["learner", "replicate", "labels"]


def run(job: Job[EpisodicPacBayes]) -> Iterator[dict[str, Any]]:
    learners = job.cell.giving("episodic_posterior")
    table = job.cell.measurements
    for key, rows in table[table["learner"].isin(learners)].groupby(_KEYS, sort=False):
        risks = rows[rows["quantity"] == "gibbs_risk"]
        trained, fresh = (risks[risks["role"] == role] for role in ("certificate", "truth"))
        estimate, kl = trained["value"].mean(), rows.loc[rows["quantity"] == "kl", "value"].item()
        upper, delta = paid_for(estimate, int(trained["count"].sum()), job.spec.delta)
        bound = episodic_pac_bayes(empirical=upper, kl=kl, tasks=len(trained), delta=delta)
        terms = {"T": len(trained), "emp": estimate, "monte_carlo": upper - estimate, "kl": kl}
        yield {
            **dict(zip(_KEYS, key, strict=True)),
            "bound": "episodic_pac_bayes",
            "quantity": "gibbs_risk",
            "value": bound.value,
            "terms": {**terms, **bound.terms},
            **mean_truth(fresh["value"]),
        }
