"""Reads the option `holdout`: the names of the tasks to certify on, or a file that lists them."""

import csv
from collections.abc import Iterable, Sequence
from os import PathLike
from os.path import isfile
from pathlib import Path

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_names
from transferbounds.data.given import Location
from transferbounds.data.names import fold
from transferbounds.data.spellings import respell
from transferbounds.data.table_columns import task_names

Holdout = Iterable[object] | Location


def holdout_names(given: Holdout, frame: pd.DataFrame, task_columns: Sequence[str]) -> list[str]:
    """The named tasks, spelled as the table spells them."""
    known = task_names(frame, task_columns).unique().tolist()
    names: list[object]
    if isinstance(given, str) and given in known:
        names = [given]
    # Unlike `Path.is_file`, this takes a long list of names without an error.
    elif isinstance(given, PathLike) or (isinstance(given, str) and isfile(given)):  # noqa: PTH113
        names = _listed_in(Path(given), task_columns)
    elif isinstance(given, str):
        names = [*next(csv.reader([given], skipinitialspace=True), [])]
    elif isinstance(given, Iterable):
        names = list(given)
    else:
        raise InputError(f"holdout must list tasks or name a file, not {given!r:.80}.")
    has_parts = (isinstance(n, tuple | list) and len(n) == len(task_columns) for n in names)
    if names and all(has_parts):
        names = list(task_names(pd.DataFrame(names, columns=list(task_columns)), task_columns))
    found = set(respell(as_names(pd.Series(names, dtype=object)), known)) - {""}
    if not found:
        raise InputError("holdout lists no task. Name some, or leave it out.")
    return sorted(found)


def _listed_in(path: Path, task_columns: Sequence[str]) -> list[object]:
    """A task on each line, with its parts in cells. The task column's name may stand above them."""
    try:
        lines = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise InputError(
            f"holdout: cannot read {path} ({error}). List one task on each line, as UTF-8 text."
        ) from None
    header = [fold(name) for name in task_columns]
    lines = [cells for cells in lines if cells and [fold(cell) for cell in cells] != header]
    if len(task_columns) > 1 and all(len(cells) == len(task_columns) for cells in lines):
        return [*lines]
    return [cell for cells in lines for cell in cells]
