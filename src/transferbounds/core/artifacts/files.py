"""Parquet files with JSON metadata, and with checksums that are verified when they are read."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from transferbounds.core.artifacts import checksums
from transferbounds.core.atomic import replacing
from transferbounds.core.errors import InputError
from transferbounds.core.paths import FORMAT

Record = dict[str, Any]
"""An artifact's metadata, as JSON: its parameters, its inputs, and the `meta` of its kind."""

_KEY = b"transferbounds"
_FORMAT_WITHOUT_CHECKSUMS = 1
# What pyarrow and json raise on bytes that make no sense.
_UNREADABLE = (pa.ArrowException, OSError, LookupError, TypeError, ValueError)


class Damaged(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged, or transferbounds did not write it. Check the path. Otherwise "
            "restore it from a copy, or delete it and repeat the command that made it."
        )


def plain(value: object) -> Any:
    """The JSON form of a numpy value: pass it as `default` to `json.dumps`."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be stored as metadata")


def _native(path: Path, mode: str) -> pa.OSFile:
    """Given a path, pyarrow would take `run-17:30/` for a URL and `~` for the home folder."""
    return pa.OSFile(os.fsencode(path.absolute()), mode)


@contextmanager
def writing(
    path: Path, schema: pa.Schema, record: Mapping[str, Any], **options: Any
) -> Iterator[pq.ParquetWriter]:
    """The file takes its name once it is whole. `options` go to the writer."""
    stamped = schema.with_metadata({_KEY: json.dumps({**record, "format": FORMAT}, default=plain)})
    with replacing(path) as temporary:
        with (
            _native(temporary, "wb") as file,
            pq.ParquetWriter(file, stamped, compression="zstd", **options) as writer,
        ):
            yield writer
            writer.add_key_value_metadata(checksums.BLANK)
        checksums.write_checksums(temporary)


def write_table(path: Path, table: pa.Table | pd.DataFrame, record: Mapping[str, Any]) -> None:
    if isinstance(table, pd.DataFrame):
        table = pa.Table.from_pandas(table, preserve_index=False)
    with writing(path, table.schema, record) as writer:
        writer.write_table(table.combine_chunks())


def open_verified(path: Path, *, rows: bool = True) -> tuple[pq.ParquetFile, Record]:
    """The file and its record. Without `rows`, the record alone can be trusted."""
    try:
        verified = checksums.matches(path, rows=rows)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"There is no file {str(path)!r}. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a parquet file.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if verified is False:
        raise Damaged(path)
    try:
        file = pq.ParquetFile(_native(path, "rb"), pre_buffer=False)
        record: Record = json.loads(file.schema_arrow.metadata[_KEY])
        newer = record["format"] > FORMAT
    except _UNREADABLE:
        raise Damaged(path) from None
    if newer:
        raise InputError(
            f"{path} has format {record['format']}, and this version reads up to {FORMAT}. "
            "Upgrade transferbounds."
        )
    if not verified and record["format"] != _FORMAT_WITHOUT_CHECKSUMS:
        raise Damaged(path)
    return file, record


def read_record(path: Path) -> Record:
    """The metadata: format, parameters, input keys, code digest, versions and the kind's `meta`."""
    return open_verified(path, rows=False)[1]


@contextmanager
def reading(path: Path) -> Iterator[tuple[pa.Table, Record]]:
    """The rows and the record. Without checksums, damage may show only as they are used."""
    file, record = open_verified(path)
    try:
        yield file.read(use_threads=False), record
    except _UNREADABLE:
        raise Damaged(path) from None


def read_frame(path: Path) -> pd.DataFrame:
    with reading(path) as (table, _):
        return table.to_pandas(use_threads=False)


def load(path: str | PathLike[str]) -> pd.DataFrame:
    """Read any parquet file that transferbounds wrote, and verify its checksums.

    Args:
        path: The file, such as `results/bounds.parquet` or an artifact of one stage.

    Returns:
        Its rows. `attrs` holds its metadata: for an artifact, the parameters, the inputs, the
        digest of the code, the device and the versions of the libraries.

    Raises:
        InputError: If the file is missing, is damaged, or has a newer format than this version's.

    Example:
        >>> bounds = load("results/bounds.parquet")  # doctest: +SKIP
        >>> bounds.groupby("bound")[["value", "truth"]].mean()  # doctest: +SKIP
    """
    frame = read_frame(Path(path))
    frame.attrs = read_record(Path(path))
    return frame
