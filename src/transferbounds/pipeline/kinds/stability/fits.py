"""Reads a target's table back as one record for each fit, from which the bounds are computed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import isfinite, log
from typing import Any

import pandas as pd

from transferbounds.core.job import Cell
from transferbounds.core.metadata import metadata
from transferbounds.pipeline.kinds.stability.specs import GRID_COLUMNS
from transferbounds.theory.result import Bound
from transferbounds.theory.stability import weighted_beta

# A fit counts as the exact minimiser, which the theorems need, if its residual is at most this.
_LARGEST_RESIDUAL = 1e-7


@dataclass
class FitRecord:
    """All that was measured of one learner, at one setting, on one sample of the target.

    Attributes:
        keys: The columns that identify the fit: its learner, replicate, labels and setting.
        target: The settings of the target kind.
        exact: Whether its true risk is exact, and not estimated on queries.
        values: Its measurements, by quantity.
        ramps: Its training ramp loss, by margin.
    """

    keys: dict[str, Any]
    target: dict[str, Any]
    exact: bool
    values: dict[str, float] = field(default_factory=dict)
    ramps: dict[float, float] = field(default_factory=dict)

    @property
    def sample_keys(self) -> dict[str, Any]:
        """The columns that identify the learner and the sample, without the setting."""
        return {name: self.keys[name] for name in ("learner", "replicate", "labels")}

    @property
    def setting(self) -> dict[str, float]:
        """The values that tell this fit from the others of its grid, such as its `alpha`."""
        return {name: self.keys[name] for name in GRID_COLUMNS if name in self.keys}

    @property
    def labels(self) -> int:
        """The number of training labels. Unlike `keys["labels"]`, it excludes held-out ones."""
        return int(self.values["trained_on"])

    @property
    def trivial_loss(self) -> float:
        """The loss of always predicting 0."""
        return log(2) if self.target.get("loss") == "logistic" else 1.0

    def truth(self, quantity: str) -> dict[str, Any]:
        """The columns that put the measured `quantity` beside a bound on it."""
        return {
            "quantity": quantity,
            "truth": self.values[quantity],
            "truth_error": self.values[f"{quantity}_error"],
            "truth_kind": "exact" if self.exact else "estimate",
        }

    def beta(self) -> Bound:
        """The sound bound β on the change in loss when one training example is replaced."""
        return weighted_beta(
            alpha=self.values["target_weight"],
            lipschitz=self.values["lipschitz"],
            kappa_sq=self.values["kappa_sq"],
            labels=self.labels,
        )

    def why_inexact(self) -> str:
        """The reason to give if the solver stopped short of the minimiser, and otherwise ""."""
        if self.values["residual"] <= _LARGEST_RESIDUAL:
            return ""
        return f"the fit is no exact minimiser: its residual is {self.values['residual']:.1e}"

    def why_no_beta(self) -> str:
        """Says why the sound β does not apply, or is empty if it does."""
        if not isfinite(self.values["kappa_sq"]):
            return "the domain has directions that nothing restrains; add a ridge"
        return self.why_inexact()


def fits(cell: Cell, having: str) -> Iterator[FitRecord]:
    """A record for each fit of every learner in the cell that measured the quantity `having`."""
    for learner, rows in cell.measurements.groupby("learner", sort=False):
        if not (rows["quantity"] == having).any():
            continue
        grid_columns = [name for name in GRID_COLUMNS if name in rows and rows[name].notna().all()]
        key_columns = ["replicate", "labels", *grid_columns]
        exact = cell.target_meta(learner).get("exact", False)
        records: dict[tuple[float, ...], FitRecord] = {}
        for row in rows.to_dict("records"):
            key = tuple(row[name] for name in key_columns)
            if key not in records:
                keys = {"learner": learner, **dict(zip(key_columns, key, strict=True))}
                # An empty dict whose error for a missing quantity names the target.
                values = metadata({}, f"target {learner}", "`quantity`")
                records[key] = FitRecord(keys, cell.targets[learner], exact, values)
            if pd.notna(row.get("margin")):
                records[key].ramps[row["margin"]] = row["value"]
            else:
                records[key].values[row["quantity"]] = row["value"]
        yield from records.values()


def grids(records: Iterable[FitRecord]) -> list[list[FitRecord]]:
    """Groups the records, so that a group holds one learner's fits to one sample."""
    groups: dict[tuple[Any, ...], list[FitRecord]] = {}
    for record in records:
        groups.setdefault(tuple(record.sample_keys.values()), []).append(record)
    return list(groups.values())
