"""Parquet files with JSON metadata."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from transferbounds.core.atomic import replacing
from transferbounds.core.errors import InputError
from transferbounds.core.paths import FORMAT

_KEY = b"transferbounds"


def plain(value: object) -> Any:
    """The JSON form of a numpy value: pass it as `default` to `json.dumps`."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be stored as metadata")


def stamp(schema: pa.Schema, record: Mapping[str, Any]) -> pa.Schema:
    return schema.with_metadata({_KEY: json.dumps({"format": FORMAT, **record}, default=plain)})


def write_table(path: Path, table: pa.Table | pd.DataFrame, record: Mapping[str, Any]) -> None:
    if isinstance(table, pd.DataFrame):
        table = pa.Table.from_pandas(table, preserve_index=False)
    table = table.combine_chunks().replace_schema_metadata(stamp(table.schema, record).metadata)
    with replacing(path) as temporary:
        pq.write_table(table, temporary, compression="zstd")


def read_record(path: Path) -> dict[str, Any]:
    """The metadata: format, parameters, input keys, code digest, versions and the kind's `meta`."""
    try:
        record: dict[str, Any] = json.loads(pq.read_schema(path).metadata[_KEY])
    except FileNotFoundError:
        raise InputError(f"There is no file {str(path)!r}. Check the path.") from None
    except (pa.ArrowInvalid, OSError, KeyError, TypeError):
        raise InputError(
            f"{path} is damaged, or transferbounds did not write it. "
            "Check the path. If it is a parquet file in results/, delete it and run again."
        ) from None
    if record["format"] > FORMAT:
        raise InputError(
            f"{path} has format {record['format']}, and this version reads up to {FORMAT}. "
            "Upgrade transferbounds."
        )
    return record


def read_frame(path: Path) -> pd.DataFrame:
    with pq.ParquetFile(path) as file:
        return file.read(use_threads=False).to_pandas(use_threads=False)


def load(path: str | PathLike[str]) -> pd.DataFrame:
    """Any parquet file that the workflow wrote, with its metadata in `attrs`."""
    record = read_record(Path(path))
    frame = read_frame(Path(path))
    frame.attrs = record
    return frame
