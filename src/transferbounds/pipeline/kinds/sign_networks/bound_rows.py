"""What the bounds for sign networks share: their true values, and why they may not apply."""

from typing import Any

from transferbounds.core.bound_rows import other_population, replicate_truths
from transferbounds.core.job import Cell
from transferbounds.theory.result import Bound

# One row of a table of bounds, or some of its columns.
Row = dict[str, Any]


def truths(cell: Cell, quantity: str) -> dict[int, Row]:
    """For each replicate, the truth columns from the first target that measured this quantity.

    The result is empty if no target did.
    """
    rows = cell.measurements
    if rows.empty or not (rows["quantity"] == quantity).any():
        return {}
    rows = rows[rows["quantity"] == quantity]
    learner = rows["learner"].iloc[0]
    kind = cell.target_meta(learner).get("truth_kinds", {}).get(quantity, "lower_estimate")
    known: Row = {"truth_kind": kind}
    if kind == "exact":
        known["truth_error"] = 0.0
    return {replicate: row | known for replicate, row in replicate_truths(rows, learner).items()}


def why_inapplicable(cell: Cell) -> str:
    """Why Lemma 6, and all that rests on it, does not cover this source; empty if it does."""
    meta = cell.source_meta
    if meta["activation"] != "sign":
        return f"it counts the patterns of sign units, and these are {meta['activation']} units"
    if not meta["whole_layers"]:
        return "it needs whole layers to be shared, and here single edges are"
    if meta["network"]["channels"]:
        return "it counts one use of each weight, and a convolution has many"
    return other_population(cell)


def bound_row(name: str, bound: Bound, reason: str) -> Row:
    """The columns of a bound: its value, or else the `reason` or condition that forbids it."""
    reason = reason or " and ".join(f"it needs {condition}" for condition in bound.unmet)
    if reason:
        return {"bound": name, "reason": reason}
    return {"bound": name, "reason": "", "value": bound.value, "terms": bound.terms}
