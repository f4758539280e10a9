"""Applies a `Selection`, and finds the groups among its rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from transferbounds.core.errors import InputError, suggest
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.specs.columns import as_cell_value
from transferbounds.pipeline.figures.specs.selection import Selection

# Rows that differ in one of these are never one group, even where they share no x.
_NAMING = ("learner", "bound", "variant", "side", "quantity", "role")
_RISK = {"quantity": "risk", "role": "truth"}


class EmptySelection(InputError):
    pass


class Group(NamedTuple):
    # The values that tell it from the other groups.
    key: dict[str, Any]
    # The selected rows, with the chosen column as `y`.
    rows: pd.DataFrame

    @property
    def name(self) -> str:
        return describe(self.key)


def show(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value.is_integer() and abs(value) < 1e7 else f"{value:.3g}"
    return str(value)


def describe(key: Mapping[str, Any]) -> str:
    words = []
    for column, value in key.items():
        if isinstance(value, str) and not value.startswith("["):
            words.append(value.replace("_", " "))
        elif not pd.isna(value):
            words.append(f"{column_name(column)} = {show(value)}")
    return ", ".join(filter(None, words))


def column_name(column: str) -> str:
    return next(p for p in reversed(column.split(".")) if not p.isdigit()).replace("_", " ")


def require(table: pd.DataFrame, *columns: str) -> None:
    for column in columns:
        if column not in table:
            raise InputError(f"There is no column {column!r}. {suggest(column, table.columns)}")


def _filtered(table: pd.DataFrame, name: str, wanted: Mapping[str, Any]) -> pd.DataFrame:
    if table.empty:
        raise EmptySelection(f"The study has no `{name}` rows. Select from the other table.")
    require(table, *wanted)
    for column, value in wanted.items():
        values = [as_cell_value(item) for item in (value if isinstance(value, list) else [value])]
        matches = table[column].isin(values) | (table[column].isna() & (None in values))
        if not matches.any():
            choices = suggest(value, map(str, table[column].dropna().unique()))
            raise EmptySelection(f"No `{name}` row has {column} = {value!r}. {choices}")
        table = table[matches]
    return table


def _identity(data: StudyData, rows: pd.DataFrame) -> list[str]:
    columns = [*_NAMING, "case", *data.swept, "labels", "tasks", "samples", *data.extras, "delta"]
    return [c for c in dict.fromkeys(columns) if c in rows and rows[c].notna().any()]


def _joined(data: StudyData, rows: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Pairs each row with the one of `other` that agrees in all that varies there."""
    varying = [c for c in _identity(data, other) if other[c].nunique(dropna=False) > 1]
    shared = ["replicate", *(c for c in varying if c in rows and rows[c].isin(other[c]).any())]
    # Columns that follow from the others need not agree, as an extra measurement would not.
    for column in reversed(shared[1:]):
        fewer = [c for c in shared if c != column]
        if column in data.extras and not other.duplicated(fewer).any():
            shared = fewer
    if other.duplicated(shared).any():
        raise InputError(f"`against` fits several rows. Narrow it by one of: {', '.join(varying)}.")
    joined = rows.merge(other[[*shared, "y"]].rename(columns={"y": "against"}), on=shared)
    if joined.empty:
        raise EmptySelection(f"No row of `against` agrees in {', '.join(shared)}. Change it.")
    return joined


def select(data: StudyData, selection: Selection) -> pd.DataFrame:
    if selection.bounds is not None:
        rows = _filtered(data.bounds, "bounds", selection.bounds)
        # A bound that never applied has no terms, which is a result and no spelling mistake.
        if selection.y not in rows and (rows["status"] == "inapplicable").all():
            rows = rows.assign(**{selection.y: float("nan")})
    else:
        wanted = _RISK if selection.measured is None else selection.measured
        rows = _filtered(data.measured, "measured", wanted)
    require(rows, selection.y, *selection.by, *selection.over)
    rows = rows.assign(y=rows[selection.y].astype(float))
    if selection.against is not None:
        other = select(data, selection.against)
        if over := selection.against.over:
            keys = ["replicate", *(c for c in _identity(data, other) if c not in over)]
            other = other.groupby(keys, dropna=False, sort=False)["y"].mean().reset_index()
        rows = _joined(data, rows, other)
    return rows


def grouped(
    data: StudyData,
    selection: Selection,
    along: Sequence[str] = (),
    rows: pd.DataFrame | None = None,
) -> Iterator[Group]:
    """Splits until a group has one row for each replicate and value of `along`, bar `over`."""
    rows = select(data, selection) if rows is None else rows
    require(rows, *along)
    fixed = ["replicate", *along, *selection.over]
    keys = list(selection.by)

    def count(columns: list[str]) -> int:
        return len(rows) - int(rows.duplicated(list(dict.fromkeys(columns))).sum())

    for column in _identity(data, rows):
        if column in fixed + keys or rows[column].nunique(dropna=False) == 1:
            continue
        base = keys if column in _NAMING else fixed + keys
        if not base or count([*base, column]) > count(base):
            keys.append(column)
    if not keys:
        yield Group({}, rows)
        return
    for values, part in rows.groupby(keys, dropna=False, sort=False, observed=True):
        yield Group(dict(zip(keys, values, strict=True)), part)


def by_replicate(rows: pd.DataFrame, x: str) -> pd.DataFrame:
    """`y` with a row for each replicate and a column for each `x`, in order."""
    return rows.groupby(["replicate", x], observed=True)["y"].mean().unstack()
