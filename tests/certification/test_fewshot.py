import json
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from tiny_models import blobs, class_folders, image_model, intents, text_model

from transferbounds import InputError, fewshot, load, predict
from transferbounds.certification.episodic import report, study
from transferbounds.certification.episodic.intake import take_in_classes
from transferbounds.certification.episodic.options import FewshotOptions
from transferbounds.cli.main import main
from transferbounds.pipeline.planner.plan import make_plan
from transferbounds.pipeline.snakemake.stored import Stored

QUIET = {"progress": False, "cores": 1}


@pytest.fixture(scope="module", autouse=True)
def fewer_tasks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(study, "TASKS", {"validation": 100, "certificate": 200, "truth": 0})
        yield


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    return fewshot(blobs(60), label="kind", ways=4, shots=2, out=out, **QUIET)


def hidden(table, label, shots):
    return table.assign(**{label: table[label].where(table.groupby(label).cumcount() < shots)})


def test_it_learns_what_matters_and_holds_on_classes_drawn_afresh(run):
    assert (run.learner, run.encoder) == ("learned_metric", "none")
    assert run.classes == {"source": 30, "validation": 10, "certificate": 20}
    assert run.estimate < 0.6 * min(run.baselines["frozen_mean"], run.baselines["frozen_logistic"])
    assert run.gains["frozen_mean"]["low"] > 0
    assert run.estimate < run.upper < run.new_classes_upper
    errors = []
    for seed in range(1, 21):
        new = blobs(4, 12, seed).assign(kind=lambda table: "new " + table["kind"])
        wrong = predict(run, hidden(new, "kind", 2))["prediction"] != new["kind"]
        errors.append(wrong.sum() / 40)
    assert np.mean(errors) == pytest.approx(run.estimate, abs=0.08)


def test_the_guarantees_share_delta_and_count_their_own_samples(run):
    tables = [load(path) for path in (run.out / "results/target").glob("adapted-*.parquet")]
    (rows,) = (table[table["role"] == "certificate"] for table in tables)
    for quantity, count, value in (
        ("risk", 200, run.upper),
        ("group_risk", 5, run.new_classes_upper),
    ):
        losses = rows.loc[rows["quantity"] == quantity, "value"].to_numpy()
        assert len(losses) == count
        weights = np.random.default_rng(0).dirichlet(np.ones(count + 1), 20_000)
        assert value == pytest.approx(np.quantile(weights @ np.r_[losses, 1], 0.975), abs=0.01)
    said = " ".join(str(run).split())
    assert "for those 20 classes: at most" in said and "for other classes like them: at" in said
    assert f"no less than {np.floor(1000 * (1 - 0.025**0.2)) / 10}%" in said


def test_held_out_classes_change_neither_the_choice_nor_the_weights(run, tmp_path):
    table, before = blobs(60), load(run.out / "model.parquet")
    held = ~table["kind"].isin(before.attrs["meta"]["seen"])
    table.loc[held, table.columns[:8]] = np.random.default_rng(1).normal(size=(held.sum(), 8))
    other = fewshot(table, label="kind", ways=4, shots=2, out=tmp_path, **QUIET)
    after = load(tmp_path / "model.parquet")
    assert (np.concatenate(after["values"]) == np.concatenate(before["values"])).all()
    assert other.estimate == pytest.approx(0.75, abs=0.03) and other.new_classes_status == "vacuous"
    assert "vacuous" in str(other) and "no clear difference" in str(other)


def test_another_delta_fits_nothing_and_snakemake_has_nothing_to_do(run, tmp_path, monkeypatch):
    out = shutil.copytree(run.out, tmp_path / "moved")
    before = set(out.glob("results/*/*.parquet"))
    other = fewshot(blobs(60), label="kind", ways=4, shots=2, out=out, delta=0.2, **QUIET)
    new = {path.parent.name for path in set(out.glob("results/*/*.parquet")) - before}
    assert new == {"bounds", "figure"} and other.upper < run.upper
    monkeypatch.chdir(out)
    assert Stored(out / "results").lacking([*make_plan({}).figures.values()]) == []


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
        (lambda t: t, {"coverage": 0.9}, "no sets"),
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
    ],
)
def test_bad_input_writes_nothing(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        fewshot(blobs(), **{"label": "kind", "out": tmp_path / "out", **QUIET} | options)
    assert not (tmp_path / "out").exists()


def test_what_could_give_a_class_away_is_named(tmp_path):
    def warnings(data, **given):
        given = dict.fromkeys(FewshotOptions.model_fields) | given | QUIET
        fixed = {"ways": 2, "shots": 1, "bound": "gaffke", "delta": 0.05, "seed": 0}
        return " ".join(take_in_classes(data, FewshotOptions.read(given | fixed)).warnings)

    table = blobs()
    assert warnings(table, label="kind") == ""
    table.loc[:9, "kind"] = "K0"
    said = warnings(table.assign(id=table.index), label="kind")
    assert "'K0' and 'k0'" in said and "'id' seems to number the rows" in said
    for seed, name in enumerate(("monday", "tuesday")):
        class_folders(tmp_path / name, 3, seed=seed)
    assert "'monday/c0', 'tuesday/c0'" in warnings(tmp_path, encoder="none")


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
        "1 class ('<i>rare')",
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
    monkeypatch.setattr(study, "PROTONET", {"steps": 3, "channels": [4]})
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
    axes, chosen = Figure().subplots(), SimpleNamespace(tasks=np.full(9, error))
    report._spread(SimpleNamespace(certificate=run, chosen=chosen), axes)
    (bar,) = (bar for bar in axes.patches if bar.get_height())
    assert bar.get_x() <= error <= bar.get_x() + bar.get_width() < error + 0.05
