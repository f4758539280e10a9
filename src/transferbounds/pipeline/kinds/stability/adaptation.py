"""Weighted domain adaptation: problems (8) and (9) of Liu, Yang and Tao, with an optional ridge."""

from math import exp, inf, log, sqrt

import numpy as np

from transferbounds.numerics.anchored import (
    AnchoredLearner,
    Constants,
    Domain,
    prediction_limit,
    shrink,
)
from transferbounds.numerics.convex import Loss, Objective

ANYWHERE = Domain()


def pooled_alpha(source_samples: int, labels: int) -> float:
    """The weight of the target at which (8) becomes (9), where every example counts alike."""
    return labels / (source_samples + labels)


def weighted(
    source_x: np.ndarray,
    source_y: np.ndarray,
    alpha: float,
    *,
    loss: Loss = "square",
    source_loss: Loss = "square",
    ridge: float = 0.0,
    domain: Domain = ANYWHERE,
    leverage: float = inf,
) -> AnchoredLearner:
    """Minimise alpha·(target risk) + (1 − alpha)·(source risk) + ridge·‖w‖², with no intercept.

    source_x is (samples, inputs). A finite `leverage` L rescales target inputs, in training and
    prediction alike, so that κ² ≤ L / (c·(1 − alpha)); with no ridge that is n_s·r2² ≤ L.
    """
    if (loss, source_loss) == ("square", "logistic"):
        raise ValueError("A logistic source loss needs a logistic target loss.")
    source_x = np.asarray(source_x, np.float64)
    samples, inputs = source_x.shape
    identity, moment = np.eye(inputs), source_x.T @ source_x / samples
    # The objective is ln 2 at w = 0, so a ridge confines a logistic fit to this norm.
    norm = sqrt(log(2) / ridge) if ridge else inf
    reach = norm * float(np.linalg.norm(source_x, axis=1).max())
    convexity = 2.0 if source_loss == "square" else exp(-reach) / 4
    stiffness = convexity * (1 - alpha)
    curvature = stiffness * moment + 2 * ridge * identity
    limit = leverage / stiffness if stiffness else inf
    kappa_sq, loose = domain.split(curvature, identity)
    kappa_sq = inf if loose > 0 else min(kappa_sq, limit)
    spread = np.linalg.pinv(curvature, hermitian=True, rtol=1e-12)

    def features(x: np.ndarray) -> np.ndarray:
        x = domain.clip(x)
        if limit == inf:
            return x
        return shrink(x, np.sqrt(np.abs(((x @ spread) * x).sum(-1))), sqrt(limit))

    if source_loss == "square":
        largest = prediction_limit(loss, kappa_sq, alpha)
    else:
        largest = norm * sqrt(domain.largest(identity))
    span, outside = domain.split(moment, identity)
    r2 = sqrt((span if ridge else min(span, leverage)) / samples)
    constants = Constants(kappa_sq, largest, convexity, r2=r2, outside=outside)
    anchor = Objective.penalty(ridge * identity).plus(source_loss, source_x, source_y, 1 - alpha)
    probes = np.linalg.eigh(moment).eigenvectors.T[:8]
    return AnchoredLearner(anchor, alpha, loss, features, domain, constants, probes)


def structure_match(source_x: np.ndarray, target_x: np.ndarray, ridge: float = 0.1) -> float:
    """How well source inputs span target inputs, from 0 to 1. It reads no labels.

    With μ = ridge × the target's mean square input, the cost of building x from source points is
    the least ‖η‖² + μ·n_s·‖γ‖² over x = Σ γ_j·x_j + η, which equals μ·xᵀ(Σ_s + μ)⁻¹x. The score is
    one minus the target's mean cost over its mean ‖x‖², the cost with no source at all.
    """
    source_x, target_x = np.asarray(source_x, np.float64), np.asarray(target_x, np.float64)
    source, target = source_x.T @ source_x / len(source_x), target_x.T @ target_x / len(target_x)
    if not target.any():
        return 1.0
    weight = ridge * np.trace(target) / len(target)
    cost = weight * np.trace(np.linalg.solve(source + weight * np.eye(len(source)), target))
    return float(1 - cost / np.trace(target))
