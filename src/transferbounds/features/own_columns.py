"""A table's own columns, for an estimator that selects or encodes them itself.

Learners are handed rows of numbers. So each cell travels among a row's features as a reference,
the number of the first row that has the same value, and is looked up when the estimator needs it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import (
    is_bool_dtype,
    is_datetime64_any_dtype,
    is_integer_dtype,
    is_numeric_dtype,
)

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_labels, as_text, cell_at, parse_numbers
from transferbounds.data.dates import read_dates

REFERENCE_UNIT = 2.0**-50
"""References are multiples of this. They are exact in single precision, and so near to zero that
a correction, which is fitted to all of a row's features, gives them no weight."""

Kind = Literal["number", "integer", "boolean", "date", "text"]


@dataclass(frozen=True)
class ColumnType:
    """How an estimator gets a column, whatever kind of file a later table comes from."""

    name: str
    kind: Kind
    categories: list[str | float] | None = None
    """Those of a column with pandas' dtype `category`."""
    ordered: bool = False

    @classmethod
    def of(cls, column: pd.Series, may_hold_numbers: bool) -> "ColumnType":
        """The column's own type. Text counts as numbers if it may hold them, and reads as such."""
        name = str(column.name)
        if isinstance(column.dtype, pd.CategoricalDtype):
            declared = pd.Series(column.cat.categories, name=name)
            plain = cls.of(declared, may_hold_numbers=False)
            if plain.kind == "date":
                return plain
            categories = plain.convert(declared).dropna().unique().tolist()
            return replace(plain, categories=categories, ordered=bool(column.cat.ordered))
        if is_datetime64_any_dtype(column):
            return cls(name, "date")
        if is_bool_dtype(column):
            return cls(name, "boolean")
        if is_numeric_dtype(column):
            return cls(name, "integer" if is_integer_dtype(column) else "number")
        is_numbers = may_hold_numbers and name in parse_numbers(column.to_frame())
        return cls(name, "integer" if is_numbers else "text")

    def convert(self, column: pd.Series) -> pd.Series:
        """The cells in this type, with NaN for a gap. Integers become floats if they must."""
        values = self._plain(column)
        if self.categories is None:
            return values
        unseen = values[~values.isin(self.categories)].dropna().unique().tolist()
        return values.astype(pd.CategoricalDtype([*self.categories, *unseen], self.ordered))

    def _plain(self, column: pd.Series) -> pd.Series:
        if self.kind == "text":
            return as_text(column).astype(object).mask(as_labels(column) == "", np.nan)
        if self.kind == "date":
            return _dates(column)
        numbers = parse_numbers(column.to_frame(), required=[self.name])[self.name]
        values = pd.Series(numbers, column.index, name=self.name)
        is_whole = (values % 1 == 0).all() and (values.abs() < 2**53).all()
        if self.kind == "number" or not is_whole:
            return values
        return values.astype(bool if self.kind == "boolean" else int)


def _dates(column: pd.Series) -> pd.Series:
    if is_datetime64_any_dtype(column):
        return column
    seconds = read_dates(column)
    if (unread := np.isnan(seconds) & (as_labels(column) != "").to_numpy()).any():
        raise InputError(
            f"{cell_at(column, column.index[unread.argmax()])} is no date, and the estimator was "
            "trained on dates there. Write it as 2024-12-31."
        )
    return pd.Series(pd.to_datetime(seconds, unit="s"), column.index, name=column.name)


@dataclass(frozen=True, eq=False)
class OwnColumns:
    """An encoder of one table's rows, whose features are references to their cells."""

    types: Sequence[ColumnType]
    cells: pd.DataFrame

    @classmethod
    def of(cls, frame: pd.DataFrame, types: Sequence[ColumnType]) -> "OwnColumns":
        converted = {each.name: each.convert(frame[each.name]) for each in types}
        return cls(types, pd.DataFrame(converted))

    @property
    def columns(self) -> list[str]:
        return [each.name for each in self.types]

    @property
    def feature_columns(self) -> list[str]:
        return self.columns

    @property
    def compact_width(self) -> int:
        return len(self.types)

    def compact(self, frame: pd.DataFrame) -> np.ndarray:
        """The references of these rows, which must be rows of the table."""
        places = self.cells.index.get_indexer(frame.index)
        references = []
        for _, column in self.cells.items():
            codes, _ = pd.factorize(column, use_na_sentinel=False)
            _, first_rows = np.unique(codes, return_index=True)
            references.append(first_rows[codes[places]])
        return np.stack(references, axis=1, dtype=float)

    def expand(self, compact: np.ndarray) -> np.ndarray:
        return (compact * REFERENCE_UNIT).astype(np.float32)

    def look_up(self, x: np.ndarray) -> pd.DataFrame:
        """The cells that the last features of x (rows, inputs) refer to."""
        rows = np.rint(x[:, -self.compact_width :].astype(float) / REFERENCE_UNIT).astype(int)
        columns = {
            name: self.cells[name].iloc[rows[:, place]].reset_index(drop=True)
            for place, name in enumerate(self.columns)
        }
        return pd.DataFrame(columns)
