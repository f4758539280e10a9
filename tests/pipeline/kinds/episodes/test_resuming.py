"""A source that is killed again and again ends at the weights of one that never was."""

import numpy as np
import pytest
from stages import learn
from tiny_models import blobs, intents, text_model
from workspace import REPOSITORY

DIGITS = {"examples": {"dataset": "digits", "per_class": 8}, "ways": 2}


def pixels(_):
    return DIGITS, {"kind": "protonet", "channels": [4, 4]}


def inner_loop(_):
    return DIGITS, {"kind": "maml", "channels": [4]}


def dropout(folder):
    blobs().to_csv(folder / "t.csv", index=False)
    module = {"file": REPOSITORY / "docs/examples/my_network.py", "name": "Gated"}
    source = {"kind": "anil", "module": module | {"arguments": {"width": 6}}}
    return {"examples": {"path": folder / "t.csv", "label": "kind"}}, source


def encoder(folder):
    intents().to_csv(folder / "t.csv", index=False)
    examples = {"path": folder / "t.csv", "label": "intent", "text": "request"}
    factory = {"examples": examples, "encoder": text_model(folder / "model")}
    return factory, {"kind": "fine_tuned_encoder", "layers": 1}


@pytest.mark.parametrize("make", [pixels, inner_loop, dropout, encoder])
def test_the_same_weights(make, fuse, tmp_path):
    factory, source = make(tmp_path)
    factory, source = {"kind": "n_way", "tasks": 1, **factory}, source | {"steps": 6}
    whole = learn(tmp_path / "whole", factory, source, 2)
    # Two replicates save before each step but their first, so the fourth attempt ends.
    for _ in range(3):
        fuse.left = 3
        with pytest.raises(fuse.Killed):
            learn(tmp_path, factory, source, 2, checkpoint_seconds=0)
    fuse.left = 3
    resumed = learn(tmp_path, factory, source, 2, checkpoint_seconds=0)
    np.testing.assert_equal([*map(dict, resumed.arrays)], [*map(dict, whole.arrays)])
    assert resumed.meta == whole.meta
