"""Codes that a user declares to stand for a gap."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_integer_dtype, is_numeric_dtype

from transferbounds.core.errors import InputError
from transferbounds.tables.cells import as_names, parse_numbers


def blank_codes(frame: pd.DataFrame, codes: Sequence[str], keep: Collection[str]) -> pd.DataFrame:
    """The table with a gap for each code, in every column but those in `keep`.

    A code that is a number matches that number however it is written or stored.
    """
    if not codes:
        return frame
    words = as_names(pd.Series(list(codes), dtype=object))
    numbers = pd.to_numeric(words, errors="coerce").dropna().tolist()
    changed = {}
    for name, column in frame.items():
        if name not in keep and not is_bool_dtype(column):
            # Lists, and words among numbers, are refused later, if the column is used at all.
            with suppress(InputError):
                if not is_numeric_dtype(column):
                    changed[name] = column = _blank(column, as_names(column).isin(words).to_numpy())
                if numbers:
                    changed[name] = _blank(column, _among(column, numbers))
    return pd.DataFrame({name: changed.get(name, column) for name, column in frame.items()})


def _among(column: pd.Series, numbers: list[float]) -> np.ndarray:
    if is_numeric_dtype(column):
        # Compared one by one, a code takes the column's own precision.
        found = [(column == number).to_numpy(dtype=bool, na_value=False) for number in numbers]
        return np.any(found, axis=0)
    values = parse_numbers(column.to_frame()).get(column.name, np.full(len(column), np.nan))
    return np.isin(values, numbers)


def _blank(column: pd.Series, coded: np.ndarray) -> pd.Series:
    if not coded.any():
        return column
    if isinstance(column.dtype, pd.StringDtype):
        return column.mask(coded, "")
    return (column.convert_dtypes() if is_integer_dtype(column) else column).mask(coded)
