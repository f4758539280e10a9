"""Certificates for the held-out classes, and for other classes like them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.core.bound_rows import mean_truth
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job
from transferbounds.evaluation.choice import choose
from transferbounds.evaluation.classes.guarantees import class_guarantees
from transferbounds.evaluation.classes.scoring import ClassLosses
from transferbounds.evaluation.guarantees import Guarantee, mean_guarantee
from transferbounds.pipeline.kinds.episodes.specs.bounds import ChosenOnClasses, NewClassesMean

# For each statement: its bound's name, the quantity that it bounds, and the one that it is made of.
_STATEMENTS = {
    "mean": ("heldout_mean_{method}", "risk", "risk"),
    "new_classes": ("new_classes_{method}", "new_class_risk", "group_risk"),
    "added_class": ("added_class_{method}", "added_class_risk", "added_class_risk"),
    "next_task": ("heldout_next_task", "next_task_risk", "group_risk_once"),
}


def each(job: Job[NewClassesMean]) -> Iterator[dict[str, Any]]:
    """The bound on new classes for every learner, each with all of δ."""
    rows, spec = job.cell.measurements, job.spec
    rows = rows[rows["learner"].isin(job.cell.giving("groups"))]
    for _, own in rows.groupby(["learner", "replicate", "labels"], sort=False):
        losses = _values(own, "certificate", "group_risk")
        guarantee = mean_guarantee("new_classes", losses, 1.0, spec.method, spec.delta)
        yield _row(guarantee, own, spec.method)


def chosen(job: Job[ChosenOnClasses]) -> Iterator[dict[str, Any]]:
    """The statements of `fewshot`. Of equal errors the first wins, so list simple ones first."""
    if len({tuple(cell.factory_meta["classes"]) for cell in job.cells}) > 1:
        raise InputError(
            "chosen_on_classes needs the same held-out classes in every cell, or the choice would "
            "see some of them. Keep the seed, the examples and the shares fixed."
        )
    for replicate in range(job.replicates):
        candidates = {}
        for index, cell in enumerate(job.cells):
            drawn = cell.measurements[cell.measurements["replicate"] == replicate]
            for name in cell.giving("groups"):
                candidates[f"{name} in {index}"] = index, drawn[drawn["learner"] == name]
        validation = {name: _values(rows, "validation") for name, (_, rows) in candidates.items()}
        if len(candidates) > 1 and not all(map(len, validation.values())):
            raise InputError(
                "chosen_on_classes needs validation tasks to choose among several learners. Give "
                "each target some, and set factory.validation above 0 and held_out below 1."
            )
        index, rows = candidates[choose({name: [each] for name, each in validation.items()})]
        losses = ClassLosses(
            tasks=_values(rows, "certificate"),
            groups=_values(rows, "certificate", "group_risk"),
            groups_once=_values(rows, "certificate", "group_risk_once"),
            added=_values(rows, "certificate", "added_class_risk"),
        )
        guarantees = class_guarantees(losses, delta=job.spec.delta, method=job.spec.method)
        for guarantee in guarantees.values():
            yield {"cell": index, **_row(guarantee, rows, job.spec.method)}


def _values(rows: pd.DataFrame, role: str, quantity: str = "risk") -> np.ndarray:
    return np.asarray(rows.loc[(rows["role"] == role) & (rows["quantity"] == quantity), "value"])


def _row(guarantee: Guarantee, rows: pd.DataFrame, method: str) -> dict[str, Any]:
    bound, quantity, sample = _STATEMENTS[guarantee.name]
    losses = _values(rows, "certificate", sample)
    return {
        **rows.iloc[0][["learner", "replicate", "labels"]],
        "bound": bound.format(method=method),
        "quantity": quantity,
        "delta": guarantee.delta or 1 - guarantee.terms["probability"],
        "value": guarantee.limit,
        "terms": {"T": float(len(losses)), "emp": losses.mean(), **guarantee.terms},
        **mean_truth(pd.Series(_values(rows, "truth", sample))),
    }
