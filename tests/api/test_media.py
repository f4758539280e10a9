"""Columns of texts and images, read by tiny random models."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from stages import tasks_of
from tiny_models import class_folders, image_model, intents, text_model

from transferbounds import InputError, certify, fewshot, plan, predict
from transferbounds.data.table_columns import TableColumns, UsableRows
from transferbounds.evaluation.quick_model import quick_loss
from transferbounds.evaluation.table_split import first_tasks, split_table
from transferbounds.features.embedded import EmbeddedValues
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.planner.studies import expand_study
from transferbounds.tasks.splitting import SplitRule

OPTIONS = {
    "task": "rater",
    "target": "liked",
    "labels": 12,
    "learners": ["target_only", "pooled"],
    "progress": False,
}
TEXTS = intents(classes=4, each=40)


def ratings(items, kinds, raters=70, rows=36, seed=0, column="request"):
    """Each rater likes a half of the kinds, and not the same half."""
    rng, kinds = np.random.default_rng(seed), pd.factorize(np.asarray(kinds))[0]
    frames = []
    for rater in range(raters):
        shown, liked = rng.choice(len(kinds), rows), rng.permutation(kinds.max() + 1) % 2
        cells = {"rater": f"r{seed}-{rater}", column: np.asarray(items)[shown]}
        frames.append(pd.DataFrame(cells | {"liked": np.array(["no", "yes"])[liked[kinds[shown]]]}))
    return pd.concat(frames, ignore_index=True)


TABLE = ratings(TEXTS["request"], TEXTS["intent"])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    found = {"text": text_model(folder / "text"), "image": image_model(folder / "image")}
    # It knows none of the words.
    shutil.copytree(folder / "text", folder / "blind")
    tokens = folder / "blind/tokenizer.json"
    tokens.write_text(tokens.read_text().replace('"w', '"x'))
    return found | {"blind": str(folder / "blind")}


@pytest.fixture(scope="module")
def certified(models, tmp_path_factory):
    encoders = [models["blind"], models["text"]]
    out = tmp_path_factory.mktemp("run")
    return certify(TABLE, text="request", encoder=encoders, out=out, **OPTIONS)


def test_the_better_encoder_is_chosen_and_its_texts_are_learned_from(certified, models):
    assert certified.features["texts"] == ["request"]
    assert certified.features["encoders"] == [models["text"]]
    assert certified.estimate < certified.upper < certified.trivial and not certified.warnings
    assert certified.cross_validated["estimate"] == pytest.approx(certified.estimate, abs=0.05)
    said = " ".join(str(certified).split())
    assert "encoder was not trained on these raters" in said
    assert "chosen from 2 on" in (certified.out / "report.html").read_text()
    assert "of 'request' that training saw too" in said


def test_other_options_and_plan_embed_nothing_again(certified, models, tmp_path, monkeypatch):
    out = shutil.copytree(certified.out, tmp_path / "moved")
    monkeypatch.setattr("transferbounds.features.pretrained.embed._compute", None)
    assert plan(out, table=TABLE, error=0.45, cores=1, progress=False)
    options = OPTIONS | {"labels": 30, "delta": 0.1}
    other = TABLE.assign(noise=np.arange(len(TABLE)) % 7)
    again = certify(other, text="request", encoder=models["text"], out=out, **options)
    assert again.estimate < certified.estimate


def test_predict_embeds_new_texts_and_names_a_task_with_others(certified):
    fresh = intents(classes=4, each=40, seed=1)
    parts = [
        ratings(texts["request"], texts["intent"], raters=40, seed=seed)
        for seed, texts in ((1, TEXTS), (2, fresh))
    ]
    table = pd.concat(parts, ignore_index=True)
    odd = table["rater"] == "r1-0"
    table.loc[odd, "request"] = "w150 " * 30
    hidden = table.groupby("rater").cumcount() >= 12
    with pytest.warns(UserWarning) as caught:
        found = predict(certified.out, table.assign(liked=table["liked"].mask(hidden)))
    said = " ".join(str(each.message) for each in caught)
    assert "'r1-0' (most in 'request')" in said and said.count("'r1-") <= 6
    assert "1 text too long" in said
    assert (found["prediction"] != table["liked"])[hidden & ~odd].mean() < certified.upper
    with pytest.raises(InputError, match="Row 2, column 'request', is empty"):
        predict(certified.out, table.head(2).assign(request=["w1", " "]))


def test_images_start_at_the_tables_folder_and_other_weights_are_refused(models, tmp_path):
    data, encoder = tmp_path / "data", shutil.copytree(models["image"], tmp_path / "model")
    files = sorted(class_folders(data / "photos", classes=4, each=6).rglob("*.png"))
    names, kinds = [str(file.relative_to(data)) for file in files], [f.parent.name for f in files]
    ratings(names, kinds, raters=30, column="photo").to_csv(table := data / "t.csv", index=False)
    run = certify(table, image="photo", encoder=encoder, out=tmp_path / "run", **OPTIONS)
    assert run.estimate < run.trivial / 2 and run.features["images"] == ["photo"]
    with pytest.warns(UserWarning):
        found = predict(run.out, table)
    assert (found["prediction"] == found["liked"]).mean() > 0.9 and set(found["photo"]) == {*names}

    (data / "photos").rename(data / "elsewhere")
    with pytest.raises(InputError, match="no such file"):
        plan(run.out, error=0.2)
    (data / "elsewhere").rename(data / "photos")
    photo = files[0].read_bytes()
    files[0].write_bytes(files[-1].read_bytes())
    for each in (run, run.out):
        with pytest.raises(InputError, match="a cell or an image has changed"):
            plan(each, error=0.2)
    files[0].write_bytes(photo)
    image_model(encoder, seed=1)
    with pytest.raises(InputError, match="is not the one that was certified"):
        plan(run.out, error=0.2)
    with pytest.raises(InputError, match="is not the one that was certified"):
        predict(run.out, table)
    image_model(encoder)
    for spoil, message in (
        (lambda: files[0].write_text("?"), "0.png is damaged"),
        (files[0].unlink, "no such file"),
    ):
        spoil()
        with pytest.raises(InputError, match=message):
            predict(run.out, table)
        with pytest.raises(InputError, match=message):
            certify(table, image="photo", encoder=models["image"], out=run.out, **OPTIONS)
    files[0].write_bytes(photo)
    shutil.rmtree(encoder)
    with pytest.raises(InputError, match="is no longer at"):
        predict(run.out, table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoder": "text"}, "no column of those is named. Add --text"),
        ({"text": "request", "encoder": "image"}, "reads images, but 'request' holds texts"),
        ({"text": "reqest"}, "Did you mean 'request'"),
        ({"text": "liked"}, "cannot be both the target and text"),
        ({"text": "request", "image": "request"}, "cannot be both text and images"),
        ({"text": "gaps"}, "Row 3, column 'gaps', is empty"),
    ],
)
def test_refusals_come_before_anything_is_written(options, message, models, tmp_path):
    table = TABLE.assign(gaps=TABLE["request"].mask(TABLE.index == 2))
    options = options | {"encoder": models[options.get("encoder", "text")]}
    with pytest.raises(InputError, match=message):
        certify(table, out=tmp_path / "run", **OPTIONS, **options)
    assert not (tmp_path / "run").exists()


def test_no_certificate_task_shapes_the_projection_or_the_choice():
    columns, split = (
        TableColumns(["rater"], "liked", [], text=["request"]),
        SplitRule(0, 13, "adaptive"),
    )
    table, rng = TABLE.assign(request=TABLE["rater"] + TABLE["request"]), np.random.default_rng(0)
    values = pd.Index(table["request"].unique())

    def seen(table, x):
        embedded = [EmbeddedValues("request", values, x)]
        first = first_tasks(UsableRows.of(table, columns), columns, split, embedded)
        return split_table(table, columns, split, embedded), quick_loss(first, 10, 0)

    data, loss = seen(table, x := rng.normal(size=(len(values), 8)).astype(np.float32))
    held = table["rater"].isin(data.names["certificate"])
    moved = x + 5 * values.isin(table["request"][held])[:, None].astype(np.float32)
    other, same = seen(table.assign(liked=table["liked"].mask(held, "yes")), moved)
    assert loss == same and other.names == data.names
    np.testing.assert_array_equal(other.projections[0].axes, data.projections[0].axes)
    source = data.training.alone().pool
    assert source.var(0).sum() == pytest.approx(32, rel=1e-3)


def test_four_tasks_and_no_labels_are_enough_to_choose_an_encoder(models):
    encoders, options = (
        [models["blind"], models["text"]],
        OPTIONS | {"labels": 0, "learners": "pooled"},
    )
    run = certify(TABLE.head(4 * 36), text="request", encoder=encoders, **options)
    assert "chosen from 2 on 2 training tasks" in (run.out / "report.html").read_text()


@pytest.mark.parametrize(
    ("medium", "cell", "said"),
    [
        ("text", b"w1 w2", "holds bytes, arrays or objects"),
        ("image", Image.new("RGB", (2, 2)), "save images to files"),
        ("text", "w1 \ud83d", "'request' has half a character"),
    ],
    ids=["bytes", "picture", "surrogate"],
)
def test_cells_that_are_no_strings_are_refused(certified, models, medium, cell, said):
    table = TABLE.assign(request=pd.Series([cell] * len(TABLE), dtype=object))
    with pytest.raises(InputError, match=said):
        certify(table, **{medium: "request"}, encoder=models[medium], **OPTIONS)
    with pytest.raises(InputError, match=said):
        fewshot(table, label="rater", **{medium: "request"}, encoder=models[medium])
    with pytest.raises(InputError, match=said):
        predict(certified.out, table)


def test_a_study_of_a_table_pairs_two_encoders_on_the_same_rows(models, tmp_path):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    table = {"kind": "table", "path": tmp_path / "t.csv", "task": "rater", "target": "liked"}
    factories = {
        name: table | {"tasks": 4, "samples": 9, "embedded": [{"column": "request", "encoder": at}]}
        for name, at in models.items()
        if name != "image"
    }
    first, second = (tasks_of(tmp_path, factory) for factory in factories.values())
    assert (first.y == second.y).all() and not np.array_equal(first.x, second.x)
    study = {
        "question": "Which is better?",
        "source": {"kind": "joint_erm", "network": {"hidden": [2]}},
        "target": {"kinds": ["frozen"], "tasks": {"truth": 0}},
        "bounds": {"kinds": "paired_gain", "baseline_case": "blind"},
        "cases": {name: {"factory": factory} for name, factory in factories.items()},
        "figure": {"kind": "curves", "x": "labels"},
    }
    assert expand_study("test", study, RunSettings()).cells[0].partners
