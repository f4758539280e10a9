"""Writes `measurements.parquet`: the rows of every target of every current study, in one table."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from transferbounds.core.artifacts.files import (
    Record,
    open_verified,
    read_frame,
    read_record,
    writing,
)
from transferbounds.core.errors import InputError

SCHEMA = pa.schema(
    {
        "study": pa.string(),
        "case": pa.string(),
        "params": pa.string(),
        "replicate": pa.int64(),
        "factory": pa.string(),
        "source": pa.string(),
        "learner": pa.string(),
        "tasks": pa.int64(),
        "samples": pa.int64(),
        "role": pa.string(),
        "task": pa.int64(),
        "labels": pa.int64(),
        "quantity": pa.string(),
        "value": pa.float64(),
        "count": pa.float64(),
        "details": pa.string(),
    }
)
_FROM_TARGET = ["replicate", "role", "task", "labels", "quantity", "value", "count"]


def write_measurements(root: Path, figures: Mapping[str, Path]) -> list[str]:
    """Writes the table a target at a time, so that any size fits in memory.

    Args:
        root: The folder of results.
        figures: The keyed table of each study's figure, which names the targets behind it.

    Returns:
        The studies that were left out, because a target's artifact is missing or damaged.
    """
    records = {study: read_record(path) for study, path in figures.items()}
    left_out = [study for study, record in records.items() if not _has_targets(root, record)]
    included = [study for study in records if study not in left_out]
    inputs = {study: f"figure/{figures[study].stem}" for study in included}
    record = {"inputs": inputs, "left_out": left_out}
    with writing(root / "measurements.parquet", SCHEMA, record) as writer:
        for study in included:
            for cell, learner, path in _targets(root, records[study]):
                writer.write_table(_rows(study, cell, learner, read_frame(path)))
    return left_out


def _targets(root: Path, figure: Record) -> Iterator[tuple[dict[str, Any], str, Path]]:
    for index, cell in enumerate(figure["params"]["cells"]):
        for learner in cell["targets"]:
            artifact = figure["inputs"][f"{index}/target/{learner}"]
            yield cell, learner, root / f"{artifact}.parquet"


def _has_targets(root: Path, figure: Record) -> bool:
    try:
        for _, _, path in _targets(root, figure):
            open_verified(path)
    except InputError:
        return False
    return True


def _rows(study: str, cell: Mapping[str, Any], learner: str, measured: pd.DataFrame) -> pa.Table:
    of_cell = {
        "study": study,
        "case": cell["case"],
        "params": json.dumps(cell["params"]),
        "factory": cell["factory"].get("kind", ""),
        "source": cell["source"].get("kind", ""),
        "learner": learner,
        "tasks": cell["factory"].get("tasks"),
        "samples": cell["factory"].get("samples"),
    }
    columns = {name: pa.repeat(value, len(measured)) for name, value in of_cell.items()}
    for name in _FROM_TARGET:
        columns[name] = pa.array(measured[name], from_pandas=True)
    columns["details"] = pa.array(_details(measured.drop(columns=_FROM_TARGET)), pa.string())
    try:
        return pa.table(columns).select(SCHEMA.names).cast(SCHEMA)
    except pa.ArrowException as error:
        raise InputError(
            f"The target {learner} of the study {study} has a column of the wrong type ({error}). "
            "Return whole numbers in `replicate`, `task` and `labels`, and numbers in `count`."
        ) from None


def _details(further_columns: pd.DataFrame) -> list[str]:
    """A kind's own columns as JSON, as in `bounds.parquet`."""
    if further_columns.columns.empty:
        return ["{}"] * len(further_columns)
    rows = further_columns.astype(object).where(further_columns.notna(), None).to_dict("records")
    present = ({name: value for name, value in row.items() if value is not None} for row in rows)
    return [json.dumps(row, default=str) for row in present]
