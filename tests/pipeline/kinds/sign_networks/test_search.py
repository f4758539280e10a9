"""The listings and the search, against brute force."""

from itertools import product

import numpy as np
import pytest

from transferbounds.numerics.exact_heads import all_heads, fit_heads, label_mass, pattern_index
from transferbounds.pipeline.kinds.sign_networks.count_patterns import count
from transferbounds.pipeline.kinds.sign_networks.dichotomies import (
    all_units,
    cover_count,
    with_intercept,
)
from transferbounds.pipeline.kinds.sign_networks.shattering import shattered_rows, witness
from transferbounds.pipeline.kinds.sign_networks.sign_biases import (
    descend,
    every_bias,
    mean_errors,
    training_sample,
)
from transferbounds.theory.head_gaps import LINEAR_HEADS, erm_head_gap, half_sample_head_gap


def features(bias, x):
    return np.sign(with_intercept(x) @ bias.T)


@pytest.mark.parametrize(("points", "inputs"), [(1, 2), (3, 2), (9, 1), (10, 2), (8, 3)])
def test_no_random_unit_makes_an_unlisted_split(points, inputs):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(points, inputs))
    half = features(all_units(x), x).T
    listed = set(map(tuple, np.concatenate([half, -half])))
    assert len(listed) == cover_count(points, inputs)
    assert set(map(tuple, features(rng.normal(size=(5000, inputs + 1)), x).T)) <= listed


def test_points_on_a_line_are_refused():
    with pytest.raises(ValueError, match="general position"):
        all_units(np.array([[0, 0], [1, 1], [2, 2], [3, 3], [0, 1.0]]))


@pytest.mark.parametrize("rule", ["erm", "half_sample"])
def test_listed_layers_reach_every_training_error_that_random_ones_do(rule):
    rng = np.random.default_rng(1)
    x, rows = rng.normal(size=(6, 2)), rng.integers(6, size=(5, 9))
    y = rng.choice([-1, 1], rows.shape)
    sample = training_sample(rule, rows, y, 6)
    listed = sample.errors(every_bias(x, 2), x)
    layers = rng.normal(size=(300, 2, 3))
    errors = sample.errors(layers, x)
    assert set(errors.round(9)) <= set(listed.round(9))
    for layer, error in zip(layers[:20], errors, strict=False):
        wrong = all_heads(2)[1][:, pattern_index(features(layer, x))[rows]] != y
        first = wrong[..., :5].sum(axis=-1) * (rule == "half_sample")
        by_hand = np.where(first == first.min(axis=0), wrong.mean(axis=-1), 1).min(axis=0)
        assert error == pytest.approx(by_hand.mean())


def test_too_many_layers_are_not_listed():
    assert every_bias(np.zeros((500, 30)), 2) is None


def test_the_search_finds_a_planted_layer_and_can_flee_it():
    rng = np.random.default_rng(2)
    x, planted = rng.normal(size=(200, 6)), np.eye(2, 7)
    y = np.sign(with_intercept(features(planted, x)) @ rng.normal(size=(3, 30))).T
    mass, starts = label_mass(np.arange(200), y, 200), rng.normal(size=(4, 2, 7))
    best, worst = (
        mean_errors(descend(starts, x, mass, np.full(30, w), 80), x, mass) for w in (1, -1)
    )
    assert best.min() < 0.01
    assert worst.max() > mean_errors(starts, x, mass).max()


@pytest.mark.parametrize(
    ("rule", "bound"), [("erm", erm_head_gap), ("half_sample", half_sample_head_gap)]
)
@pytest.mark.parametrize("samples", [2, 7, 200])
@pytest.mark.parametrize("signal", [0, 0.3])
def test_head_rules_obey_equation_2(rule, bound, samples, signal):
    rng = np.random.default_rng(3)
    x, layer = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1.0]]), np.eye(2, 3)[None]
    chance = 0.5 + signal * np.array([-1, -1, -1, 1])
    gaps = []
    for rows in rng.integers(4, size=(200, 1, samples)):
        y = np.where(rng.random(rows.shape) < chance[rows], 1, -1)
        gaps.append(abs(0.5 - signal - training_sample(rule, rows, y, 4).errors(layer, x)[0]))
    promised = bound(heads=LINEAR_HEADS[2], samples=samples)
    assert promised / 20 < np.mean(gaps) <= promised


def test_the_counts_of_heads_are_those_listed():
    assert {width: len(all_heads(width)[0]) for width in range(5)} == LINEAR_HEADS


def test_counted_predictions_match_fitting_every_layer():
    rng = np.random.default_rng(4)
    x, y = rng.normal(size=(2, 3, 2)), np.array([[1, -1, 1], [-1, 1, 1]])
    half = all_units(x.reshape(-1, 2))
    seen = set()
    for layer in product([*half, *-half], repeat=2):
        encoded = features(np.array(layer), x)
        scores = with_intercept(encoded) @ fit_heads(encoded, y)[0][..., None]
        seen.add((scores > 0).tobytes())
    assert count(x, y, 2) == (cover_count(6, 2) ** 2, len(seen))


@pytest.mark.parametrize(("head_units", "size"), [(0, 5), (2, 8), (3, 8)])
def test_a_found_set_takes_every_labelling(head_units, size):
    cube = np.array(list(product([-1.0, 1.0], repeat=4)))
    found = cube[shattered_rows(cube, head_units)]
    assert len(found) == size
    for y in map(np.array, product([-1, 1], repeat=size)):
        hidden = witness(found, y, head_units)
        assert len(hidden) <= max(head_units, 1)
        assert np.array_equal((with_intercept(found) @ hidden.T >= 0).any(axis=1), y > 0)
