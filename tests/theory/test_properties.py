"""Limits, monotonicity, and values reached by another route."""

from math import comb, exp, log, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp, mpf
from scipy import stats

from transferbounds import bound
from transferbounds.theory import heldout, pac_bayes, rivals, single_task, sizing, uniform
from transferbounds.theory.concentration import binary_kl, kl_upper, split_term

rates = st.floats(0, 1)
sizes = st.integers(2, 10**10)


def exact_kl(p, q):
    with mp.workdps(400):
        p, q = mpf(p), mpf(q)
        return sum(a * mp.log(a / b) for a, b in [(p, q), (1 - p, 1 - q)] if a)


@given(rates, st.floats(1e-25, 1e3))
def test_kl_inverse_is_just_above_the_root(p, budget):
    q = kl_upper(p, budget)
    assert q == 1 or exact_kl(p, q) >= budget
    below = q * (1 - 1e-11)
    assert below <= p or exact_kl(p, below) <= budget


def test_kl_is_infinite_against_a_certain_coin():
    assert binary_kl(0.5, 1) == binary_kl(0.5, 0) == np.inf


@pytest.mark.parametrize(("p", "budget"), [(np.nan, 1), (0.1, np.nan), (1.1, 1), (0.1, -1)])
def test_kl_inverse_fails_on_nonsense(p, budget):
    with pytest.raises(ValueError, match="kl inverse"):
        kl_upper(p, budget)


@pytest.mark.parametrize("items", [1, 2, 5, 20, 60])
def test_split_lemma_dominates_the_exact_moment_generating_function(items):
    for ones in range(2 * items + 1):
        first = np.arange(items + 1)
        chance = stats.hypergeom.pmf(first, 2 * items, ones, items)
        for t in (0.1, 1, 10):
            moment = chance @ np.exp(t * (2 * first - ones) / items)
            assert moment <= exp((t * split_term(items, 1)) ** 2 / 4) + 1e-12


@given(rates, st.floats(0, 1e6), sizes, st.floats(1e-9, 0.99))
def test_the_kl_form_is_tighter_than_mcallester(empirical, kl, samples, delta):
    inputs = {"empirical": empirical, "kl": kl, "samples": samples + 2, "delta": delta}
    assert empirical <= single_task.thm2_sound(**inputs).value
    assert single_task.thm2_sound(**inputs).value <= single_task.thm2_printed(**inputs).value


@pytest.mark.parametrize(
    ("key", "larger", "rises"),
    [
        ("empirical", 0.2, True),
        ("shared_weights", 20, True),
        ("head_weights", 6, True),
        ("tasks", 2000, False),
        ("samples", 200, False),
        ("delta", 0.1, False),
    ],
)
def test_theorem_11_moves_the_right_way(key, larger, rises):
    base = {"empirical": 0.1, "tasks": 1000, "samples": 100, "delta": 0.05}
    base |= {"shared_weights": 10, "head_weights": 3}
    moved = uniform.thm11_certificate(**base | {key: larger}).value
    assert (moved > uniform.thm11_certificate(**base).value) == rises


@pytest.mark.parametrize(
    "formula", [pac_bayes.amit_meir, lambda **inputs: pac_bayes.thm9_sound(gamma=1e7, **inputs)]
)
def test_endless_data_leave_the_empirical_term(formula):
    result = formula(
        task_empirical=[0.1, 0.3], head_kl=[5, 9], kl=50, tasks=10**14, samples=10**14, delta=0.05
    )
    assert 0.2 < result.value < 0.2 + 1e-5


def test_amit_meir_by_hand():
    inputs = {"task_empirical": [0.1], "head_kl": [2], "kl": 3, "tasks": 11, "samples": 51}
    expected = 0.1 + sqrt((5 + log(11220)) / 100) + sqrt((3 + log(220)) / 20)
    assert bound("amit_meir", **inputs, delta=0.1).value == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    "name", ["pentina_lampert", "pacoh", "guan_lu", "guan_lu_catoni", "zakerinia", "nested_kl"]
)
def test_a_rival_bound_can_be_called_by_its_name(name):
    inputs = {"task_empirical": [0.1], "head_kl": [2], "kl": 3, "tasks": 11, "samples": 51}
    assert bound(name, **inputs, delta=0.1) == getattr(rivals, name)(**inputs, delta=0.1)


def test_the_code_length_bound_at_zero_error_has_a_closed_form():
    result = bound("code_length", errors=0, n=1000, bits=100, delta=0.05)
    assert result.value == pytest.approx(1 - (0.05 / 2**100) ** (1 / 1000), rel=1e-11)


def test_pac_bayes_at_zero_error_has_a_closed_form():
    expected = 1 - exp(-(4 + log(2 * 10 / 0.05)) / 100)
    episodic = bound("episodic_pac_bayes", empirical=0, kl=4, tasks=100, delta=0.05)
    one_model = bound("one_model_pac_bayes", empirical=0, distance_sq=8, labels=100, delta=0.05)
    assert episodic.value == pytest.approx(expected, rel=1e-11)
    assert one_model.value == pytest.approx(2 * expected, rel=1e-11)


def test_the_sound_sample_size_brings_the_head_term_down_to_epsilon():
    samples = sizing.eq7_min_m_sound(kl_per_weight=0.5, head_weights=40, epsilon=0.05).value
    inputs = {"task_empirical": [0.45], "head_kl": [20], "kl": 0, "tasks": 10**16, "delta": 0.05}
    result = pac_bayes.thm9_sound(**inputs, samples=samples, gamma=sqrt(8 * samples * 20))
    assert 0.499 < result.value <= 0.5 + 1e-6


@pytest.mark.parametrize("points", [2, 3, 10, 100])
def test_the_growth_bound_covers_a_doubled_sample(points):
    for fan_in in range(1, 30):
        patterns = sum(comb(2 * points, i) for i in range(fan_in + 1))
        inputs = {"tasks": 1, "samples": points, "shared_weights": fan_in}
        assert log(patterns) <= bound("galanti_lemma6_log_growth", "printed", **inputs).value


@pytest.mark.parametrize("errors", [0, 7, 10**5, 5 * 10**9])
def test_clopper_pearson_matches_the_beta_quantile_at_ten_billion(errors):
    expected = stats.beta.isf(1e-6, errors + 1, 10**10 - errors)
    result = heldout.clopper_pearson(errors=errors, n=10**10, delta=1e-6)
    assert result.value == pytest.approx(expected, rel=1e-7)
    assert stats.binom.cdf(errors, 10**10, result.value) <= 1e-6 * (1 + 1e-6)


def test_array_and_histogram_forms_agree():
    mistakes = np.repeat([9, 0, 2], [3, 40, 30])
    grouped = {"histogram": [[9, 3], [0, 40], [5, 0], [2, 30]], "queries": 20, "delta": 0.1}
    for name, formula in [("kl", heldout.mean_kl), ("betting", heldout.mean_betting)]:
        value = formula(losses=mistakes / 20, delta=0.1).value
        assert value == pytest.approx(bound(f"heldout_mean_{name}", **grouped).value)
    by_task = heldout.true_quantile(mistakes=mistakes, queries=20, delta=0.1)
    assert by_task == bound("heldout_quantile", **grouped)


@pytest.mark.parametrize("formula", [heldout.mean_kl, heldout.mean_betting])
def test_heldout_means_at_the_ends(formula):
    assert formula(losses=[1, 1, 1], delta=0.05).value == 1
    assert 0 < formula(losses=np.zeros(10**5), delta=0.05).value < 1e-4
    for losses in ([], [0.1, np.nan], [1.5], [[0.1]]):
        with pytest.raises(ValueError, match="one loss"):
            formula(losses=losses, delta=0.05)


def test_a_tail_needs_29_tasks():
    assert heldout.measured_quantile(losses=[0.2] * 28, tail=0.1, delta=0.05).value == 1
    assert heldout.measured_quantile(losses=[0.2] * 29, tail=0.1, delta=0.05).value == 0.2


def test_heldout_certificates_keep_their_promise_over_redraws():
    rng, redraws, delta, tasks = np.random.default_rng(0), 400, 0.2, 60
    level = stats.beta.ppf(0.9, 0.5, 2)
    misses = np.zeros(5)
    for _ in range(redraws):
        losses, baseline = rng.beta(0.5, 2, tasks), rng.beta(2, 2, tasks)
        misses += [
            heldout.mean_kl(losses=losses, delta=delta).value < 0.2,
            heldout.mean_betting(losses=losses, delta=delta).value < 0.2,
            heldout.paired_gain(baseline_losses=baseline, losses=losses, delta=delta).value > 0.3,
            heldout.measured_quantile(losses=losses, tail=0.1, delta=delta).value < level,
            heldout.true_quantile(mistakes=rng.binomial(50, losses), queries=50, delta=delta).value
            < level,
        ]
    assert misses.max() <= stats.binom.ppf(0.999, redraws, delta)
    # The order statistic is nearly exact, so a needlessly safe one would never miss.
    assert misses[3] >= 0.1 * redraws
