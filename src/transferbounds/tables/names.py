"""Finds the column that a user means."""

import unicodedata
from collections.abc import Iterable

from transferbounds.core.errors import InputError, suggest


def fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def match_column(name: str, columns: Iterable[str]) -> str | None:
    """The column with this name, or else the only one that differs just in case or spacing."""
    known = list(columns)
    if name in known:
        return name
    alike = [column for column in known if fold(column) == fold(name)]
    return alike[0] if len(alike) == 1 else None


def find_column(name: str, columns: Iterable[str]) -> str:
    """As `match_column`, but a name that matches nothing is refused with its near matches."""
    known = list(columns)
    found = match_column(name, known)
    if found is None:
        raise InputError(f"The table has no column {name!r}. {suggest(name, known)}")
    return found
