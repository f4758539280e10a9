"""Keeps the table's cells out of the model's file, which users share."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import ROUND_CEILING, Context

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_names
from transferbounds.data.table_columns import task_names
from transferbounds.tasks.rows import Tasks

_COPIED_SHARE, _FEWEST_VALUES = 0.5, 5


def rounded_up(value: float, digits: int = 3) -> float:
    """The next number with so many significant digits. A limit may come from a single cell."""
    return float(Context(digits, ROUND_CEILING).create_decimal(repr(float(value))))


def codes_to_store(frame: pd.DataFrame, codes: Sequence[str], task: Sequence[str]) -> list[str]:
    """The user's codes for a gap, without the words that a single task has.

    Such a word is often a remark that was typed among numbers, and may be about a person. If
    `predict` meets it again, it says so. A number is always kept, as it would pass for a value.
    """
    names = as_names(pd.Series(list(codes), dtype=object))
    words = names[pd.to_numeric(names, errors="coerce").isna()]
    if words.empty:
        return list(codes)
    ids, tasks_with = task_names(frame, task), {word: set[str]() for word in words}
    for _, column in frame.items():
        if is_numeric_dtype(column):
            continue
        # A column of lists is refused only where it is used.
        with suppress(InputError):
            cells = as_names(column)
            for word in cells[cells.isin(words)].unique():
                tasks_with[word].update(ids[cells == word])
    private = {word for word, tasks in tasks_with.items() if len(tasks) == 1}
    return [code for code, name in zip(codes, names, strict=True) if name not in private]


def copies_rows(array: np.ndarray, training: Tasks) -> bool:
    """Whether most of the array's entries, zeros aside, are features or labels of these tasks."""
    entries = np.asarray(array, np.float32).ravel()
    entries = entries[entries != 0]
    if len(entries) < _FEWEST_VALUES:
        return False
    cells = np.r_[training.alone().pool.ravel(), training.y].astype(np.float32)
    return bool(pd.Series(entries).isin(cells).mean() > _COPIED_SHARE)
