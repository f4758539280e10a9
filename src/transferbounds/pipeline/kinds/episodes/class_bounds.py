"""Certificates for the held-out classes, and for other classes like them."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from transferbounds.core.bound_rows import mean_truth
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.episodes.specs.bounds import ChosenOnClasses, NewClassesMean
from transferbounds.theory.heldout import MEAN_BOUNDS

_NAMES = {"risk": "heldout_mean", "group_risk": "new_classes"}


def _values(rows: pd.DataFrame, role: str, quantity: str = "risk") -> pd.Series:
    return rows.loc[(rows["role"] == role) & (rows["quantity"] == quantity), "value"]


def _row(rows: pd.DataFrame, quantity: str, method: str, delta: float) -> dict[str, Any]:
    bound = MEAN_BOUNDS[method](losses=_values(rows, "certificate", quantity), delta=delta)
    return {
        **rows.iloc[0][["learner", "replicate", "labels"]],
        "bound": f"{_NAMES[quantity]}_{method}",
        "quantity": "risk" if quantity == "risk" else "new_class_risk",
        "delta": delta,
        "value": bound.value,
        "terms": bound.terms,
        **mean_truth(_values(rows, "truth", quantity)),
    }


def each(job: Job[NewClassesMean]) -> Iterator[dict[str, Any]]:
    rows = job.cell.measurements
    rows = rows[rows["learner"].isin(job.cell.giving("groups"))]
    for _, own in rows.groupby(["learner", "replicate", "labels"], sort=False):
        yield _row(own, "group_risk", job.spec.method, job.spec.delta)


def chosen(job: Job[ChosenOnClasses]) -> Iterator[dict[str, Any]]:
    """Of equal errors the first wins, so list simple learners first."""
    if len({tuple(cell.factory_meta["classes"]) for cell in job.cells}) > 1:
        raise InputError(
            "chosen_on_classes needs the same held-out classes in every cell, or the choice would "
            "see some of them. Keep the seed, the examples and the shares fixed."
        )
    for replicate in range(job.replicates):
        candidates = [
            (index, rows[(rows["learner"] == name) & (rows["replicate"] == replicate)])
            for index, cell in enumerate(job.cells)
            for rows in [cell.measurements]
            for name in cell.giving("groups")
        ]
        index, rows = min(candidates, key=lambda each: _values(each[1], "validation").mean())
        for quantity in _NAMES:
            yield {"cell": index, **_row(rows, quantity, job.spec.method, job.spec.delta / 2)}
