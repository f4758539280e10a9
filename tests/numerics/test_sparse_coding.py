"""Sparse codes and their bases, against scikit-learn."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso

from transferbounds.numerics.linear_algebra import principal_axes
from transferbounds.numerics.sparse_coding import encode, learn_bases


@pytest.mark.parametrize("atoms", [4, 8, 20])
@pytest.mark.parametrize("penalty", [0.3, 0.01])
def test_codes_match_the_lasso_at_its_own_norm(atoms, penalty):
    rng = np.random.default_rng(4)
    bases = rng.standard_normal((8, atoms))
    for x in 3 * rng.standard_normal((5, 8)):
        lasso = Lasso(penalty, fit_intercept=False, tol=1e-13, max_iter=10**6).fit(bases, x).coef_
        fit = encode(x[None], bases, np.abs(lasso).sum())
        assert fit.weights[0] == pytest.approx(lasso, abs=1e-6)
        assert fit.residual < 1e-8


@pytest.mark.parametrize("r1", [0.5, 3.0, 100.0])
def test_codes_survive_twin_atoms_and_ignore_their_batch(r1):
    rng = np.random.default_rng(5)
    bases = rng.standard_normal((6, 10))
    bases = np.hstack([bases, bases[:, :2], -bases[:, 2:3], np.zeros((6, 1))])
    x = np.vstack([rng.standard_normal((100, 6)), np.zeros(6), bases.T])
    fit = encode(x, bases, r1)
    assert fit.residual < 1e-6
    assert np.abs(fit.weights).sum(1).max() <= r1
    assert bases @ encode(x[:1], bases, r1).weights[0] == pytest.approx(bases @ fit.weights[0])


def test_learned_bases_recover_planted_atoms():
    rng = np.random.default_rng(6)
    planted = np.linalg.qr(rng.standard_normal((10, 4))).Q
    x = planted.T[rng.integers(4, size=200)] + 0.02 * rng.standard_normal((200, 10))
    bases, curve = learn_bases(x, 12, 1.0, rng)
    assert np.all(np.diff(curve) <= 1e-12)
    assert np.abs(planted.T @ bases).max(1).min() > 0.98
    assert np.linalg.norm(bases, axis=0).max() <= 1 + 1e-12


def test_principal_axes_match_scikit_learn():
    x = np.random.default_rng(7).standard_normal((100, 4)) * [1, 4, 2, 3]
    overlap = PCA().fit(x).components_ @ principal_axes(x - x.mean(0))
    assert np.abs(overlap) == pytest.approx(np.eye(4), abs=1e-9)
