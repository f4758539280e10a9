"""Minimises square and logistic risks under a quadratic penalty, to float64 precision.

Stability bounds hold only for the exact minimiser, so these solvers go on far longer than
prediction would need, and report how close they came.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit

from transferbounds.numerics.linear_algebra import inverse

Loss = Literal["square", "logistic"]

# Newton's method stops once no entry of the gradient is larger than this.
_TOLERANCE = 1e-11
_MOST_NEWTON_STEPS = 100


def losses(loss: Loss, y: np.ndarray | float, prediction: np.ndarray) -> np.ndarray:
    """The loss of each prediction t: (y − t)² for "square", or ln(1 + exp(−yt)) for "logistic"."""
    return (y - prediction) ** 2 if loss == "square" else np.logaddexp(0.0, -y * prediction)


def derivatives(loss: Loss, y: np.ndarray, prediction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and second derivatives of the loss with respect to each prediction."""
    if loss == "square":
        return 2 * (prediction - y), np.full(prediction.shape, 2.0)
    wrong = expit(-y * prediction)
    return -y * wrong, wrong * (1 - wrong)


@dataclass(frozen=True)
class Fit:
    """What a solver returns.

    Attributes:
        weights: The minimiser (..., inputs).
        residual: How far it is from exact, with 0 for exact. `Objective.minimise` gives the largest
            entry of the gradient, and the solver on the ℓ1 ball gives the duality gap.
    """

    weights: np.ndarray
    residual: float


@dataclass(frozen=True)
class Objective:
    """The function wᵀ·quadratic·w − 2·linearᵀw + Σ share·ln(1 + exp(−y⟨w, x⟩)) of the weights w.

    Start with `Objective.penalty`, and add risks with `plus`. Square losses are folded into the
    first two terms, so only the rows of logistic losses are kept.

    Attributes:
        quadratic: (inputs, inputs).
        linear: (inputs,).
        x: The samples (rows, inputs) of the logistic losses.
        y: Their labels (rows,).
        share: The weight (rows,) of each sample. With (problems, rows) the objective is a batch of
            problems that weigh the same samples differently.
    """

    quadratic: np.ndarray
    linear: np.ndarray
    x: np.ndarray
    y: np.ndarray
    share: np.ndarray

    @classmethod
    def penalty(cls, quadratic: np.ndarray, linear: np.ndarray | None = None) -> "Objective":
        """The objective wᵀ·quadratic·w − 2·linearᵀw, which has no data yet."""
        inputs, empty = len(quadratic), np.zeros(0)
        linear = np.zeros(inputs) if linear is None else linear
        return cls(quadratic, linear, np.zeros((0, inputs)), empty, empty)

    def plus(self, loss: Loss, x: np.ndarray, y: np.ndarray, weight: float) -> "Objective":
        """This objective, plus `weight` times the mean loss on x (rows, inputs) and y (rows)."""
        x, y, share = np.asarray(x, np.float64), np.asarray(y, np.float64), weight / len(y)
        if loss == "square":
            quadratic, linear = self.quadratic + share * (x.T @ x), self.linear + share * (y @ x)
            return replace(self, quadratic=quadratic, linear=linear)
        return replace(
            self,
            x=np.concatenate([self.x, x]),
            y=np.concatenate([self.y, y]),
            share=np.concatenate([self.share, np.full(len(y), share)]),
        )

    def value(self, w: np.ndarray) -> np.ndarray:
        """The objective at w (..., inputs), up to a constant."""
        data = (self.share * losses("logistic", self.y, w @ self.x.T)).sum(-1)
        return data + ((w @ self.quadratic - 2 * self.linear) * w).sum(-1)

    def gradient(self, w: np.ndarray) -> np.ndarray:
        """The gradient (..., inputs) at w (..., inputs)."""
        slope, _ = derivatives("logistic", self.y, w @ self.x.T)
        return (self.share * slope) @ self.x + 2 * (w @ self.quadratic - self.linear)

    def hessian(self, w: np.ndarray) -> np.ndarray:
        """The Hessian (..., inputs, inputs) at w (..., inputs)."""
        _, curvature = derivatives("logistic", self.y, w @ self.x.T)
        return (self.x.T * (self.share * curvature)[..., None, :]) @ self.x + 2 * self.quadratic

    def minimise(self, start: np.ndarray | None = None) -> Fit:
        """Minimises all problems of the batch, by damped Newton steps from `start` or 0."""
        shape = (*self.share.shape[:-1], len(self.linear))
        w = np.zeros(shape) + (0.0 if start is None else start)
        if not len(self.y):
            # With no logistic loss the objective is quadratic, and one solve is exact.
            w = inverse(self.quadratic) @ self.linear
            return Fit(w, float(np.abs(self.gradient(w)).max()))
        value, gradient = self.value(w), self.gradient(w)
        jitter = 1e-14 * np.eye(shape[-1])
        for _ in range(_MOST_NEWTON_STEPS):
            if np.abs(gradient).max() <= _TOLERANCE:
                break
            step = np.linalg.solve(self.hessian(w) + jitter, gradient[..., None])[..., 0]
            w, value = self._line_search(w, value, step, (step * gradient).sum(-1))
            gradient = self.gradient(w)
        return Fit(w, float(np.abs(gradient).max()))

    def _line_search(
        self, w: np.ndarray, value: np.ndarray, step: np.ndarray, predicted_gain: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Halves each problem's step until it gets a share of its predicted gain (Armijo's rule).

        Returns the new weights, and the objective there.
        """
        size = np.ones(w.shape[:-1])
        rounding = 1e-14 * (1 + np.abs(value))
        for _ in range(60):
            moved = w - size[..., None] * step
            new_value = self.value(moved)
            too_little = new_value > value - 1e-4 * size * predicted_gain + rounding
            if not too_little.any():
                break
            size = np.where(too_little, size / 2, size)
        return moved, new_value
