"""Multinomial logistic regression on each task's support."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from scipy.optimize import minimize

from transferbounds.learners.episodic.nearest_mean import members, only_present
from transferbounds.learners.protocols import Support

# scikit-learn's C, for a support of mean 0 whose rows have a mean squared length of 1.
INVERSE_PENALTY = 10.0


def _principal_axes(x: np.ndarray) -> np.ndarray:
    """(tasks, width, axes): orthogonal directions that span the rows, of length 1 or else 0."""
    if x.shape[1] >= x.shape[2]:
        return np.linalg.eigh(x.swapaxes(1, 2) @ x)[1]
    squares, mixes = np.linalg.eigh(x @ x.swapaxes(1, 2))
    return x.swapaxes(1, 2) @ (mixes / np.sqrt(np.where(squares > 1e-9, squares, np.inf))[:, None])


def _solve(x: np.ndarray, wanted: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """Weights (tasks, classes, inputs) for `x` (tasks, labels, inputs) of orthogonal columns.

    The tasks' objectives add up to one, whose minimum is the minimum of each.
    """
    absent = np.where(wanted.any(axis=2, keepdims=True), 0, -np.inf)
    # In these units the curvature is near 1 along every weight, so few iterations are needed.
    unit = (penalty + (x**2).sum(axis=1, keepdims=True) / (2 * wanted.shape[1])) ** -0.5
    x, penalty = x * unit, penalty * unit**2
    shape = (*wanted.shape[:2], x.shape[2])

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(shape)
        logits = weights @ x.swapaxes(1, 2)
        logits -= (logits + absent).max(axis=1, keepdims=True)
        odds = np.exp(logits + absent)
        total = odds.sum(axis=1, keepdims=True)
        pull = penalty * weights
        value = np.log(total).sum() - np.vdot(wanted, logits) + np.vdot(pull, weights) / 2
        return value, ((odds / total - wanted) @ x + pull).ravel()

    options = {"gtol": 1e-6, "ftol": 0, "maxcor": 5}
    found = minimize(
        objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    return np.asarray(found.x.reshape(shape) * unit)


class LogisticProbe:
    """It has an L2 penalty and free intercepts. The features' origin and scale do not matter."""

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        centre = support.x.mean(axis=1, keepdims=True, dtype=np.float64)
        x = support.x - centre
        spread = np.sqrt((x**2).sum(axis=2, keepdims=True).mean(axis=1, keepdims=True))
        spread[spread == 0] = 1
        # The penalty keeps the weights within the span of the support.
        axes = _principal_axes(x / spread) / spread
        inputs = np.concatenate([x @ axes, np.ones_like(x[..., :1])], axis=2)
        penalty = np.append(np.full(axes.shape[2], 1 / INVERSE_PENALTY), 0)
        weights = _solve(inputs, members(support.y, np.float64), penalty).swapaxes(1, 2)
        scores = (queries - centre) @ (axes @ weights[:, :-1]) + weights[:, -1:]
        return only_present(scores, support.y)

    def arrays(self) -> dict[str, np.ndarray]:
        return {}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls()
