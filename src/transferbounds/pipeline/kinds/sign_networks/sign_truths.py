"""What the bounds for sign networks share: their truths, and when they do not apply."""

from typing import Any

from transferbounds.core.bound_rows import replicate_truths
from transferbounds.core.job import Cell
from transferbounds.core.population import other_population
from transferbounds.theory.result import Bound


def truths(cell: Cell, quantity: str) -> dict[int, dict[str, Any]]:
    """The truth columns of each replicate, from the first target that measured this quantity."""
    rows = cell.measurements
    if rows.empty or (rows := rows[rows["quantity"] == quantity]).empty:
        return {}
    learner = rows["learner"].iloc[0]
    kind = cell.target_meta(learner).get("truth_kinds", {}).get(quantity, "lower_estimate")
    known = {"truth_kind": kind} | ({"truth_error": 0.0} if kind == "exact" else {})
    return {replicate: row | known for replicate, row in replicate_truths(rows, learner).items()}


def obstacle(cell: Cell) -> str:
    """Why Lemma 6, and all that rests on it, does not cover this source; empty if it does."""
    facts = cell.source_meta
    if facts["activation"] != "sign":
        return f"it counts the patterns of sign units, and these are {facts['activation']} units"
    if not facts["whole_layers"]:
        return "it needs whole layers to be shared, and here single edges are"
    if facts["network"]["channels"]:
        return "it counts one use of each weight, and a convolution has many"
    return other_population(cell)


def bound_row(name: str, bound: Bound, reason: str) -> dict[str, Any]:
    """The bound's value, or in its place the reason, which may be a side condition of its own."""
    reason = reason or " and ".join(f"it needs {condition}" for condition in bound.unmet)
    numbers = {} if reason else {"value": bound.value, "terms": bound.terms}
    return {"bound": name, "reason": reason, **numbers}
