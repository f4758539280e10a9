"""The Gibbs loss against networks whose weights are really drawn."""

from itertools import pairwise

import numpy as np
import pytest
import torch

from transferbounds.pipeline.kinds.pac_bayes.gibbs import GibbsNetwork

DRAWS = 40_000
ACTIVATIONS = {"sign": np.sign, "tanh": np.tanh, "relu": lambda sums: np.maximum(sums, 0)}


def problem(hidden):
    rng = np.random.default_rng(0)
    means = [1.5 * rng.normal(size=(i + 1, o)) for i, o in pairwise([3, *hidden, 1])]
    return means, rng.normal(size=(5, 3)), rng.choice([-1.0, 1.0], 5)


def brute_force(network, means, x, y):
    rng, values = np.random.default_rng(1), x
    for mean in means:
        weights = mean + network.noise * rng.normal(size=(DRAWS, *mean.shape))
        sums = values @ weights[:, :-1] + weights[:, -1:]
        values = ACTIVATIONS[network.activation](sums)
    if network.clip is None:
        return (np.sign(sums[..., 0]) != y).mean(0)
    return np.minimum(1, ((sums[..., 0] - y) / network.clip) ** 2).mean(0)


def batched(array):
    return torch.tensor(array)[None, None]


@pytest.mark.parametrize("units", [1, 3, 6])
def test_exact_loss_is_the_error_of_drawn_networks(units):
    network = GibbsNetwork("sign", noise=0.7)
    means, x, y = problem([units])
    exact = network.exact_loss([batched(mean) for mean in means], batched(x), batched(y))
    np.testing.assert_allclose(exact[0, 0], brute_force(network, means, x, y), atol=0.01)


@pytest.mark.parametrize(
    "network",
    [
        GibbsNetwork("sign"),
        GibbsNetwork("tanh", noise=0.5),
        GibbsNetwork("relu"),
        GibbsNetwork("sign", noise=0.5, clip=4.0),
    ],
)
def test_sampled_loss_is_unbiased_in_deep_networks(network):
    means, x, y = problem([4, 3])
    sampled = network.sampled_loss(
        [batched(mean) for mean in means],
        batched(x).expand(1, DRAWS, -1, -1),
        batched(y),
        torch.Generator().manual_seed(0),
    )
    assert sampled.min() >= 0 and sampled.max() <= 1
    np.testing.assert_allclose(sampled[0].mean(0), brute_force(network, means, x, y), atol=0.012)


def test_only_one_narrow_sign_layer_is_exact():
    assert GibbsNetwork("sign").is_exact([6])
    assert not GibbsNetwork("sign").is_exact([7])
    assert not GibbsNetwork("sign").is_exact([2, 2])
    assert not GibbsNetwork("tanh").is_exact([2])
    assert not GibbsNetwork("sign", clip=1.0).is_exact([2])
