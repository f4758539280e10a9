"""The rival bounds, against independent values and against the truth over redraws."""

from math import exp, log, sqrt

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import rel_entr
from scipy.stats import binom

from transferbounds.theory.rivals import RIVALS

# (tasks, samples, shared KL, each head's KL, training error)
INPUTS = [(1000, 100, 50, 2, 0.05), (100, 600, 20, 10, 0.03), (8000, 50, 400, 1, 0.08)]
# To three digits at δ = 0.05, by a separate program. The 2.30 is 0.08 + 2.0642 + 0.1606, by hand.
REFERENCE = {
    "pentina_lampert": (1.97, 2.83, 4.76),
    "amit_meir": (0.807, 0.601, 2.30),
    "zakerinia": (0.322, 0.488, 0.342),
    "guan_lu": (0.307, 0.462, 0.340),
    "nested_kl": (0.240, 0.391, 0.282),
}
# The same for PACOH at its best λ and β, with that choice unpaid.
PACOH_UNPAID = (0.315, 0.467, 0.341)


def value(name, tasks, samples, kl, head_kl, error, delta=0.05):
    lists = {"task_empirical": [error], "head_kl": [head_kl]}
    return RIVALS[name](**lists, kl=kl, tasks=tasks, samples=samples, delta=delta).value


@pytest.mark.parametrize("name", REFERENCE)
def test_reference_values(name):
    assert [float(f"{value(name, *each):.3g}") for each in INPUTS] == list(REFERENCE[name])


@pytest.mark.parametrize(("inputs", "unpaid"), list(zip(INPUTS, PACOH_UNPAID, strict=True)))
def test_pacoh_pays_for_its_two_temperatures(inputs, unpaid):
    tasks, samples, kl, head_kl, error = inputs

    def at_the_best_temperatures(nats):
        within = sqrt((kl + tasks * head_kl + nats) / (2 * tasks * samples))
        return error + within + sqrt((kl + nats) / (2 * tasks))

    assert at_the_best_temperatures(log(2 / 0.05)) == pytest.approx(unpaid, abs=5e-4)
    # A grid of ratio √2 misses the best temperature by at most 1.5% of each gap.
    least = at_the_best_temperatures(log(2 * 16 / 0.05))
    assert least <= value("pacoh", *inputs) <= error + 1.016 * (least - error)


@pytest.mark.parametrize("inputs", INPUTS)
def test_the_catoni_form_lies_just_above_two_kl_inverses(inputs):
    tasks, samples, kl, head_kl, error = inputs

    def inverse(p, nats, items):
        budget = (nats + log(2 * 28 / 0.05)) / items
        return brentq(lambda q: rel_entr(p, q) + rel_entr(1 - p, 1 - q) - budget, p, 1 - 1e-12)

    least = inverse(inverse(error, kl + tasks * head_kl, tasks * samples), kl, tasks)
    assert least <= value("guan_lu_catoni", *inputs) <= 1.01 * least


def test_nested_kl_without_a_training_error_has_a_closed_first_step():
    found = RIVALS["nested_kl"](
        task_empirical=[0, 0], head_kl=[1, 3], kl=5, tasks=100, samples=25, delta=0.1
    )
    assert found.terms["seen_upper"] == pytest.approx(1 - exp(-(205 + log(2000)) / 2500))


@pytest.mark.parametrize("name", RIVALS)
def test_each_bound_rises_with_the_error_both_kls_and_the_confidence(name):
    base = {"tasks": 500, "samples": 80, "kl": 30, "head_kl": 2, "error": 0.1, "delta": 0.05}
    for key, worse in {"kl": 31, "head_kl": 2.1, "error": 0.11, "delta": 0.04}.items():
        assert value(name, **base | {key: worse}) > value(name, **base)


def least_share_of_heads(tosses, bits, size, rng):
    """Draws of the least share of heads that any of 2^bits fair coins shows in so many tosses."""
    below = -np.expm1(2.0**bits * np.log1p(-binom.cdf(np.arange(tosses // 2), tosses, 0.5)))
    return np.searchsorted(below, rng.random(size)) / tosses


@pytest.mark.parametrize("name", RIVALS)
def test_each_covers_the_truth_when_the_shared_part_is_fitted_to_luck(name):
    """Each of 2^60 networks is right on a random half of all tasks, so each errs on 1/2."""
    errors = least_share_of_heads(100, 60, 200, np.random.default_rng(0))

    def miss_rate(kl):
        return np.mean([value(name, 100, 10**4, kl, 0, error, 0.2) < 0.5 for error in errors])

    assert miss_rate(60 * log(2)) <= 0.2
    assert miss_rate(0) > 0.9


@pytest.mark.parametrize("name", RIVALS)
def test_each_covers_the_truth_when_the_heads_are_fitted_to_luck(name):
    """Labels are random, and each of 1,000 tasks takes the best of 2^120 heads."""
    errors = least_share_of_heads(200, 120, (200, 1000), np.random.default_rng(1)).mean(axis=1)

    def miss_rate(head_kl):
        return np.mean([value(name, 1000, 200, 0, head_kl, error, 0.2) < 0.5 for error in errors])

    assert miss_rate(120 * log(2)) <= 0.2
    assert miss_rate(0) > 0.9
