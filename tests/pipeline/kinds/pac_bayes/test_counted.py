"""The closed forms of `counted_posterior`, against the network that they stand for."""

from itertools import product

import numpy as np
import pytest
from scipy.linalg import hadamard
from scipy.special import ndtr
from stages import evaluate

from transferbounds.core.job import Cell
from transferbounds.pipeline.kinds.pac_bayes.counted_posterior import agreements, pattern_chances

PATTERNS = np.array(list(product([-1, 1], repeat=4)))


def test_errors_and_norms_are_those_of_sampled_networks():
    rng, points, sides = np.random.default_rng(0), hadamard(4), hadamard(2)
    margins, mass = np.array([[1.0, -0.5, 0.2, -2.0]]), np.array([[0.3, -0.2, 0.1, -0.25]])
    u, v = margins[0] @ points / 2, np.array([1.5, -1.5]) @ sides / np.sqrt(2)
    assert (u @ u, v @ v) == pytest.approx(((margins**2).sum(), 2 * 1.5**2))
    hidden = np.sign((u + rng.normal(size=(200_000, 4))) @ points.T)
    best = np.max([np.where(hidden > 0, a, b) @ mass[0] for a, b in product([-1, 1], repeat=2)], 0)
    exact = pattern_chances(margins) @ agreements(mass, PATTERNS)[0]
    assert exact == pytest.approx(best.mean(), abs=0.003)
    heads = v + rng.normal(size=(len(hidden), 2))
    gibbs = (np.sign(heads[:, :1] + heads[:, 1:] * hidden) @ mass[0]).mean()
    exact = agreements(mass, 2 * ndtr(margins) - 1) * (2 * ndtr(1.5) - 1)
    assert exact.item() == pytest.approx(gibbs, abs=0.004)


@pytest.mark.parametrize(("smaller", "floor"), [(None, 0.1), (0.5, 0.1 * 0.75 + 0.25 / 8)])
def test_the_minimiser_comes_near_the_noise(smaller, floor):
    spec = {"kind": "counted_posterior", "noise": 0.1, "smaller": smaller, "tasks": 20_000}
    rows = evaluate(spec, Cell({}, {}, {}, 1, {}))
    best = rows[rows["posterior"] == "minimiser"]
    assert len(best) == (1 if smaller else 4)
    assert best["truth"].between(floor, floor + 0.003).all()
    assert (best["terms"].str.contains('"k_ok": 1') & (best["value"] > best["truth"])).all()
