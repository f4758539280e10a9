"""Checks that the targets measured what a bound reads, and then stores the bound's rows."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from transferbounds.core.artifacts.files import Record, write_table
from transferbounds.core.bound_rows import complete
from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell, Job
from transferbounds.core.specs import BoundsSpec


def run(
    job: Job[BoundsSpec], function: Callable[..., Any], destination: Path, record: Record
) -> str:
    for cell in job.cells:
        for capability in job.spec.needed_quantities:
            for learner in cell.giving(capability):
                _check_quantities(job.spec, cell, learner, capability)
    rows = function(job)
    if rows is None:
        raise InputError(f"The bound {job.spec.kind} returned nothing. Return or yield its rows.")
    table = complete(rows, job)
    write_table(destination, table, record)
    return "" if len(table) else f"{job.spec.kind} found nothing to bound in {record['key']}."


def _check_quantities(spec: BoundsSpec, cell: Cell, learner: str, capability: str) -> None:
    rows = cell.measurements[cell.measurements["learner"] == learner]
    if spec.needed_role:
        rows = rows[rows["role"] == spec.needed_role]
    replicates = rows.groupby("quantity")["replicate"].nunique()
    needed = spec.needed_quantities[capability]
    if missing := [name for name in needed if replicates.get(name, 0) < cell.replicates]:
        role = f" with the `role` {spec.needed_role}," if spec.needed_role else ""
        raise InputError(
            f"The target {learner} gives {capability!r}, so {spec.kind} reads its `quantity` "
            f"{', '.join(missing)}{role} in every replicate. Return these rows, take the "
            "capability out of `gives`, or leave the target out with `bounds.learners`."
        )
