"""`certify` from end to end. Each test that reruns it works on a copy of one run."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from task_tables import related_tasks
from transferbounds.certification.charts import label_ticks
from transferbounds.certification.study import study_text
from transferbounds.certification.wording import DOWN, UP, amount
from workspace import snakemake

from transferbounds import certify, load, plan, predict
from transferbounds.cli.main import main
from transferbounds.core.errors import InputError
from transferbounds.evaluation import prepare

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


@pytest.mark.filterwarnings("ignore:Unlike the certified")
def test_the_certificate_holds_for_predictions_on_fresh_tasks(run, tmp_path):
    assert run.estimate < min(run.baselines["target_only"], run.baselines["pooled"])
    fresh = untidy(related_tasks(300, 24, seed=1)).query("site != 'three rows'")
    asked = fresh.groupby("site").cumcount() >= 8
    shutil.copy(run.out / "model.parquet", tmp_path)
    found = predict(tmp_path, fresh.assign(**{TARGET: fresh[TARGET].mask(asked)}), coverage=0.8)
    truths = zip(fresh[TARGET][asked], found["prediction_set"][asked], strict=True)
    assert 0.77 < np.mean([truth in names.split("|") for truth, names in truths]) < 0.95
    error = (
        (found["prediction"] != fresh[TARGET])[asked].groupby(fresh["site"][asked]).mean().mean()
    )
    assert run.estimate - 0.06 < error < run.upper


def test_the_outputs_tell_what_was_covered_and_hold_no_rows(run, table):
    assert run.tasks == {"source": 9, "validation": 3, "certificate": 29}
    assert run.excluded["small_tasks"] == 1
    assert list(run.excluded["columns"]) == ["constant"]
    assert (run.most_tasks, run.tasks_needed["most_tasks"]) == (None, 65)
    assert sum(run.delta_spent.values()) == pytest.approx(0.05)
    tasks = load(run.out / "tasks.parquet")
    assert set(tasks["task"]) == set(table["site"])
    assert tasks["loss"].mean() == pytest.approx(run.estimate)
    assert load(run.out / "results/bounds.parquet")["value"][0] == run.upper
    page = (run.out / "report.html").read_text()
    assert "&lt;script&gt;$y$" in page
    assert not any(text in page for text in ("<script", "http", "three rows", "green", "1_000"))
    plain = re.sub(r"<style.*?</style>|<[^>]*>", " ", page.partition("Technical")[0], flags=re.S)
    jargon = "δ|Gaffke|certificate|(?<!-)validation|vacuous|pooled|prior|learner|source|Brier|_only"
    assert not re.findall(jargon, plain)
    good, sure, compared, gap = str(run).splitlines()[:4]
    assert (amount(run.estimate, "error") in good, amount(run.upper, "error", UP) in sure) == (
        True,
        True,
    )
    assert amount(run.trivial, "error") in compared and not gap
    assert (
        run.cross_validated["low"] < run.cross_validated["estimate"] < run.cross_validated["high"]
    )
    assert (run.cross_validated["tasks"], run.cross_validated["trained_on"]) == (40, 28)


def test_snakemake_makes_the_same_artifacts_from_the_study(run, copy):
    kept = ("guess", "target_only", "pooled", "boosted_trees")
    study = yaml.safe_load((path := copy / "config/studies/certify.yaml").read_text())
    study["cases"] = {name: study["cases"][name] for name in kept}
    study["bounds"]["among"] = list(kept)
    path.write_text(study_text(study))
    shutil.rmtree(copy / "results")
    snakemake(copy, "--cores", "2")
    made = [
        path
        for stage in ("factory", "source", "target")
        for path in copy.glob(f"results/{stage}/*")
    ]
    assert len(made) == 3 + 2 * len(kept)
    for path in made:
        pd.testing.assert_frame_equal(
            load(path), load(run.out / path.relative_to(copy)), check_exact=True
        )


def test_a_task_whose_units_changed_is_named(run):
    new = untidy(related_tasks(3, 24, seed=2)).query("site != 'three rows'")
    new = new.assign(**{TARGET: new[TARGET].mask(new.groupby("site").cumcount() >= 8)})
    new.loc[new["site"] == "NA", "1e3"] *= 100
    with pytest.warns(UserWarning, match=r"there: 'NA' \(most in '1e3'\)\. .* about 0\.1\."):
        predict(run, new)


def test_scrambled_certificate_tasks_change_the_bound_and_not_the_model(run, table, copy):
    tasks = load(run.out / "tasks.parquet")
    held = table["site"].isin(tasks["task"][tasks["role"] == "certificate"])
    scrambled, rng = table.copy(), np.random.default_rng(0)
    scrambled.loc[held, TARGET] = rng.choice(["yes", "no", "new"], held.sum())
    scrambled.loc[held, ["1e3", "constant"]] = rng.integers(500, size=(held.sum(), 2))
    scrambled.loc[held, "colour"] = "pink"
    again = certify(scrambled, out=copy, **OPTIONS | {"cores": 2})
    assert again.learner == run.learner
    assert again.estimate > 0.5
    assert "no better than guessing" in str(again)
    assert "have a class that no training task has" in again.warnings[-1]
    old, new = load(run.out / "model.parquet"), load(copy / "model.parquet")
    pd.testing.assert_frame_equal(old, new)
    assert old.attrs["meta"]["encoding"] == new.attrs["meta"]["encoding"]


def test_a_new_delta_reruns_only_the_bounds(run, table, copy, tmp_path, capsys, monkeypatch):
    whole, encode = [], prepare._encode

    def counting(rows, *others):
        whole.append(len(rows.frame) == len(table))
        return encode(rows, *others)

    monkeypatch.setattr(prepare, "_encode", counting)
    next(copy.glob("results/factory/*-source-*")).unlink()
    next(copy.glob("results/factory/*-validation-*")).write_bytes(b"cut short")
    table.to_parquet(tmp_path / "t.parquet")
    words = f"--task site --target {TARGET} --labels 8 --delta 0.2 --cores 1 --json".split()
    assert main(["certify", str(tmp_path / "t.parquet"), "--out", str(copy), *words]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["estimate"] == run.estimate < found["upper"] < run.upper
    stages = "factory", "source", "target"
    assert artifacts(copy, *stages) == artifacts(run.out, *stages)
    assert sum(whole) == 1


def test_plan_from_the_run_keeps_certified_and_extrapolated_apart(run, copy):
    goal = run.estimate + 0.04
    answer = plan(copy, error=goal, labels=8, cores=1)
    assert answer.certified["upper"] == run.upper > goal >= answer.extrapolated["upper"]
    assert answer.status == "reachable"
    assert answer.extrapolated["low"] < goal < answer.extrapolated["high"]
    assert re.search(r"meets your\s+goal is about 5\d%", str(answer))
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
        ({"labels": -1}, "labels must be a whole number"),
        ({"labels": True}, "labels must be a whole number"),
        ({"loss": "aux"}, "Did you mean 'auc'"),
        ({"model": "forest"}, "model must be a scikit-learn estimator"),
        ({"labels": 100}, "too few for any statement"),
        ({"holdout": "t7,t99x"}, "no labelled row has the task 't99x'"),
        ({"predictions": "b"}, "column 'b'.* is a gap"),
        ({"against": "colour"}, "is no class that .* Give one of 'no', 'yes'"),
        ({"predictions": "colour", "features": ["colour"]}, "Take it out of the features"),
        ({"order": "b"}, "no place in the order"),
        ({"order": "constant"}, "has a tie"),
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


def test_no_two_ticks_of_the_curve_collide():
    assert label_ticks([1, 2, 5, 9, 10, 20], 9) == [1, 2, 5, 9, 20]


def test_bounds_are_rounded_away_from_their_promise():
    assert amount(0.28001, "error", UP) == "28.1%"
    assert amount(0.0199, "error", DOWN, gain=True) == "1.9 points"
    assert amount(0.2501, "auc", UP) == "0.749"
    assert amount(12341, "absolute", UP) == "12,400"
    assert amount(-0.012341, "absolute", DOWN) == "-0.0124"


def test_a_model_without_an_encoder_is_stored_as_version_2_was(run):
    then = load(Path(__file__).parents[1] / "stored/format2/model.parquet").attrs["meta"]
    now = load(run.out / "model.parquet").attrs["meta"]
    assert now.keys() == then.keys() and now["model_version"] == 2
    assert run.features.keys() == {"numbers", "categories"}
