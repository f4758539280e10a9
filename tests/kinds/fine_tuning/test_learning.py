"""Networks and solvers, against independent implementations."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.nn.functional import softplus

from transferbounds.kinds.fine_tuning.descent import descend
from transferbounds.kinds.fine_tuning.joint import Block, JointTrainer
from transferbounds.kinds.fine_tuning.logistic import fit_heads
from transferbounds.kinds.fine_tuning.specs import JointSchedule
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.batched import forward, joined, split, tensor
from transferbounds.numerics.layout import initial_weights, layout_of


def plain_network(layout, matrices):
    """The same network from torch's own layers."""
    modules = []
    for layer, matrix in zip(layout.layers, map(torch.tensor, matrices), strict=True):
        if layer.image:
            module = nn.Conv2d(layer.fan_in // 9, layer.units, 3, 1 if layer.max_pooling else 2, 1)
            module.weight.data = matrix[:-1].view(3, 3, -1, layer.units).permute(3, 2, 0, 1).clone()
        else:
            module = nn.Linear(layer.fan_in, layer.units)
            module.weight.data = matrix[:-1].T.clone()
        module.bias.data = matrix[-1].clone()
        modules.append(module)

    def run(x):
        for layer, module in zip(layout.layers, modules, strict=True):
            if layer.image:
                maps = module(x.view(len(x), *layer.image, -1).permute(0, 3, 1, 2))
                maps = nn.MaxPool2d(2, ceil_mode=True)(maps) if layer.max_pooling else maps
                x = maps.permute(0, 2, 3, 1).flatten(1)
            else:
                x = module(x)
            x = x if module is modules[-1] else getattr(torch, layout.activation)(x)
        return x[:, 0]

    return modules, run


@pytest.mark.parametrize("groups", [1, 2, 4])
@pytest.mark.parametrize(
    "network",
    [
        Network(hidden=(5, 3), activation="tanh"),
        Network(hidden=(4,), channels=(2, 3)),
        Network(hidden=(), channels=(2, 3), max_pooling=True),
    ],
)
def test_batched_networks_equal_a_loop(network, groups):
    rng = np.random.default_rng(0)
    layout = layout_of(network, {"inputs": 35, "image": (5, 7)})
    each = [[w + 0.1 for w in initial_weights(layout, rng)] for _ in range(groups)]
    weights = [split(tensor(np.stack(matrices), "cpu")) for matrices in zip(*each, strict=True)]
    x = tensor(rng.standard_normal((4, 6, 35)), "cpu")
    expected = [plain_network(layout, each[task * groups // 4])[1](x[task]) for task in range(4)]
    scores = forward(x, layout.layers, weights, layout.activation)[..., 0]
    torch.testing.assert_close(scores, torch.stack(expected).detach())


def test_sign_units_give_true_signs_with_or_without_gradients():
    layout = layout_of(Network(hidden=(1,), activation="sign"), {"inputs": 1})
    x = torch.tensor([[[-1e-6], [0.0], [1e-6]]])
    for learning in (False, True):
        weights = [(torch.ones(1, 1, 1, requires_grad=learning), torch.zeros(1, 1, 1))] * 2
        assert forward(x, layout.layers, weights, "sign").flatten().tolist() == [-1, 1, 1]


def test_weights_are_counted_by_layer_and_by_edge():
    whole = layout_of(Network(hidden=(3, 2), shared_layers=1), {"inputs": 4})
    assert (whole.shared_weights, whole.head_weights, whole.whole_layers) == (15, 11, True)
    edges = layout_of(
        Network(hidden=(3,), shared_layers=0, shared_edges=[(0, 4, 2)]), {"inputs": 4}
    )
    assert (edges.shared_weights, edges.trunk, edges.whole_layers) == (1, 0, False)


def test_batched_descent_equals_a_loop_and_holds_what_it_must():
    rng = np.random.default_rng(1)
    layout = layout_of(Network(hidden=(4,), activation="tanh"), {"inputs": 3})
    start = initial_weights(layout, rng)
    x, y = tensor(rng.standard_normal((3, 8, 3)), "cpu"), tensor(rng.choice([-1, 1], (3, 8)), "cpu")
    first = [split(tensor(matrix[None], "cpu")) for matrix in start]
    (fitted,) = descend(x, y, layout.layers, first, "tanh", [0.01, 0.1], [None] * 2, [5], 8)
    for task in range(3):
        modules, run = plain_network(layout, start)
        groups = [
            {"params": m.parameters(), "lr": r} for m, r in zip(modules, (0.01, 0.1), strict=True)
        ]
        optimiser = torch.optim.Adam(groups)
        for _ in range(5):
            optimiser.zero_grad()
            softplus(-y[task] * run(x[task])).sum().backward()
            optimiser.step()
        for module, (weight, _) in zip(modules, fitted, strict=True):
            torch.testing.assert_close(weight[task], module.weight.T)
    mask = rng.random(start[0].shape) < 0.5
    held = [split(torch.tensor(mask[None])), None]
    (fitted,) = descend(x, y, layout.layers, first, "tanh", [0.01, 0.1], held, [5], 8)
    assert ((joined(fitted[0]) == start[0]) == mask).all()


@pytest.mark.parametrize(
    ("tasks", "labels", "features"),
    [(70, 20, 16), (3, 20, 16), (3, 10, 40), (70, 60, 5), (3, 40, 50)],
)
def test_logistic_heads_equal_scikit_learn(tasks, labels, features):
    rng = np.random.default_rng(2)
    x, y = rng.standard_normal((tasks, labels, features)), rng.choice([-1.0, 1.0], (tasks, labels))
    heads = fit_heads(torch.tensor(x), torch.tensor(y), 0.5, tolerance=1e-10).numpy()
    for task in range(3):
        peer = LogisticRegression(C=2, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
        assert heads[task] == pytest.approx(peer.fit(x[task], y[task]).coef_[0], abs=1e-7)


@given(
    st.integers(1, 40), st.integers(1, 20), st.integers(-3, 1), st.integers(-1, 2), st.booleans()
)
def test_logistic_heads_are_stationary_on_awkward_tasks(
    labels, features, penalty, scale, one_class
):
    rng = np.random.default_rng([labels, features])
    x = torch.tensor(rng.exponential(10.0**scale, (64, labels, features)))
    y = torch.tensor(rng.choice([1.0, 1.0 if one_class else -1.0], (64, labels)))
    heads = fit_heads(x, y, 10.0**penalty, tolerance=1e-12).requires_grad_()
    loss = (
        softplus(-y * (x @ heads[..., None])[..., 0]).sum() + 10.0**penalty * (heads**2).sum() / 2
    )
    assert torch.autograd.grad(loss, heads)[0].abs().max() < 1e-4 * 10.0**scale


def test_a_head_does_not_depend_on_the_other_tasks():
    rng = np.random.default_rng(3)
    x, y = (
        tensor(rng.standard_normal((64, 9, 6)), "cpu"),
        tensor(rng.choice([-1, 1], (64, 9)), "cpu"),
    )
    harder = torch.cat([x[:1], 50 * x[1:]])
    assert torch.equal(fit_heads(x, y, 0.1)[0], fit_heads(harder, y, 0.1)[0])


@pytest.mark.parametrize("rows", [6, 18, 500], ids=["all scored", "embedded once", "gathered"])
def test_training_on_rows_of_a_pool_equals_training_on_their_copies(rows):
    rng = np.random.default_rng(0)
    layout = layout_of(Network(hidden=(12, 2), activation="tanh"), {"inputs": 3})
    pool, starts = rng.standard_normal((rows, 3)), [initial_weights(layout, rng) for _ in "ab"]
    picks, y = rng.integers(rows, size=(10, 4)), tensor(rng.choice([-1, 1], (10, 4)), "cpu")
    found = []
    for table, stored in ((pool, torch.tensor(picks).int()), (None, tensor(pool[picks], "cpu"))):
        trainer = JointTrainer(layout, starts, [5], JointSchedule(steps=8), table, "cpu")
        for _ in range(8):
            trainer.step(Block(stored, y))
        found.append(trainer.losses)
    assert (found[0][-1] < found[0][0]).all()
    torch.testing.assert_close(*found)
