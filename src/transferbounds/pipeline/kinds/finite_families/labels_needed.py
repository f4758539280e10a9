"""The target labels needed for (ε, δ), beside the two rates of Corollary 1."""

from collections.abc import Iterator
from math import inf, log
from typing import Any

import pandas as pd

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.specs.bounds import LabelsNeeded

# Lets an exact risk of ε count as ε despite rounding.
_ROUNDING = 1e-12


def labels_needed(excess: pd.DataFrame, epsilon: float, delta: float) -> float:
    """The least count from which on at most a share δ of the rows have a `value` above ε."""
    failing = (excess["value"] > epsilon + _ROUNDING).groupby(excess["labels"]).mean()
    enough = (failing <= delta).iloc[::-1].cummin()
    return float(enough.index[enough].min()) if enough.any() else inf


def run(job: Job[LabelsNeeded]) -> Iterator[dict[str, Any]]:
    epsilon, delta, rows = job.spec.epsilon, job.spec.delta, job.cell.measurements
    batches = rows.groupby(["learner", rows["replicate"] % job.spec.batches], sort=False)
    for (learner, batch), own in batches:
        excess = own[own["quantity"] == "excess_risk"]
        if excess.empty:
            continue
        dimensions = own.loc[own["quantity"] == "vc_dimension", "value"]
        known = len(dimensions) == own["replicate"].nunique()
        needed = labels_needed(excess, epsilon, delta)
        for side, power in (("lower", 1), ("upper", 2)):
            yield {
                "learner": learner,
                "replicate": batch,
                "bound": "galanti_cor1_labels",
                "variant": "printed",
                "form": "heuristic",
                "side": side,
                "quantity": "labels_needed",
                "delta": delta,
                "value": (dimensions.max() - log(delta)) / epsilon**power if known else None,
                "terms": {"epsilon": epsilon} | ({"dimension": dimensions.max()} if known else {}),
                "reason": "" if known else "the learner's class has no known VC dimension",
                "truth": needed,
                "truth_kind": "estimate",
            }
