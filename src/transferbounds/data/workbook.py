"""Reads xlsx. A stored number with a fraction stays a number, and other cells become text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data.rows import Row, assemble, fit, without_blank_columns

_STRICT = b"http://purl.oclc.org/ooxml/"
_USUAL = b"http://schemas.openxmlformats.org/"
_NAMESPACES = {
    _STRICT + b"spreadsheetml/main": _USUAL + b"spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": _USUAL + b"officeDocument/2006/relationships",
}


def read_workbook(path: Path, expect: Sequence[str]) -> pd.DataFrame:
    from openpyxl import load_workbook

    # By the column's place, and then by line.
    floats: dict[int, dict[int, float]] = defaultdict(dict)

    def rows(sheet: str) -> Iterator[Row]:
        floats.clear()
        book[sheet].reset_dimensions()
        for line, cells in enumerate(book[sheet].iter_rows(values_only=True), 1):
            for place, cell in enumerate(cells):
                if isinstance(cell, float):
                    floats[place][line] = cell
            if "".join(texts := ["" if cell is None else str(cell) for cell in cells]).strip():
                yield line, texts

    try:
        book = load_workbook(_in_usual_format(path), read_only=True, data_only=True)
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{path} is not a workbook. Save it again as xlsx.") from None
    try:
        fits = {sheet.title: fit(rows(sheet.title), expect) for sheet in book.worksheets}
        if not fits:
            raise InputError(f"{path} has no sheet of cells. Save the table again as xlsx.")
        rivals = [sheet for sheet, found in fits.items() if found[0] == len(expect) and found[1]]
        if len(rivals) > 1:
            raise InputError(
                f"{path} has the table's columns on several sheets ({', '.join(rivals)}). "
                "Save the one that you mean as a file of its own."
            )
        frame = assemble(rows(max(fits, key=fits.__getitem__)), expect, str(path), pad=True)
    finally:
        book.close()
    columns = enumerate(frame.items())
    typed = {name: _typed(texts, floats[place]) for place, (name, texts) in columns}
    return without_blank_columns(pd.DataFrame(typed))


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


def _typed(texts: pd.Series, floats: dict[int, float]) -> pd.Series:
    stored = texts.index.isin(list(floats))
    if not stored.any():
        return texts
    if texts[~stored].str.fullmatch(r"|0|-?[1-9]\d{0,14}").all():
        return texts.replace("", np.nan).astype(float)
    return texts.astype(object).mask(stored, pd.Series(floats, dtype=object))
