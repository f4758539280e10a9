"""The code-length bounds, against independent values and exact miss rates."""

from math import log

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar
from scipy.special import rel_entr
from scipy.stats import binom

from transferbounds.theory.code_length import coded_error, coded_gain


def test_the_error_bound_is_the_root_of_the_kl_equation():
    budget = (200 * log(2) + log(20)) / 6000
    root = brentq(lambda q: rel_entr(0.15, q) + rel_entr(0.85, 1 - q) - budget, 0.15, 0.9)
    assert coded_error(errors=900, n=6000, bits=200, delta=0.05).value == pytest.approx(root)
    perfect = coded_error(errors=0, n=100, bits=3, delta=0.05).value
    assert perfect == pytest.approx(1 - (0.05 / 8) ** (1 / 100))


def test_the_best_of_many_guessing_networks_is_covered_only_if_its_bits_are_paid():
    def miss_rate(bits):
        bounds = [coded_error(errors=e, n=100, bits=bits, delta=0.2).value for e in range(51)]
        most_errors_that_miss = np.flatnonzero(np.array(bounds) < 0.5).max()
        return -np.expm1(2.0**20 * np.log1p(-binom.cdf(most_errors_that_miss, 100, 0.5)))

    assert 0.001 < miss_rate(20) <= 0.2
    assert miss_rate(10) > 0.99


def gain_of(better, worse, rows, bits, delta=0.05):
    counts = [better, worse, rows - better - worse]
    frozen, tuned = np.repeat([1, 0, 0], counts), np.repeat([0, 1, 0], counts)
    return coded_gain(baseline_losses=frozen, losses=tuned, bits=bits, delta=delta).value


def test_the_gain_bound_is_close_below_the_best_bet_on_the_differences():
    budget = (100 * log(2) + log(28 / 0.05)) / 6000

    def minus_bound(bet):
        return -np.expm1((600 * log(1 + bet) + 120 * log(1 - bet)) / 6000 - budget) / bet

    best = -minimize_scalar(minus_bound, bounds=(0.01, 0.99)).fun
    assert 0 < best - 0.002 < gain_of(600, 120, 6000, 100) <= best < 0.08


def test_the_best_of_many_useless_updates_shows_no_gain_if_its_bits_are_paid():
    """Each of 2^20 updates changes 100 of 1,000 answers, for better or worse by a coin's toss."""

    def miss_rate(bits):
        gains = [gain_of(100 - worse, worse, 1000, bits, 0.2) for worse in range(51)]
        most_worse_that_miss = np.flatnonzero(np.array(gains) > 0).max()
        return -np.expm1(2.0**20 * np.log1p(-binom.cdf(most_worse_that_miss, 100, 0.5)))

    assert 0 < miss_rate(20) <= 0.2
    assert miss_rate(0) > 0.99
