"""`certify` through the real workflow. Each test that reruns it works on a copy of one run."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from task_tables import related_tasks

from transferbounds import certify, load, plan, predict
from transferbounds.certification.sentences import DOWN, UP, amount
from transferbounds.cli.main import main
from transferbounds.core.errors import InputError

TARGET = "<script>$y$"
IDS = {"t0": "007", "t1": "NA", "t2": "1_000", "t3": "a/b", "t4": "=1+1"}
OPTIONS = {"task": "site", "target": TARGET, "labels": 8, "cores": 1}


def untidy(frame):
    frame = frame.rename(columns={"y": TARGET, "a": "1e3"}).assign(constant=1)
    frame.loc[frame["site"] == "t5", TARGET] = "no"
    frame.loc[::9, "b"] = np.nan
    return pd.concat([frame, frame[:3].assign(site="three rows", b=[1.5, 2.5, 3.5])]).replace(
        {"site": IDS}
    )


@pytest.fixture(scope="module")
def table():
    return untidy(related_tasks(40, 24)).reset_index(drop=True)


@pytest.fixture(scope="module")
def run(table, tmp_path_factory):
    return certify(table, out=tmp_path_factory.mktemp("run") / "with a space", **OPTIONS)


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run.out, tmp_path / "moved")


def artifacts(folder, *stages):
    return {path.name for stage in stages for path in (folder / "results" / stage).iterdir()}


def test_the_certificate_holds_for_predictions_on_fresh_tasks(run, tmp_path):
    assert run.estimate < min(run.baselines["target_only"], run.baselines["pooled"])
    fresh = untidy(related_tasks(300, 24, seed=1)).query("site != 'three rows'")
    asked = fresh.groupby("site").cumcount() >= 8
    shutil.copy(run.out / "model.parquet", tmp_path)
    found = predict(tmp_path, fresh.assign(**{TARGET: fresh[TARGET].mask(asked)}))
    error = (
        (found["prediction"] != fresh[TARGET])[asked].groupby(fresh["site"][asked]).mean().mean()
    )
    assert run.estimate - 0.06 < error < run.upper


def test_the_outputs_tell_what_was_covered_and_hold_no_rows(run, table):
    assert run.tasks == {"source": 21, "validation": 8, "certificate": 12}
    assert run.excluded["small_tasks"] == 1
    assert list(run.excluded["columns"]) == ["constant"]
    assert (run.most_tasks, run.tasks_needed["most_tasks"]) == (None, 137)
    assert sum(run.delta_spent.values()) == pytest.approx(0.05)
    tasks = load(run.out / "tasks.parquet")
    assert set(tasks["task"]) == set(table["site"])
    assert tasks["loss"].mean() == pytest.approx(run.estimate)
    assert load(run.out / "results/bounds.parquet")["value"][0] == run.upper
    page = (run.out / "report.html").read_text()
    assert "&lt;script&gt;$y$" in page
    assert not any(text in page for text in ("<script", "http", "three rows", "green", "1_000"))


def test_scrambled_certificate_tasks_change_the_bound_and_not_the_model(run, table, copy):
    tasks = load(run.out / "tasks.parquet")
    held = table["site"].isin(tasks["task"][tasks["role"] == "certificate"])
    scrambled, rng = table.copy(), np.random.default_rng(0)
    scrambled.loc[held, TARGET] = rng.choice(["yes", "no", "new"], held.sum())
    scrambled.loc[held, ["1e3", "constant"]] = rng.integers(500, size=(held.sum(), 2))
    scrambled.loc[held, "colour"] = "pink"
    again = certify(scrambled, out=copy, **OPTIONS)
    assert again.learner == run.learner
    assert again.estimate > 0.5
    assert "no better than guessing" in str(again)
    old, new = load(run.out / "model.parquet"), load(copy / "model.parquet")
    pd.testing.assert_frame_equal(old, new)
    assert old.attrs["meta"]["encoding"] == new.attrs["meta"]["encoding"]


def test_a_new_delta_reruns_only_the_bounds(run, table, copy, tmp_path, capsys):
    table.to_parquet(tmp_path / "t.parquet")
    words = f"--task site --target {TARGET} --labels 8 --delta 0.2 --cores 1 --json".split()
    assert main(["certify", str(tmp_path / "t.parquet"), "--out", str(copy), *words]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["estimate"] == run.estimate < found["upper"] < run.upper
    stages = "factory", "source", "target"
    assert artifacts(copy, *stages) == artifacts(run.out, *stages)


def test_plan_from_the_run_keeps_certified_and_extrapolated_apart(run, copy):
    goal = run.estimate + 0.04
    answer = plan(copy, error=goal, labels=8, cores=1)
    assert answer.certified["upper"] == run.upper > goal >= answer.extrapolated["upper"]
    assert answer.status == "reachable"
    assert answer.extrapolated["tasks"] > 40
    assert (copy / "model.parquet").read_bytes() == (run.out / "model.parquet").read_bytes()
    (copy / "table.parquet").write_bytes(b"edited")
    with pytest.raises(InputError, match="not the one that was certified"):
        plan(copy, error=goal)


def test_nothing_of_the_users_is_overwritten(table, copy, tmp_path):
    (tmp_path / "own" / "results").mkdir(parents=True)
    (tmp_path / "file").write_text("mine")
    (copy / "report.html").write_text("mine")
    for out in (tmp_path / "own", tmp_path / "file", copy):
        with pytest.raises(InputError, match=r"left alone|is a file"):
            certify(table, out=out, **OPTIONS)
    assert (copy / "report.html").read_text() == (tmp_path / "file").read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": 0}, "labels must be a whole number"),
        ({"delta": 1}, "delta must be a number above 0 and below 1"),
        ({"delta": float("nan")}, "delta must be"),
        ({"task": "sites"}, "Did you mean 'site'"),
        ({"loss": "squared"}, "read as classes"),
        ({"target_range": (3, 1)}, "high end"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(table, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        certify(table, out=tmp_path / "out", **OPTIONS | change)
    assert not (tmp_path / "out").exists()


def test_the_sentences_say_when_transfer_hurts(run):
    assert "Transfer hurts" not in str(run)
    hurt = replace(run, baselines=run.baselines | {"target_only": run.estimate / 2})
    assert "Transfer hurts" in str(hurt)
    assert "Transfer hurts" in str(replace(hurt, learner="target_only", estimate=run.estimate / 2))


def test_bounds_are_rounded_away_from_their_promise():
    assert amount(0.28001, "error", UP) == "28.1%"
    assert amount(0.0199, "error", DOWN, gain=True) == "1.9 points"
    assert amount(12341, "absolute", UP) == "12,400"
    assert amount(-0.012341, "absolute", DOWN) == "-0.0124"
