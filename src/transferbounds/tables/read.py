"""The one reader of users' files: CSV, TSV, either gzipped, Parquet and xlsx."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from transferbounds.core.errors import InputError
from transferbounds.tables.limits import check_size
from transferbounds.tables.names import UNNAMED, fold

Row = tuple[int, list[str]]

SEPARATORS = ",\t;|"
HEADER_SEARCH = 50
BATCH_CELLS = 500_000
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def read_table(path: str | Path, expect: Sequence[str] = ()) -> pd.DataFrame:
    """The cells of a file as text, indexed by line number. Parquet keeps its own types.

    `expect` names columns that the header should hold, which tells it from a title above it.
    """
    path = Path(path)
    if not path.is_file():
        what = "is a folder, not a table" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {what}. Give the path of a CSV, TSV, Parquet or xlsx file.")
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".json", ".zip", ".rds", ".sav", ".dta"):
        raise InputError(f"{path}: {suffix} files are not read. Save it as CSV, Parquet or xlsx.")
    try:
        if suffix in (".parquet", ".pq"):
            return _read_parquet(path)
        if suffix in (".xlsx", ".xlsm"):
            return _read_workbook(path, expect)
        return _read_text(path, expect)
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.') from None
    except (pa.ArrowException, BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is not a whole {suffix} file ({error}). Save it again.") from None


def check_frame(frame: pd.DataFrame, source: str) -> pd.DataFrame:
    """A DataFrame held to the same rules as a file, with its rows numbered from 1."""
    check_size(len(frame), frame.shape[1], source)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    names = _column_names([str(name) for name in frame.columns], source)
    if frame.empty:
        raise InputError(f"{source} has no rows.")
    return frame.set_axis(names, axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))


def _read_parquet(path: Path) -> pd.DataFrame:
    with pq.ParquetFile(path) as file:
        check_size(file.metadata.num_rows, file.metadata.num_columns, str(path))
        # Nullable integers keep long ids exact where a float would round them.
        frame = file.read().to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return check_frame(frame, str(path))


def _read_text(path: Path, expect: Sequence[str]) -> pd.DataFrame:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        top = list(islice(file, HEADER_SEARCH))
        separator = max(SEPARATORS, key=lambda mark: _fit(_split(top, mark), expect))
        return _assemble(_split(chain(top, file), separator, path), expect, str(path))


def _split(lines: Iterable[str], separator: str, path: Path | None = None) -> Iterator[Row]:
    """The rows that hold anything. A fault ends them, and is reported if `path` is given."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line, width = 1, 2
    try:
        for cells in reader:
            width = max(width, len(cells))
            # A cell may hold line breaks, but not whole rows.
            if reader.line_num > line and any(
                text.count(separator) >= width - 1
                for cell in cells
                for text in cell.splitlines()[1:]
            ):
                raise csv.Error("a quoted cell runs on into the rows below")
            if "".join(cells).strip():
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if path is not None:
            fix = "Close or remove its quote, or save the table as xlsx."
            raise InputError(f"{path}, line {line}: {error}. {fix}") from None


def _read_workbook(path: Path, expect: Sequence[str]) -> pd.DataFrame:
    from openpyxl import load_workbook

    def rows(sheet: str) -> Iterator[Row]:
        book[sheet].reset_dimensions()
        for line, cells in enumerate(book[sheet].iter_rows(values_only=True), 1):
            if "".join(texts := ["" if cell is None else str(cell) for cell in cells]).strip():
                yield line, texts

    try:
        book = load_workbook(path, read_only=True, data_only=True)
    except KeyError:
        raise InputError(f"{path} is not a workbook. Save it again as xlsx.") from None
    try:
        fits = {sheet.title: _fit(rows(sheet.title), expect) for sheet in book.worksheets}
        best = max(fits, key=fits.__getitem__)
        rivals = [sheet for sheet, fit in fits.items() if fit[0] == len(expect) and fit[1]]
        if len(rivals) > 1:
            raise InputError(
                f"{path} has the table's columns on several sheets ({', '.join(rivals)}). "
                "Save the one that you mean as a file of its own."
            )
        return _assemble(rows(best), expect, str(path), pad=True)
    finally:
        book.close()


def _named(cells: Sequence[str], expect: Sequence[str]) -> int:
    """How many of the expected names are among the cells. `A,B` may stand for two columns."""
    found = {fold(cell) for cell in cells}
    return sum(fold(name) in found or found >= set(map(fold, name.split(","))) for name in expect)


def _fit(rows: Iterable[Row], expect: Sequence[str]) -> tuple[int, int, int]:
    """How well rows form a table: expected names found, rows of equal width, and that width."""
    top = [cells for _, cells in islice(rows, HEADER_SEARCH)]
    widths = Counter(len(cells) for cells in top if len(cells) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return max((_named(cells, expect) for cells in top), default=0), count, width


def _header_position(top: Sequence[Row], expect: Sequence[str]) -> int:
    """The first row with the most expected names, and failing those the first full one."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
    full = max(filled) - (max(filled) > 3)  # a column of row names has no heading
    return max(range(len(top)), key=lambda i: (_named(top[i][1], expect), filled[i] >= full))


def _column_names(cells: Sequence[str], source: str) -> list[str]:
    names = [cell.strip() or f"{UNNAMED}{place}" for place, cell in enumerate(cells)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{source} has {count} columns named {name!r}. Rename all but one.")
    return names


def _assemble(
    rows: Iterator[Row], expect: Sequence[str], source: str, pad: bool = False
) -> pd.DataFrame:
    top = list(islice(rows, HEADER_SEARCH))
    if not top:
        raise InputError(f"{source} is empty.")
    start = _header_position(top, expect)
    header = top[start][1]
    check_size(0, len(header), source)
    names = _column_names(header, source)
    width = len(names)
    least = 0 if pad else max(place + 1 for place, cell in enumerate(header) if cell.strip())
    lines: list[int] = []
    pending: list[str] = []
    batches = []
    for line, cells in chain(top[start + 1 :], rows):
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
    _refuse_totals(frame, source)
    blank = [name for name in names if name.startswith(UNNAMED) and (frame[name] == "").all()]
    return frame.drop(columns=blank)


def _batch(cells: list[str], names: list[str]) -> pa.Table:
    """Cells in reading order, packed into columns, which take far less memory."""
    columns = [pa.array(cells[place :: len(names)], pa.string()) for place in range(len(names))]
    return pa.table(columns, names)


def _refuse_totals(frame: pd.DataFrame, source: str) -> None:
    for name, cell in frame.iloc[-1].items():
        if _TOTAL.fullmatch(cell.strip()) and (frame[name] == cell).sum() == 1:
            raise InputError(
                f"{source}, line {frame.index[-1]} looks like a row of totals ({cell!r}). "
                "Remove it, or move it up if it is data."
            )
