"""Holds the targets to the words that a bound reads, and stores its rows."""

from pathlib import Path
from typing import Any

from transferbounds.core.artifacts.files import write_table
from transferbounds.core.bound_rows import complete
from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell, Job
from transferbounds.core.specs import BoundsSpec


def _check_giver(spec: BoundsSpec, cell: Cell, learner: str, word: str) -> None:
    rows = cell.measurements[cell.measurements["learner"] == learner]
    if spec.needed_role:
        rows = rows[rows["role"] == spec.needed_role]
    replicates = rows.groupby("quantity")["replicate"].nunique()
    wanted = spec.needed_quantities[word]
    if missing := [name for name in wanted if replicates.get(name, 0) < cell.replicates]:
        role = f" with the `role` {spec.needed_role}," if spec.needed_role else ""
        raise InputError(
            f"The target {learner} gives {word!r}, so {spec.kind} reads its `quantity` "
            f"{', '.join(missing)}{role} in every replicate. Return these rows, take the word "
            "out of `gives`, or leave the target out with `bounds.learners`."
        )


def check_inputs(job: Job[BoundsSpec]) -> None:
    for cell in job.cells:
        for word in job.spec.needed_quantities:
            for learner in cell.giving(word):
                _check_giver(job.spec, cell, learner, word)


def store(job: Job[BoundsSpec], result: Any, path: Path, record: dict[str, Any]) -> str:
    if result is None:
        raise InputError(f"The bound {job.spec.kind} returned nothing. Return or yield its rows.")
    table = complete(result, job)
    write_table(path, table, record)
    return "" if len(table) else f"{job.spec.kind} found nothing to bound in {record['key']}."
