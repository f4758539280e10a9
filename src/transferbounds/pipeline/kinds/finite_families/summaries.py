"""Reads targets that measure each quantity once in a replicate."""

from collections.abc import Iterator
from typing import Any

from transferbounds.core.job import Cell
from transferbounds.core.metadata import facts
from transferbounds.theory.result import Bound


def summaries(cell: Cell, word: str) -> Iterator[tuple[dict[str, Any], dict[str, float]]]:
    """For each target that gives `word` and each replicate: its key columns, and its quantities."""
    rows = cell.measurements
    for learner in cell.giving(word):
        own = rows[rows["learner"] == learner].drop_duplicates(["replicate", "quantity"])
        table = own.pivot(index="replicate", columns="quantity", values="value")
        for replicate, values in table.to_dict("index").items():
            yield (
                {"learner": learner, "replicate": replicate},
                facts(values, f"target {learner}", "`quantity`"),
            )


def beside(bound: Bound, truth: float, /, **columns: Any) -> dict[str, Any]:
    """The row of a bound whose truth is exact."""
    return {
        "value": bound.value,
        "terms": bound.terms,
        "reason": " and ".join(f"needs {condition}" for condition in bound.unmet),
        "truth": truth,
        "truth_error": 0.0,
        "truth_kind": "exact",
        **columns,
    }
