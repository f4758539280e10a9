"""Finds the column that a user means, and the columns that only label the rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile

from transferbounds.core.errors import InputError, suggest

UNNAMED = "Unnamed: "
"""A column with no heading is called this and then its place, as in pandas."""

_SAVED_INDEX = re.compile(rf"{UNNAMED}0(\.\d+)*|__index_level_\d+__")


def fold(name: str) -> str:
    """The name without its capitals, surrounding spaces and variant characters."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def match_column(name: str, columns: Collection[str]) -> str | None:
    """The column with this name, or else the only one that differs just in case or spacing."""
    if name in columns:
        return name
    folded = fold(name)
    alike = [column for column in columns if fold(column) == folded]
    return alike[0] if len(alike) == 1 else None


def find_column(name: str, columns: Collection[str]) -> str:
    """As `match_column`, but a name that matches nothing is refused with its near matches."""
    found = match_column(name, columns)
    if found is None:
        raise InputError(f"The table has no column {name!r}. {suggest(name, columns)}")
    return found


def row_labels(columns: Collection[str]) -> list[str]:
    """A saved index or R's row names: the columns before the first heading. They are no data."""
    names = list(columns)
    leading = set(takewhile(lambda name: name.startswith(UNNAMED), names))
    return [name for name in names if name in leading or _SAVED_INDEX.fullmatch(name)]


def column_names(cells: Sequence[str], source: str) -> list[str]:
    """A name for each cell of a header. Two columns of one name in `source` are refused."""
    names = [cell.strip() or f"{UNNAMED}{place}" for place, cell in enumerate(cells)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{source} has {count} columns named {name!r}. Rename all but one.")
    return names
