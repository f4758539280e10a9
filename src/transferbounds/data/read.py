"""The one reader of users' files: CSV, TSV, JSON Lines, Parquet and xlsx."""

import gzip
import zlib
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa

from transferbounds.core.errors import InputError
from transferbounds.data.delimited import read_delimited
from transferbounds.data.frames import check_frame, read_parquet
from transferbounds.data.json_lines import read_json_lines
from transferbounds.data.workbook import read_workbook

__all__ = ["check_frame", "read_table"]

_FORMATS = "CSV, TSV, JSON Lines (.jsonl), Parquet or xlsx"
_DAMAGE = (pa.ArrowException, BadZipFile, ParseError, gzip.BadGzipFile, zlib.error, EOFError)


def read_table(path: str | Path, expect: Sequence[str] = ()) -> pd.DataFrame:
    """Reads a table from a file, in the format that the file's name ends in.

    Args:
        path: A CSV, TSV or JSON Lines file, which may be gzipped, or a Parquet or xlsx file.
        expect: Columns that the header should hold, which tell it from a title above it.

    Returns:
        The cells, indexed by line number. They are text, unless the file stores their types.

    Raises:
        InputError: If the file is damaged, past a limit, or could be read in two ways.
    """
    path = Path(path)
    if not path.is_file():
        what = "is a folder, not a table" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {what}. Give the path of a {_FORMATS} file.")
    suffix = path.suffix.lower()
    unpacked = Path(path.stem).suffix.lower() if suffix == ".gz" else suffix
    if unpacked in (".xls", ".ods", ".numbers", ".json", ".zip", ".rds", ".sav", ".dta"):
        raise InputError(f"{path}: {unpacked} files are not read. Save it as {_FORMATS}.")
    try:
        if suffix in (".parquet", ".pq"):
            return read_parquet(path)
        if suffix in (".xlsx", ".xlsm"):
            return read_workbook(path, expect)
        if unpacked in (".jsonl", ".ndjson"):
            return read_json_lines(path)
        return read_delimited(path, expect)
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.') from None
    except _DAMAGE as error:
        raise InputError(f"{path} is not a whole {suffix} file ({error}). Save it again.") from None
