"""Episodic training, and its certificate."""

import json
import math

import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge
from stages import evaluate, experiment
from torch.distributions import Normal, kl_divergence

from transferbounds.core.specs import Upstream
from transferbounds.numerics.architecture import Network
from transferbounds.pipeline.kinds.pac_bayes.episodic_prior import EpisodicLearner
from transferbounds.pipeline.kinds.pac_bayes.specs.episodic import (
    EpisodicPacBayes,
    EpisodicPosterior,
    EpisodicPrior,
    RidgeHead,
)
from transferbounds.pipeline.kinds.tasks.specs.binary import ClassSplits
from transferbounds.theory.concentration import binary_kl

DIGITS = ClassSplits(dataset="digits", tasks=64, samples=60)
NEW = {"labels": (10, 30), "queries": 30, "tasks": {"certificate": 150, "truth": 150}}


def prior(steps):
    return EpisodicPrior(
        network=Network(hidden=(16,)), labels=30, steps=steps, batch=4, learning_rate=0.03
    )


def test_the_head_is_ridge_regression_on_the_first_labels_alone():
    rng = np.random.default_rng(0)
    x, y, layer = rng.normal(size=(12, 3)), rng.choice([-1.0, 1.0], 12), rng.normal(size=(4, 5))
    features = np.c_[np.tanh(x @ layer[:-1] + layer[-1]), np.ones(12)]
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    scores = Ridge(0.3, fit_intercept=False).fit(features[:5], y[:5]).predict(features[8:])
    layer, x, labels = (torch.tensor(array)[None, None] for array in (layer, x, y))
    margins = EpisodicLearner("tanh", 0.1, 0.3).margins([layer], x, labels, 5, 8)
    np.testing.assert_allclose(margins[0, 0], y[8:] * scores, rtol=1e-9)


def test_the_kl_is_that_of_the_gaussians_that_are_drawn():
    learner, generator = EpisodicLearner("relu", 0.1, 1), torch.Generator().manual_seed(0)
    means, centres = torch.randn(2, 2, 1, 3, 4, generator=generator)
    expected = kl_divergence(Normal(means, 0.1), Normal(centres, 0.1)).sum()
    assert learner.kl(list(means), list(centres)).item() == pytest.approx(expected.item())
    drawn = learner.draw(list(means), 5000, generator)[1]
    np.testing.assert_allclose(drawn.mean(1), means[1], atol=0.01)
    np.testing.assert_allclose(drawn.std(1), 0.1, atol=0.005)


def test_the_certificate_counts_the_posteriors_tasks_and_pays_for_sampling(tmp_path):
    cell = experiment(
        tmp_path, DIGITS, prior(100), EpisodicPosterior(**NEW, steps=20, passes=3), replicates=2
    )
    rows = evaluate(EpisodicPacBayes(), cell)
    assert len(rows) == 4 and (rows["truth"] < rows["value"]).all()
    assert (rows["status"] == "informative").all()
    for row in rows.itertuples():
        terms = json.loads(row.terms)
        upper = terms["emp"] + terms["monte_carlo"]
        assert terms["kl"] > 0
        assert 450 * binary_kl(terms["emp"], upper) == pytest.approx(math.log(1 / 0.005))
        budget = terms["kl"] + math.log(2 * math.sqrt(150) / 0.045)
        assert 150 * binary_kl(upper, row.value) == pytest.approx(budget)


def test_training_the_prior_lowers_the_error_on_other_images(tmp_path):
    untrained, trained = (
        experiment(tmp_path, DIGITS, prior(steps), RidgeHead(**NEW))
        .measurements.query("role == 'truth'")
        .groupby(["quantity", "labels"])["value"]
        .mean()
        for steps in (1, 100)
    )
    assert trained["risk", 30] < 0.5 * untrained["risk", 30]
    assert trained["risk", 30] < trained["risk", 10]
    assert trained["risk_unseen", 30] > trained["risk", 30]


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"labels": 60}, "needs queries"), ({"network": Network(activation="sign")}, "relu or tanh")],
)
def test_the_prior_refuses_what_it_cannot_train(settings, words):
    with pytest.raises(ValueError, match=words):
        EpisodicPrior(**settings).within(Upstream(DIGITS, None, {}))
