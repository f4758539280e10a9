"""Makes a table of a file's rows: finds the header, and refuses rows that are not data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from transferbounds.core.errors import InputError
from transferbounds.data.limits import check_size
from transferbounds.data.names import UNNAMED, column_names, fold

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

HEADER_SEARCH = 50
BATCH_CELLS = 500_000
NUMBER = re.compile(r"[+-]?[\d.,]*\d([eE][+-]?\d+)?")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def _names_found(cells: Sequence[str], expect: Sequence[str]) -> int:
    """How many of the expected names are among the cells. `A,B` may stand for two columns."""
    found = {fold(cell) for cell in cells}
    return sum(fold(name) in found or found >= set(map(fold, name.split(","))) for name in expect)


class TableLikeness(NamedTuple):
    """How well the first rows of a file form a table. The greater of two is the better."""

    names_found: int
    """The most expected column names in any one row."""
    even_rows: int
    """How many rows have the most common width."""
    width: int


def table_likeness(rows: Iterable[Row], expect: Sequence[str]) -> TableLikeness:
    """Scores one way to read a file, so that its separator or its sheet can be chosen."""
    top = [cells for _, cells in islice(rows, HEADER_SEARCH)]
    widths = Counter(len(cells) for cells in top if len(cells) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    names_found = max((_names_found(cells, expect) for cells in top), default=0)
    return TableLikeness(names_found, count, width)


def _header_position(top: Sequence[Row], expect: Sequence[str]) -> int:
    """The first row with the most expected names, and failing those the first full one."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
    full = max(filled)
    # A column of row names has no heading, so a header may have one cell fewer.
    starts_with_a_gap = not top[0][1][0].strip()
    if full > 3 or (full == 3 and starts_with_a_gap):
        full -= 1
    return max(range(len(top)), key=lambda i: (_names_found(top[i][1], expect), filled[i] >= full))


def build_table(
    rows: Iterator[Row],
    expect: Sequence[str],
    source: str,
    pad: bool = False,
    row_names: bool = False,
) -> pd.DataFrame:
    """The table below the header, as text, indexed by line number.

    Args:
        rows: The file's rows that hold anything.
        expect: Column names that tell the header from a title above it.
        source: The file's name, for messages.
        pad: Whether a row may have fewer cells than the header.
        row_names: Whether each row may begin with a name that has no heading, as R writes them.
    """
    top = list(islice(rows, HEADER_SEARCH))
    if not top:
        raise InputError(f"{source} is empty.")
    start = _header_position(top, expect)
    header, body = top[start][1], _below_import_ids(top[start + 1 :])
    if _lacks_a_heading(header, body):
        if not row_names or len({cells[0] for _, cells in body}) < len(body):
            raise InputError(
                f"{source}: the header has {len(header)} cells, and each row below it one more. "
                "If the rows begin with their names, as R writes them, put a separator before the "
                "header. Otherwise add the missing heading, or quote text that holds the separator."
            )
        header = ["", *header]
    check_size(0, len(header), source)
    names = column_names(header, source)
    width = len(names)
    least = 0 if pad else max(place + 1 for place, cell in enumerate(header) if cell.strip())
    lines: list[int] = []
    pending: list[str] = []
    batches = []
    for line, cells in chain(body, rows):
        if len(cells) != width:
            if len(cells) < least or "".join(cells[width:]).strip():
                raise InputError(
                    f"{source}, line {line}: the header has {width} cells and this {len(cells)}. "
                    "Remove the line if it is not data, or put quotes around any text that "
                    "holds the separator."
                )
            cells = (cells + [""] * width)[:width]
        if cells == header:
            raise InputError(f"{source}, line {line} repeats the header. Remove that line.")
        lines.append(line)
        pending += cells
        if len(pending) >= BATCH_CELLS:
            check_size(len(lines), width, source)
            batches.append(_batch(pending, names))
            pending = []
    check_size(len(lines), width, source)
    if not lines:
        raise InputError(f"{source} has a header and no rows below it.")
    table = pa.concat_tables([*batches, _batch(pending, names)])
    frame = table.to_pandas().set_axis(pd.Index(lines, name="line"))
    _refuse_totals(frame, cells, source)
    _refuse_further_headings(frame, [cells for _, cells in body[:3]], expect, source)
    return frame


def without_blank_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The table without the columns that have neither a heading nor a value."""
    nameless = (name for name in frame.columns.tolist() if name.startswith(UNNAMED))
    return frame.drop(columns=[name for name in nameless if (frame[name] == "").all()])


def _below_import_ids(body: list[Row]) -> list[Row]:
    """Qualtrics puts the questions' text below the header, and then a row that marks itself."""
    for place, (_, cells) in enumerate(body[:2]):
        if any(cell.startswith('{"ImportId":') for cell in cells):
            return body[place + 1 :]
    return body


def _lacks_a_heading(header: list[str], body: list[Row]) -> bool:
    longer = all(len(cells) == len(header) + 1 for _, cells in body)
    return longer and any(cells[-1].strip() for _, cells in body)


def _batch(cells: list[str], names: list[str]) -> pa.Table:
    """Cells in reading order, packed into columns, which take far less memory."""
    width, rows = len(names), len(cells) // len(names)
    order = np.arange(len(cells)).reshape(rows, width).T.ravel()
    packed = pa.array(cells, pa.large_string()).take(order)
    return pa.table([packed.slice(place * rows, rows) for place in range(width)], names)


def _refuse_totals(frame: pd.DataFrame, cells: list[str], source: str) -> None:
    """`cells` are those of the last row."""
    for name, cell in zip(frame.columns.tolist(), cells, strict=True):
        if _TOTAL.fullmatch(cell.strip()) and (frame[name] == cell).sum() == 1:
            raise InputError(
                f"{source}, line {frame.index[-1]} looks like a row of totals ({cell!r}). "
                "Remove it, or move it up if it is data."
            )


def _refuse_further_headings(
    frame: pd.DataFrame, first: list[list[str]], expect: Sequence[str], source: str
) -> None:
    """First rows of words that their columns, of numbers or of few values, never hold again."""
    if len(frame) < 20 or any(NUMBER.fullmatch(cell.strip()) for cell in first[0]):
        return
    names, below = frame.columns[:50].tolist(), frame.iloc[len(first) : 1000, :50]
    known = {
        place: set(cells)
        for place, cells in enumerate(column.tolist() for _, column in below.items())
        if len(set(cells)) < len(cells) / 3 or all(NUMBER.fullmatch(cell) for cell in cells if cell)
    }
    needed = [place for place, name in enumerate(names) if _names_found([name], expect)]

    def is_heading(row: list[str]) -> bool:
        cells = dict(enumerate(row))
        words = {place: cells[place] for place in known if cells.get(place, "").strip()}
        # A row without its task or target is never learned from, so it does no harm.
        return (
            all(cells.get(place, "").strip() for place in needed)
            and len(words) > 1
            and not any(word in known[at] or NUMBER.fullmatch(word) for at, word in words.items())
        )

    if count := len(list(takewhile(is_heading, first))):
        numbers = " and ".join(map(str, frame.index[:count]))
        lines = f"lines {numbers}" if count > 1 else f"line {numbers}"
        raise InputError(
            f"{source}, {lines}: cells such as {max(first[0], key=len)[:60]!r} look like further "
            "headings or units, not data. Remove such a line, or move it down if it is data."
        )
