"""Reads xlsx. A stored number with a fraction stays a number, and other cells become text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data.cells import UNSAVED_FORMULA
from transferbounds.data.rows import Row, build_table, table_likeness, without_blank_columns

_STRICT = b"http://purl.oclc.org/ooxml/"
_USUAL = b"http://schemas.openxmlformats.org/"
_NAMESPACES = {
    _STRICT + b"spreadsheetml/main": _USUAL + b"spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": _USUAL + b"officeDocument/2006/relationships",
}
_TAG = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_RECALCULATES = re.compile(rb'fullCalcOnLoad="(1|true)"')


@dataclass
class _Layout:
    """What openpyxl's reader of values does not tell. Lines count from 1, and places from 0."""

    merged: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    """By the line at which merged cells begin: the place of each, and its last line."""
    unsaved: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By line: the places of the formulas that have no saved value."""


def read_workbook(path: Path, expect: Sequence[str]) -> pd.DataFrame:
    """The table on the sheet whose header best matches the column names in `expect`."""
    from openpyxl import load_workbook

    try:
        book = load_workbook(_in_usual_format(path), read_only=True, data_only=True)
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{path} is not a workbook. Save it again as xlsx.") from None
    floats: dict[int, dict[int, float]] = defaultdict(dict)
    try:
        sheet = _choose_sheet(book.worksheets, expect, path)
        # openpyxl has no public way to a sheet's merged cells, short of loading all of it.
        with sheet._get_source() as xml:
            layout = _read_layout(xml, _was_never_calculated(path))
        frame = build_table(_rows(sheet, layout, floats), expect, str(path), pad=True)
    finally:
        book.close()
    columns = enumerate(frame.items())
    typed = {name: _with_floats(texts, floats[place]) for place, (name, texts) in columns}
    return without_blank_columns(pd.DataFrame(typed))


def _choose_sheet(sheets: Sequence[Any], expect: Sequence[str], path: Path) -> Any:
    if not sheets:
        raise InputError(f"{path} has no sheet of cells. Save the table again as xlsx.")
    scores = {
        sheet: table_likeness(_rows(sheet, _Layout(), defaultdict(dict)), expect)
        for sheet in sheets
    }
    rivals = [
        sheet.title
        for sheet, score in scores.items()
        if score.names_found == len(expect) and score.even_rows
    ]
    if len(rivals) > 1:
        raise InputError(
            f"{path} has the table's columns on several sheets ({', '.join(rivals)}). "
            "Save the one that you mean as a file of its own."
        )
    return max(scores, key=scores.__getitem__)


def _rows(sheet: Any, layout: _Layout, floats: dict[int, dict[int, float]]) -> Iterator[Row]:
    """The rows that hold anything, as text. Fills `floats` by place and then by line."""
    from openpyxl.utils.escape import unescape

    # By place: the value that a merged cell shows, and its last line.
    shown: dict[int, tuple[object, int]] = {}
    sheet.reset_dimensions()
    for line, stored in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = dict(enumerate(stored)) | dict.fromkeys(
            layout.unsaved.get(line, ()), UNSAVED_FORMULA
        )
        for place, last in layout.merged.get(line, ()):
            shown[place] = cells.get(place), last
        if not any(cell is not None and str(cell).strip() for cell in cells.values()):
            continue
        cells |= {place: value for place, (value, last) in shown.items() if line <= last}
        texts = [""] * (max(cells) + 1)
        for place, cell in cells.items():
            if isinstance(cell, float):
                floats[place][line] = cell
            if cell is not None:
                # A workbook stores a carriage return as `_x000D_`.
                texts[place] = unescape(text) if "_x" in (text := str(cell)) else text
        yield line, texts


def _read_layout(xml: IO[bytes], never_calculated: bool) -> _Layout:
    from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

    layout = _Layout()
    zeros, calculated = [], not never_calculated
    for _, element in iterparse(xml):
        if element.tag == f"{_TAG}mergeCell":
            column, first, _, last = range_boundaries(element.attrib["ref"])
            # Cells that are merged across columns are titles, and stay in their first column.
            if column and first and last and first < last:
                layout.merged[first].append((column - 1, last))
        elif element.tag == f"{_TAG}row":
            for cell in element.iterfind(f"{_TAG}c[{_TAG}f][@r]"):
                line, column = coordinate_to_tuple(cell.attrib["r"])
                value = cell.findtext(f"{_TAG}v")
                if value == "0":
                    zeros.append((line, column))
                elif value or (value == "" and cell.get("t") == "str"):
                    calculated = True
                else:
                    layout.unsaved[line].append(column - 1)
            element.clear()
    # XlsxWriter, which pandas prefers, saves 0 as the value of every formula.
    for line, column in () if calculated else zeros:
        layout.unsaved[line].append(column - 1)
    return layout


def _was_never_calculated(path: Path) -> bool:
    """Whether the workbook asks to be calculated when opened, as one from a script does."""
    with ZipFile(path) as archive:
        parts = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        return any(_RECALCULATES.search(archive.read(name)) for name in parts)


def _in_usual_format(path: Path) -> Path | BytesIO:
    """The strict format differs in its namespaces, and openpyxl finds no sheet in it."""
    with ZipFile(path) as archive:
        if _STRICT not in archive.read("_rels/.rels"):
            return path
        with ZipFile(copy := BytesIO(), "w") as usual:
            for name in archive.namelist():
                part = archive.read(name)
                for strict, namespace in _NAMESPACES.items():
                    part = part.replace(strict, namespace)
                usual.writestr(name, part)
    return copy


def _with_floats(texts: pd.Series, floats: dict[int, float]) -> pd.Series:
    """A column with its stored fractions, given by line, in place of their text."""
    stored = texts.index.isin(list(floats))
    if not stored.any():
        return texts
    if texts[~stored].str.fullmatch(r"|0|-?[1-9]\d{0,14}").all():
        return texts.replace("", np.nan).astype(float)
    return texts.astype(object).mask(stored, pd.Series(floats, dtype=object))
