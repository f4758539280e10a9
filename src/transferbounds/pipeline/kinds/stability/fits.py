"""Gathers a target's rows into one record for each fit of a single target task."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isfinite, log
from typing import Any

import pandas as pd

from transferbounds.core.job import Cell
from transferbounds.core.metadata import facts
from transferbounds.theory.result import Bound
from transferbounds.theory.stability import weighted_beta

_PLACE = ("replicate", "labels", "alpha", "penalty", "components", "prior_norm")
_EXACT_ENOUGH = 1e-7


@dataclass
class FitRecord:
    where: dict[str, Any]
    """Its learner, replicate, labels and place in the learner's grid."""
    target: dict[str, Any]
    """The learner's settings."""
    exact: bool
    values: dict[str, float] = field(default_factory=dict)
    ramps: dict[float, float] = field(default_factory=dict)
    """The training ramp loss, by margin."""

    @property
    def labels(self) -> int:
        return int(self.values["trained_on"])

    @property
    def guess_loss(self) -> float:
        """The training loss of always predicting 0."""
        return log(2) if self.target.get("loss") == "logistic" else 1.0

    def truth(self, quantity: str) -> dict[str, Any]:
        return {
            "quantity": quantity,
            "truth": self.values[quantity],
            "truth_error": self.values[f"{quantity}_error"],
            "truth_kind": "exact" if self.exact else "estimate",
        }

    def beta(self) -> Bound:
        """The sound β."""
        return weighted_beta(
            alpha=self.values["target_weight"],
            lipschitz=self.values["lipschitz"],
            kappa_sq=self.values["kappa_sq"],
            labels=self.labels,
        )

    def inexact(self) -> str:
        if self.values["residual"] <= _EXACT_ENOUGH:
            return ""
        return f"the fit is no exact minimiser: its residual is {self.values['residual']:.1e}"

    def unstable(self) -> str:
        """Why the sound β does not apply, if it does not."""
        if not isfinite(self.values["kappa_sq"]):
            return "the domain has directions that nothing restrains; add a ridge"
        return self.inexact()


def fits(cell: Cell, having: str) -> Iterator[FitRecord]:
    """The fits of every learner that measured the quantity `having`."""
    for learner, rows in cell.measurements.groupby("learner", sort=False):
        if not (rows["quantity"] == having).any():
            continue
        place = [name for name in _PLACE if name in rows and rows[name].notna().all()]
        exact, records = cell.target_meta(learner).get("exact", False), {}
        for row in rows.to_dict("records"):
            key = tuple(row[name] for name in place)
            if key not in records:
                where = {"learner": learner, **dict(zip(place, key, strict=True))}
                values = facts({}, f"target {learner}", "`quantity`")
                records[key] = FitRecord(where, cell.targets[learner], exact, values)
            if pd.notna(row.get("margin")):
                records[key].ramps[row["margin"]] = row["value"]
            else:
                records[key].values[row["quantity"]] = row["value"]
        yield from records.values()


def grids(records: Iterator[FitRecord]) -> list[list[FitRecord]]:
    """The records, grouped into the fits that one learner made to one sample."""
    groups: dict[tuple[Any, ...], list[FitRecord]] = {}
    for record in records:
        groups.setdefault(tuple(sample_of(record).values()), []).append(record)
    return list(groups.values())


def sample_of(record: FitRecord) -> dict[str, Any]:
    """Its `where`, without the place in the grid."""
    return {name: record.where[name] for name in ("learner", "replicate", "labels")}
