"""A table as a function receives it: a DataFrame, or the path of a file."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data.read import check_frame, read_table

Location = str | PathLike[str]


def read_given(table: pd.DataFrame | Location, expect: Sequence[str]) -> pd.DataFrame:
    """The table's cells. `expect` names columns that tell a file's header from a title above it."""
    if isinstance(table, pd.DataFrame):
        return check_frame(table, "The table")
    if not isinstance(table, str | PathLike):
        raise InputError(f"Give a DataFrame or a file's path, not a {type(table).__name__}.")
    return read_table(Path(table).expanduser(), expect)


def folder_of(table: pd.DataFrame | Location) -> Path:
    """Where the paths of the table's images start."""
    return Path() if isinstance(table, pd.DataFrame) else Path(table).expanduser().parent
