"""The form that all of Liu, Yang and Tao's learners share, and their bounds' constants.

Each learner is a linear predictor whose weights w minimise

    anchor(w) + alpha · mean of loss(y, ⟨w, features(x)⟩) over the target's sample.

The anchor is all that holds the weights in place besides that sample: a ridge penalty, the risk on
the source, or both. Neither the anchor nor the feature map has seen the target's sample. The more
curved the anchor is, the less one example can move the fit, and the tighter the bounds are.
Labels lie in [−1, 1].
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, nan, sqrt

import numpy as np

from transferbounds.numerics.convex import Fit, Loss, Objective, derivatives, losses
from transferbounds.numerics.linear_algebra import clip_rows, inverse

# A value counts as 0 if it is below this share of the largest of its kind.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Domain:
    """All inputs that the target may have. A stability bound must hold for each of them.

    Attributes:
        radius: The domain is the ball of this radius, and longer inputs are scaled down into it.
        points: If given, the domain is just these points (rows, inputs).
    """

    radius: float = inf
    points: np.ndarray | None = None

    def clip(self, x: np.ndarray) -> np.ndarray:
        """The inputs x (..., inputs) in float64, with those outside the ball scaled into it."""
        x = np.asarray(x, np.float64)
        return clip_rows(x, np.linalg.norm(x, axis=-1), self.radius)

    def largest(self, form: np.ndarray) -> float:
        """The supremum of xᵀ·form·x over the domain, for a positive semi-definite matrix `form`."""
        if self.points is not None:
            return max(0.0, float(((self.points @ form) * self.points).sum(-1).max()))
        top_eigenvalue = float(np.linalg.eigvalsh(form)[-1])
        return top_eigenvalue * self.radius**2 if top_eigenvalue > 0 else 0.0

    def leverage_and_distance(self, form: np.ndarray, basis: np.ndarray) -> tuple[float, float]:
        """How well a positive semi-definite matrix covers the features φ = basisᵀx of the domain.

        Args:
            form: The matrix (features, features), such as an anchor's curvature.
            basis: The linear map (inputs, features) from inputs to features.

        Returns:
            The supremum of φᵀ·form⁺·φ, where ⁺ is the pseudo-inverse, and the supremum of the
            distance of φ from the range of `form`.
        """
        values, vectors = np.linalg.eigh(form)
        in_range = values > _ROUNDING * max(values[-1], 1e-300)
        inside, outside = basis @ vectors[:, in_range], basis @ vectors[:, ~in_range]
        if self.points is None:
            distance = float(np.linalg.norm(outside, 2)) if outside.size else 0.0
            distance = distance * self.radius if distance > _ROUNDING else 0.0
        else:
            distance = float(np.linalg.norm(self.points @ outside, axis=1).max())
            distance = distance if distance > _ROUNDING * np.abs(self.points).max() else 0.0
        return self.largest(inside / values[in_range] @ inside.T), distance

    def kappa_sq(self, curvature: np.ndarray, basis: np.ndarray) -> float:
        """κ², the supremum of φᵀ·curvature⁻¹·φ. It is infinite if φ can have no curvature."""
        leverage, distance = self.leverage_and_distance(curvature, basis)
        return inf if distance > 0 else leverage


@dataclass(frozen=True)
class Constants:
    """Limits that hold for every target sample and every point of the domain.

    A limit is infinite if nothing enforces one, and NaN if it has no meaning for the learner.
    """

    kappa_sq: float
    """κ²: the supremum of φᵀA⁻¹φ over features φ, where A is a lower bound on the anchor's
    Hessian."""
    prediction_max: float
    """U: the largest absolute value of a prediction."""
    convexity: float = nan
    """c: the least curvature of the source loss."""
    r1: float = nan
    """The largest ℓ1 norm of a sparse code."""
    r_l2: float = nan
    """The largest ℓ2 norm of a sparse code."""
    r2: float = nan
    """The largest ℓ2 norm of the coefficients that build a target point from source points."""
    outside: float = nan
    """ε2: the largest distance of a target point from the span of the source."""


@dataclass(frozen=True)
class AnchoredLearner:
    """A linear learner that minimises anchor(w) + alpha · the mean loss on the target's sample."""

    anchor: Objective
    """The part of the objective that does not depend on the target's sample."""
    alpha: float
    """The weight of the target's mean loss."""
    loss: Loss
    features: Callable[[np.ndarray], np.ndarray]
    """Maps inputs (rows, inputs) to features (rows, features), and does all clipping."""
    domain: Domain
    constants: Constants
    probes: np.ndarray
    """Input directions (rows, inputs) in which the anchor holds the weights least. The search for
    the worst replaced example tries these."""

    @property
    def lipschitz(self) -> float:
        """σ: the steepest slope of the loss at any prediction that can occur."""
        return 2 * (1 + self.constants.prediction_max) if self.loss == "square" else 1.0

    @property
    def loss_max(self) -> float:
        """M: the loss of the worst prediction that can occur."""
        return float(losses(self.loss, -1.0, np.array(self.constants.prediction_max)))

    def objective(self, features: np.ndarray, y: np.ndarray) -> Objective:
        """The whole objective, for a target sample of `features` (labels, features) and y."""
        return self.anchor.plus(self.loss, features, y, self.alpha)

    def fit(self, features: np.ndarray, y: np.ndarray, start: np.ndarray | None = None) -> Fit:
        """Minimises the objective for `self.features(x)` and y.

        Predict with `features @ weights`.
        """
        return self.objective(features, y).minimise(start)

    def left_out(self, features: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The leave-one-out prediction for each example, from the `weights` fitted to all.

        It is exact for the square loss. For the logistic loss it takes one Newton step from
        `weights`.
        """
        prediction = features @ weights
        slope, curvature = derivatives(self.loss, y, prediction)
        inverse_hessian = inverse(self.objective(features, y).hessian(weights))
        leverage = self.alpha / len(y) * ((features @ inverse_hessian) * features).sum(-1)
        return prediction + slope * leverage / np.maximum(1 - curvature * leverage, 1e-12)


def weakest_directions(curvature: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Up to eight input directions (rows, inputs) in which the features basisᵀx curve least."""
    return (basis @ np.linalg.eigh(curvature).eigenvectors).T[:8]


def prediction_limit(loss: Loss, kappa_sq: float, alpha: float, offset: float = 0.0) -> float:
    """U, a limit on the absolute value of any prediction that the learner can make on the domain.

    It holds for an anchor made of a ridge μ‖w‖² and, if alpha < 1, a square loss on source labels.
    Below, t is a prediction, labels lie in [−1, 1], and A is the curvature that defines κ².

    For the square loss, give each target example the weight α/n and each source example
    (1 − α)/n_s. These sum to 1. Scaling w cannot improve a minimiser, so

        Σ weight·t² + μ‖w‖² = Σ weight·y·t ≤ √(Σ weight·t²),

    and the left side is at most 1. It is also at least ‖w‖²_A/2. Hence U = √(2κ²).

    For the logistic loss, the anchor's own minimiser has ‖w‖²_A ≤ 2(1 − α) by the same argument,
    and a loss whose slope is at most 1 moves it by at most ακ. Hence U = √(2(1 − α)κ²) + ακ².

    An offset of at most O acts like labels of size 1 + O. It multiplies the roots by that, and adds
    O.

    Args:
        loss: The loss on the target.
        kappa_sq: κ², as in `Constants`.
        alpha: α, the weight of the target's mean loss.
        offset: O, the most that frozen weights add to a prediction, on the source or the domain.
    """
    if kappa_sq == inf:
        return inf
    if loss == "square":
        return offset + (1 + offset) * sqrt(2 * kappa_sq)
    return offset + (1 + offset) * sqrt(2 * (1 - alpha) * kappa_sq) + alpha * kappa_sq
