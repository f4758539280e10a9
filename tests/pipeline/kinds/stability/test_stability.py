"""The replace-one search, and attempts to exceed β with it."""

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from transferbounds.numerics.anchored import Domain
from transferbounds.numerics.convex import losses
from transferbounds.numerics.sparse_coding import Coder, self_taught
from transferbounds.pipeline.kinds.stability.dictionary_learning import shared_code
from transferbounds.pipeline.kinds.stability.replace_one import Neighbours, measure_stability
from transferbounds.pipeline.kinds.stability.weighted import weighted
from transferbounds.theory import stability as theory

LOSSES = [("square", "square"), ("logistic", "square"), ("logistic", "logistic")]


def draw(rng, rows, inputs):
    x = rng.standard_normal((rows, inputs)) * np.exp(rng.uniform(-2, 1, inputs))
    return x, rng.choice([-1.0, 1.0], rows, p=[0.2, 0.8])


def beta(learner, labels):
    return theory.weighted_beta(
        alpha=learner.alpha,
        lipschitz=learner.lipschitz,
        kappa_sq=learner.constants.kappa_sq,
        labels=labels,
    ).value


def search(learner, rng, labels, inputs):
    (x, y), (points, _) = draw(rng, labels, inputs), draw(rng, 10, inputs)
    return measure_stability(learner, learner.features(x), y, points, rng)


@pytest.mark.parametrize(("loss", "source_loss"), LOSSES)
def test_updates_and_warm_starts_equal_cold_refits(loss, source_loss):
    rng = np.random.default_rng(0)
    learner = weighted(*draw(rng, 30, 4), 0.6, loss=loss, source_loss=source_loss, ridge=0.01)
    (x, y), (new, new_y), (tests, _) = draw(rng, 60, 4), draw(rng, 3, 4), draw(rng, 7, 4)
    fits, positions = Neighbours(learner, x, y), np.array([5, 0, 11])
    table, warm = fits.changes(positions, new, new_y, tests), fits.refit(positions, new, new_y)
    assert warm.residual < 1e-10
    for pair, position in enumerate(positions):
        other_x, other_y = x.copy(), y.copy()
        other_x[position], other_y[position] = new[pair], new_y[pair]
        cold = learner.fit(other_x, other_y).weights
        assert warm.weights[pair] == pytest.approx(cold, abs=1e-8)
        change = max(
            np.abs(
                losses(loss, label, tests @ cold) - losses(loss, label, tests @ fits.fit.weights)
            ).max()
            for label in (-1.0, 1.0)
        )
        assert table[pair, pair] == pytest.approx(change, rel=1e-9 if loss == "square" else 0.2)


@st.composite
def learners(draw_from):
    """A learner of any family, with a generator, a number of labels and a number of inputs."""
    rng = np.random.default_rng(draw_from(st.integers(0, 10**6)))
    inputs, labels = draw_from(st.integers(1, 4)), draw_from(st.sampled_from([1, 3, 20, 200]))
    loss, source_loss = draw_from(st.sampled_from(LOSSES))
    domain = Domain(draw_from(st.sampled_from([0.3, 1.0, 5.0])))
    ridge = draw_from(st.sampled_from([1e-3, 0.1, 10.0]))
    source = draw(rng, draw_from(st.sampled_from([1, 5, 50])), inputs)
    atoms = rng.standard_normal((inputs, draw_from(st.integers(1, 5))))
    family = draw_from(st.sampled_from(["weighted", "self-taught", "shared code"]))
    if family == "weighted":
        learner = weighted(
            *source,
            draw_from(st.floats(0.01, 1)),
            loss=loss,
            source_loss=source_loss,
            ridge=ridge,
            domain=domain,
            leverage=draw_from(st.sampled_from([np.inf, 1.0, 0.01])),
        )
    elif family == "self-taught":
        problem = draw_from(st.sampled_from(["codes", "reconstructions"]))
        learner = self_taught(Coder(atoms, 2.0, domain, r_l2=1.0), ridge, problem, loss)
    else:
        offsets = rng.standard_normal((2, atoms.shape[1]))
        learner = shared_code(*source, atoms, offsets, domain=domain, loss=loss, ridge=ridge)
    return learner, rng, labels, inputs


@settings(max_examples=200)
@given(learners())
def test_no_search_exceeds_the_sound_beta_or_the_range_of_predictions(problem):
    learner, _, labels, _ = problem
    found = search(*problem)
    assert found.drawn <= found.searched <= beta(learner, labels) * (1 + 1e-9)
    assert found.prediction_max <= learner.constants.prediction_max * (1 + 1e-9)
    assert found.residual < 1e-8


def test_the_search_comes_close_to_the_sound_beta():
    """So the test above would catch a β that was too small by a third."""
    rng = np.random.default_rng(1)
    learner = weighted(*draw(rng, 50, 3), 0.5, ridge=100.0, domain=Domain(1.0))
    assert search(learner, rng, 20, 3).searched > 0.7 * beta(learner, 20)


def test_a_search_exceeds_equation_29_but_not_equation_12():
    def ratios(seed):
        rng = np.random.default_rng(seed)
        learner = weighted(*draw(rng, 100, 2), 0.5, domain=Domain(1.0), leverage=2.0)
        constants = {"alpha": 0.5, "convexity": 2, "labels": 50}
        constants |= {"lipschitz": learner.lipschitz, "r2": learner.constants.r2}
        found = search(learner, rng, 50, 2).searched
        return (
            found / theory.eq29_beta(**constants).value,
            found / theory.thm3_beta_printed(source_samples=100, **constants).value,
        )

    seed = find(st.integers(0, 100), lambda seed: ratios(seed)[0] > 2)
    assert ratios(seed)[1] <= 1


def test_constants_come_from_the_domain_and_not_from_the_sample():
    """Every sample is at x = 1, but the domain includes x = 10."""
    ones, rng = np.ones((1000, 1)), np.random.default_rng(2)
    narrow, wide = (
        weighted(ones[:100], ones[:100, 0], 0.5, domain=Domain(points=np.array(points)))
        for points in ([[1.0]], [[1.0], [10.0]])
    )
    found = measure_stability(wide, ones, ones[:, 0], wide.domain.points, rng, rounds=0).searched
    assert found == pytest.approx(11.25, abs=0.01)
    assert beta(narrow, 1000) < found < beta(wide, 1000)
    assert wide.constants.r2 == pytest.approx(1.0)


def test_a_domain_that_leaves_the_source_span_needs_a_ridge():
    source = np.tile([1.0, 0.0], (10, 1)), np.ones(10)
    assert weighted(*source, 0.5, domain=Domain(2.0)).constants.kappa_sq == np.inf
    repaired = weighted(*source, 0.5, ridge=0.1, domain=Domain(2.0)).constants
    assert (repaired.kappa_sq, repaired.outside) == pytest.approx((4 / 0.2, 2.0))
