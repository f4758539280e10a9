"""Completes the rows that a bounds kind returns, and decides their status.

A row needs `bound`, `quantity` and `value`. A row with a `reason` is inapplicable, and may lack a
value. `terms` is a dict. Further keys with plain values are kept, for figures to select by.
"""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from transferbounds.core.artifacts.files import plain
from transferbounds.core.columns import COLUMNS, POPULATION
from transferbounds.core.errors import InputError, suggest
from transferbounds.core.job import Cell, Job

_CHOICES = {
    # The last three name the prior of a certified network.
    "variant": ("sound", "printed", "invalid", "unstated", "random", "learned", "given"),
    "form": ("certificate", "expected_gap", "stability", "count", "heuristic"),
    "side": ("upper", "lower"),
}


def mean_truth(values: ArrayLike) -> dict[str, Any]:
    """The truth columns for the mean of one measurement on each of several fresh tasks."""
    each = np.asarray(values, dtype=float)
    if not each.size:
        return {}
    error = each.std(ddof=1) / math.sqrt(each.size) if each.size > 1 else math.nan
    return {"truth": each.mean(), "truth_error": error, "truth_kind": "estimate"}


def replicate_truths(rows: pd.DataFrame, learner: str) -> dict[int, dict[str, Any]]:
    """`mean_truth` of one learner's measurements in each replicate, with that learner's name."""
    groups = rows[rows["learner"] == learner].groupby("replicate")["value"]
    return {replicate: mean_truth(values) | {"learner": learner} for replicate, values in groups}


def _is_missing(value: object) -> bool:
    return value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value))


def _status(row: Mapping[str, Any]) -> str:
    """A bound is informative if it beats the trivial value or, lacking one, is finite."""
    if row["reason"]:
        return "inapplicable"
    value, trivial = row.get("value"), row.get("trivial")
    if value is None:
        raise InputError(f"The bound {row['bound']} has no value. Mend it, or give a `reason`.")
    if trivial is None:
        is_informative = math.isfinite(value)
    else:
        is_informative = value < trivial if row["side"] == "upper" else value > trivial
    return "informative" if is_informative else "vacuous"


def _completed(given: Mapping[str, Any], job: Job[Any]) -> dict[str, Any]:
    row = {key: value for key, value in given.items() if not _is_missing(value)}
    if missing := [key for key in ("bound", "quantity") if key not in row]:
        raise InputError(f"A row of bounds lacks {' and '.join(missing)}. Return these keys.")
    row.setdefault("variant", job.spec.default_variant)
    for key, choices in _CHOICES.items():
        if row.setdefault(key, choices[0]) not in choices:
            raise InputError(
                f"A bound's {key} cannot be {row[key]!r}. {suggest(row[key], choices)}"
            )
    # At study scope, a row says by `cell` which of the job's cells it is about.
    cell = job.cells[int(row.pop("cell", 0))]
    defaults = {
        "replicate": 0,
        "factory": cell.factory.get("kind", ""),
        "source": cell.source.get("kind", ""),
        "learner": "",
        "tasks": cell.factory.get("tasks"),
        "samples": cell.factory.get("samples"),
        "reason": "",
    }
    if job.spec.scope == "study" and not _is_missing(given.get("cell")):
        defaults |= {"case": cell.case, "params": json.dumps(cell.params)}
    if row["form"] == "certificate":
        defaults["delta"] = job.spec.delta
    bounds_a_risk = row["form"] in ("certificate", "expected_gap")
    if bounds_a_risk and row["side"] == "upper":
        defaults["trivial"] = cell.factory_meta.get("trivial", 0.5)
    if bounds_a_risk and POPULATION in cell.factory_meta:
        defaults[POPULATION] = str(cell.factory_meta[POPULATION])
    if "truth" in row:
        defaults["truth_kind"] = "estimate"
    row = defaults | row
    terms = row.get("terms", {})
    terms = terms if isinstance(terms, str) else json.dumps(dict(terms), default=plain)
    return row | {"terms": terms, "status": _status(row)}


def complete(rows: Iterable[Mapping[str, Any]] | pd.DataFrame, job: Job[Any]) -> pd.DataFrame:
    """The table of these rows, with every standard column and then the kind's own."""
    given = rows.to_dict("records") if isinstance(rows, pd.DataFrame) else rows
    table = pd.DataFrame([_completed(row, job) for row in given])
    extras = [column for column in table if column not in COLUMNS]
    return table.reindex(columns=[*COLUMNS, *extras]).astype(COLUMNS)


def other_population(cell: Cell) -> str:
    """Why a bound on the source tasks does not cover new ones, or an empty string if it does.

    It does if the factory promises to draw both alike. Factories of real data promise that only
    with `population: source`. Otherwise those that use classes draw the two from different pools,
    and a table's encoding is fitted to its source tasks.
    """
    if cell.source_factory_meta.get("one_population"):
        return ""
    reason = "new tasks are not known to be drawn as the source tasks are; use a held-out bound"
    if "population" in cell.factory:
        return f"{reason}, or factory.population: source"
    return reason
