"""Exact float64 minimisers of square and logistic risks under a quadratic penalty."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit

Loss = Literal["square", "logistic"]

TOLERANCE = 1e-11
NEWTON_STEPS = 100


def losses(loss: Loss, y: np.ndarray | float, prediction: np.ndarray) -> np.ndarray:
    """The loss of each prediction: (y − t)², or ln(1 + exp(−yt))."""
    return (y - prediction) ** 2 if loss == "square" else np.logaddexp(0.0, -y * prediction)


def derivatives(loss: Loss, y: np.ndarray, prediction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The loss's slope and curvature in the prediction."""
    if loss == "square":
        return 2 * (prediction - y), np.full(prediction.shape, 2.0)
    wrong = expit(-y * prediction)
    return -y * wrong, wrong * (1 - wrong)


def inverse(matrix: np.ndarray) -> np.ndarray:
    """A generalised inverse of positive semi-definite matrices (..., inputs, inputs).

    Scaling to a unit diagonal first keeps an input on a tiny scale from passing for rounding.
    """
    diagonal = np.diagonal(matrix, axis1=-2, axis2=-1)
    scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, 1.0))
    outer = scale[..., :, None] * scale[..., None, :]
    return np.linalg.pinv(matrix * outer, hermitian=True, rtol=1e-13) * outer


@dataclass(frozen=True)
class Fit:
    """Weights (..., inputs), and the largest entry of the objective's gradient there."""

    weights: np.ndarray
    residual: float


@dataclass(frozen=True)
class Objective:
    """wᵀ·quadratic·w − 2·linearᵀw + Σ share·logistic(y, ⟨w, x⟩).

    Square losses are folded into the first two terms. `share` may be (problems, rows): a batch
    of problems that weigh the same rows differently.
    """

    quadratic: np.ndarray
    linear: np.ndarray
    x: np.ndarray
    y: np.ndarray
    share: np.ndarray

    @classmethod
    def penalty(cls, quadratic: np.ndarray, linear: np.ndarray | None = None) -> "Objective":
        """An objective with no data yet."""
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
        slope, _ = derivatives("logistic", self.y, w @ self.x.T)
        return (self.share * slope) @ self.x + 2 * (w @ self.quadratic - self.linear)

    def hessian(self, w: np.ndarray) -> np.ndarray:
        _, curvature = derivatives("logistic", self.y, w @ self.x.T)
        return (self.x.T * (self.share * curvature)[..., None, :]) @ self.x + 2 * self.quadratic

    def minimise(self, start: np.ndarray | None = None) -> Fit:
        """Damped Newton steps from `start` (inputs), for every problem of the batch at once."""
        shape = (*self.share.shape[:-1], len(self.linear))
        w = np.zeros(shape) + (0.0 if start is None else start)
        if not len(self.y):
            w = inverse(self.quadratic) @ self.linear
            return Fit(w, float(np.abs(self.gradient(w)).max()))
        value, gradient = self.value(w), self.gradient(w)
        jitter = 1e-14 * np.eye(shape[-1])
        for _ in range(NEWTON_STEPS):
            if np.abs(gradient).max() <= TOLERANCE:
                break
            step = np.linalg.solve(self.hessian(w) + jitter, gradient[..., None])[..., 0]
            w, value = self._descend(w, value, step, (step * gradient).sum(-1))
            gradient = self.gradient(w)
        return Fit(w, float(np.abs(gradient).max()))

    def _descend(
        self, w: np.ndarray, value: np.ndarray, step: np.ndarray, promised: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Halve each problem's step until it gains a share of what its slope promised."""
        size = np.ones(w.shape[:-1])
        rounding = 1e-14 * (1 + np.abs(value))
        for _ in range(60):
            moved = w - size[..., None] * step
            reached = self.value(moved)
            short = reached > value - 1e-4 * size * promised + rounding
            if not short.any():
                break
            size = np.where(short, size / 2, size)
        return moved, reached
