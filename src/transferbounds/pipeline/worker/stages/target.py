"""Runs a target, completes its table, and refuses one whose `risk` leaves tasks out."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from transferbounds.core.artifacts.files import Record, read_frame, write_table
from transferbounds.core.columns import MEASURED, MEASURED_DEFAULTS
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Measurements
from transferbounds.core.specs import Size, TargetSpec
from transferbounds.pipeline.worker.replicates import continue_from_earlier


def run(
    job: Job[TargetSpec], function: Callable[..., Any], destination: Path, record: Record
) -> None:
    who = f"The target {job.spec.kind}"
    job, earlier = continue_from_earlier(job, destination.parent, record)
    tables, meta = [], {}
    if earlier:
        stored = read_frame(earlier.path)
        tables, meta = [stored[stored["replicate"] < earlier.replicates]], earlier.meta
    if job.new_replicates:
        measured = _as_measurements(function(job), who)
        if earlier:
            earlier.check_meta(measured.meta, who)
            if not measured.table["replicate"].isin(job.new_replicates).all():
                raise InputError(f"{who} must return rows for `job.new_replicates` alone.")
        tables, meta = [*tables, measured.table], measured.meta
    table = pd.concat(tables, ignore_index=True)
    if job.spec.separate_replicates:
        # So that the table is the same whether it was computed at once or in parts.
        table = table.sort_values("replicate", kind="stable")
    _check_risks(job, table)
    write_table(destination, table, record | {"meta": meta})


def _as_measurements(result: Any, who: str) -> Measurements:
    """A plugin's target returns rows, or a dict of `rows` and `meta`."""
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
    defaults = {name: value for name, value in MEASURED_DEFAULTS.items() if name not in table}
    return Measurements(table.assign(**defaults).astype({"value": float}), result.meta)


def _check_risks(job: Job[TargetSpec], table: pd.DataFrame) -> None:
    risks = table[(table["quantity"] == "risk") & (table["task"] != MEASURED_DEFAULTS["task"])]
    # Held-out bounds read the certificate rows of every target, whatever it gives.
    checked_roles = ("certificate", "truth") if "risk" in job.spec.provides() else ("certificate",)
    for role, size in job.spec.draws().items():
        rows = risks[risks["role"] == role]
        # A kind that asks for no number of tasks lets the data decide which can be scored.
        if role in checked_roles and size.tasks and len(rows):
            _check_every_task_is_reported(job, rows, role, size)


def _check_every_task_is_reported(
    job: Job[TargetSpec], rows: pd.DataFrame, role: str, size: Size
) -> None:
    """A mean over the tasks that a kind chose to report says nothing about a new task."""
    counts = rows.groupby(["labels", "replicate"])["task"].nunique().to_dict()
    for replicate in range(job.replicates):
        task_sizes = job.tasks(role).sizes(replicate)
        for labels in rows["labels"].dropna().unique():
            # A table may hold tasks too small to leave a row to score.
            scorable = (task_sizes > min(labels, size.support + size.queries - 1)).sum()
            reported = counts.get((labels, replicate), 0)
            if not scorable <= reported <= len(task_sizes):
                raise InputError(
                    f"The target {job.spec.kind} reported `risk` for {reported:,} tasks, but there "
                    f"are {len(task_sizes):,} {role} tasks (replicate {replicate}, {labels} "
                    "labels). Report each once, by its number in `task`; one that failed has the "
                    "risk 1."
                )
