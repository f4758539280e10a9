"""Gaussians, priors and objectives against values computed in another way."""

import math

import numpy as np
import pytest
import torch
from torch import nn
from torch.distributions import Normal, kl_divergence

from transferbounds.pac_bayes import objectives
from transferbounds.pac_bayes.input_checks import read_tasks
from transferbounds.pac_bayes.network import Network
from transferbounds.pac_bayes.posterior import Gaussian, Posterior, Prior
from transferbounds.pac_bayes.recipe import Recipe
from transferbounds.theory import pac_bayes_networks as theory


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


@pytest.fixture
def posterior():
    data = read_tasks([(torch.randn(8, 3, generator=seeded()), [0, 1] * 4)] * 3, labels=2)
    network = Network(nn.Linear(3, 2), data.x)
    prior = Prior.around(torch.randn(8, generator=seeded(1)), network, 0.3)
    found = Posterior(network, prior, data, Recipe(labels=2, head="learned", adapt="all"))
    for tensor in (*found.shared.tensors(), *found.offsets.tensors()):
        tensor.normal_(0, 0.5, generator=seeded(tensor.numel() + int(tensor is found.shared.mean)))
    found.freeze()
    return found


def test_the_log_ratio_is_that_of_the_densities_at_the_drawn_weights(posterior):
    draw, transferred = posterior.draw(seeded()), posterior.as_prior()
    prior = Normal(posterior.prior.centre, posterior.deviation())
    own = Normal(transferred.centre, transferred.deviation)
    expected = (own.log_prob(draw.weights) - prior.log_prob(draw.weights)).sum()
    assert draw.log_ratio == pytest.approx(float(expected), abs=1e-4)
    assert float(posterior.shared.kl()) == pytest.approx(float(kl_divergence(own, prior).sum()))
    heads = Normal(posterior.offsets.mean, posterior.offsets.log_deviation.exp())
    expected = (heads.log_prob(draw.offsets) - Normal(0, 1).log_prob(draw.offsets)).sum(1)
    assert draw.head_log_ratios.tolist() == pytest.approx(expected.tolist(), abs=1e-4)


def test_the_mean_log_ratio_is_the_kl():
    many = Gaussian(torch.full((20_000, 2), 0.7), torch.full((20_000, 2), -0.5))
    assert float(many.draw(seeded())[1].mean()) == pytest.approx(float(many.kl()[0]), abs=0.02)


def test_the_gradient_by_hand_is_autograds(posterior):
    mean, log_deviation = (t.clone().requires_grad_() for t in posterior.shared.tensors())
    (3 * kl_divergence(Normal(mean, log_deviation.exp()), Normal(0, 1)).sum()).backward()
    posterior.shared.add_kl_gradient(3.0)
    assert torch.allclose(posterior.shared.mean.grad, mean.grad)
    assert torch.allclose(posterior.shared.log_deviation.grad, log_deviation.grad, atol=1e-6)


def test_the_chain_rule_by_hand_is_autograds(posterior):
    noise = torch.randn(8, generator=seeded(2))
    moving = [each.requires_grad_() for each in (*posterior.shared.tensors(), posterior.log_scales)]

    def loss(weights):
        return (weights + posterior.offset_scales().weights).sin().sum()

    kl = kl_divergence(Normal(moving[0], moving[1].exp()), Normal(0, 1)).sum()
    total = loss(posterior.weights(posterior.shared.at(noise))) + 0.3 * kl
    expected = torch.autograd.grad(total, moving)
    with posterior.training_weights(noise, price=0.3) as weights:
        loss(weights).backward()
    for tensor, gradient in zip(moving, expected, strict=True):
        assert torch.allclose(tensor.grad, gradient, atol=1e-6)


def test_every_scale_ends_on_the_grid_that_is_paid_for(posterior):
    posterior.log_scales.copy_(torch.tensor([-50.0, 50.0]))
    posterior.freeze()
    assert (2 * posterior.log_scales / math.log(2)).tolist() == pytest.approx([-22, 9])
    # The weight and the bias, the head and the adaptation.
    assert posterior.choices == 32**4


def test_the_objectives_equal_the_reported_bounds():
    sizes = {"tasks": 500, "delta": 0.05}
    error, kl, heads = (torch.tensor(each, dtype=torch.float64) for each in (0.1, 40, [2] * 500))
    given = {"empirical": error, "kl": kl, "head_kl": heads, **sizes}
    seen = theory.seen_tasks(errors=[0.1] * 500, rows=[60] * 500, kl=1040, delta=0.05)
    assert float(objectives.seen_tasks(rows=60, **given)) == pytest.approx(seen.value)
    new = theory.new_task(errors=np.arange(500) < 50, kl=40, delta=0.05)
    assert float(objectives.new_task(rows=1, **given)) == pytest.approx(new.value)
    # With many rows a task's loss has almost no spread.
    learned = theory.new_task_learned_head(
        errors=np.full((500, 1), 0.1),
        head_log_ratios=np.full((500, 1), 2.0),
        rows=5000,
        kl=40,
        delta=0.05,
    )
    found = objectives.new_task_learned_head(rows=5000, **given)
    assert float(found) == pytest.approx(learned.value, rel=1e-3)
