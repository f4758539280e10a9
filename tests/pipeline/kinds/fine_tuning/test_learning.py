"""The solvers, against independent implementations."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from plain_network import plain_network
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import softplus

from transferbounds.numerics.architecture import Network
from transferbounds.numerics.batched import joined, split, tensor
from transferbounds.numerics.layout import initial_weights, layout_of
from transferbounds.pipeline.kinds.fine_tuning.descent import descend
from transferbounds.pipeline.kinds.fine_tuning.joint import Block, JointTrainer
from transferbounds.pipeline.kinds.fine_tuning.logistic import fit_heads
from transferbounds.pipeline.kinds.fine_tuning.specs import JointSchedule


def test_batched_descent_equals_a_loop_and_holds_what_it_must():
    rng = np.random.default_rng(1)
    layout = layout_of(Network(hidden=(4,), activation="tanh"), {"inputs": 3})
    start = initial_weights(layout, rng)
    x, y = tensor(rng.standard_normal((3, 8, 3)), "cpu"), tensor(rng.choice([-1, 1], (3, 8)), "cpu")
    first = [split(tensor(matrix[None], "cpu")) for matrix in start]
    settings = {"activation": "tanh", "rates": [0.01, 0.1], "stops": [5], "batch": 8}
    (fitted,) = descend(x, y, layout.layers, first, frozen=[None] * 2, **settings)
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
    (fitted,) = descend(x, y, layout.layers, first, frozen=held, **settings)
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
