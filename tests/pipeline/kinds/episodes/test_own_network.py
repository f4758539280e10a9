"""A user's `nn.Module` as a study's network."""

import shutil
import sys

import numpy as np
import pytest
import torch
from plugins import last_jobs, run, write
from tiny_models import blobs
from workspace import REPOSITORY, write_study

from transferbounds import InputError, load
from transferbounds.core.artifacts.arrays import read_model
from transferbounds.learners.episodic.catalogue import restore


def study(folder, kind="protonet", steps=2, **module):
    blobs().to_csv(folder / "t.csv", index=False)
    tasks = {"validation": 0, "certificate": 0, "truth": 50}
    document = {
        "question": "Does it run?",
        "factory": {"kind": "n_way", "examples": {"path": "t.csv", "label": "kind"}, "tasks": 1},
        "source": {"kind": kind, "steps": steps, "learning_rate": 0.03, "ways": 8},
        "target": {"kinds": ["adapted"], "queries": 20, "tasks": tasks},
        "replicates": 1,
        "figure": {"kind": "curves", "x": "labels"},
    }
    document["source"]["module"] = {"file": "nets/net.py", "name": "net"} | module
    write_study(folder, "mine", document)


@pytest.mark.parametrize("kind", ["protonet", "anil", "maml"])
def test_the_example_learns_and_its_dropout_follows_the_seed(here, kind):
    write(here, "nets/net.py", (REPOSITORY / "docs/examples/my_network.py").read_text())
    study(here, kind, steps=1, name="Gated", arguments={"width": 6})
    untrained = load(run(last_jobs()))["value"].mean()
    study(here, kind, steps=40, name="Gated", arguments={"width": 6})
    source, target = last_jobs()
    state = torch.get_rng_state()
    assert load(run([target]))["value"].mean() < untrained - 0.04
    assert (torch.get_rng_state() == state).all()
    (first,) = read_model(source.path).arrays
    assert first["weights.backbone.body.both.2.weight"].shape == (12, 8)
    source.path.unlink()
    torch.rand(1)
    np.testing.assert_equal(dict(read_model(run([source])).arrays[0]), dict(first))
    with pytest.raises(InputError, match="Name it as `module`"):
        restore(kind, first)


def test_its_file_and_what_that_imports_are_keyed_but_not_its_place(here):
    def keys(head="", units=3):
        code = f"{head}from torch import nn\nimport sizes\nnet = lambda: nn.Linear(8, sizes.UNITS)"
        write(here, "nets/net.py", code)
        write(here, "nets/sizes.py", f"UNITS = {units}")
        return {job.key for job in last_jobs()}

    study(here)
    first = keys()
    assert len(first | keys(head="import math\n") | keys(units=4)) == 6 and keys() == first
    run(last_jobs()[:1])
    assert "sizes" not in sys.modules
    shutil.move(here / "nets", here / "moved")
    study(here, file="moved/net.py")
    assert {job.key for job in last_jobs()} == first
    assert len(load(run(last_jobs()))) == 50


@pytest.mark.parametrize(
    ("code", "module", "message"),
    [
        ("Net = nn.Identity", {}, "no class or function 'net'.*Net"),
        ("net = lambda: 3", {}, "gave int"),
        ("net = lambda: nn.Linear(8, 4)", {"arguments": {"depth": 2}}, "'depth'.*module.arguments"),
        ("net = lambda: nn.Linear(5, 4)", {}, r"must take float32 of shape \(rows, 8\)"),
        ("net = lambda: nn.Linear(8, 1)", {}, "two or more values for each row"),
        ("net = lambda: nn.LSTM(8, 4)", {}, "must return one tensor"),
        ("net = nn.Identity", {}, "no weights to train"),
        ("net = lambda: 1 / 0", {}, "net.py, line 2: ZeroDivisionError"),
        ("def net(:", {}, "net.py, line 2"),
        ("", {"file": "t.csv"}, "not a Python file"),
        (
            "net = lambda: nn.Sequential(nn.Linear(8, 4), "
            "nn.BatchNorm1d(4, track_running_stats=False))",
            {},
            "depends on the other rows",
        ),
    ],
)
def test_a_wrong_network_is_refused(here, code, module, message):
    write(here, "nets/net.py", f"from torch import nn\n{code}")
    study(here, **module)
    with pytest.raises(InputError, match=message):
        run(last_jobs())


SEQUENCES = """
from torch import nn
class net(nn.Module):
    def __init__(self):
        super().__init__()
        self.attend = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)
        self.recur = nn.LSTM(4, 4, batch_first=True)
    def forward(self, x):
        return self.recur(self.attend(x.unflatten(1, (2, 4))))[0]
"""


@pytest.mark.parametrize("kind", ["protonet", "anil", "maml"])
def test_attention_and_recurrent_layers_work(here, kind):
    write(here, "nets/net.py", SEQUENCES)
    study(here, kind)
    assert load(run(last_jobs()))["value"].mean() < 0.78


def test_maml_runs_a_users_network_without_cudnn(here):
    """On a GPU, cuDNN's recurrent layers have no backward pass in evaluation mode."""
    check = "assert not (torch.is_grad_enabled() and torch.backends.cudnn.enabled)"
    code = SEQUENCES.replace("        return self", f"        {check}\n        return self")
    write(here, "nets/net.py", f"import torch{code}")
    study(here, "maml")
    assert len(load(run(last_jobs()))) and torch.backends.cudnn.enabled
