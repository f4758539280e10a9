"""The bounds for drawn networks, against independent values and exact miss rates."""

from itertools import product
from math import log

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import binom

from transferbounds.theory.concentration import kl_upper, pac_bayes_kl
from transferbounds.theory.pac_bayes_networks import (
    SLOPES,
    drawn_kl,
    log_form,
    new_task,
    new_task_learned_head,
    seen_tasks,
)

SPREAD = np.repeat([0, 0.1, 0.25, 0.5, 0.9], 200)


def test_the_log_form_has_its_reference_value_and_beats_the_kl_form():
    found = log_form(losses=SPREAD, kl=20, delta=0.05, slopes=SLOPES[:16])
    assert found.value == pytest.approx(0.426487931, abs=1e-9)
    assert pac_bayes_kl(SPREAD.mean(), 20, 1000, 0.05).value == pytest.approx(0.465044543, abs=1e-9)
    assert len(set(SLOPES)) == 28


@pytest.mark.parametrize(("error", "kl"), [(0.02, 2000), (0.3, 0), (0.0, 50), (0.1, 20_000)])
def test_on_mistakes_it_lies_just_above_the_kl_inverse(error, kl):
    found = seen_tasks(errors=[error] * 30, rows=[1900] * 30, kl=kl, delta=0.05).value
    limit = kl_upper(error, (kl + log(28 / 0.05)) / 57_000)
    assert limit <= found <= 1.01 * limit


def test_equal_losses_reach_the_limit_for_any_bound():
    limit = 0.1 + 0.9 * -np.expm1(-(100 + log(28 / 0.05)) / 1000)
    assert limit <= new_task(errors=[0.1] * 1000, kl=100, delta=0.05).value <= limit + 1e-3


def test_tasks_of_unequal_sizes_count_alike_and_the_exact_miss_rate_is_below_delta():
    rows, truths, delta = (300, 30), (0.02, 0.5), 0.2
    # The outcomes that are not tried count as misses, but for those with more mistakes in the
    # small task, whose bound is higher than one that is tried and holds.
    missed = binom.sf(13, rows[0], truths[0])
    for mistakes in product(range(14), range(16)):
        found = seen_tasks(errors=np.divide(mistakes, rows), rows=rows, kl=0, delta=delta)
        missed += (found.value < np.mean(truths)) * binom.pmf(mistakes, rows, truths).prod()
    assert 0 < missed < delta
    # Counting rows alike would give about 0.1 here.
    assert 0.26 < seen_tasks(errors=truths, rows=rows, kl=0, delta=delta).value < 0.45


def test_equal_sizes_give_the_log_form_and_unequal_ones_a_general_solvers_optimum():
    equal = seen_tasks(errors=[0.1, 0.3], rows=[50, 50], kl=4, delta=0.05).value
    assert equal == pytest.approx(log_form(losses=np.arange(100) < 20, kl=4, delta=0.05).value)
    errors, rows = np.array([0.1, 0.2, 0.0]), np.array([400, 60, 5])
    found = seen_tasks(errors=errors, rows=rows, kl=10, delta=0.05)
    weight = -log(1 - found.terms["slope"]) * rows.mean()

    def budget_left(truths):
        spent = -rows @ np.log(1 - (1 - np.exp(-weight / rows)) * truths)
        return weight * errors.sum() + 10 + log(28 / 0.05) - spent

    limit = {"type": "ineq", "fun": budget_left}
    best = minimize(lambda t: -t.mean(), errors, bounds=[(0, 0.999)] * 3, constraints=limit)
    assert found.value == pytest.approx(-best.fun, abs=1e-4)


def test_one_tiny_task_costs_no_more_than_its_share():
    without = seen_tasks(errors=[0.05] * 29, rows=[2000] * 29, kl=1000, delta=0.05).value
    beside = seen_tasks(errors=[0.05] * 29 + [0], rows=[2000] * 29 + [1], kl=1000, delta=0.05)
    assert without < beside.value < without + 1 / 30


def test_the_best_of_many_hypotheses_is_covered_only_if_the_choice_is_paid_for():
    rng, misses = np.random.default_rng(0), {"paid": 0, "dropped": 0}
    for _ in range(200):
        losses = rng.random((2000, 40)) < 0.4
        best = losses[losses.mean(1).argmin()]
        for name, kl in (("paid", drawn_kl(log(2000))), ("dropped", 0.0)):
            misses[name] += new_task(errors=best, kl=kl, delta=0.2).value < 0.4
    assert misses["paid"] <= 0.2 * 200 < misses["dropped"]


def test_the_bound_for_learned_heads_has_its_value_by_hand():
    # Every free energy is 0.05 + 2/γ, and γ = 100/√2 and a = 1 − 2⁻⁸ are best.
    found = new_task_learned_head(
        errors=np.full((1000, 2), 0.05),
        head_log_ratios=np.full((1000, 2), 2.0),
        rows=100,
        kl=50,
        delta=0.05,
    )
    gamma, slope = found.terms["gamma"], 1 - 2**-8
    kept = (1 - slope * (0.05 + 2 / gamma)) * np.exp(-(50 + log(28 * 12 / 0.05)) / 1000)
    upper = (1 - kept) / slope + 1 / (np.e * gamma)
    assert found.value == pytest.approx(
        (1 - np.exp(-gamma * upper / 100)) / -np.expm1(-gamma / 100)
    )
    assert found.value == pytest.approx(0.1813, abs=1e-4)


def test_a_head_that_overfits_is_covered_only_if_its_log_ratio_is_paid():
    """Each task picks the best of 500 heads, all of which truly err half of the time."""
    errors = np.random.default_rng(0).binomial(20, 0.5, (3000, 500)).min(1, keepdims=True) / 20
    given = {"errors": errors, "rows": 20, "kl": 0.0, "delta": 0.05}
    assert 0.5 < new_task_learned_head(head_log_ratios=errors * 0 + log(500), **given).value < 0.65
    assert new_task_learned_head(head_log_ratios=errors * 0, **given).value < 0.5


@pytest.mark.parametrize(
    "given", [{"losses": [0.1, np.nan]}, {"losses": [1.1]}, {"kl": drawn_kl(np.nan)}, {"kl": -1}]
)
def test_what_is_no_loss_or_no_kl_fails(given):
    with pytest.raises(ValueError, match="a PAC-Bayes bound needs"):
        log_form(**{"losses": [0.1], "kl": 1.0, "delta": 0.05} | given)
