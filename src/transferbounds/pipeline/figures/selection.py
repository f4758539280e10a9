"""Applies a `Selection`, and finds the groups among its rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from transferbounds.core.errors import InputError, suggest
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.names import describe
from transferbounds.pipeline.figures.specs.columns import as_cell_value
from transferbounds.pipeline.figures.specs.selection import Selection

# Rows that differ in one of these measure different things, and are never one group.
_ALWAYS_SEPARATE = ("learner", "bound", "variant", "side", "quantity", "role")
_TRUE_RISK = {"quantity": "risk", "role": "truth"}


class EmptySelection(InputError):
    """No row fits a selection."""


class Group(NamedTuple):
    """Rows that make one curve, or that one check judges."""

    # The values that tell it from the other groups, and those values in words.
    key: dict[str, Any]
    name: str
    # The selected rows, with the chosen column as `y`.
    rows: pd.DataFrame


def require(table: pd.DataFrame, *columns: str) -> None:
    """Raises an `InputError` if the table lacks one of these columns."""
    for column in columns:
        if column not in table:
            raise InputError(f"There is no column {column!r}. {suggest(column, table.columns)}")


def _filtered(table: pd.DataFrame, name: str, wanted: Mapping[str, Any]) -> pd.DataFrame:
    if table.empty:
        raise EmptySelection(f"The study has no `{name}` rows. Select from the other table.")
    require(table, *wanted)
    for column, value in wanted.items():
        values = [as_cell_value(item) for item in (value if isinstance(value, list) else [value])]
        matches = table[column].isin(values)
        if None in values:
            matches |= table[column].isna()
        if not matches.any():
            choices = suggest(value, map(str, table[column].dropna().unique()))
            raise EmptySelection(f"No `{name}` row has {column} = {value!r}. {choices}")
        table = table[matches]
    return table


def _identifying_columns(data: StudyData, rows: pd.DataFrame) -> list[str]:
    """The columns that say which experiment a row is from, apart from its replicate."""
    sizes = ("labels", "tasks", "samples")
    columns = dict.fromkeys([*_ALWAYS_SEPARATE, "case", *data.swept, *sizes, *data.extras, "delta"])
    return [column for column in columns if column in rows and rows[column].notna().any()]


def _paired(data: StudyData, rows: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """Pairs each row with the one of `other` that agrees in all that varies there."""
    varying = [c for c in _identifying_columns(data, other) if other[c].nunique(dropna=False) > 1]
    shared = ["replicate", *(c for c in varying if c in rows and rows[c].isin(other[c]).any())]
    # A kind's extra column need not agree if the others already tell the rows apart.
    for column in reversed(shared[1:]):
        fewer = [c for c in shared if c != column]
        if column in data.extras and not other.duplicated(fewer).any():
            shared = fewer
    if other.duplicated(shared).any():
        raise InputError(f"`against` fits several rows. Narrow it by one of: {', '.join(varying)}.")
    paired = rows.merge(other[[*shared, "y"]].rename(columns={"y": "against"}), on=shared)
    if paired.empty:
        raise EmptySelection(f"No row of `against` agrees in {', '.join(shared)}. Change it.")
    return paired


def select(data: StudyData, selection: Selection) -> pd.DataFrame:
    """The selected rows, with the chosen column as `y` and, if asked for, the column `against`."""
    if selection.bounds is not None:
        rows = _filtered(data.bounds, "bounds", selection.bounds)
        # A bound that never applied has no terms, which is a result and no spelling mistake.
        if selection.y not in rows and (rows["status"] == "inapplicable").all():
            rows = rows.assign(**{selection.y: float("nan")})
    else:
        wanted = _TRUE_RISK if selection.measured is None else selection.measured
        rows = _filtered(data.measured, "measured", wanted)
    require(rows, selection.y, *selection.by, *selection.over)
    rows = rows.assign(y=rows[selection.y].astype(float))
    if selection.against is None:
        return rows
    other = select(data, selection.against)
    if over := selection.against.over:
        keys = ["replicate", *(c for c in _identifying_columns(data, other) if c not in over)]
        other = other.groupby(keys, dropna=False, sort=False)["y"].mean().reset_index()
    return _paired(data, rows, other)


def grouped(
    data: StudyData,
    selection: Selection,
    along: Sequence[str] = (),
    rows: pd.DataFrame | None = None,
) -> Iterator[Group]:
    """Splits the selected rows, so that rows of different experiments are never averaged.

    Args:
        data: The study's tables.
        selection: Which rows. They may differ within a group in the columns of its `over`.
        along: Further columns that vary within a group, such as the horizontal axis.
        rows: The selected rows, if the caller has them already.
    """
    rows = select(data, selection) if rows is None else rows
    require(rows, *along)
    within = ["replicate", *along, *selection.over]
    keys = list(selection.by)

    def distinct(columns: list[str]) -> int:
        return len(rows) - int(rows.duplicated(list(dict.fromkeys(columns))).sum())

    for column in _identifying_columns(data, rows):
        if column in within + keys or rows[column].nunique(dropna=False) == 1:
            continue
        # A column becomes a key only if it tells rows apart that the others do not.
        others = keys if column in _ALWAYS_SEPARATE else within + keys
        if not others or distinct([*others, column]) > distinct(others):
            keys.append(column)
    if not keys:
        yield Group({}, "", rows)
        return
    for values, part in rows.groupby(keys, dropna=False, sort=False, observed=True):
        key = dict(zip(keys, values, strict=True))
        yield Group(key, describe(key, data.names), part)
