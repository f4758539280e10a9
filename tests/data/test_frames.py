import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_text, parse_numbers
from transferbounds.data.frames import check_frame, write_copy
from transferbounds.data.names import row_labels
from transferbounds.data.read import read_table

FRAME = pd.DataFrame({"site": ["a", "b", "a"], "x": [0.5, 1, 2]}, index=[7, 3, 3])


def data_of(frame):
    return frame.drop(columns=row_labels(frame)).astype("str").to_dict("list")


@pytest.mark.parametrize(
    "frame",
    [FRAME, FRAME.set_index("site"), FRAME.set_index("site", append=True)],
    ids=["nameless", "named", "partly named"],
)
def test_an_index_is_data_only_where_it_has_a_name(tmp_path, frame):
    frame.to_csv(tmp_path / "t.csv")
    frame.to_parquet(tmp_path / "t.parquet")
    pq.write_table(pa.table(frame).replace_schema_metadata(), tmp_path / "bare.parquet")
    for table in (check_frame(frame, ""), *map(read_table, tmp_path.iterdir())):
        assert data_of(table) == data_of(FRAME)


def test_an_index_that_is_also_a_column_counts_once():
    frame = FRAME.set_index(["site", pd.Index([1, 2, 3], name="id")], drop=False)
    assert list(check_frame(frame, "")) == ["id", "site", "x"]


@pytest.mark.parametrize("dtype", ["UInt64", object])
def test_long_ids_stay_apart_beside_a_gap(tmp_path, dtype):
    ids = pd.Series([2**64 - 1, 2**64 - 2, None], dtype=dtype)
    write_copy(check_frame(ids.to_frame("site"), ""), tmp_path / "t.parquet")
    found = as_text(read_table(tmp_path / "t.parquet")["site"])
    assert found.tolist() == [str(2**64 - 1), str(2**64 - 2), ""]


@pytest.mark.parametrize(
    "dtype",
    ["float16", "Float32", "Sparse[float]", "double[pyarrow]", "category", object, "string"],
)
def test_any_type_of_number_is_read_and_copied(tmp_path, dtype):
    frame = check_frame(FRAME.assign(x=[0.5, np.nan, 2]).astype({"x": dtype}), "")
    write_copy(frame, tmp_path / "t.parquet")
    for table in (frame, read_table(tmp_path / "t.parquet")):
        np.testing.assert_array_equal(parse_numbers(table)["x"], [0.5, np.nan, 2])
        assert as_text(table["x"]).tolist()[:2] == ["0.5", ""]


LISTS = pd.array([[1], [2], [3]], pd.ArrowDtype(pa.list_(pa.int8())))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (FRAME.set_axis(["x", "x"], axis=1), "2 columns named 'x'"),
        (FRAME.set_axis([1, "1 "], axis=1), "2 columns named '1'"),
        (FRAME.groupby("site").agg(["min", "max"]), "2 levels of column names"),
        (FRAME[:0], "no rows"),
        (FRAME[[]], "no columns"),
        (FRAME.assign(x=[[1], [2], [3]]), "'x' holds lists"),
        (FRAME.assign(x=[{"a": 1}, None, 2]), "'x' holds lists"),
        (FRAME.assign(x=list(np.eye(3))), "'x' holds lists"),
        (FRAME.assign(x=LISTS), "'x' holds lists"),
        (FRAME.assign(x=1j), "'x' holds complex"),
    ],
)
def test_an_odd_frame_is_refused_with_its_cause(tmp_path, frame, message):
    with pytest.raises(InputError, match=message):
        parse_numbers(check_frame(frame, ""))
    with pytest.raises(InputError, match=message):
        write_copy(check_frame(frame, ""), tmp_path / "t.parquet")


def test_lists_in_an_unused_column_do_no_harm():
    frame = FRAME.assign(x=["1,200", "3", "4"], y="0.5", tags=[[1], [2], [3]])
    assert parse_numbers(frame.reset_index(), only=["x"])["x"].tolist() == [1200, 3, 4]


def test_parquet_may_not_repeat_a_name(tmp_path):
    pq.write_table(pa.table([[1], [2]], ["x", "x"]), tmp_path / "t.parquet")
    with pytest.raises(InputError, match="2 columns named 'x'"):
        read_table(tmp_path / "t.parquet")


def test_a_time_of_day_with_nanoseconds_is_read(tmp_path):
    pq.write_table(pa.table({"at": pa.array([1, None], pa.time64("ns"))}), tmp_path / "t.parquet")
    assert as_text(read_table(tmp_path / "t.parquet")["at"]).tolist() == ["00:00:00.000000001", ""]
