"""A study's two tables, with a column for everything that tells their rows apart."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from transferbounds.core.artifacts.files import read_frame
from transferbounds.core.columns import COLUMNS
from transferbounds.core.job import Cell
from transferbounds.pipeline.figures.specs.columns import cell_columns

# Lets an exact bound equal its truth despite rounding.
_ROUNDING = 1e-9
_MEASURED = ("replicate", "role", "learner", "labels", "quantity", "value")


@dataclass(frozen=True)
class StudyData:
    """All that a study's panels and checks can select from."""

    # Target rows, averaged over the tasks of each replicate.
    measured: pd.DataFrame
    bounds: pd.DataFrame
    cells: Sequence[Cell]
    # The settings that the study sweeps.
    swept: list[str]
    # Columns that kinds added to the standard ones.
    extras: list[str]
    # The study's `figure.names`.
    names: Mapping[str, str] = field(default_factory=dict)

    def where(self, values: Mapping[str, Any]) -> Self:
        """The rows with these values; a table without such a column keeps all its rows."""

        def kept(table: pd.DataFrame) -> pd.DataFrame:
            for column, value in values.items():
                if column in table and table[column].notna().any():
                    table = table[table[column] == value]
            return table

        return replace(self, measured=kept(self.measured), bounds=kept(self.bounds))


def _with_settings(table: pd.DataFrame, cell: Cell) -> pd.DataFrame:
    """The table, with a column for each setting of the cell that it came from."""
    metadata = {name: value for name, value in cell.source_meta.items() if np.isscalar(value)}
    settings = cell_columns(cell.factory, cell.source, cell.case, cell.params, metadata)
    new = {name: value for name, value in settings.items() if name not in table}
    return pd.concat([table, pd.DataFrame(new, index=table.index)], axis=1)


def _task_means(cell: Cell) -> pd.DataFrame:
    rows = cell.measurements
    keys = [column for column in rows if column not in ("task", "value", "count")]
    means = rows.groupby(keys, dropna=False, sort=False, observed=True)["value"].mean()
    table = means.reset_index()
    if "trivial" not in table:
        is_risk = table["quantity"].astype(str).str.contains("risk")
        table["trivial"] = np.where(is_risk, cell.factory_meta.get("trivial", np.nan), np.nan)
    return table


def with_derived(bounds: pd.DataFrame) -> pd.DataFrame:
    """Adds `slack` (how far a bound is on the safe side of its truth), `missed` and `terms.*`."""
    terms = pd.DataFrame([json.loads(text) for text in bounds["terms"]], index=bounds.index)
    slack = (bounds["value"] - bounds["truth"]) * np.where(bounds["side"] == "upper", 1, -1)
    missed = (slack < -_ROUNDING * np.maximum(1e-3, bounds["truth"].abs())).astype(float)
    derived = pd.DataFrame({"slack": slack, "missed": missed.where(slack.notna())})
    return pd.concat([bounds, derived, terms.add_prefix("terms.")], axis=1)


def _stacked(frames: list[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    if not frames:
        return pd.DataFrame(columns=[*columns, "case", "params"])
    return pd.concat(frames, ignore_index=True).infer_objects()


def _study_wide(table: pd.DataFrame, cells: Sequence[Cell]) -> Iterator[pd.DataFrame]:
    """Rows of a job that read several cells, labelled by the cell that each is about, if any."""
    table = table.assign(**{c: table.get(c, "") for c in ("case", "params")})
    named = {(cell.case, json.dumps(cell.params)): cell for cell in cells}
    for name, rows in table.groupby(["case", "params"], dropna=False, sort=False):
        if name in named:
            yield _with_settings(rows, named[name])
        else:
            yield rows.assign(case=rows["case"].fillna(""), params="{}")


def gather(
    cells: Sequence[Cell], study_wide: Sequence[Path], names: Mapping[str, str] | None = None
) -> StudyData:
    """Reads a study's results.

    Args:
        cells: The study's cells, each with the paths of its results.
        study_wide: The results of bounds that read all cells at once.
        names: The study's `figure.names`.
    """
    measured, bounds, columns = [], [], []
    for cell in cells:
        if cell.targets:
            columns += list(cell.measurements)
            measured.append(_with_settings(_task_means(cell), cell))
        tables = [read_frame(p) for name, p in cell.paths.items() if name.startswith("bounds/")]
        if tables:
            table = pd.concat(tables, ignore_index=True)
            columns += list(table)
            bounds.append(_with_settings(table, cell))
    for path in study_wide:
        table = read_frame(path)
        columns += list(table)
        bounds += _study_wide(table, cells)
    standard = {*COLUMNS, "role", "task", "count", "case", "params"}
    return StudyData(
        measured=_stacked(measured, _MEASURED),
        bounds=with_derived(_stacked(bounds, list(COLUMNS)).astype(COLUMNS)),
        cells=cells,
        swept=list(dict.fromkeys(key for cell in cells for key in cell.params)),
        extras=[column for column in dict.fromkeys(columns) if column not in standard],
        names=names or {},
    )


def published_bounds(study: str, data: StudyData) -> pd.DataFrame:
    """The study's rows of `results/bounds.parquet`, with the kinds' own columns as `details`."""
    extras = data.bounds[[column for column in data.extras if column in data.bounds]]
    details = [
        json.dumps({name: value for name, value in row.items() if not pd.isna(value)})
        for row in extras.to_dict("index").values()
    ]
    table = data.bounds[["case", "params", *COLUMNS]].assign(study=study, details=details)
    texts = dict.fromkeys(["study", "case", "params", "details"], "str")
    return table[["study", "case", "params", *COLUMNS, "details"]].astype(texts)
