"""Replaces the user's missing-value codes, such as -99, with missing values."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_integer_dtype

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_names, parse_numbers, plain_numbers


def blank_codes(frame: pd.DataFrame, codes: Sequence[str], keep: Collection[str]) -> pd.DataFrame:
    """The table with every cell that holds a code blanked, except in the columns in `keep`.

    A code that is a number matches that number however it is written or stored.
    """
    if not codes:
        return frame
    words = as_names(pd.Series(list(codes), dtype=object))
    numbers = pd.to_numeric(words, errors="coerce").dropna().tolist()
    # A column of single precision holds -99.9 rounded.
    numbers += [float(np.float32(number)) for number in numbers if number % 1]
    changed = frame.copy()
    for name, column in frame.items():
        if name not in keep and not is_bool_dtype(column):
            # Lists, and words among numbers, are refused later, if the column is used at all.
            with suppress(InputError):
                if (values := plain_numbers(column)) is None:
                    if (coded := as_names(column).isin(words).to_numpy()).any():
                        changed[name] = column = _blank(column, coded)
                    values = parse_numbers(column.to_frame()).get(name) if numbers else None
                if values is not None and (coded := np.isin(values, numbers)).any():
                    changed[name] = _blank(column, coded)
    return changed


def _blank(column: pd.Series, coded: np.ndarray) -> pd.Series:
    if isinstance(column.dtype, pd.StringDtype):
        return column.mask(coded, "")
    return (column.convert_dtypes() if is_integer_dtype(column) else column).mask(coded)
