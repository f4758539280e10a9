"""Held-out bounds that need each task's count of mistakes, and not only its error rate.

One bounds a quantile of the error over new tasks. The other is an invalid control, which a check
of coverage must catch.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from transferbounds.core.bound_rows import mean_truth
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.heldout.means import Run, task_risks
from transferbounds.pipeline.kinds.heldout.specs import HeldoutQuantile, PooledQueries, QueryBound
from transferbounds.theory.concentration import kl_upper
from transferbounds.theory.heldout import true_quantile


class _Counts(NamedTuple):
    """One run's mistakes on each certificate task, out of `queries`, and its truth tasks' risks."""

    run: Run
    mistakes: np.ndarray
    queries: int
    true_risks: np.ndarray


def _counts(job: Job[QueryBound]) -> Iterator[_Counts]:
    """Recovers the counts of mistakes from the error rates that the targets stored."""
    rows = job.cell.measurements
    rows = rows[(rows["quantity"] == "risk") & (rows["role"] == "certificate")]
    query_counts = rows.groupby("learner")["count"].unique()
    truths = task_risks(job.cell, "truth")
    for run, losses in task_risks(job.cell, "certificate").items():
        queries, *other_counts = query_counts[run.learner]
        mistakes = np.rint(losses * queries)
        if other_counts or not np.allclose(mistakes, losses * queries, atol=1e-3):
            raise InputError(
                f"{job.spec.kind} needs the 0-1 loss and one number of queries, which "
                f"{run.learner} does not have. Leave it out with `learners`."
            )
        yield _Counts(run, mistakes.astype(int), int(queries), truths.get(run, np.empty(0)))


def _quantile_truth(risks: np.ndarray, tail: float) -> dict[str, float]:
    """The truth columns for the risk that a share `tail` of the truth tasks exceed.

    The standard error is half the distance between the quantiles whose levels lie one binomial
    standard deviation below and above.
    """
    if not risks.size:
        return {}
    deviation = math.sqrt(tail * (1 - tail) / risks.size)
    levels = np.clip(1 - tail + np.array([-deviation, 0, deviation]), 0, 1)
    low, truth, high = np.quantile(risks, levels, method="inverted_cdf")
    return {"truth": truth, "truth_error": (high - low) / 2}


def quantile(job: Job[HeldoutQuantile]) -> Iterator[dict[str, Any]]:
    """For each run, a level that the true error exceeds on at most a share `tail` of new tasks."""
    spec = job.spec
    dependent_queries = job.cell.factory.get("population") == "new_classes"
    for run, mistakes, queries, true_risks in _counts(job):
        bound = true_quantile(
            mistakes=mistakes, queries=queries, delta=spec.delta, tail=spec.tail, power=spec.power
        )
        yield {
            **run._asdict(),
            "bound": "heldout_quantile",
            "quantity": "risk_quantile",
            "value": bound.value,
            "terms": {**bound.terms, "tail": spec.tail},
            "reason": "its queries are drawn without replacement" if dependent_queries else "",
            **_quantile_truth(true_risks, spec.tail),
        }


def pooled(job: Job[PooledQueries]) -> Iterator[dict[str, Any]]:
    """For each run, the kl bound as if all queries of all tasks were independent.

    It is wrong on purpose: the queries of one task share its labelling and its fitted head.
    """
    for run, mistakes, queries, true_risks in _counts(job):
        all_queries = len(mistakes) * queries
        error = mistakes.sum() / all_queries
        yield {
            **run._asdict(),
            "bound": "pooled_queries",
            "variant": "invalid",
            "quantity": "risk",
            "value": kl_upper(error, -math.log(job.spec.delta) / all_queries),
            "terms": {"T": len(mistakes), "queries": all_queries, "emp": error},
            **mean_truth(true_risks),
        }
