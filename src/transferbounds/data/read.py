"""The one reader of users' files: CSV, TSV, either gzipped, Parquet and xlsx."""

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
from transferbounds.data.workbook import read_workbook

__all__ = ["check_frame", "read_table"]

_DAMAGE = (pa.ArrowException, BadZipFile, ParseError, gzip.BadGzipFile, zlib.error, EOFError)


def read_table(path: str | Path, expect: Sequence[str] = ()) -> pd.DataFrame:
    """The cells of a file, indexed by line number: text, unless the file stores their types.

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
            return read_parquet(path)
        if suffix in (".xlsx", ".xlsm"):
            return read_workbook(path, expect)
        return read_delimited(path, expect)
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.') from None
    except _DAMAGE as error:
        raise InputError(f"{path} is not a whole {suffix} file ({error}). Save it again.") from None
