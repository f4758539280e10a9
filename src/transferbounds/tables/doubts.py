"""Signs in the cells alone that a table does not mean what it was read as."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from transferbounds.tables.cells import as_labels, as_names, plain_numbers
from transferbounds.tables.names import UNNAMED, fold, row_labels

_DIGITS = [str(digit) * length for digit in (7, 8, 9) for length in range(2, 9)]
_DIGITS += ["9" * length + last for length in range(1, 8) for last in ("7", "8", ".9", ".99")]
CODES = np.array([-9.0, *(sign * float(digits) for digits in _DIGITS for sign in (1, -1))])
"""What statistics packages and clinical databases put for a gap."""


def doubts(
    frame: pd.DataFrame, task_columns: Sequence[str], target: str, features: Sequence[str]
) -> list[str]:
    """Warnings about the columns in use. They reach the report, so they name no task."""
    found = list(_headless(frame, {*task_columns, target}, features))
    for name in task_columns:
        names = as_names(frame[name].drop_duplicates())
        found += [*_spellings(names, example=False), *_rounded(names)]
    for name in (*features, target):
        column = frame[name]
        if (values := plain_numbers(column)) is not None:
            found += _codes(name, values)
        elif not is_numeric_dtype(column):
            levels = as_labels(column.drop_duplicates()).drop_duplicates()
            levels = levels[levels != ""]
            found += [*_spellings(levels), *(list(_choices(levels)) or _mixed(levels))]
            if (numeric := levels.str.fullmatch(r"-?\d+([.,]\d+)?")).any():
                cells = as_labels(column)
                cells = cells[cells.isin(levels[numeric])].str.replace(",", ".")
                found += _codes(name, cells.astype(float).to_numpy())
    return found


def _headless(frame: pd.DataFrame, roles: set[str], features: Sequence[str]) -> Iterator[str]:
    if used := [name for name in features if name.startswith(UNNAMED)]:
        more = f" and {len(used) - 5:,} more" if len(used) > 5 else ""
        yield (
            f"Used as features, though they have no heading: {', '.join(map(repr, used[:5]))}"
            f"{more}. The number is the column's place, from 0, and `predict` needs it at the "
            "same place. Give such columns a heading, or leave them out."
        )
    for name in row_labels(frame):
        if name not in roles and name not in features and not _names_rows(frame[name]):
            yield (
                f"Column {name!r} has no heading and was left out as the rows' labels, but it "
                "looks like data. Give it a heading to use it."
            )


def _names_rows(column: pd.Series) -> bool:
    """Whether the cells are names that never repeat, or a count that may start again."""
    values = plain_numbers(column)
    if values is None:
        return bool(column.astype(str).is_unique)
    counts = (np.abs(np.diff(values)) == 1).mean() > 0.5 and np.ptp(values) > 2
    return not (values % 1).any() and bool(counts or column.is_unique)


def _codes(name: str, values: np.ndarray) -> Iterator[str]:
    """Usual codes for a gap that lie far from every other value, or alone below zero."""
    coded = np.isin(values, CODES)
    others = values[~coded & ~np.isnan(values)]
    if not coded.any() or not len(others) or (low := others.min()) == (high := others.max()):
        return
    codes, counts = np.unique(values[coded], return_counts=True)
    far = np.maximum(low - codes, codes - high) > high - low
    likely = (far | (codes < -9) & (low >= 0)) & ((counts > 1) | (np.abs(codes) > 100))
    if likely.any():
        listed = ",".join(f"{code:.12g}" for code in codes[likely])
        yield (
            f"Column {name!r} holds {listed} in {counts[likely].sum():,} of its cells, far from "
            f"its other values, and that was taken as a value. If it stands for a gap, give "
            f"--missing={listed}."
        )


def _choices(levels: pd.Series) -> Iterator[str]:
    """Cells that list several of the column's own values, as `1,3` beside `1` and `3`."""
    lists = levels[levels.str.contains("[,;|]")].head(1000)
    if len(lists) < 2:
        return
    single = set(levels)
    parts = [[part.strip() for part in cell] for cell in lists.str.split("[,;|]", regex=True)]
    # Decimal commas give 1,1 and 2,1 too, and choices never repeat, nor come in both orders.
    distinct = len({frozenset(cell) for cell in parts if len(set(cell)) == len(cell)})
    known = sum(single.issuperset(cell) for cell in parts)
    if known >= 0.8 * len(parts) and (distinct == len(parts) or not lists.str.match(r"\d").all()):
        yield (
            f"Column {levels.name!r} seems to list several choices in a cell, such as "
            f"{lists.iloc[0][:60]!r}, and each list was read as one value. If so, give each "
            "choice a column of its own."
        )


def _spellings(levels: pd.Series, example: bool = True) -> Iterator[str]:
    """Values that are kept apart though they differ only in case, width or a final stop."""
    alike: dict[str, list[str]] = {}
    for level in levels.drop_duplicates().tolist():
        alike.setdefault(fold(level).rstrip("."), []).append(level)
    if len(pair := max(alike.values(), key=len, default=[])) > 1:
        such = f", such as {pair[0]!r} and {pair[1]!r}" if example else ""
        yield (
            f"Column {levels.name!r} has values that differ only in capitals, width or a final "
            f"stop{such}. They are kept apart; spell them alike if they mean the same."
        )


def _rounded(names: pd.Series) -> Iterator[str]:
    if names.str.fullmatch(r"-?\d([.,]\d+)?[eE]\+\d\d").any():
        yield (
            f"Column {names.name!r} holds long ids that were stored as rounded numbers, so "
            "several tasks may have become one. Save the ids as text, from their source."
        )


def _mixed(levels: pd.Series) -> Iterator[str]:
    """Columns with too many words to be numbers, and too many numbers to be categories."""
    numeric = levels.str.fullmatch(r"-?\d+([.,]\d+)?").sum()
    if max(10, len(levels) / 2) < numeric < len(levels):
        yield (
            f"Column {levels.name!r} mixes numbers with other text, so it was not read as numbers. "
            "If it is a quantity, correct the other cells, or name those that stand for a gap "
            "in --missing."
        )
