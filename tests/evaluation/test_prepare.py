import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from task_tables import prepared, related_tasks

from transferbounds.certification.warnings import table_warnings
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job
from transferbounds.core.specs import Size
from transferbounds.data import limits
from transferbounds.data.cells import as_text
from transferbounds.data.doubts import doubts
from transferbounds.data.read import check_frame, read_table
from transferbounds.data.write import FORMATS, write_table
from transferbounds.pipeline.kinds.table import factory as table
from transferbounds.pipeline.kinds.table.specs import Table


def test_roles_are_disjoint_ignore_row_order_and_hold_out_no_small_task():
    frame = related_tasks(20)
    frame = pd.concat([frame, frame[:3].assign(site="tiny")])
    ids = prepared(frame).ids
    assert [len(names) for names in ids.values()] == [11, 4, 6]
    assert len({name for names in ids.values() for name in names}) == 21
    assert "tiny" in ids["source"]
    assert ids == prepared(frame[::-1]).ids != prepared(frame, seed=1).ids


@pytest.mark.parametrize("kind", ["classes", "number"])
def test_the_encoding_never_sees_a_held_out_task(kind):
    frame = related_tasks(kind=kind)
    before = prepared(frame)
    held = ~frame["site"].isin(before.ids["source"])
    frame.loc[held, ["a", "b", "colour"]] = [1e6, np.nan, "pink"]
    frame.loc[held, "y"] = "other" if kind == "classes" else 1e9
    after = prepared(frame)
    assert (after.encoding, after.outcome) == (before.encoding, before.outcome)
    old, new = before.tasks["source"], after.tasks["source"]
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
    assert (data.rows.unlabelled, data.outcome.classes) == (4, ["no", "yes"])
    assert np.isfinite(data.tasks["source"].pool).all()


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
        prepared(frame.assign(y=np.resize(values, len(frame))), **layout).outcome.classes == classes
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


def warnings_of(frame):
    features = [name for name in frame if name not in ("site", "y")]
    found = doubts(check_frame(frame, ""), ["site"], "y", features)
    return " ".join([*found, *table_warnings(prepared(frame))])


@pytest.mark.parametrize("kind", ["binary", "classes", "number"])
def test_warnings_come_with_their_cause_and_not_without(kind):
    frame = related_tasks(kind=kind)
    assert warnings_of(frame) == warnings_of(frame[["site", "colour", "y"]]) == ""
    leak = np.log(frame["y"] + 100) if kind == "number" else frame["y"] + "!"
    assert "'hint' gives the target away" in warnings_of(frame.assign(hint=leak))
    copied = pd.concat([frame, frame[:20].assign(site="t9")])
    assert "40 rows are duplicated across tasks" in warnings_of(copied)


def test_whole_tasks_are_called_copies_only_beyond_chance():
    rng, task = np.random.default_rng(0), np.repeat(np.arange(60), 40)
    answers = rng.random((60, 40)) < rng.uniform(0.2, 0.8, (60, 1))
    frame = pd.DataFrame({"site": task, "y": answers.ravel()})
    assert warnings_of(frame.assign(group=task % 2)) == ""
    items = frame.assign(item=[f"q{row % 40}" for row in range(len(task))])
    assert warnings_of(items) == ""
    answers[:5] = answers[5:10]
    assert "10 tasks hold exactly the same rows" in warnings_of(items.assign(y=answers.ravel()))


def test_rows_that_agree_by_chance_are_not_called_copies():
    """As in School: one-hot features of few values, and a target that takes many."""
    rng, task = np.random.default_rng(0), np.repeat(np.arange(60), 80)
    levels = {f"c{i}": rng.choice(8, len(task), p=[0.65] + [0.05] * 7) for i in range(2)}
    frame = pd.get_dummies(pd.DataFrame(levels).astype(str), dtype=int)
    frame = frame.assign(
        site=task, size=rng.random(60)[task // 2], y=rng.integers(3000, size=len(task))
    )
    assert frame.duplicated(list(frame.drop(columns="site"))).sum() > frame.duplicated().sum() + 5
    assert "duplicated" not in warnings_of(frame)
    copied = pd.concat([frame, frame[:300].assign(site=59)])
    assert "rows are duplicated" in warnings_of(copied)


def test_warnings_of_untidy_columns():
    frame = related_tasks()
    assert "such as 'Red' and 'red'" in warnings_of(
        frame.assign(colour=["Red", *frame["colour"][1:]])
    )
    censored = frame["a"].round(2).astype(str).mask(frame["a"] < -0.5, "<-0.5")
    assert "'a' mixes numbers" in warnings_of(frame.assign(a=censored))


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


def test_a_range_that_misses_the_targets_draws_a_warning():
    frame = related_tasks(kind="number")

    def warned(limits):
        return " ".join(table_warnings(prepared(frame, target_range=limits)))

    assert f"{(frame['y'] > 50).sum():,} of {len(frame):,} targets lie outside" in warned((-99, 50))
    assert "outside" not in warned(None)


def test_a_source_with_decimal_commas_takes_no_later_point_on_trust():
    frame = related_tasks()[["site", "a", "y"]]
    commas = frame.assign(a=frame["a"].round(2).astype(str).str.replace(".", ","))
    later = pd.DataFrame({"a": ["4.800"]})
    assert prepared(frame).encoding.compact(later).item() == 4.8
    with pytest.raises(InputError, match="thousands point"):
        prepared(commas).encoding.compact(later)
