"""Tables whose cells have types: a DataFrame, a Parquet file, and the copy that a study reads."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from transferbounds.core.artifacts import checksums
from transferbounds.core.artifacts.files import Damaged, write_table
from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_text, is_real, stores_doubtful_points, with_stored_points
from transferbounds.data.limits import check_size
from transferbounds.data.names import column_names

# Nullable integers keep long ids exact where a float would round them.
_EXACT = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
_STORED_POINTS = {b"transferbounds.decimal_mark": b"."}


def check_frame(frame: pd.DataFrame, source: str) -> pd.DataFrame:
    """A DataFrame held to the same rules as a file, with its rows numbered from 1.

    Levels of the index become columns if they have names of their own, and are no data otherwise.
    """
    check_size(len(frame), frame.shape[1], source)
    if frame.columns.nlevels > 1:
        raise InputError(
            f"{source} has {frame.columns.nlevels} levels of column names, such as "
            f"{frame.columns[-1:].tolist()}. Give each column one name, as with "
            '`frame.columns = ["_".join(map(str, parts)) for parts in frame.columns]`.'
        )
    names = [str(name) for name in frame.columns.tolist()]
    levels = {
        place: str(name)
        for place, name in enumerate(frame.index.names)
        if name is not None and str(name) not in names
    }
    names = column_names([*levels.values(), *names], source)
    if not len(frame) or not names:
        raise InputError(f"{source} has no {'rows' if names else 'columns'}.")
    rows = pd.RangeIndex(1, len(frame) + 1, name="row")
    parts = [pd.Series(frame.index.get_level_values(place), rows) for place in levels]
    frame = pd.concat([*parts, frame.set_axis(rows)], axis=1).set_axis(names, axis=1)
    for name, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.SparseDtype):
            frame[name] = frame[name].sparse.to_dense()
        elif dtype == "float16":
            frame[name] = frame[name].astype("float32")
    return frame


def read_parquet(path: Path) -> pd.DataFrame:
    """The table in a Parquet file, with its stored types."""
    # Only a copy of ours has checksums.
    if checksums.matches(path, rows=True) is False:
        raise Damaged(path)
    # Absolute, since pyarrow would take `run-17:30/` for a URL.
    with pq.ParquetFile(path.absolute()) as file:
        check_size(file.metadata.num_rows, file.metadata.num_columns, str(path))
        column_names(file.schema_arrow.names, str(path))
        table = file.read()
    for place, field in enumerate(table.schema):
        # Python's times of day stop at microseconds, so finer ones are read as text.
        if field.type == pa.time64("ns"):
            table = table.set_column(place, field.name, table[place].cast(pa.string()))
    frame = table.to_pandas(types_mapper=_EXACT.get)
    for field in table.schema:
        if field.metadata == _STORED_POINTS:
            frame[field.name] = with_stored_points(frame[field.name])
    return check_frame(frame, str(path))


def write_copy(frame: pd.DataFrame, path: Path) -> None:
    """Writes Parquet that reads back as `frame` does. Equal tables give equal bytes."""
    fields, columns = [], []
    for name, column in frame.items():
        numeric = is_real(column)
        columns.append(pa.array(column if numeric else as_text(column)))
        # Numbers among words are written as text. A mark says that their points are decimal ones.
        marked = not numeric and column.dtype != "str" and stores_doubtful_points(column)
        fields.append(pa.field(name, columns[-1].type, metadata=_STORED_POINTS if marked else None))
    write_table(path, pa.table(columns, schema=pa.schema(fields)), {})
