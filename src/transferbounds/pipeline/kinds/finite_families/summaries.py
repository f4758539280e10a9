"""Writes and reads the tables of targets that measure a few numbers in each replicate."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from transferbounds.core.job import Cell, Job, Samples
from transferbounds.core.metadata import metadata
from transferbounds.core.specs import Spec

# One row of a table of bounds, by column.
BoundRow = dict[str, Any]


def measure_sources(
    job: Job[Spec], measure: Callable[[int, Samples], Mapping[str, float]]
) -> pd.DataFrame:
    """A target's table, from a function of a replicate's number and its source tasks.

    The function returns the replicate's measurements, by the name of the quantity.
    """
    rows = [
        (replicate, quantity, float(value))
        for replicate in range(job.replicates)
        for quantity, value in measure(replicate, job.tasks().replicate(replicate)).items()
    ]
    return pd.DataFrame(rows, columns=["replicate", "quantity", "value"]).assign(role="source")


def summaries(cell: Cell, capability: str) -> Iterator[tuple[BoundRow, dict[str, float]]]:
    """Reads such tables back, for every target of the cell that gives this capability.

    Yields:
        For each target and replicate, the columns that identify them, and the measurements by
        quantity.
    """
    rows = cell.measurements
    for learner in cell.giving(capability):
        own = rows[rows["learner"] == learner].drop_duplicates(["replicate", "quantity"])
        table = own.pivot(index="replicate", columns="quantity", values="value")
        for replicate, values in table.to_dict("index").items():
            keys = {"learner": learner, "replicate": replicate}
            yield keys, metadata(values, f"target {learner}", "`quantity`")
