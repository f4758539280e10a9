"""The learner of the rival bounds, and the bounds on its sampled means."""

from dataclasses import replace
from math import log

import numpy as np
import pytest
import torch
from gaussian_tasks import gaussian_tasks
from torch import nn

from transferbounds.pac_bayes.certificates import train_posterior
from transferbounds.pac_bayes.input_checks import read_tasks
from transferbounds.pac_bayes.posterior import Prior
from transferbounds.pac_bayes.randomised_learner import RandomisedLearner, head_kl_weight
from transferbounds.pac_bayes.recipe import Recipe
from transferbounds.pac_bayes.rival_evidence import RivalEvidence
from transferbounds.pac_bayes.rival_objectives import RIVAL_OBJECTIVES
from transferbounds.theory.result import Bound
from transferbounds.theory.rivals import RIVALS

LABELS, ROWS = 3, 20


def generator(seed=0):
    return torch.Generator().manual_seed(seed)


def trained_on(name, tasks, **settings):
    recipe = Recipe(labels=LABELS, covers="new", head="learned", learning_rate=0.2, **settings)
    module, data = nn.Linear(8, 2, bias=False), read_tasks(tasks, LABELS)
    trained = train_posterior(module, data, recipe, objective=RIVAL_OBJECTIVES[name])
    return trained, RandomisedLearner.of(trained, RIVAL_OBJECTIVES[name])


@pytest.fixture(scope="module")
def tasks():
    return gaussian_tasks(0, 300, LABELS + ROWS)


@pytest.fixture(scope="module")
def nested(tasks):
    return trained_on("nested_kl", tasks, steps=150)


def test_the_bound_lies_between_the_true_error_and_guessing(nested):
    trained, learner = nested
    bound = learner.evidence(trained, 2, generator()).bound(RIVALS["nested_kl"], 0.05)
    fresh = read_tasks(gaussian_tasks(1, 300, LABELS + ROWS + 20), LABELS)
    truth = learner.new_errors(fresh, ROWS, generator(1)).mean()
    assert truth == pytest.approx(bound.terms["emp"], abs=0.04)
    assert truth < bound.value < 2 / 3
    # One tensor of weights, the heads and the sharpness have a scale each.
    assert bound.terms["kl"] == pytest.approx(float(trained.posterior.shared.kl()) + 3 * log(32))


def test_a_posterior_is_best_for_the_bound_that_trained_it(tasks):
    def bounds_after(name):
        trained, learner = trained_on(name, tasks, steps=150, fixed_scales=True)
        evidence = learner.evidence(trained, 1, generator())
        assert evidence.log_choices == 0
        assert trained.posterior.log_scales.exp().tolist() == [2]
        assert float(learner.scales.sharpness) == pytest.approx(8)
        return {each: evidence.bound(RIVALS[each], 0.05).value for each in RIVALS}

    thrifty, free = bounds_after("pentina_lampert"), bounds_after("nested_kl")
    assert thrifty["pentina_lampert"] < free["pentina_lampert"]
    assert free["nested_kl"] < thrifty["nested_kl"]


def test_every_task_draws_a_network_of_its_own(nested, tasks):
    """With heads that cannot move, copies of one task differ by their networks alone."""
    _, learner = nested
    still = replace(learner, scales=replace(learner.scales, head=torch.tensor(0.0)))
    copies = read_tasks([gaussian_tasks(2, 1, 60)[0]] * 30, LABELS)

    def distinct_errors(deviation):
        prior = Prior(learner.shared.centre, torch.full_like(learner.shared.centre, deviation))
        return len(set(replace(still, shared=prior).new_errors(copies, ROWS, generator())))

    assert distinct_errors(0.0) == 1 and distinct_errors(1.0) > 5


@pytest.mark.parametrize("adapt", ["head", "all"])
def test_a_head_that_overfits_stays_within_its_kl_and_fails_on_fresh_rows(adapt):
    rng = np.random.default_rng(0)
    noise = [(x, np.r_[y[:3], rng.permutation(y[3:])]) for x, y in gaussian_tasks(0, 20, 111)]
    trained, learner = trained_on(
        "nested_kl", [(x[:11], y[:11]) for x, y in noise], steps=0, adapt=adapt
    )
    greedy = replace(learner, kl_weight=0.0, scales=replace(learner.scales, head=torch.tensor(1.0)))
    evidence = greedy.evidence(trained, 1, generator())
    assert 0.1 < evidence.head_kls.min() <= evidence.head_kls.max() <= 8 / 4
    truth = greedy.new_errors(read_tasks(noise, LABELS), 8, generator()).mean()
    assert evidence.errors.mean() < truth == pytest.approx(2 / 3, abs=0.05)


def test_stored_arrays_give_the_same_learner(nested, tasks):
    _, learner = nested
    data = read_tasks(tasks[:10], LABELS)
    restored = RandomisedLearner.from_arrays(nn.Linear(8, 2, bias=False), data.x, learner.arrays())
    first, second = (each.new_errors(data, 10, generator()) for each in (learner, restored))
    assert (first == second).all()


def test_the_rule_takes_the_bounds_own_price_for_a_nat():
    # Pentina and Lampert add a head's KL over √m to its error, which is a mean over m rows.
    assert head_kl_weight(RIVAL_OBJECTIVES["pentina_lampert"], 50, 400, 0.05) == pytest.approx(60)


def inputs_given(evidence, delta):
    calls = []
    evidence.bound(lambda **inputs: calls.append(inputs) or Bound(0.0), delta)
    return calls[0]


def test_the_estimates_cover_their_means_and_all_shares_of_delta_add_up():
    """Tasks differ, and each draw is all or nothing, which is the hardest case for an estimate."""
    rng, chances, delta = np.random.default_rng(0), np.linspace(0, 0.4, 50), 0.5
    misses = np.zeros(2)
    for _ in range(300):
        errors, kls = rng.random((2, 2, 50)) < chances
        given = inputs_given(RivalEvidence(1.0 * errors, 10.0 * kls, 40, 3.0, 2.0), delta)
        misses += [given["task_empirical"][0] < 0.2, given["head_kl"][0] < 2]
    assert (misses / 300 <= delta / 10).all()
    assert (given["kl"], given["tasks"], given["samples"]) == (5, 50, 40)
    assert given["delta"] == pytest.approx(0.8 * delta)
    # With no mistake in 100 draws, the best slope gives this.
    given = inputs_given(RivalEvidence(np.zeros((2, 50)), np.zeros((2, 50)), 40, 0, 0), delta)
    expected = (1 - (delta / 10 / 28) ** (1 / 100)) / (1 - 2**-8)
    assert given["task_empirical"] + given["head_kl"] == pytest.approx([expected, 10 * expected])
