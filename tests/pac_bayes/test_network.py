"""Modules on which no bound would hold are refused, and a fresh prior keeps nothing."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from transferbounds import InputError
from transferbounds.pac_bayes.certificates import certify, train_posterior
from transferbounds.pac_bayes.input_checks import read_tasks
from transferbounds.pac_bayes.network import forget, state_of
from transferbounds.pac_bayes.recipe import Recipe
from transferbounds.pac_bayes.smooth_convnet import SmoothConvNet

ROWS = np.random.default_rng(0).normal(size=(40, 4))


def certified(module, x=ROWS, tokens=False, **recipe):
    data = read_tasks([(x, np.arange(len(x)) % 2)], 4, tokens)
    return certify(train_posterior(module, data, Recipe(labels=4, steps=3, draws=1, **recipe)))


class After(nn.Module):
    """A linear layer, and then a function of this module and the layer's output."""

    def __init__(self, then, **state):
        super().__init__()
        self.layer, self.then = nn.Linear(4, 3), then
        for name, value in state.items():
            is_buffer = name.endswith("buffer")
            self.register_buffer(name, value) if is_buffer else setattr(self, name, value)

    def forward(self, x):
        return self.then(self, self.layer(x))


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (
            nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3, track_running_stats=False)),
            "other rows",
        ),
        (After(lambda _, h: h - 0.1 * h.mean(0)), "other rows"),
        (After(lambda _, h: h + torch.arange(len(h))[:, None]), "other rows"),
        (After(lambda _, h: functional.dropout(h, 0.3)), "vary by chance"),
        (After(lambda _, h: -h if torch.rand(()) < 1e-3 else h), "vary by chance"),
        (After(lambda s, h: h + s.buffer.add_(1e-9), buffer=torch.zeros(())), "changes 'buffer'"),
        (After(lambda _, h: h / 0), "NaN or infinite"),
        (After(lambda _, h: (h, h)), "one tensor"),
        (nn.Linear(5, 3), r"failed on a batch of shape \(4, 4\)"),
        (nn.Linear(4, 3).requires_grad_(False), "no weights to train"),
        (nn.Linear, "must be a torch.nn.Module"),
    ],
)
def test_a_module_that_is_no_fixed_function_of_one_row_is_refused(module, message):
    with pytest.raises(InputError, match=message):
        certified(module, prior="given")


def test_rows_that_touch_only_once_a_gate_has_opened_are_refused():
    gated = After(lambda s, h: h + s.gate * h.mean(0), gate=nn.Parameter(torch.zeros(3)))
    with pytest.raises(InputError, match="other rows"):
        certified(gated, prior="given")


def test_training_changes_no_buffer_and_leaves_the_users_module_alone():
    module = nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3), nn.Dropout(0.5))
    module(torch.tensor(ROWS).float())
    before = {name: tensor.clone() for name, tensor in state_of(module).items()}
    random_state = torch.get_rng_state()
    found = certified(module, prior="given").classifier.module
    assert all(torch.equal(buffer, before[name]) for name, buffer in found.named_buffers())
    assert all(torch.equal(tensor, before[name]) for name, tensor in state_of(module).items())
    assert module.training and not found.training
    assert torch.equal(random_state, torch.get_rng_state())


@pytest.mark.parametrize("prior", ["random", "learned"])
def test_a_fresh_prior_keeps_nothing_of_the_modules_state(prior):
    found = []
    for fill in (1, 2):
        frozen = nn.Linear(4, 4).requires_grad_(False)
        bare = After(lambda s, h: h + s.shift, shift=nn.Parameter(torch.zeros(3)))
        module = nn.Sequential(frozen, nn.BatchNorm1d(4), bare)
        for tensor in state_of(module).values():
            tensor.data.fill_(fill)
        found.append(state_of(certified(module, prior=prior).classifier.module))
    assert all(torch.equal(found[0][name], found[1][name]) for name in found[0])


@pytest.mark.parametrize(
    "state",
    [
        {"buffer": torch.ones(3)},
        {"frozen": nn.Parameter(torch.ones(3), requires_grad=False)},
        {"plain": torch.ones(3)},
        {"hidden": [nn.Linear(3, 3)]},
        {"table": {"mean": np.ones(3)}},
    ],
)
def test_state_that_cannot_be_reset_is_refused(state):
    with pytest.raises(InputError, match=f"'{next(iter(state))}' of the network cannot be reset"):
        forget(After(lambda _, h: h, **state), seed=0)


class Reader(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.lstm = nn.Embedding(50, 4), nn.LSTM(4, 4, batch_first=True)
        self.attention = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)
        self.back = nn.Linear(4, 50, bias=False)
        self.back.weight = self.words.weight

    def forward(self, x):
        return self.back(self.attention(self.lstm(self.words(x))[0]).mean(1))


def test_tokens_tied_weights_attention_lazy_layers_and_images_are_taken():
    rng = np.random.default_rng(0)
    assert certified(Reader(), rng.integers(50, size=(20, 6)), tokens=True).evidence.rows == [16]
    lazy = nn.Sequential(nn.ReLU(inplace=True), nn.LazyLinear(3))
    assert certified(lazy).classifier.module[1].weight.shape == (3, 4)
    images = rng.random((12, 3, 32, 32))
    assert certified(SmoothConvNet((2, 3), colours=3), images).evidence.rows == [8]
