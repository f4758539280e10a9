"""What the bounds for sign networks share: their truths, and when they do not apply."""

from typing import Any

from transferbounds.bounds.population import other_population
from transferbounds.bounds.rows import mean_truth
from transferbounds.job import Cell


def truths(cell: Cell, quantity: str) -> dict[int, dict[str, Any]]:
    """The truth columns of each replicate, from the first target that measured this quantity."""
    rows = cell.measurements
    if rows.empty or (rows := rows[rows["quantity"] == quantity]).empty:
        return {}
    learner = rows["learner"].iloc[0]
    kind = cell.target_meta(learner).get("truth_kinds", {}).get(quantity, "lower_estimate")
    found = {}
    for replicate, values in rows[rows["learner"] == learner].groupby("replicate")["value"]:
        found[replicate] = mean_truth(values) | {"truth_kind": kind, "learner": learner}
        if kind == "exact":
            found[replicate]["truth_error"] = 0.0
    return found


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
