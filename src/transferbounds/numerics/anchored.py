"""The form that all of Liu, Yang and Tao's learners share, and its domain-wide constants.

Each minimises  anchor(w) + alpha · mean loss(y, ⟨w, features(x)⟩)  over the target sample, where
neither the anchor nor the feature map has seen that sample. Labels lie in [−1, 1].
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, nan, sqrt

import numpy as np

from transferbounds.numerics.convex import Fit, Loss, Objective, derivatives, inverse, losses

ROUNDING = 1e-12


def shrink(x: np.ndarray, size: np.ndarray, limit: float) -> np.ndarray:
    """Scale down each row of x whose `size`, a norm of that row, passes the limit."""
    return x if limit == inf else x * (limit / np.maximum(size, limit))[..., None]


@dataclass(frozen=True)
class Domain:
    """The declared target inputs: a ball, into which inputs are clipped, or a list of points."""

    radius: float = inf
    points: np.ndarray | None = None

    def clip(self, x: np.ndarray) -> np.ndarray:
        x = np.asarray(x, np.float64)
        return shrink(x, np.linalg.norm(x, axis=-1), self.radius)

    def largest(self, form: np.ndarray) -> float:
        """The supremum of xᵀ·form·x over the domain, for a positive semi-definite form."""
        if self.points is not None:
            return max(0.0, float(((self.points @ form) * self.points).sum(-1).max()))
        top = float(np.linalg.eigvalsh(form)[-1])
        return top * self.radius**2 if top > 0 else 0.0

    def split(self, form: np.ndarray, basis: np.ndarray) -> tuple[float, float]:
        """Suprema of φᵀ·form⁺·φ and of φ's distance from the form's range, for φ = basisᵀx."""
        values, vectors = np.linalg.eigh(form)
        kept = values > ROUNDING * max(values[-1], 1e-300)
        inside, outside = basis @ vectors[:, kept], basis @ vectors[:, ~kept]
        if self.points is None:
            distance = float(np.linalg.norm(outside, 2)) if outside.size else 0.0
            distance = distance * self.radius if distance > ROUNDING else 0.0
        else:
            distance = float(np.linalg.norm(self.points @ outside, axis=1).max())
            distance = distance if distance > ROUNDING * np.abs(self.points).max() else 0.0
        return self.largest(inside / values[kept] @ inside.T), distance


@dataclass(frozen=True)
class Constants:
    """What holds for every target sample and every point of the domain; inf if nothing does."""

    kappa_sq: float
    """κ²: the supremum of φᵀA⁻¹φ, where A bounds the anchor's Hessian from below."""
    prediction_max: float
    """U: the largest size of a prediction."""
    convexity: float = nan
    """c: the least curvature of the source loss."""
    r1: float = nan
    """The largest ℓ1 norm of a code."""
    r_l2: float = nan
    """The largest ℓ2 norm of a code."""
    r2: float = nan
    """The largest ℓ2 norm of the coefficients that build a target point from source points."""
    outside: float = nan
    """ε2: the largest distance of a target point from the span of the source."""


@dataclass(frozen=True)
class AnchoredLearner:
    anchor: Objective
    alpha: float
    loss: Loss
    features: Callable[[np.ndarray], np.ndarray]
    """Inputs (rows, inputs) to features (rows, features), with all clipping done."""
    domain: Domain
    constants: Constants
    probes: np.ndarray
    """Input directions (rows, inputs) in which the anchor holds the weights least."""

    @property
    def lipschitz(self) -> float:
        """σ: the steepest slope of the loss at any prediction that can occur."""
        return 2 * (1 + self.constants.prediction_max) if self.loss == "square" else 1.0

    @property
    def loss_max(self) -> float:
        """M: the loss of the worst prediction that can occur."""
        return float(losses(self.loss, -1.0, np.array(self.constants.prediction_max)))

    def objective(self, features: np.ndarray, y: np.ndarray) -> Objective:
        return self.anchor.plus(self.loss, features, y, self.alpha)

    def fit(self, features: np.ndarray, y: np.ndarray, start: np.ndarray | None = None) -> Fit:
        """The minimiser for `self.features(x)` and y. Predict with `self.features(x) @ weights`."""
        return self.objective(features, y).minimise(start)

    def left_out(self, features: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The prediction for each example by the fit that gives that example no weight.

        Exact for the square loss; one Newton step from `weights` for the logistic loss.
        """
        prediction = features @ weights
        slope, curvature = derivatives(self.loss, y, prediction)
        spread = inverse(self.objective(features, y).hessian(weights))
        leverage = self.alpha / len(y) * ((features @ spread) * features).sum(-1)
        return prediction + slope * leverage / np.maximum(1 - curvature * leverage, 1e-12)


def prediction_limit(loss: Loss, kappa_sq: float, alpha: float, offset: float = 0.0) -> float:
    """U for an anchor made of a ridge and, if alpha < 1, a square loss on source labels.

    `offset` bounds what frozen weights add to a prediction, on the source and on the domain.
    Labels lie in [−1, 1], and A is the curvature that defines κ².

    Square loss: scaling w cannot improve a minimiser. So with the weights α/n and (1 − α)/n_s,
    which sum to 1, Σ weight·t² + μ‖w‖² = Σ weight·y·t ≤ √(Σ weight·t²), and the left side is at
    most 1. It is also at least ‖w‖²_A/2. Hence U = √(2κ²), σ = 2(1 + U) and M = (1 + U)².

    Logistic loss: the anchor's own minimiser has ‖w‖²_A ≤ 2(1 − α) by the same argument, and a loss
    of slope at most 1 moves it by at most ακ. Hence U = √(2(1 − α)κ²) + ακ².

    Offsets up to O act as labels of size 1 + O: they multiply the roots by that, and add O.
    """
    if kappa_sq == inf:
        return inf
    if loss == "square":
        return offset + (1 + offset) * sqrt(2 * kappa_sq)
    return offset + (1 + offset) * sqrt(2 * (1 - alpha) * kappa_sq) + alpha * kappa_sq
