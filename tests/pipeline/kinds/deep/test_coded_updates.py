"""A text encoder tuned by a short update: its tasks, its bits, and its bounds."""

from math import log

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from in_process import run_jobs
from stages import draw, evaluate, experiment
from tiny_models import WORDS, text_model
from workspace import REPOSITORY

from transferbounds import InputError
from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.core.specs import Size
from transferbounds.core.streams import stream
from transferbounds.features.pretrained.last_layers import last_layers
from transferbounds.features.pretrained.loading import load
from transferbounds.pac_bayes.cached_encoder import CachedEncoder
from transferbounds.pac_bayes.subspace import Subspace
from transferbounds.pac_bayes.update_code import decode
from transferbounds.pipeline.planner.jobs import JobMaker
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.planner.studies import expand_study
from transferbounds.theory.concentration import binary_kl

WAYS, TASKS, SHOTS, EACH = 4, 2, 2, 30


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Each intent has one word, among several that all intents use. One request is a copy."""
    rng = np.random.default_rng(0)
    rows = [
        (" ".join([WORDS[intent], *rng.choice(WORDS[-20:], rng.integers(3, 7))]), f"i{intent}")
        for intent in range(WAYS * TASKS)
        for _ in range(50)
    ]
    frame = pd.DataFrame([*rows, rows[0]], columns=["request", "intent"])
    frame.to_csv(path := tmp_path_factory.mktemp("texts") / "t.csv", index=False)
    return frame, {"path": str(path), "label": "intent", "text": "request"}


@pytest.fixture(scope="module")
def factory(table):
    sizes = {"tasks": TASKS, "ways": WAYS, "shots": SHOTS, "samples": WAYS * EACH}
    return {"kind": "text_tasks", "examples": table[1], **sizes}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return text_model(tmp_path_factory.mktemp("bert"), layers=3)


@pytest.fixture(scope="module")
def cell(factory, encoder, tmp_path_factory):
    source = {"kind": "coded_update", "encoder": encoder, "rounds": 2, "directions": 2}
    return experiment(tmp_path_factory.mktemp("run"), factory, source, "decoded_encoder")


def both_roles(folder, factory):
    truth = draw(folder, factory, "truth", Size(TASKS, WAYS * SHOTS, 1500))
    return TaskFile(draw(folder, factory)).flat(0), TaskFile(truth).flat(0)


def test_truth_tasks_keep_the_support_and_no_other_text_is_used_twice(table, factory, tmp_path):
    source, truth = both_roles(tmp_path, factory)
    assert source.is_support.sum() == TASKS * WAYS * SHOTS
    assert (source.stored[source.is_support] == truth.stored[truth.is_support]).all()
    used = table[0].iloc[np.r_[source.stored, truth.stored[~truth.is_support]]]
    assert used["request"].is_unique and len(used) == TASKS * WAYS * 50
    classes = np.r_[source.task * WAYS + source.y, (truth.task * WAYS + truth.y)[~truth.is_support]]
    assert (pd.crosstab(classes, used["intent"].to_numpy()) == 50).sum().tolist() == [1] * 8


@pytest.mark.parametrize("layers", [1, 3])
def test_cached_layers_give_the_whole_models_features_after_a_change(layers, table, encoder):
    texts, model = table[0]["request"].tolist()[::3], Pretrained.model_validate(encoder)
    cached, plain = CachedEncoder(load(model), layers), load(model)
    batches, frozen = cached.read(texts), plain.features(texts)
    moving = last_layers(plain, lambda: plain(plain.prepare(texts[:1])), layers)
    for weights in (cached.weights, list(moving.values())):
        Subspace(weights, seed=0).move_to({7: 1.0})
    expected = torch.nn.functional.normalize(torch.tensor(plain.features(texts))).numpy()
    assert cached.all_features(batches).detach().numpy() == pytest.approx(expected, abs=1e-5)
    assert np.abs(plain.features(texts) - frozen).max() > 0.1


def test_the_bits_alone_rebuild_the_encoder_that_was_scored(
    cell, table, factory, encoder, tmp_path
):
    """On the whole model, with no cache, and with class means in NumPy."""
    model, arrays = load(Pretrained.model_validate(encoder)), cell.model.arrays[0]
    texts = table[0]["request"].tolist()

    def mistakes(samples):
        features = model.features([texts[row] for row in samples.stored])
        features /= np.linalg.norm(features, axis=1, keepdims=True)
        wrong = []
        for task in features.reshape(TASKS, -1, WAYS, features.shape[1]):
            means = task[:SHOTS].mean(axis=0)
            cosines = task[SHOTS:] @ means.T / np.linalg.norm(means, axis=1)
            wrong.append(cosines.argmax(axis=2) != np.arange(WAYS))
        return np.ravel(wrong)

    source, truth = both_roles(tmp_path, factory)
    frozen_truth = mistakes(truth).mean()
    assert (mistakes(source) == arrays["frozen"]).all()
    weights = last_layers(model, lambda: model(model.prepare(texts[:1])), 1)
    subspace = Subspace(list(weights.values()), int(stream(0, "subspace", 0).integers(2**62)))
    subspace.move_to(decode("".join(str(int(bit)) for bit in arrays["bits"]), subspace.dimension))
    assert (mistakes(source) == arrays["tuned"]).all()
    assert arrays["tuned"].sum() < arrays["frozen"].sum()
    truths = evaluate("code_length", cell).set_index("bound")["truth"]
    expected = {"code_length": mistakes(truth).mean(), "heldout_frozen": frozen_truth}
    expected["code_length_gain"] = frozen_truth - expected["code_length"]
    assert truths.to_dict() == pytest.approx(expected)


def test_the_bounds_pay_for_every_bit_over_the_scored_rows_alone(cell):
    rows, arrays = evaluate("code_length", cell).set_index("bound"), cell.model.arrays[0]
    scored = TASKS * WAYS * (EACH - SHOTS)
    for name, mistakes, bits in [
        ("code_length", arrays["tuned"], len(arrays["bits"])),
        ("heldout_frozen", arrays["frozen"], 0),
    ]:
        spent = scored * binary_kl(mistakes.mean(), rows.loc[name, "value"])
        assert spent == pytest.approx(bits * log(2) + log(20))
    gain = rows.loc["code_length_gain"]
    assert gain["side"] == "lower" and gain["value"] < gain["truth"]


@pytest.mark.parametrize(
    ("tasks", "source", "message"),
    [
        ({"samples": 121}, {}, "multiple of 4 above 8"),
        ({"samples": 200}, {}, "need 8 classes with more than 50 different texts, but there are 0"),
        ({"examples": {"dataset": "digits"}}, {}, "need texts with classes"),
        ({}, {"layers": 4}, "has 3 layers"),
        ({}, {"examples": {"dataset": "digits"}}, "leave out `examples` here"),
    ],
)
def test_bad_settings(tasks, source, message, factory, encoder, tmp_path):
    with pytest.raises(InputError, match=message):
        experiment(
            tmp_path, factory | tasks, {"kind": "coded_update", "encoder": encoder, **source}
        )


def test_the_shipped_study_runs_on_a_small_encoder(table, encoder, tmp_path):
    text = (REPOSITORY / "config/studies/coded_text.yaml").read_text()
    study = yaml.safe_load(text.replace("sentence-transformers/all-MiniLM-L6-v2", encoder))
    study["factory"]["examples"] = table[1]
    plan = JobMaker(RunSettings().limits).figure(
        expand_study("test", study, RunSettings(scale="smoke"))
    )
    run_jobs([plan], tmp_path, RunSettings(device="cpu"))
    assert len(list(tmp_path.rglob("*.png"))) == 1
