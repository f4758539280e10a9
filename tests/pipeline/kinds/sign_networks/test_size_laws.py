"""Section 6.3's closed forms, and the exact sizes that they are set against."""

from functools import partial
from math import log

import pytest

from transferbounds.pipeline.kinds.sign_networks.size_laws import best_samples, last_root
from transferbounds.theory import rates
from transferbounds.theory.uniform import thm11_expected_gap_printed

WEIGHTS = {"shared_weights": 34, "head_weights": 3}


def test_the_closed_forms_at_the_budget_of_the_study():
    assert rates.thm11_best_samples(budget=4096, **WEIGHTS) == pytest.approx(9.27, abs=0.005)
    assert rates.thm13_best_samples(budget=4096, **WEIGHTS) == pytest.approx(66.76, abs=0.005)


def test_the_minimiser_is_that_of_a_full_search():
    formula = partial(thm11_expected_gap_printed, **WEIGHTS)
    best = min(range(2, 2049), key=lambda m: formula(tasks=4096 / m, samples=m).value)
    assert best_samples(formula, 4096) == pytest.approx(best, abs=1)


@pytest.mark.parametrize(("a", "b"), [(1, 2), (3, 1e-9), (1e8, 10), (2, 1e12)])
def test_the_last_root_of_equation_5(a, b):
    x = last_root(a, b)
    assert x >= a and x == pytest.approx(a * log(x) + b)
    assert last_root(2, 0.5) == 0 < 2 - 2 * log(2) - 0.5
