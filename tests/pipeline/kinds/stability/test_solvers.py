"""The convex solvers, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from transferbounds.numerics.anchored import Domain
from transferbounds.numerics.sparse_coding import (
    Coder,
    self_taught,
)
from transferbounds.pipeline.kinds.stability.dictionary_learning import (
    Moments,
    fit_codes,
    learn_dictionary,
    shared_code,
)
from transferbounds.pipeline.kinds.stability.weighted import pooled_alpha, structure_match, weighted


def sample(rng, rows, inputs=5):
    x = rng.standard_normal((rows, inputs))
    return x, np.sign(x[:, 0] + rng.standard_normal(rows))


@pytest.mark.parametrize("ridge", [0.0, 0.05])
@pytest.mark.parametrize("loss", ["square", "logistic"])
def test_weighted_adaptation_matches_scikit_learn(loss, ridge):
    rng = np.random.default_rng(0)
    (source_x, source_y), (x, y) = sample(rng, 80), sample(rng, 30)
    fit = weighted(source_x, source_y, 0.3, loss=loss, source_loss=loss, ridge=ridge).fit(x, y)
    if loss == "square":
        model = Ridge(ridge, fit_intercept=False)
    else:
        strength = 1 / (2 * ridge) if ridge else np.inf
        model = LogisticRegression(C=strength, fit_intercept=False, tol=1e-12, solver="newton-cg")
    share = np.repeat([0.7 / 80, 0.3 / 30], [80, 30])
    model.fit(np.vstack([source_x, x]), np.hstack([source_y, y]), sample_weight=share)
    assert fit.weights == pytest.approx(model.coef_.ravel(), abs=1e-7)
    assert fit.residual < 1e-10


def test_square_source_with_logistic_target_matches_scipy():
    rng = np.random.default_rng(1)
    (source_x, source_y), (x, y) = sample(rng, 80), sample(rng, 30)

    def objective(w):
        source = np.mean((source_y - source_x @ w) ** 2)
        return 0.9 * np.mean(np.log1p(np.exp(-y * (x @ w)))) + 0.1 * source + 0.01 * w @ w

    fit = weighted(source_x, source_y, 0.9, loss="logistic", ridge=0.01).fit(x, y)
    assert fit.weights == pytest.approx(minimize(objective, np.zeros(5), tol=1e-10).x, abs=1e-6)


def test_pooled_training_counts_every_example_alike():
    rng = np.random.default_rng(2)
    (source_x, source_y), (x, y) = sample(rng, 80), sample(rng, 30)
    model = LinearRegression(fit_intercept=False).fit(np.r_[source_x, x], np.r_[source_y, y])
    fit = weighted(source_x, source_y, pooled_alpha(80, 30)).fit(x, y)
    assert fit.weights == pytest.approx(model.coef_)


def test_left_out_predictions_equal_refits():
    rng = np.random.default_rng(3)
    (source_x, source_y), (x, y) = sample(rng, 40), sample(rng, 12)
    learner = weighted(source_x, source_y, 0.8)
    left_out = learner.left_out(x, y, learner.fit(x, y).weights)
    for row in range(12):
        rest = learner.anchor.plus("square", np.delete(x, row, 0), np.delete(y, row), 0.8 * 11 / 12)
        assert left_out[row] == pytest.approx(x[row] @ rest.minimise().weights)


@pytest.mark.parametrize("atoms", [5, 9])
@pytest.mark.parametrize("problem", ["codes", "reconstructions", "inputs"])
def test_self_taught_problems_match_their_printed_objectives(problem, atoms):
    rng = np.random.default_rng(8)
    bases, (x, y) = rng.standard_normal((5, atoms)), sample(rng, 40)
    coder = Coder(bases, 1.0, Domain())
    data = {"codes": coder(x), "reconstructions": coder(x) @ bases.T, "inputs": x}[problem]
    matrix = np.eye(atoms) if problem == "codes" else bases.T

    def objective(w):
        return np.mean((y - data @ w) ** 2) + 0.1 * np.sum((matrix @ w) ** 2)

    expected = data @ minimize(objective, np.zeros(data.shape[1]), tol=1e-10).x
    learner = self_taught(coder, 0.1, problem)
    features = learner.features(x)
    assert features @ learner.fit(features, y).weights == pytest.approx(expected, abs=1e-5)


def test_dictionary_finds_the_shared_subspace_and_exact_codes():
    rng = np.random.default_rng(9)
    planted = np.linalg.qr(rng.standard_normal((8, 2))).Q
    x = rng.standard_normal((30, 20, 8))
    y = np.einsum("tsi,ia,ta->ts", x, planted, rng.uniform(-1, 1, (30, 2)))
    tasks = Moments.of(zip(x, y, strict=True))
    learned = learn_dictionary(tasks, 2, 4.0, rng)
    assert np.all(np.diff(learned.curve) <= 1e-12)
    assert learned.curve[-1] < 1e-6 < learned.curve[0]
    assert np.linalg.norm(planted.T @ learned.atoms, axis=0) == pytest.approx(
        np.linalg.norm(learned.atoms, axis=0), abs=1e-4
    )
    codes = fit_codes(tasks, learned.atoms, 0.2).weights
    for task in range(3):
        signed = x[task] @ np.hstack([learned.atoms, -learned.atoms])
        best = minimize(
            lambda parts, signed=signed, y=y[task]: np.mean((y - signed @ parts) ** 2),
            np.zeros(4),
            bounds=[(0, None)] * 4,
            constraints={"type": "ineq", "fun": lambda parts: 0.2 - parts.sum()},
            tol=1e-14,
        ).x
        assert codes[task] == pytest.approx(best[:2] - best[2:], abs=1e-5)


def test_shared_code_solves_the_frozen_sub_problem():
    rng = np.random.default_rng(10)
    (source_x, source_y), (x, y) = sample(rng, 40), sample(rng, 15)
    atoms, offsets = rng.standard_normal((5, 3)), rng.standard_normal((2, 3))

    def objective(shared):
        source = np.mean((source_y - source_x @ atoms @ (shared + offsets[0])) ** 2)
        target = np.mean((y - x @ atoms @ (shared + offsets[1])) ** 2)
        return (source + target) / 2 + 0.1 * shared @ shared

    learner = shared_code(source_x, source_y, atoms, offsets, domain=Domain(), ridge=0.1)
    expected = minimize(objective, np.zeros(3), tol=1e-10).x + offsets[1]
    assert learner.fit(learner.features(x), y).weights == pytest.approx(expected, abs=1e-6)


def test_structure_match_is_the_cost_of_building_targets_from_sources():
    rng = np.random.default_rng(11)
    source, target = rng.standard_normal((7, 4)) * [1, 1, 0.1, 0], rng.standard_normal((9, 4))
    weight = 0.1 * np.mean(target**2) * 7
    built = Ridge(weight, fit_intercept=False).fit(source.T, target.T).coef_
    cost = np.sum((target - built @ source) ** 2) + weight * np.sum(built**2)
    assert structure_match(source, target) == pytest.approx(1 - cost / np.sum(target**2))
    assert structure_match(source * [1, 1, 0, 0], target * [0, 0, 1, 1]) == pytest.approx(0)
