"""The numbers of docs/errata.md."""

from itertools import product
from math import comb, exp, log

import numpy as np
import pytest
from scipy import stats

from transferbounds import bound


def log_growth(points):
    """ln τ(2n) of the indicators of at most n points."""
    return log((4**points + comb(2 * points, points)) // 2)


def test_the_papers_hoeffding_step_understates_a_tail():
    tail = 2 * stats.binom.sf(60, 100, 0.5)
    assert tail == pytest.approx(0.035, abs=5e-4)
    assert 2 * exp(-2 * 100 * 0.2**2) == pytest.approx(0.00067, abs=5e-6)
    assert tail < 2 * exp(-100 * 0.2**2 / 2)


def test_theorems_1_and_7_as_printed_fall_below_a_gap_of_one():
    def thm1(variant, m):
        return bound(
            "galanti_thm1_expected_gap", variant, samples=m, log_growth=log_growth(m)
        ).value

    assert thm1("printed", 282) > 1 > thm1("printed", 283)
    assert thm1("printed", 1000) == pytest.approx(0.9218, abs=5e-5)
    assert thm1("sound", 1000) == pytest.approx(1.178, abs=5e-4)
    inputs = {"tasks": 1000, "log_growth_tasks": log_growth(1000), "head_gap": 0}
    for variant in ("printed", "sound"):
        assert bound("galanti_thm7_expected_gap", variant, **inputs).value == thm1(variant, 1000)


@pytest.mark.parametrize("weights", [1, 3, 100, 10**6])
@pytest.mark.parametrize("size", [2, 100, 10**9])
def test_what_stands_as_printed_is_above_a_proved_bound(weights, size):
    sizes = {"tasks": size, "samples": size, "shared_weights": weights, "head_weights": weights}
    printed, sound = (bound("galanti_thm11_expected_gap", v, **sizes) for v in ("printed", "sound"))
    assert printed.terms["sample"] >= sound.terms["sample"]
    growth = 2 * weights * (1 + log(2 * size**2))
    markov = np.sqrt((size + 1) * growth) / size / 0.2
    assert bound("galanti_eq6_excess", "printed", **sizes, delta=0.2).value >= markov


def test_the_least_k_that_we_allow_keeps_the_proofs_event():
    sizes = {"delta": 0.05, "epsilon": 0.1}
    sound = bound("galanti_k_restriction", **sizes)
    printed = bound("galanti_k_restriction", "printed", **sizes)
    assert (printed.value, sound.terms["hoeffding"], sound.value) == (2952, 738, 179)
    assert stats.binom.sf(int(0.1 * 179), 179, 0.05) <= 0.05 / 2


def test_five_labels_leave_ten_features_far_from_the_best_head():
    unseen = [10 - len(set(support)) for support in product(range(10), repeat=5)]
    assert np.mean(unseen) / 10 / 2 == pytest.approx(0.295, abs=5e-4)
