"""Held-out bounds that count each task's mistakes: a quantile, and an invalid control."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from transferbounds.core.bound_rows import mean_truth
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.heldout.means import task_risks
from transferbounds.pipeline.kinds.heldout.specs import HeldoutQuantile, PooledQueries, QueryBound
from transferbounds.theory.concentration import kl_upper
from transferbounds.theory.heldout import true_quantile


def _counted(job: Job[QueryBound]) -> Iterator[tuple[dict[str, Any], np.ndarray, int, np.ndarray]]:
    """For each learner, replicate and n: mistakes, queries of a task, and the true risks."""
    rows = job.cell.measurements
    rows = rows[(rows["quantity"] == "risk") & (rows["role"] == "certificate")]
    counts, truths = rows.groupby("learner")["count"].unique(), task_risks(job.cell, "truth")
    for key, losses in task_risks(job.cell, "certificate").items():
        queries, *others = counts[key[0]]
        mistakes = np.rint(losses * queries)
        if others or not np.allclose(mistakes, losses * queries, atol=1e-3):
            raise InputError(
                f"{job.spec.kind} needs the 0-1 loss and one number of queries, which {key[0]} "
                "does not have. Leave it out with `learners`."
            )
        which = dict(zip(("learner", "replicate", "labels"), key, strict=True))
        yield which, mistakes.astype(int), int(queries), truths.get(key, np.empty(0))


def _quantile_truth(risks: np.ndarray, tail: float) -> dict[str, Any]:
    """Its error is half the distance between the order statistics one binomial deviation away."""
    if not risks.size:
        return {}
    step = math.sqrt(tail * (1 - tail) / risks.size)
    levels = np.clip(1 - tail + np.array([-step, 0, step]), 0, 1)
    low, truth, high = np.quantile(risks, levels, method="inverted_cdf")
    return {"truth": truth, "truth_error": (high - low) / 2}


def quantile(job: Job[HeldoutQuantile]) -> Iterator[dict[str, Any]]:
    spec = job.spec
    dependent = job.cell.factory.get("population") == "new_classes"
    for which, mistakes, queries, risks in _counted(job):
        bound = true_quantile(
            mistakes=mistakes, queries=queries, delta=spec.delta, tail=spec.tail, power=spec.power
        )
        yield {
            **which,
            "bound": "heldout_quantile",
            "quantity": "risk_quantile",
            "value": bound.value,
            "terms": {**bound.terms, "tail": spec.tail},
            "reason": "its queries are drawn without replacement" if dependent else "",
            **_quantile_truth(risks, spec.tail),
        }


def pooled(job: Job[PooledQueries]) -> Iterator[dict[str, Any]]:
    """Wrong, because the queries of one task share its labelling and its support."""
    for which, mistakes, queries, risks in _counted(job):
        count = len(mistakes) * queries
        error = mistakes.sum() / count
        yield {
            **which,
            "bound": "pooled_queries",
            "variant": "invalid",
            "quantity": "risk",
            "value": kl_upper(error, -math.log(job.spec.delta) / count),
            "terms": {"T": len(mistakes), "queries": count, "emp": error},
            **mean_truth(risks),
        }
