"""Batched logistic heads against a loop of scikit-learn's fastest solver."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from sklearn import config_context
from sklearn.linear_model import LogisticRegression

from benchmarks.timing import Row, at_least, side_by_side
from transferbounds.pipeline.kinds.fine_tuning.logistic import fit_heads

SOLVERS = ("liblinear", "lbfgs", "newton-cg", "newton-cholesky", "sag")


def _loop(x: np.ndarray, y: np.ndarray, solver: str) -> np.ndarray:
    # Spares the peer every check that it can do without.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model = LogisticRegression(solver=solver, fit_intercept=False, max_iter=1000)
        return np.array([model.fit(*task).coef_[0] for task in zip(x, y, strict=True)])


def _compare(tasks: int, labels: int, features: int, target: float) -> Row:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((tasks, labels, features), dtype=np.float32).astype(float)
    scores = np.einsum("tnd,td->tn", x, rng.standard_normal((tasks, features)))
    y = np.sign(scores + rng.standard_normal(scores.shape))
    # scikit-learn refuses a task with one class.
    y[:, :2] = (1, -1)
    trials = side_by_side(*(partial(_loop, x[:200], y[:200], solver) for solver in SOLVERS))
    solver = SOLVERS[int(np.argmin(trials))]
    inputs, signs = torch.tensor(x).float(), torch.tensor(y).float()
    found = {}
    peer, ours = side_by_side(
        lambda: found.update(peer=_loop(x, y, solver)),
        lambda: found.update(ours=fit_heads(inputs, signs, 1).double().numpy()),
    )

    def objective(heads: np.ndarray) -> np.ndarray:
        margins = y * np.einsum("tnd,td->tn", x, heads)
        return np.asarray(np.logaddexp(0, -margins).sum(axis=1) + (heads**2).sum(axis=1) / 2)

    least = objective(fit_heads(torch.tensor(x), torch.tensor(y), 1, 1e-13).numpy())
    excess = {name: float((objective(heads) / least - 1).max()) for name, heads in found.items()}
    return at_least(
        f"Logistic heads, {tasks:,} tasks × {labels} labels × {features} features",
        peer / ours,
        target,
        f"{ours:.3f} s against {peer:.2f} s for {solver}; worst relative excess of the objective "
        f"{excess['ours']:.0e} against {excess['peer']:.0e}",
        excess["ours"] <= excess["peer"],
    )


def measure() -> Iterator[Row]:
    yield _compare(5000, 20, 16, 30)
    yield _compare(2000, 200, 16, 8)
    yield _compare(2000, 20, 384, 8)
