"""Reads CSV and its kin, plain or gzipped."""

import csv
import gzip
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data import limits
from transferbounds.data.rows import (
    HEADER_SEARCH,
    NUMBER,
    Row,
    build_table,
    table_likeness,
    without_blank_columns,
)

SEPARATORS = ",\t;|"


def read_delimited(path: Path, expect: Sequence[str]) -> pd.DataFrame:
    """The table, split by the separator under which it best matches the names in `expect`."""
    with open_text(path) as file, _long_cells():
        top = list(islice(file, HEADER_SEARCH))
        separator = max(SEPARATORS, key=lambda mark: table_likeness(_split(top, mark), expect))
        # A cell too many is R's row name, unless an unquoted comma could have made it.
        row_names = separator != "," or all(line.startswith('"') for line in top[:2])
        rows = _split(chain(top, file), separator, path)
        return without_blank_columns(build_table(rows, expect, str(path), row_names=row_names))


def open_text(path: Path) -> TextIO:
    """Opens UTF-8 text, gzipped if its name ends so."""
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig", newline="")
    return path.open(encoding="utf-8-sig", newline="")


@contextmanager
def _long_cells() -> Iterator[None]:
    """Raises the csv module's limit on a cell, which the whole process shares, for a while."""
    before = csv.field_size_limit(limits.CELL_CHARACTERS)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _split(lines: Iterable[str], separator: str, path: Path | None = None) -> Iterator[Row]:
    """The rows that hold anything. A fault ends them, and is reported if `path` is given."""
    record: list[str] = []

    def recorded() -> Iterator[str]:
        for text in lines:
            record.append(text)
            yield text

    line, width = 1, 2
    try:
        for cells in csv.reader(recorded(), delimiter=separator, skipinitialspace=True):
            if len(cells) > width:
                width = len(cells)
            if len(record) > 1 and _swallows_rows(record, cells, separator, width):
                raise csv.Error("a quoted cell runs on into the rows below")
            if any(map(str.strip, cells)):
                yield line, cells
            line += len(record)
            record.clear()
    except csv.Error as error:
        if path is None:
            return
        fault = f"{error}. Close or remove its quote, or save the table as xlsx."
        if "field limit" in str(error):
            fault = f"a cell has more than {limits.CELL_CHARACTERS:,} characters, the limit. "
            fault += "Shorten it." if len(record) == 1 else "Shorten it, or close its quote."
        raise InputError(f"{path}, line {line}: {fault}") from None


def _swallows_rows(record: list[str], cells: list[str], separator: str, width: int) -> bool:
    """Whether a row of several lines comes of a stray quote, and not of a cell with line breaks."""
    later = (text for cell in cells for text in cell.splitlines()[1:])
    if all(text.count(separator) < width - 1 for text in later):
        return False
    try:
        list(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # A second stray quote closes the first. Then the lines between them look like the first.
    first, *others = (text.rstrip("\r\n").replace('"', "").split(separator) for text in record)
    alike = sum(len(other) == width and all(map(_alike, first, other)) for other in others)
    return 2 * alike >= len(others)


def _alike(first: str, second: str) -> bool:
    """Whether two cells could be of one column: both numbers or neither, and spaced alike."""
    if {first.strip(), second.strip()} & {"", "NA"}:
        return True
    are_numbers = {bool(NUMBER.fullmatch(text.strip())) for text in (first, second)}
    return len(are_numbers) == 1 and first.startswith(" ") == second.startswith(" ")
