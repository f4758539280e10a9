"""The numbers of the errata, and of docs/background/bounds.md."""

import re
from itertools import product
from math import comb, exp, log

import numpy as np
import pytest
from scipy import stats
from workspace import REPOSITORY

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


def test_every_decimal_of_the_errata_is_computed():
    """Each is listed with its value, which must round to it. Others would be typed results."""
    z, source = np.sqrt(2) - 1, {"alpha": 0.5, "source_samples": 100, "convexity": 2}

    def beta(name="liu_thm3_beta", **inputs):
        return bound(name, "printed", **{**source, "lipschitz": 4, "r2": 0.1, **inputs}).value

    def loss(prediction):
        return (prediction + 1) ** 2

    atoms, y = np.array([[1, 0], [0, 1], [0.6, 0.8]]), np.array([1, 1, -1])
    reachable = atoms @ np.linalg.lstsq(atoms, y)[0]

    def objective(target):
        v = target / 1.03
        return np.mean((v - y) ** 2) + v @ v / 100

    thm1 = bound("galanti_thm1_expected_gap", "printed", samples=1000, log_growth=log_growth(1000))
    values = {
        "0.9218": thm1.value,
        "0.035": 2 * stats.binom.sf(60, 100, 0.5),
        "0.00067": 2 * exp(-2 * 100 * 0.2**2),
        "8.32": bound("galanti_thm14", "printed", tasks=1, samples=1, labels=1).value,
        "2.55": np.ceil(-200 * np.log2(z)) / 100,
        "0.0796": loss(1) - loss(1 - 1 / 50),
        "0.32": beta(labels=50),
        "0.0032": beta(labels=50) / 100,
        "0.032": beta(labels=1000, r2=50**-0.5),
        "0.029": objective(y),
        "0.961": objective(reachable),
        # One target example becomes (10, −1), and the loss is read at x = 10.
        "11.25": loss(10) - loss(10 * (1999 - 10) / (1999 + 100)),
        "0.484": beta(labels=1000, lipschitz=22),
        # The label of the one target example at x = 10 is flipped, and the loss is read there.
        "0.044": loss(10 * (0.99 + 1e-4) / 0.991) - loss(10 * (0.99 - 1e-4) / 0.991),
        "0.0162": beta(labels=1000, alpha=0.01, r2=1),
    }
    for shown, value in values.items():
        assert f"{value:.{len(shown.partition('.')[2])}f}" == shown
    background = REPOSITORY / "docs/background"
    pages = [background / "proofs.md", *background.glob("errata*.md")]
    text = " ".join(page.read_text("utf-8") for page in pages)
    text = re.sub(r"[Ss]ections? [\d.]+(, [\d.]+ and [\d.]+)?", "", text)
    text = re.sub(r"arXiv [\d.]+", "", text)
    assert set(re.findall(r"\d+\.\d+", text)) == set(values)
