import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from in_process import run_jobs
from matplotlib.figure import Figure
from tiny_models import blobs, class_folders, from_the_hub, image_model, intents, text_model

from transferbounds import InputError, fewshot, load, predict
from transferbounds.cli.main import main
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.pretrained_model import DEFAULTS
from transferbounds.evaluation.classes import evaluate as evaluate_classes
from transferbounds.features.pretrained import embed
from transferbounds.learners.episodic.catalogue import TRAINING
from transferbounds.learners.episodic.settings import EpisodeTraining
from transferbounds.pipeline.planner.plan import make_plan
from transferbounds.results.fewshot.model import FewshotModel
from transferbounds.results.fewshot.report import FewshotReport
from transferbounds.tasks import episodes

QUIET = {"progress": False, "cores": 1}
SMALL = {"label": "kind", "ways": 4, "shots": 2, **QUIET}


@pytest.fixture(scope="module", autouse=True)
def fewer_tasks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(evaluate_classes.TASKS, "validation", 100)
        patch.setitem(evaluate_classes.TASKS, "certificate", 200)
        patch.setattr(episodes, "GROUP_EPISODES", 200)
        patch.setattr(episodes, "ADDED_EPISODES", 200)
        yield


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return fewshot(blobs(60), out=tmp_path_factory.mktemp("run"), **SMALL)


def said(result):
    return " ".join(str(result).split())


def hidden(table, label, shots):
    return table.assign(**{label: table[label].where(table.groupby(label).cumcount() < shots)})


def test_it_learns_what_matters_and_holds_on_classes_drawn_afresh(run):
    assert (run.learner, run.encoder) == ("learned_metric", "none")
    assert run.classes == {"source": 30, "validation": 10, "certificate": 20}
    assert run.estimate < 0.6 * min(run.baselines["frozen_mean"], run.baselines["frozen_logistic"])
    assert run.gains["frozen_mean"]["low"] > 0
    assert run.estimate < run.upper < run.new_classes_upper
    wrong, doubt = [], []
    for seed in range(1, 21):
        new = blobs(4, 12, seed).assign(kind=lambda table: "new " + table["kind"])
        given = hidden(new, "kind", 2)
        found = predict(run, given)[given["kind"].isna()]
        wrong += list(found["prediction"] != new["kind"][found.index])
        doubt += list(1 - found["probability"])
    assert np.mean(wrong) == pytest.approx(run.estimate, abs=0.08)
    assert np.mean(doubt) == pytest.approx(np.mean(wrong), abs=0.05)


def gaffke_by_simulation(losses, delta):
    weights = np.random.default_rng(0).dirichlet(np.ones(len(losses) + 1), 20_000)
    return pytest.approx(np.quantile(weights @ np.r_[losses, 1], 1 - delta), abs=0.01)


def test_each_statement_takes_its_share_of_delta_and_counts_its_own_sample(run):
    samples = dict(list(load(run.out / "tasks.parquet").groupby("statement")["loss"]))
    shares = {"new_classes": 0.55, "added_class": 0.42, "mean": 0.03}
    assert run.delta_spent == pytest.approx({name: 0.05 * part for name, part in shares.items()})
    for field, count, share in (
        ("new_classes_upper", 5, 0.55),
        ("added_class_upper", 20, 0.42),
        ("upper", 200, 0.03),
    ):
        assert len(samples[field]) == count
        assert getattr(run, field) == gaffke_by_simulation(samples[field], 0.05 * share)
    assert run.next_task == {"level": samples["next_task"].max(), "probability": 5 / 6}
    first_line = str(run).splitlines()[0]
    assert f"at most {np.ceil(1000 * run.new_classes_upper) / 10}% (95% sure)" in first_line
    assert f"no less than {np.floor(1000 * (1 - 0.0275**0.2)) / 10}%" in said(run)


def test_a_frozen_learner_that_was_fixed_beforehand_is_certified_on_all_classes(tmp_path):
    run = fewshot(blobs(62), learners="Frozen-Mean", out=tmp_path, **SMALL)
    assert run.classes == {"source": 0, "validation": 0, "certificate": 62}
    assert run.added_class_upper is None and run.gains == {}
    groups = load(tmp_path / "tasks.parquet").query("statement == 'new_classes_upper'")["loss"]
    assert len(groups) == 15 and run.new_classes_upper == gaffke_by_simulation(groups, 0.045)
    assert sum(run.delta_spent.values()) == pytest.approx(0.05)
    assert "before you saw any result" in said(run)


@pytest.mark.parametrize("learners", [["frozen_mean", "frozen_logistic"], ["learned_metric"]])
def test_a_choice_or_a_fit_is_never_certified_on_all_classes(learners):
    run = fewshot(blobs(24), learners=learners, **SMALL)
    assert list(run.baselines) == learners and run.classes["certificate"] == 8


def test_held_out_classes_change_neither_the_choice_nor_the_weights(run, tmp_path):
    table, before = blobs(60), FewshotModel.load(run.out / "model.parquet")
    held = ~table["kind"].isin(before.description.seen)
    table.loc[held, table.columns[:8]] = np.random.default_rng(1).normal(size=(held.sum(), 8))
    other = fewshot(table, out=shutil.copytree(run.out, tmp_path / "copy"), **SMALL)
    after = FewshotModel.load(other.out / "model.parquet")
    np.testing.assert_equal(dict(after.arrays), dict(before.arrays))
    assert other.estimate == pytest.approx(0.75, abs=0.03) and other.new_classes_status == "vacuous"
    assert "vacuous" in str(other)
    assert "also shows across separate groups" not in (other.out / "report.html").read_text()


def test_another_delta_fits_nothing(run, tmp_path, monkeypatch):
    out = shutil.copytree(run.out, tmp_path / "moved")
    monkeypatch.setattr(evaluate_classes, "learn", None)
    other = fewshot(blobs(60), out=out, delta=0.2, **SMALL)
    assert other.estimate == run.estimate and other.added_class_upper < run.added_class_upper
    new = hidden(blobs(4, seed=1).replace("k", "new ", regex=True), "kind", 2)
    pd.testing.assert_frame_equal(predict(other, new), predict(run, new))


@pytest.mark.parametrize("learners", [None, "frozen_mean"])
def test_the_exported_study_gives_the_same_numbers(learners, tmp_path, monkeypatch):

    run = fewshot(blobs(40), out=tmp_path, learners=learners, export_study=True, **SMALL)
    monkeypatch.chdir(tmp_path)
    plan = make_plan({})
    bounds = plan.figures["fewshot"].inputs["study/bounds/0"]
    run_jobs([bounds], tmp_path / "results", plan.settings)
    (path,) = tmp_path.glob("results/bounds/*.parquet")
    wanted = {
        "risk": run.upper,
        "new_class_risk": run.new_classes_upper,
        "next_task_risk": run.next_task["level"],
    }
    if learners is None:
        wanted["added_class_risk"] = run.added_class_upper
    assert dict(load(path).set_index("quantity")["value"]) == pytest.approx(wanted, rel=1e-9)
    fewshot(blobs(40), out=tmp_path, learners=learners, **SMALL)
    assert not (tmp_path / "table.parquet").exists()


def test_it_imports_no_pipeline_and_no_torch():
    code = (
        "import sys, transferbounds.api.fewshot\n"
        "print([name for name in ('transferbounds.pipeline', 'snakemake', 'torch') "
        "if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def everything_in(folder):
    """The text of every file, with what Parquet has compressed."""
    parts = []
    for path in folder.rglob("*.*"):
        if path.suffix == ".parquet":
            parts += [json.dumps(read_record(path)), load(path).to_csv()]
        elif path.is_file():
            parts.append(path.read_text())
    return "\n".join(parts)


def test_the_folder_holds_no_text_and_no_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "SECRET-user"))
    encoder = text_model(tmp_path / "SECRET-user/model")
    table = intents().assign(note="SECRET-note")
    table["request"] += [f" SECRET-{row}" for row in table.index]
    table.loc[[0, 1, 20], "request"] = "SECRET-shared " * 30
    table.loc[len(table)] = ["SECRET-unlabelled", "", "SECRET-note"]
    table.to_csv(tmp_path / "SECRET-name.csv", index=False)
    options = {"label": "intent", "text": "request", "ways": 3, "out": tmp_path / "run", **QUIET}
    run = fewshot(tmp_path / "SECRET-name.csv", encoder=encoder, **options)
    assert len(run.warnings) == 4 and run.encoder == "~/model"
    assert "secret" not in everything_in(run.out).casefold()
    new = hidden(intents(27, seed=1).tail(36), "intent", 1)
    assert predict(run, new)["prediction"].notna().all()
    # Another seed needs new fits, but finds the features in the user's cache.
    monkeypatch.setattr(embed, "_compute", None)
    assert fewshot(table, encoder=encoder, seed=1, **options).estimate != run.estimate


def test_an_example_of_none_of_the_classes_gets_an_empty_set(run):
    covered = []
    for seed in range(1, 21):
        new = blobs(4, 12, seed).assign(kind=lambda table: "new " + table["kind"])
        given = hidden(new, "kind", 2)
        given.loc[len(given), new.columns[:8]] = 30.0
        with pytest.warns(UserWarning, match="Unlike every class"):
            found = predict(run, given, coverage=0.8)
        sets = found["prediction_set"].str.split("|")
        assert sets.iloc[-1] == [""]
        assert all(
            own == [""] or best in own for best, own in zip(found["prediction"], sets, strict=True)
        )
        covered += [new["kind"][row] in sets[row] for row in new.index[given["kind"][:-1].isna()]]
    assert 0.75 < np.mean(covered) < 0.95


@pytest.mark.slow
def test_a_message_about_a_parcel_is_none_of_the_school_subjects(shared):
    from_the_hub(DEFAULTS["text"])
    requests = json.loads((shared / "data/clinc150.json").read_bytes())["val"]
    table = pd.DataFrame(requests, columns=["text", "label"]).groupby("label").head(4)
    run = fewshot(table, label="label", text="text", ways=2, learners="frozen_mean", **QUIET)
    new = {
        "when did the roman empire fall": "History",
        "what is the derivative of x squared": "Maths",
        "who was the first emperor of rome": None,
        "my parcel never arrived": None,
    }
    with pytest.warns(UserWarning, match="Unlike every class: 1 row"):
        found = predict(run, pd.DataFrame(new.items(), columns=table.columns), coverage=0.9)
    assert found["prediction_set"].tolist() == ["History", "Maths", "History", ""]


def test_predict_takes_any_classes_and_says_what_differs(run):
    new = blobs(7, 6, seed=3, noise=0.1).assign(kind=np.repeat(np.arange(100, 107), 6))
    new.index = new.index[::-1]
    with pytest.warns(UserWarning) as notes:
        found = predict(run.out, hidden(new, "kind", 3))
    assert (found["prediction"] == new["kind"]).mean() > 0.9
    ways, shots = (str(note.message) for note in notes)
    assert "7 classes" in ways and "4 ways" in ways and "3 labelled" in shots and "2 shots" in shots
    with pytest.warns(UserWarning, match="trained or chosen on classes named"):
        predict(run, hidden(blobs(60).query("kind < 'k12'"), "kind", 2))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.drop(columns="x3"), {}, "no column 'x3'"),
        (lambda t: t.assign(kind=None), {}, "names 0 classes"),
        (lambda t: t.assign(prediction=1), {}, "already has a column"),
        (lambda t: t.assign(probability=1), {}, "already has a column"),
        (lambda t: t, {"coverage": 0.99}, r"Ask for at most 0\.952"),
    ],
)
def test_predict_refuses(run, change, options, message):
    with pytest.raises(InputError, match=message):
        predict(run, change(hidden(blobs(4), "kind", 2)), **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": None}, "Name the column of classes"),
        ({"label": "kinds"}, "Did you mean 'kind'"),
        ({"ways": 11}, "30 usable classes are too few for 11 ways"),
        ({"shots": 20}, "too few examples: 30 classes .* needs 21"),
        ({"ways": 1}, "ways must be a whole number from 2"),
        ({"text": "x0", "image": "x1"}, "not both"),
        ({"text": "x0", "encoder": "none"}, "Texts need an encoder"),
        ({"learners": "nearest"}, "no learner 'nearest'"),
        ({"learners": "frozen_mean", "ways": 31}, "30 usable classes are too few for 31 ways"),
        ({"allow": "everything"}, "no check 'everything'"),
        ({"device": "gpu"}, "device cannot be 'gpu'"),
    ],
)
def test_bad_input_writes_nothing(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        fewshot(blobs(), **{"label": "kind", "out": tmp_path / "out", **QUIET} | options)
    assert not (tmp_path / "out").exists()


def test_repeated_examples_stop_the_run_unless_they_are_allowed():
    twice = pd.concat([blobs(12)] * 2)
    with pytest.raises(InputError, match="--allow repeated_rows"):
        fewshot(twice, **SMALL)
    run = fewshot(twice, allow="repeated_rows", learners="frozen_mean", **SMALL)
    assert run.allowed == ["repeated_rows"] and "repeated_rows failed" in said(run)


def test_text_from_the_command_line(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    good, other = text_model("good"), text_model("<b>other", seed=1)
    table = intents()
    odd = [(table["request"][0].upper(), "i1"), ("w1", "<i>rare"), ("w2", "")]
    pd.concat([table, pd.DataFrame(odd, columns=table.columns)]).to_csv("t.csv", index=False)
    command = ["fewshot", "t.csv", "--label", "Intent", "--text", "request", "--ways", "3"]
    assert main([*command, "--encoder", f"{good},{other}", "--out", "run", "--json"]) == 0
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert result["encoders"].keys() == {good, other} and result["estimate"] < 0.3
    assert result["encoders"][result["encoder"]] == result["estimate"]
    for warning in (
        "too few examples: 1 class",
        "In two classes or more: 1 example",
        "1 example with no",
    ):
        assert warning in printed.err
    page = (tmp_path / "run/report.html").read_text()
    assert "&lt;b&gt;other" in page and "<b>" not in page and "<i>" not in page

    new = intents(40, seed=1).tail(36)
    hidden(new, "intent", 1).to_csv("new.csv", index=False)
    assert main(["predict", "run", "new.csv", "--out", "labelled.csv"]) == 0
    assert (pd.read_csv("labelled.csv")["prediction"] == new["intent"].to_numpy()).mean() > 0.6
    text_model(result["encoder"], seed=2)
    assert main(["predict", "run", "new.csv", "--out", "again.csv"]) == 2
    assert "not the one that was certified" in capsys.readouterr().err


def test_class_folders_and_a_table_of_new_images(tmp_path):
    folder, model = class_folders(tmp_path / "set"), image_model(tmp_path / "vit")
    with pytest.raises(InputError, match="lies inside the data"):
        fewshot(folder, ways=3, encoder=model, out=folder / "out", **QUIET)
    run = fewshot(folder, ways=3, encoder=model, **QUIET)
    files = sorted(class_folders(tmp_path / "new", 3, seed=5).rglob("*.png"))
    new = pd.DataFrame({"photo": [f.relative_to(tmp_path) for f in files]})
    new["what"] = [f"new {file.parent.name}" for file in files]
    hidden(new, "what", 1).to_csv(tmp_path / "new.csv", index=False)
    assert (predict(run, tmp_path / "new.csv")["prediction"] == new["what"]).all()
    (folder / "c3/1.png").write_text("no image")
    with pytest.raises(InputError, match=r"c3/1\.png is damaged"):
        fewshot(folder, ways=3, encoder=model, out=run.out, **QUIET)


def test_an_array_of_pixels_predicts_alike_from_arrays_and_from_a_table(tmp_path, monkeypatch):
    monkeypatch.setitem(TRAINING, "protonet", EpisodeTraining(steps=3, channels=[4]))
    rng, y = np.random.default_rng(0), np.repeat(np.arange(12), 5)
    x = (rng.integers(60, 200, (12, 64))[y] + rng.integers(-40, 40, (60, 64))).astype(np.uint8)
    np.savez(tmp_path / "old.npz", x=x[:45], y=y[:45])
    run = fewshot(tmp_path / "old.npz", ways=3, **QUIET)
    assert "protonet" in run.baselines
    known = np.where(np.arange(15) % 5, -1, y[45:])
    np.savez(tmp_path / "new.npz", x=x[45:].reshape(-1, 8, 8), y=known)
    table = pd.DataFrame(x[45:]).add_prefix("p").assign(label=np.where(known < 0, np.nan, known))
    for new in (tmp_path / "new.npz", table):
        assert predict(run, new)["prediction"].tolist() == y[45:].tolist()
    with pytest.warns(UserWarning, match="If their scales differ"):
        predict(run, table.assign(**(table.iloc[:, :64] // 16)))


@pytest.mark.parametrize("error", [0, 0.5, 1])
def test_the_chart_shows_equal_errors_as_a_narrow_bar(run, error):
    axes, losses = Figure().subplots(), SimpleNamespace(tasks=np.full(9, error))
    checked = SimpleNamespace(size=episodes.EpisodeSize.usual(4, 2))
    found = SimpleNamespace(chosen=SimpleNamespace(losses=losses))
    FewshotReport(run, checked, found).draw_errors(axes)
    (bar,) = (bar for bar in axes.patches if bar.get_height())
    assert bar.get_x() <= error <= bar.get_x() + bar.get_width() < error + 0.05
