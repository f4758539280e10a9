"""Completes a target's table, and refuses one whose `risk` leaves tasks out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from transferbounds.core.artifacts.files import write_table
from transferbounds.core.columns import MEASURED, MEASURED_DEFAULTS
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Measurements
from transferbounds.core.specs import Size, TargetSpec


def _measurements(result: Any, who: str) -> Measurements:
    """A plugin's target returns plain values."""
    if isinstance(result, Mapping) and "rows" in result and result.keys() <= {"rows", "meta"}:
        result = Measurements(pd.DataFrame(result["rows"]), result.get("meta", {}))
    elif not isinstance(result, Measurements):
        result = Measurements(pd.DataFrame(result))
    table = result.table
    if missing := [column for column in MEASURED if column not in table]:
        raise InputError(f"{who} returned no {', '.join(missing)}. Return these columns.")
    if table["value"].isna().any():
        names = ", ".join(table.loc[table["value"].isna(), "quantity"].unique())
        raise InputError(f"{who} measured NaN for {names}. Return a number.")
    absent = {name: value for name, value in MEASURED_DEFAULTS.items() if name not in table}
    return Measurements(table.assign(**absent).astype({"value": float}), result.meta)


def _check_tasks(job: Job[TargetSpec], rows: pd.DataFrame, role: str, size: Size) -> None:
    """A mean over the tasks that a kind chose to report says nothing about a new task."""
    counts = rows.groupby(["labels", "replicate"])["task"].nunique().to_dict()
    for replicate in range(job.replicates):
        samples = job.tasks(role).sizes(replicate)
        for labels in rows["labels"].dropna().unique():
            # A table may hold tasks too small to leave a row to score.
            least = (samples > min(labels, size.support + size.queries - 1)).sum()
            if not least <= (count := counts.get((labels, replicate), 0)) <= len(samples):
                raise InputError(
                    f"The target {job.spec.kind} reported `risk` for {count:,} tasks, but there "
                    f"are {len(samples):,} {role} tasks (replicate {replicate}, {labels} labels). "
                    "Report each once, by its number in `task`; one that failed has the risk 1."
                )


def store(job: Job[TargetSpec], result: Any, path: Path, record: dict[str, Any]) -> None:
    measured = _measurements(result, f"The target {job.spec.kind}")
    table = measured.table
    risks = table[(table["quantity"] == "risk") & (table["task"] != MEASURED_DEFAULTS["task"])]
    # Held-out bounds read the certificate rows of every target, whatever it gives.
    held = ("certificate", "truth") if "risk" in job.spec.provides() else ("certificate",)
    for role, size in job.spec.draws().items():
        # A kind that asks for no number of tasks lets the data decide which can be scored.
        if role in held and size.tasks and len(rows := risks[risks["role"] == role]):
            _check_tasks(job, rows, role, size)
    write_table(path, table, record | {"meta": measured.meta})
