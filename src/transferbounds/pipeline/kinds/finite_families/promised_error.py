"""PAC statements as certificates: ε beside the exact error of each draw."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.finite_families.specs.bounds import PromisedError
from transferbounds.pipeline.kinds.finite_families.summaries import beside
from transferbounds.theory import single_task
from transferbounds.theory.result import Bound


def _universal(
    spec: PromisedError, own: pd.DataFrame, errors: pd.Series
) -> tuple[Bound, pd.Series]:
    """The promise with its condition on the labels, and the errors up to where it is met."""
    dimensions = own.loc[own["quantity"] == "vc_dimension", "value"]
    if dimensions.empty:
        return Bound(spec.epsilon, conditions={"a class of known VC dimension": False}), errors
    dimension = int(dimensions.max())
    needed = single_task.lemma1_labels(
        dimension=dimension, epsilon=spec.epsilon / 2, delta=spec.delta / 2
    ).value
    terms = {"dimension": dimension, "labels_needed": needed}
    promise = Bound(spec.epsilon, terms, {f"{needed} labels": errors.index[-1] >= needed})
    return promise, errors.iloc[: errors.index.searchsorted(needed) + 1]


def run(job: Job[PromisedError]) -> Iterator[dict[str, Any]]:
    spec, rows = job.spec, job.cell.measurements
    if spec.quantity not in (known := set(rows.get("quantity", ()))):
        raise InputError(f"No target measures {spec.quantity!r}. {suggest(spec.quantity, known)}")
    for (learner, replicate), own in rows[rows["task"] <= 0].groupby(["learner", "replicate"]):
        errors = own[own["quantity"] == spec.quantity].set_index("labels")["value"].sort_index()
        if errors.empty:
            continue
        promise = Bound(spec.epsilon)
        if spec.universal:
            promise, errors = _universal(spec, own, errors)
        yield beside(
            promise,
            errors.iloc[-1],
            learner=learner,
            replicate=replicate,
            labels=errors.index[-1],
            bound="promised_error",
            variant="printed",
            quantity=spec.quantity,
        )
