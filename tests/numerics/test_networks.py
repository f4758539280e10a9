"""Batched networks, against torch's own layers."""

import numpy as np
import pytest
import torch
from plain_network import plain_network

from transferbounds.numerics.architecture import Network
from transferbounds.numerics.batched import forward, split, tensor
from transferbounds.numerics.layout import initial_weights, layout_of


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
