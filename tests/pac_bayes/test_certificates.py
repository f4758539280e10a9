"""Certificates beside the truth: over redraws, on random labels, and with planted errors."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from gaussian_tasks import gaussian_tasks, task_centres, task_rows
from torch import nn

from transferbounds import InputError
from transferbounds.pac_bayes.certificates import certify, train_posterior
from transferbounds.pac_bayes.input_checks import read_tasks
from transferbounds.pac_bayes.recipe import Recipe
from transferbounds.pac_bayes.task_data import dealt

STATEMENTS = [
    {"covers": "seen"},
    {"covers": "seen", "head": "learned"},
    {"covers": "new", "dealings": 4},
    {"covers": "new", "head": "learned"},
]


def named(statement):
    return "-".join(map(str, statement.values()))


def certified(tasks, seed=0, objective=None, device="cpu", **settings):
    recipe = Recipe(**{"labels": 3, "steps": 60, "draws": 2, "learning_rate": 0.2} | settings)
    module, data = nn.Linear(tasks[0][0].shape[1], 2, bias=False), read_tasks(tasks, recipe.labels)
    trained = train_posterior(module, data, recipe, seed=seed, objective=objective, device=device)
    return certify(trained, seed=seed)


def error_of(classifier, support, fresh):
    return np.mean(classifier.predict(*support, fresh[0]) != fresh[1])


def ignoring_the_kl(*, empirical, kl, head_kl, tasks, rows, delta):
    return empirical + 1e-9 * kl


@pytest.mark.parametrize("adapt", ["means", "head", "all"])
def test_the_estimate_is_the_stored_classifiers_error_on_the_scored_rows_alone(adapt):
    """Tasks differ in size and in classes, and one has a class that its support lacks."""
    tasks = gaussian_tasks(0, 2, 40) + gaussian_tasks(1, 1, 25, classes=2)
    tasks[2][1][-3:] = 7
    head = {} if adapt == "means" else {"head": "learned", "adapt": adapt}
    found = certified(tasks, **head)
    errors = [error_of(found.classifier, (x[:3], y[:3]), (x[3:], y[3:])) for x, y in tasks]
    assert found.evidence.errors.tolist() == pytest.approx(errors)
    assert found.evidence.rows.tolist() == [37, 37, 22] and errors[2] >= 3 / 22


def test_class_means_agree_with_numpy():
    ((x, y),) = gaussian_tasks(0, 1, 200)
    found = certified([(x, y)], labels=12)
    features = x @ found.classifier.module.weight.detach().numpy().T
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    means = np.array([features[:12][y[:12] == each].mean(0) for each in range(3)])
    answers = (features[12:] @ means.T / np.linalg.norm(means, axis=1)).argmax(1)
    assert found.evidence.errors[0] == pytest.approx(np.mean(answers != y[12:]))


def test_every_choice_is_paid_for():
    data, recipe = read_tasks(gaussian_tasks(0, 2, 30), 3), Recipe(labels=3, steps=2, draws=5)
    found = certify(train_posterior(nn.Linear(8, 2), data, recipe), choices=3).evidence
    assert found.log_choices == pytest.approx(np.log(5 * 3 * 32**2))
    terms = found.bound("seen", 0.05).terms
    assert terms["kl"] == pytest.approx(found.log_ratio + found.log_choices)


@pytest.mark.parametrize("covers", ["seen", "new"])
def test_a_learned_prior_depends_on_no_scored_row_and_its_rows_are_not_counted(covers):
    data = read_tasks(gaussian_tasks(0, 6, 23), 3)
    recipe = Recipe(labels=3, steps=5, prior="learned", covers=covers)
    first = train_posterior(nn.Linear(8, 2), data, recipe)
    assert int(first.scored.scored.sum()) == 60
    scored = torch.cat([block.rows[:, 3:].flatten() for block in first.scored.blocks()])
    changed = replace(data, x=data.x.index_fill(0, scored, 1.0))
    second = train_posterior(nn.Linear(8, 2), changed, recipe)
    assert torch.equal(first.posterior.prior.centre, second.posterior.prior.centre)
    assert not torch.equal(first.posterior.shared.mean, second.posterior.shared.mean)


def test_dealing_keeps_every_row_in_its_class_and_task():
    y = torch.tensor([[0, 1, 2, 0, 1, 2], [0, 1, 1, -1, -2, -2]]).repeat(200, 1)
    order = dealt(y, torch.Generator().manual_seed(0))
    assert torch.equal(y.gather(1, order), y)
    assert torch.equal(order.sort(1).values, torch.arange(6).expand(400, -1))
    assert len(order[::2].unique(dim=0)) == 8


@pytest.mark.parametrize("statement", [*STATEMENTS, {"head": "learned", "adapt": "all"}], ids=named)
def test_random_labels_are_never_certified_and_a_dropped_kl_would_be_caught(statement):
    """Training is told to overfit. The true error is 1/2 whatever it does."""
    rng, new = np.random.default_rng(0), statement.get("covers") == "new"
    count, rows = (80, 10) if new else (2, 60)
    tasks = [(rng.normal(size=(rows, 1500)), np.arange(rows) % 2) for _ in range(count)]
    found = certified(tasks, objective=ignoring_the_kl, labels=2, batch=800, **statement).evidence
    covers = statement.get("covers", "seen")
    assert found.bound(covers, 0.05).value > 0.5
    planted = replace(found, log_ratio=0.0, log_choices=0.0, head_log_ratios=0 * found.errors)
    assert planted.bound(covers, 0.05).value < 0.5


def test_a_scored_support_row_or_a_row_used_twice_would_break_the_bound():
    """So these mistakes are ones that the test of coverage can see."""
    rng = np.random.default_rng(0)
    tasks = [(rng.normal(size=(4, 8)), np.arange(4) % 2) for _ in range(300)]
    honest = certified(tasks, labels=2, steps=0, covers="new").evidence
    assert honest.bound("new", 0.05).value > 0.5
    support_scored = [(np.r_[x[:2], x], np.r_[y[:2], y]) for x, y in tasks]
    used_twice = tasks[:3] * 100
    for planted, steps in ((support_scored, 0), (used_twice, 60)):
        found = certified(planted, labels=2, steps=steps, covers="new").evidence
        assert found.bound("new", 0.05).value < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("statement", STATEMENTS, ids=named)
def test_coverage_over_200_redraws(statement):
    covers, rng = statement["covers"], np.random.default_rng(0)
    count, rows = (150, 13) if covers == "new" else (4, 300)
    centres = [task_centres(rng) for _ in range(count)]
    new_tasks = read_tasks(gaussian_tasks(1000, 300, 33), 3)
    truths, bounds = [], []
    for redraw in range(200):
        if covers == "new":
            centres = [task_centres(rng) for _ in range(count)]
        tasks = [task_rows(rng, each, rows) for each in centres]
        found = certified(tasks, seed=redraw, steps=26, learning_rate=0.3, **statement)
        bounds.append(found.evidence.bound(covers, 0.05).value)
        if covers == "new":
            truths.append(found.classifier.errors(new_tasks, learn_from=rows - 3).mean())
        else:
            fresh = [task_rows(rng, each, 2000) for each in centres]
            supports = [(x[:3], y[:3]) for x, y in tasks]
            truths.append(np.mean([*map(partial(error_of, found.classifier), supports, fresh)]))
    assert np.mean(np.less(bounds, truths)) <= 0.05
    # Guessing errs on 2/3, so these bounds say something.
    assert np.mean(bounds) < 0.6


def test_a_short_run_also_prices_the_kl():
    data = read_tasks(gaussian_tasks(0, 40, 13), 3)
    recipe = Recipe(labels=3, covers="new", prior="given", steps=24)
    free, priced = (
        train_posterior(nn.Linear(8, 100), data, recipe, objective=objective).posterior.shared.kl()
        for objective in (ignoring_the_kl, None)
    )
    assert priced < free / 4


def test_an_objective_steers_training():
    def dear(*, empirical, kl, head_kl, tasks, rows, delta):
        return empirical + kl + head_kl.sum()

    tasks = gaussian_tasks(0, 4, 100)
    cheap, costly = (certified(tasks, objective=o, steps=150) for o in (ignoring_the_kl, dear))
    assert costly.evidence.log_ratio < 2 < 20 < cheap.evidence.log_ratio
    with pytest.raises(InputError, match="computed in torch"):
        certified(tasks, objective=lambda **_: 0.5)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("statement", [*STATEMENTS, {"head": "learned", "adapt": "all"}], ids=named)
def test_a_network_trained_on_a_gpu_is_certified_for_the_cpu(statement):
    tasks = gaussian_tasks(0, 40, 60)
    found = certified(tasks, device="cuda", **statement)
    assert found.evidence.bound(statement.get("covers", "seen"), 0.05).value < 2 / 3
    assert error_of(found.classifier, (tasks[0][0][:3], tasks[0][1][:3]), tasks[0]) < 0.5
