from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from task_tables import prepared, related_tasks

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job
from transferbounds.core.specs import Size
from transferbounds.data import limits
from transferbounds.data.cells import as_text
from transferbounds.data.read import read_table
from transferbounds.data.write import FORMATS, write_table
from transferbounds.pipeline.kinds.table import factory as table
from transferbounds.pipeline.kinds.table.specs import Table
from transferbounds.tasks.rows import Tasks


def test_roles_are_disjoint_ignore_row_order_and_hold_out_no_small_task():
    frame = related_tasks(20)
    frame = pd.concat([frame, frame[:3].assign(site="tiny")])
    ids = prepared(frame).names
    assert [len(names) for names in ids.values()] == [11, 4, 6]
    assert len({name for names in ids.values() for name in names}) == 21
    assert "tiny" in ids["source"]
    assert ids == prepared(frame[::-1]).names != prepared(frame, seed=1).names


@pytest.mark.parametrize("kind", ["classes", "number"])
def test_the_encoding_never_sees_a_held_out_task(kind):
    frame = related_tasks(kind=kind)
    before = prepared(frame)
    held = ~frame["site"].isin(before.names["source"])
    frame.loc[held, ["a", "b", "colour"]] = [1e6, np.nan, "pink"]
    frame.loc[held, "y"] = "other" if kind == "classes" else 1e9
    after = prepared(frame)
    assert (after.encoding, after.target) == (before.encoding, before.target)
    old, new = before.source, after.source
    np.testing.assert_array_equal(old.pool[old.rows], new.pool[new.rows])
    np.testing.assert_array_equal(old.y, new.y)


def test_columns_are_encoded_or_left_out_with_a_reason():
    frame = related_tasks()
    rows = np.arange(len(frame))
    frame = frame.assign(
        a=frame["a"].mask(rows % 7 == 0),
        code=rows % 3,
        typed=pd.Categorical(rows % 2),
        constant=4,
        empty=np.nan,
        name=frame["site"] + "!",
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(rows, "D"),
        y=frame["y"].mask(rows < 4, "NA"),
    )
    data = prepared(frame, categorical=["code"], ignore=["B"])
    assert [(each.name, each.flagged) for each in data.encoding.numbers] == [("a", True)]
    assert [each.name for each in data.encoding.categories] == ["code", "colour", "typed"]
    assert set(data.encoding.left_out) == {"constant", "empty", "name", "day"}
    assert (data.rows.unlabelled, data.target.classes) == (4, ["no", "yes"])
    assert np.isfinite(data.source.pool).all()


@pytest.mark.parametrize(
    ("values", "layout", "classes"),
    [
        (["1", "2.0", "3", "?"], {}, ["1", "2", "3"]),
        ([0.5, 1.5], {}, ["0.5", "1.5"]),
        (["none", "1", "2"], {}, ["1", "2", "none"]),
        ([True, False], {}, ["false", "true"]),
        ([1, 2, 3], {"target_type": "number"}, []),
        ([1, 2, 3], {"target_range": (0, 5)}, []),
        (list(range(11)), {}, []),
        ([*"0123456789", "10"], {"target_type": "classes"}, ["0", "1", "10", *"23456789"]),
    ],
)
def test_what_the_target_is_taken_for(values, layout, classes):
    frame = related_tasks(6)
    assert (
        prepared(frame.assign(y=np.resize(values, len(frame))), **layout).target.classes == classes
    )


@pytest.mark.parametrize(
    ("change", "layout", "message"),
    [
        ({"y": "same"}, {}, "takes one value"),
        ({"y": ""}, {}, "'y' is empty"),
        ({"site": "one"}, {}, "at least 3 are needed"),
        ({}, {"min_rows": 500}, "Ask for fewer labels"),
        ({}, {"features": ["color"]}, "Did you mean 'colour'"),
        ({}, {"features": ["a", "y"]}, "'y' is the target"),
        ({}, {"target_type": "number"}, "Row .*'y'.* is not a number"),
        ({"a": lambda f: [[1]] * len(f)}, {}, "holds lists"),
        ({"y": lambda f: "c" + f.index.astype(str)}, {}, "more than 50 classes"),
    ],
)
def test_an_unusable_table_names_the_cause(change, layout, message):
    with pytest.raises(InputError, match=message):
        prepared(related_tasks(10).assign(**change), **layout)


@pytest.mark.parametrize("limit", ["CATEGORIES", "INPUTS", "ENCODED_CELLS"])
def test_limits_of_the_encoding(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="the limit"):
        prepared(related_tasks(10))


@pytest.mark.parametrize("ending", FORMATS)
def test_written_text_stays_text(tmp_path, ending):
    texts = ["007", "NA", "1_000", "a/b", "=1+1", "@x", "+1+1", "-cmd|x", "-1.5e-3", "<script>"]
    path = tmp_path / f"out{ending}"
    write_table(pd.DataFrame({"site": texts, "=name": 1.5}), path, ending)
    assert as_text(read_table(path)["site"]).tolist() == texts
    if ending == ".xlsx":
        assert {cell.data_type for row in load_workbook(path).active for cell in row} == {"s", "n"}
    if ending == ".csv":
        lines = path.read_text().splitlines()
        assert [line for line in lines if line[0] in "=@+-"] == ["-1.5e-3,1.5"]
        assert lines[0] == "site,'=name"


def test_any_study_gets_disjoint_tasks_of_one_size(tmp_path):
    related_tasks(20).to_csv(tmp_path / "t.csv", index=False)
    spec = Table(path=tmp_path / "t.csv", task="site", target="y")
    seen = []
    for role, size, count in (("source", Size(8, 30), 8), ("certificate", Size(600, 10, 20), 6)):
        world = table.run(Job(spec, role=role, size=size))
        tasks = [world.draw(0, task) for task in range(world.tasks)]
        assert [task.x.shape for task in tasks] == [(30, world.meta["inputs"])] * count
        assert {label for task in tasks for label in task.y} == {-1, 1}
        seen += [row.tobytes() for task in tasks for row in task.x]
    assert len(set(seen)) == len(seen)
    with pytest.raises(InputError, match="10 of the table's 10 source tasks have 30 rows"):
        table.run(Job(spec, role="source", size=Size(11, 30)))
    with pytest.raises(InputError, match="no truth tasks"):
        table.run(Job(spec, role="truth"))


def test_a_target_outside_the_declared_range_is_refused_in_any_task():
    frame = related_tasks(kind="number")
    line = frame.index[frame["site"] == prepared(frame).names["certificate"][0]][0]
    frame.loc[line, "y"] = 1e4
    with pytest.raises(InputError, match=rf"Row {line + 1}, .* outside the declared range"):
        prepared(frame, target_range=(-200, 300))
    assert prepared(frame).target.range is None


def test_models_with_other_features_meet_the_same_support_sets():
    sizes = 12 + np.random.default_rng(0).lognormal(4, 1, 300).astype(int)
    task = np.repeat(np.arange(300), sizes)
    rows = np.arange(len(task))
    narrow = Tasks.from_rows(np.zeros((len(task), 1), np.float32), task, rows, rows, 0)
    wide = replace(narrow, pool=np.broadcast_to(narrow.pool, (len(task), 3000)))

    def supports(tasks):
        batches = tasks.episodes(10, 5, np.random.default_rng(0))
        return np.concatenate([each.pick(each.batch.rows).ravel() for each in batches])

    np.testing.assert_array_equal(supports(narrow), supports(wide))


def test_a_source_with_decimal_commas_takes_no_later_point_on_trust():
    frame = related_tasks()[["site", "a", "y"]]
    commas = frame.assign(a=frame["a"].round(2).astype(str).str.replace(".", ","))
    later = pd.DataFrame({"a": ["4.800"]})
    assert prepared(frame).encoding.compact(later).item() == 4.8
    with pytest.raises(InputError, match="thousands point"):
        prepared(commas).encoding.compact(later)
