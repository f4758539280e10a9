"""The statements about how many labels a new task needs, beside what the learners really needed.

They all go through the VC dimension: Corollary 1 and Lemma 1 turn it into a number of labels, and
Theorem 14 bounds it from the sizes at which transfer succeeds.
"""

from collections.abc import Iterator
from math import inf, log

import pandas as pd

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.gap_bounds import exact_row
from transferbounds.pipeline.kinds.finite_families.specs.bounds import (
    LabelsNeeded,
    PromisedError,
    WDimension,
)
from transferbounds.pipeline.kinds.finite_families.summaries import BoundRow, summaries
from transferbounds.theory import single_task
from transferbounds.theory.adversary import thm14_printed, thm14_sound
from transferbounds.theory.result import Bound

# An excess risk of exactly ε must not count as above ε because of rounding.
_ROUNDING = 1e-12


def labels_needed(excess: pd.DataFrame, epsilon: float, delta: float) -> float:
    """The least number of labels from which on the excess risk is rarely above ε.

    Args:
        excess: A row for each draw and number of `labels`, with the excess risk as `value`.
        epsilon: The excess risk that is allowed.
        delta: The share of the draws that may be above it.

    Returns:
        One of the measured numbers of labels, or infinity if even the largest is not enough.
    """
    failing_share = (excess["value"] > epsilon + _ROUNDING).groupby(excess["labels"]).mean()
    # Going down from the most labels, a number is enough only if all larger ones are too.
    enough = (failing_share <= delta).iloc[::-1].cummin()
    return float(enough.index[enough].min()) if enough.any() else inf


def label_rates(job: Job[LabelsNeeded]) -> Iterator[BoundRow]:
    """Corollary 1's lower and upper rates, (d + ln(1/δ))/ε and the same over ε², at dimension d."""
    epsilon, delta, rows = job.spec.epsilon, job.spec.delta, job.cell.measurements
    batches = rows.groupby(["learner", rows["replicate"] % job.spec.batches], sort=False)
    for (learner, batch), batch_rows in batches:
        excess = batch_rows[batch_rows["quantity"] == "excess_risk"]
        if excess.empty:
            continue
        dimensions = batch_rows.loc[batch_rows["quantity"] == "vc_dimension", "value"]
        dimension_is_known = len(dimensions) == batch_rows["replicate"].nunique()
        needed = labels_needed(excess, epsilon, delta)
        for side, power in (("lower", 1), ("upper", 2)):
            row = {
                "learner": learner,
                "replicate": batch,
                "bound": "galanti_cor1_labels",
                "variant": "printed",
                "form": "heuristic",
                "side": side,
                "quantity": "labels_needed",
                "delta": delta,
                "terms": {"epsilon": epsilon},
                "truth": needed,
                "truth_kind": "estimate",
            }
            if dimension_is_known:
                row["value"] = (dimensions.max() - log(delta)) / epsilon**power
                row["terms"]["dimension"] = dimensions.max()
            else:
                row["reason"] = "the learner's class has no known VC dimension"
            yield row


def promised_error(job: Job[PromisedError]) -> Iterator[BoundRow]:
    """Treats the ε of a PAC statement as a certificate, beside each replicate's exact error."""
    spec, rows = job.spec, job.cell.measurements
    measured = set(rows.get("quantity", ()))
    if spec.quantity not in measured:
        raise InputError(
            f"No target measures {spec.quantity!r}. {suggest(spec.quantity, measured)}"
        )
    # Only the first task counts, with the rows that are about no single task.
    first_task = rows[rows["task"] <= 0]
    for (learner, replicate), own in first_task.groupby(["learner", "replicate"]):
        errors = own[own["quantity"] == spec.quantity].set_index("labels")["value"].sort_index()
        if errors.empty:
            continue
        promise = Bound(spec.epsilon)
        if spec.universal:
            dimensions = own.loc[own["quantity"] == "vc_dimension", "value"]
            promise, errors = _lemma_1_promise(spec, dimensions, errors)
        yield exact_row(
            promise,
            truth=errors.iloc[-1],
            learner=learner,
            replicate=replicate,
            labels=errors.index[-1],
            bound="promised_error",
            variant="printed",
            quantity=spec.quantity,
        )


def _lemma_1_promise(
    spec: PromisedError, dimensions: pd.Series, errors: pd.Series
) -> tuple[Bound, pd.Series]:
    """Lemma 1's promise of ε, which holds once the target has enough labels for its VC dimension.

    Returns:
        The promise with that condition, and the `errors` by number of labels, cut off after the
        first number that is enough.
    """
    if dimensions.empty:
        return Bound(spec.epsilon, conditions={"a class of known VC dimension": False}), errors
    dimension = int(dimensions.max())
    needed = single_task.lemma1_labels(
        dimension=dimension, epsilon=spec.epsilon / 2, delta=spec.delta / 2
    ).value
    promise = Bound(
        spec.epsilon,
        terms={"dimension": dimension, "labels_needed": needed},
        conditions={f"{needed} labels": errors.index[-1] >= needed},
    )
    return promise, errors.iloc[: errors.index.searchsorted(needed) + 1]


def w_dimension(job: Job[WDimension]) -> Iterator[BoundRow]:
    """Theorem 14's bound on the VC dimension, at the least w-candidate that `counts` found."""
    tasks, samples = job.cell.factory["tasks"], job.cell.factory["samples"]
    for keys, measured in summaries(job.cell, "w_candidate"):
        if "w_candidate" not in measured or "vc_dimension" not in measured:
            continue
        labels, lone = int(measured["w_candidate"]), int(measured["lone_concepts"])
        for variant, result in (
            ("printed", thm14_printed(tasks=tasks, samples=samples, labels=labels)),
            ("sound", thm14_sound(samples=samples, labels=labels, lone=lone)),
        ):
            yield keys | exact_row(
                result,
                truth=measured["vc_dimension"],
                bound="galanti_thm14",
                variant=variant,
                form="count",
                quantity="vc_dimension",
                trivial=measured["points"],
            )
