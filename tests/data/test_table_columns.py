import pandas as pd
import pytest

from transferbounds.core.errors import InputError
from transferbounds.data.table_columns import task_columns, task_names


def test_a_task_may_be_several_columns_and_an_exact_name_wins():
    frame = pd.DataFrame(columns=["Hospital", "site", "a", "b", "a,b"])
    for task in ("hospital, site", ["hospital", "site"], "hospital,site,site"):
        assert task_columns(task, frame) == ["Hospital", "site"]
    assert task_columns("a,b", frame) == ["a,b"]
    with pytest.raises(InputError, match=r"no column 'sit'\. Did you mean 'site'"):
        task_columns("hospital,sit", frame)


def test_only_a_point_and_a_zero_are_dropped_from_a_name():
    frame = pd.DataFrame({"site": ["7", "7.0", 7.0, "007", "1.1", "1.10", "NA", None]})
    assert task_names(frame, ["site"]).tolist() == ["7", "7", "7", "007", "1.1", "1.10", "NA", ""]


def test_parts_never_run_together():
    parts = ["a", "/", "\\", "a/", "/a", "a\\", "\\/"]
    frame = pd.MultiIndex.from_product([parts] * 3, names=list("xyz")).to_frame(index=False)
    assert task_names(frame, list("xyz")).is_unique
    frame = pd.DataFrame({"x": [1, 1, None], "y": ["a", "", "a"]})
    assert task_names(frame, ["x", "y"]).tolist() == ["1/a", "", ""]
