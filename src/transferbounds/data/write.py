"""Writes a table for a user, so that no text in it can become a formula."""

import re
from pathlib import Path

import pandas as pd

from transferbounds.core.errors import InputError

FORMATS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")
SHEET_ROWS = 1_048_575
SHEET_CELL_CHARACTERS = 32_767
# A sign before a number, or alone, is left as it is: no spreadsheet runs that.
_FORMULA = r"(?s)^([ \t\r\n]*[=@].+|[ \t\r\n]*[+-].*[^\d.,eE %+-].*|[+-].*[^eE][+-].*)$"


def table_format(path: Path) -> str:
    """The one of `FORMATS` that the name of `path` ends in."""
    found = [ending for ending in FORMATS if path.name.lower().endswith(ending)]
    if not found:
        raise InputError(f"{path}: end the name with one of {', '.join(FORMATS)}.")
    return found[0]


def write_table(frame: pd.DataFrame, path: Path, ending: str) -> int:
    """Writes a table.

    Args:
        frame: The table. Its index is not written.
        path: The file to write, whose name need not show its format.
        ending: The format, from `FORMATS`.

    Returns:
        How many cells of a text file got an apostrophe, which `as_text` takes off again.

    Raises:
        InputError: If a workbook cannot hold the table.
    """
    if ending == ".parquet":
        # A column of a workbook may hold both numbers and text, and one of Parquet may not.
        mixed = [name for name, column in frame.items() if _holds_text_among_others(column)]
        frame.astype(dict.fromkeys(mixed, "str")).to_parquet(path.absolute(), index=False)
        return 0
    if ending == ".xlsx":
        _write_workbook(frame, path)
        return 0
    names = pd.Series(frame.columns, dtype="str")
    guarded, count = frame.copy(), 0
    for name, column in frame.items():
        if column.dtype.kind == "O":
            texts = column.astype("str")
            count += int(texts.str.match(_FORMULA).sum())
            guarded[name] = texts.str.replace(_FORMULA, r"'\1", regex=True)
    guarded.to_csv(
        path,
        sep="\t" if ending.startswith(".tsv") else ",",
        header=names.str.replace(_FORMULA, r"'\1", regex=True).tolist(),
        index=False,
        compression={"method": "gzip", "mtime": 0} if ending.endswith(".gz") else None,
    )
    return count


def _holds_text_among_others(column: pd.Series) -> bool:
    return column.dtype == object and any(isinstance(cell, str) for cell in column)


def _write_workbook(frame: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    def cell(value: object) -> object:
        if isinstance(value, int | float) and abs(value) < 1e15:
            return value
        if value is None or value == "":
            return None
        text = WriteOnlyCell(sheet, re.sub(ILLEGAL_CHARACTERS_RE, "", str(value)))
        text.data_type = "s"
        return text

    if len(frame) > SHEET_ROWS:
        raise InputError(f"A sheet holds {SHEET_ROWS:,} rows. Write CSV or Parquet instead.")
    for name, column in frame.items():
        if (
            column.dtype.kind == "O"
            and (column.astype("str").str.len() > SHEET_CELL_CHARACTERS).any()
        ):
            raise InputError(
                f"Column {name!r} has a text of more than {SHEET_CELL_CHARACTERS:,} characters, "
                "which a workbook would cut short. Write CSV or Parquet instead."
            )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("predictions")
    sheet.append([cell(name) for name in frame.columns])
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
        sheet.append([cell(value) for value in row])
    book.save(path)
