"""`certify` from end to end. Each test that reruns it works on a copy of one run."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from task_tables import related_tasks

from transferbounds import InputError, certify, load, predict
from transferbounds.cli.main import main
from transferbounds.results.wording import UP, amount

TARGET = "<script>$y$"
IDS = {"t0": "007", "t1": "NA", "t2": "1_000", "t3": "a/b", "t4": "=1+1"}
LEARNERS = ["pooled_intercept", "gaussian_prior"]
OPTIONS = {"task": "site", "target": TARGET, "labels": 8, "learners": LEARNERS, "cores": 1}
RUN_FILES = {
    "model.parquet",
    "report.html",
    "certificate.json",
    "tasks.parquet",
    "evaluation.parquet",
}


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


def visible_files(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path) for path in found if not str(path).startswith(".")}


@pytest.mark.filterwarnings("ignore")
def test_the_certificate_holds_for_predictions_on_fresh_tasks(run, tmp_path):
    assert run.estimate < min(run.baselines["target_only"], run.baselines["pooled"])
    fresh = untidy(related_tasks(300, 24, seed=1)).query("site != 'three rows'")
    asked = fresh.groupby("site").cumcount() >= 8
    shutil.copy(run.out / "model.parquet", tmp_path)
    found = predict(tmp_path, fresh.assign(**{TARGET: fresh[TARGET].mask(asked)}), coverage=0.8)
    sets = found["prediction_set"][asked].dropna()
    truths = zip(fresh[TARGET][asked][sets.index], sets, strict=True)
    assert 0.77 < np.mean([truth in names.split("|") for truth, names in truths]) < 0.95
    error = (
        (found["prediction"] != fresh[TARGET])[asked].groupby(fresh["site"][asked]).mean().mean()
    )
    assert run.estimate - 0.06 < error < run.upper


def test_the_outputs_tell_what_was_covered_and_hold_no_rows(run, table):
    assert sum(run.tasks.values()) == 41 and run.excluded["small_tasks"] == 1
    assert list(run.excluded["columns"]) == ["constant"]
    assert run.most_tasks is None and run.tasks_needed["most_tasks"] > 47
    assert sum(run.delta_spent.values()) == pytest.approx(0.05)
    assert set(run.baselines) == {"guess", "target_only", "pooled", *LEARNERS}
    assert visible_files(run.out) == RUN_FILES
    assert json.loads((run.out / "certificate.json").read_text()) | {"out": str(run.out)} == (
        run.to_json()
    )
    tasks = load(run.out / "tasks.parquet")
    assert set(tasks["task"]) == set(table["site"])
    assert tasks["loss"].mean() == pytest.approx(run.estimate)
    folds = run.cross_validated
    assert folds["low"] < folds["estimate"] < folds["high"]
    assert folds["tasks"] == run.tasks["certificate"]
    assert folds["trained_on"] == pytest.approx(41 - folds["tasks"] / 3, abs=1)


def test_the_page_keeps_text_as_text_and_leaves_jargon_to_its_last_section(run):
    page = re.sub(r'src="[^"]*"', "", (run.out / "report.html").read_text())
    assert "&lt;script&gt;$y$" in page and "<script" not in page + run._repr_html_()
    assert not any(text in page for text in ("http", "three rows", "green", "1_000"))
    before = page.partition("How your table was read")[0]
    plain = re.sub(r"<style.*?</style>|<[^>]*>", " ", before, flags=re.S)
    jargon = "δ|Gaffke|certificate|(?<!-)validation|vacuous|pooled|prior|learner|source|Brier|_only"
    assert not re.findall(jargon, plain)


def test_the_headline_gives_the_guarantee_its_conditions_and_what_was_measured(run):
    guarantee, measured, verdict, gap = str(run).splitlines()[:4]
    assert f"over new sites is at most {amount(run.upper, 'error', UP)}" in guarantee
    assert "8 randomly chosen labels" in guarantee and "for one run" in guarantee
    assert all(amount(value, "error") in measured for value in (run.estimate, run.trivial))
    assert "clearly better than each of them" in verdict and not gap
    assert set(list(run.reliance)[:2]) == {"1e3", "b"} and "lean most on" in str(run)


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


@pytest.mark.renders
def test_a_new_delta_fits_nothing_and_another_cell_fits_again(
    run, table, copy, tmp_path, capsys, monkeypatch
):
    def no_fit(*args, **options):
        raise InputError("It was fitted again.")

    monkeypatch.setattr("transferbounds.api.certify.evaluate_input", no_fit)
    table.to_parquet(tmp_path / "t.parquet")
    words = f"--task site --target {TARGET} --labels 8 --learners {','.join(LEARNERS)}".split()
    words += ["--delta", "0.2", "--json", "--out", str(copy)]
    assert main(["certify", str(tmp_path / "t.parquet"), *words]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["estimate"] == run.estimate < found["upper"] < run.upper
    assert load(copy / "model.parquet").attrs["meta"]["certificate"]["upper"] == found["upper"]
    again = certify(table, out=copy, **OPTIONS)
    assert str(again) == str(run) and again.shared_fields() == run.shared_fields()
    assert (copy / "report.html").read_bytes() == (run.out / "report.html").read_bytes()
    with pytest.raises(InputError, match="fitted again"):
        certify(table.assign(b=table["b"].mask(table.index == 1, 0.5)), out=copy, **OPTIONS)


def test_nothing_of_the_users_is_overwritten(table, copy, tmp_path):
    (tmp_path / "file").write_text("mine")
    (copy / "report.html").write_text("mine")
    for out in (tmp_path / "file", tmp_path / "file/below", copy):
        with pytest.raises(InputError, match=r"left alone|is a file"):
            certify(table, out=out, **OPTIONS)
    assert (copy / "report.html").read_text() == (tmp_path / "file").read_text() == "mine"


def test_a_rerun_in_a_released_folder_drops_its_rows_and_keeps_what_the_user_made(tmp_path):
    released = Path(__file__).parents[1] / "stored/run1"
    table, options = related_tasks(12, 10), {"task": "site", "target": "y", "labels": 3}
    plain, edited = (shutil.copytree(released, tmp_path / name) for name in ("plain", "edited"))
    (plain / "results").mkdir()
    (plain / "results/numbers.csv").write_text("mine")
    assert not certify(table, out=plain, learners="pooled", **options).warnings
    assert visible_files(plain) == RUN_FILES | {"results/numbers.csv"}

    with (edited / "config/studies/certify.yaml").open("a") as study:
        study.write("# mine\n")
    (warning,) = certify(table, out=edited, learners="pooled", **options).warnings
    assert "still holds an earlier copy" in warning and (edited / "table.parquet").exists()


@pytest.mark.slow
def test_a_table_needs_no_pipeline_snakemake_or_torch(table, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    program = (
        "import sys; from transferbounds.cli.main import main; "
        "assert main(sys.argv[1:]) == 0; "
        "heavy = {'torch', 'snakemake', 'transferbounds.pipeline'} & sys.modules.keys(); "
        "assert not heavy, heavy"
    )
    words = f"certify t.csv --task site --target {TARGET} --labels 8 --out run".split()
    subprocess.run([sys.executable, "-c", program, *words], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": -1}, "labels must be a whole number"),
        ({"labels": 10**400}, "labels must be a whole number"),
        ({"export_study": "maybe"}, "export_study must be True or False"),
        ({"labels": True}, "labels must be a whole number"),
        ({"loss": "aux"}, "Did you mean 'auc'"),
        ({"model": "forest"}, "model must be a scikit-learn estimator"),
        ({"labels": 100}, "too few for any statement"),
        ({"holdout": "t7,t99x"}, "no labelled row has the task 't99x'"),
        ({"predictions": "b"}, "column 'b'.* is a gap"),
        ({"against": "colour"}, "is no class that .* Give one of 'no', 'yes'"),
        ({"predictions": "colour", "features": ["colour"]}, "Take it out of the features"),
        ({"order": "b", "allow": "copied_tasks"}, "no place in the order"),
        ({"order": "constant"}, "has a tie"),
        ({"delta": 1}, "delta must be a number above 0 and below 1"),
        ({"delta": float("nan")}, "delta must be"),
        ({"task": "sites"}, "Did you mean 'site'"),
        ({"loss": "squared"}, "read as classes"),
        ({"loss": "absolute"}, "read as classes"),
        ({"target_range": (3, 1)}, "high end"),
        ({"learners": "boosted"}, "Did you mean 'boosted_trees'"),
        ({"learners": "target_only", "labels": 0}, "target_only needs labels"),
        ({"train_share": 1}, "train_share must be a number above 0 and below 1"),
        ({"train_share": 0.5, "holdout": "t7"}, "not both"),
        ({"allow": "drifts"}, "Did you mean 'drift'"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(table, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        certify(table, out=tmp_path / "out", **OPTIONS | change)
    assert not (tmp_path / "out").exists()


def test_a_table_of_one_score_for_each_task_is_sent_to_certify_scores():
    scores = pd.DataFrame({"site": range(30), "auc": np.linspace(0.6, 0.9, 30)})
    for labels in (0, 5):
        with pytest.raises(InputError, match="certify-scores"):
            certify(scores, task="site", target="auc", labels=labels)
    scores["rows"] = np.random.default_rng(0).integers(500, size=30)
    found = certify(scores, task="site", target="auc", labels=0, learners="pooled")
    assert "certify-scores" in found.warnings[0]
