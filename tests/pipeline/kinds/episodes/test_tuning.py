"""Fine-tuning of an encoder's last layers, on small random models."""

from copy import deepcopy

import numpy as np
import pytest
import torch
import yaml
from stages import experiment, judge
from tiny_models import class_folders, image_model, intents, padded_intents, resnet, text_model
from workspace import REPOSITORY

from transferbounds import InputError
from transferbounds.core.artifacts.arrays import Model
from transferbounds.core.examples import Examples
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.data.examples import read_examples
from transferbounds.features.pretrained.last_layers import last_layers
from transferbounds.features.pretrained.loading import load
from transferbounds.learners.episodic.encoder_tuning import (
    SHARPNESS,
    Schedule,
    one_shot_loss,
    set_weights,
    tune,
)
from transferbounds.numerics.resuming import Resumable
from transferbounds.pipeline.kinds.episodes.specs.tuning import FineTunedEncoder
from transferbounds.pipeline.kinds.episodes.tuned_encoder import lesson
from transferbounds.pipeline.planner.studies import overridden

named = Pretrained.model_validate
TARGET = {"queries": 10, "tasks": {"certificate": 100, "truth": 20}}
HEADS = [{"kind": "frozen_mean", **TARGET}, {"kind": "tuned_head", **TARGET}]


@pytest.fixture(scope="module")
def factory(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    padded_intents().to_csv(folder / "t.csv", index=False)
    examples = {"path": folder / "t.csv", "label": "intent", "text": "request"}
    encoder = text_model(folder / "model")
    return {"kind": "n_way", "examples": examples, "encoder": encoder, "validation": 0}


def risks(cell, learner):
    return cell.measurements.query("learner == @learner")["value"].to_numpy()


def test_the_loss_is_that_of_the_nearest_example_at_any_origin_and_scale():
    x = np.random.default_rng(0).normal(size=(3, 4, 6))
    unit = np.mean([((a - b) ** 2).sum() for a in x.reshape(-1, 6) for b in x.reshape(-1, 6)])
    losses = [
        np.log(np.exp(logits).sum()) - logits[way]
        for shown, asked, way in np.ndindex(3, 3, 4)
        for logits in [-SHARPNESS * ((x[shown] - x[asked, way]) ** 2).sum(1) / unit]
        if shown != asked
    ]
    assert one_shot_loss(torch.tensor(7 * x + 3)).item() == pytest.approx(np.mean(losses))


def test_the_last_layers_are_whole_blocks_and_all_that_runs_after_them(tmp_path):
    transformers = pytest.importorskip("transformers")
    config = transformers.Dinov2Config(
        hidden_size=8, num_hidden_layers=3, num_attention_heads=2, image_size=8, patch_size=4
    )
    vit, convolutional = transformers.Dinov2Model(config), load(named(resnet(tmp_path)))
    for network, starts in [
        (vit, ("encoder.layer.1.", "encoder.layer.2.", "layernorm.")),
        (convolutional, ("network.layer3.", "network.layer4.")),
    ]:
        found = last_layers(network, lambda run=network: run(torch.ones(1, 3, 8, 8)), 2)
        assert list(found) == [k for k, _ in network.named_parameters() if k.startswith(starts)]
    with pytest.raises(InputError, match="has 3 layers, so 4 cannot be tuned"):
        last_layers(vit, lambda: vit(torch.ones(1, 3, 8, 8)), 4)


class Counted(list):
    """Items that note how many are asked for."""

    asked = 0

    def __getitem__(self, row):
        self.asked += 1
        return super().__getitem__(row)


@pytest.mark.parametrize("make", [text_model, image_model, resnet])
def test_it_returns_all_that_it_changed_and_no_item_sees_its_batch(make, factory, tmp_path):
    encoder = named(make(tmp_path / "model"))
    origin = {"path": class_folders(tmp_path / "images")} if encoder.medium == "image" else None
    examples = read_examples(Examples(**origin or factory["examples"]))
    items, model, fresh = Counted(examples.items()), load(encoder), load(encoder)
    before, state = deepcopy(model.state_dict()), torch.get_rng_state()
    plan = Schedule(layers=1, steps=3, learning_rate=0.01, ways=3, each=2)
    weights = tune(model, items, examples.classes, plan, np.random.default_rng(0), Resumable())
    assert items.asked == 2 + 3 * 6 and torch.equal(state, torch.get_rng_state())
    after = model.state_dict()
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    # A key's bias moves every attention logit alike, so its gradient may be exactly 0.
    assert changed and changed <= weights.keys() and len(weights) - len(changed) <= 1
    set_weights(fresh, weights)
    together = model.features(items[:6])
    alone = np.concatenate([fresh.features([item]) for item in items[:6]])
    assert np.allclose(together, alone, atol=1e-4)


def test_a_lesson_takes_some_classes_and_shuffles_a_share_of_their_labels():
    y, rng = np.arange(2000) % 10, np.random.default_rng(0)
    rows, labels = lesson(FineTunedEncoder(), y, rng)
    assert (rows == np.arange(2000)).all() and (labels == y).all()
    rows, labels = lesson(FineTunedEncoder(classes=4, shuffled=0.5), y, rng)
    assert len(set(y[rows])) == 4 and sorted(labels) == sorted(y[rows])
    assert (labels != y[rows]).mean() == pytest.approx(0.5 * 3 / 4, abs=0.04)
    with pytest.raises(InputError, match="There are 10 source classes"):
        lesson(FineTunedEncoder(classes=11), y, rng)


def test_tuning_helps_on_unseen_classes_and_no_weights_give_the_frozen_errors(factory, tmp_path):
    source = {"kind": "fine_tuned_encoder", "layers": 1, "steps": 30, "learning_rate": 0.02}
    cell = experiment(tmp_path / "tuned", factory, source, *HEADS, replicates=2)
    assert risks(cell, "tuned_head").mean() < 0.7 * risks(cell, "frozen_mean").mean()
    first, second = cell.model.arrays
    assert all(".layer.0." in name for name in first)
    assert any((first[name] != second[name]).any() for name in first)
    cell = experiment(tmp_path / "same", factory, source | {"steps": 1}, *HEADS, model=Model([{}]))
    assert risks(cell, "tuned_head") == pytest.approx(risks(cell, "frozen_mean"))


@pytest.mark.parametrize(
    ("tasks", "source", "message"),
    [
        ({"encoder": None}, {}, "needs the factory n_way, with a pretrained `encoder`"),
        ({}, {"examples": {"dataset": "digits"}}, "leave out `examples` here"),
        ({}, {"layers": 2}, "Lower `layers` to 1"),
        ({}, {"layers": 1, "steps": 3, "learning_rate": 1e30}, "Lower `learning_rate`"),
        ({}, {"layers": 1, "steps": 1, "learning_rate": 1e30}, "Lower `learning_rate`"),
    ],
)
def test_bad_settings(tasks, source, message, factory, tmp_path):
    with pytest.raises(InputError, match=message):
        experiment(tmp_path, factory | tasks, {"kind": "fine_tuned_encoder", **source})


@pytest.mark.parametrize("name", ["tuned_text", "tuned_images"])
def test_the_shipped_studies_run_on_small_encoders(name, tmp_path):
    small = {
        "sentence-transformers/all-MiniLM-L6-v2": text_model(tmp_path / "first", layers=2),
        "intfloat/e5-small-v2": text_model(tmp_path / "second", seed=1),
        "timm/resnet18.a1_in1k": resnet(tmp_path / "resnet"),
        "facebook/dinov2-small": image_model(tmp_path / "vit"),
        "dataset: clinc150": f"path: {tmp_path / 't.csv'}, label: intent, text: request",
    }
    intents().to_csv(tmp_path / "t.csv", index=False)
    text = (REPOSITORY / f"config/studies/{name}.yaml").read_text()
    for real, stand_in in small.items():
        text = text.replace(real, stand_in)
    study = yaml.safe_load(text)
    rows = judge(tmp_path, overridden(study, study["scales"]["smoke"]))
    assert [row["claim"] for row in rows] == list(study["claims"])
    assert "holds in" in rows[0]["evidence"]
    assert len(list(tmp_path.glob("embedding/*.parquet"))) == 2
