"""The target `weighted_adaptation`: a linear predictor fitted to source and target together.

It minimises α·(target risk) + (1 − α)·(source risk), which is Liu, Yang and Tao's problem (8), with
an optional ridge. The source's risk holds the weights in place, and so makes the learner stable.
"""

from functools import cache
from math import exp, inf, log, sqrt

import numpy as np

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.anchored import (
    AnchoredLearner,
    Constants,
    Domain,
    prediction_limit,
    weakest_directions,
)
from transferbounds.numerics.convex import Loss, Objective
from transferbounds.numerics.linear_algebra import clip_rows
from transferbounds.pipeline.kinds.stability.convex_trials import (
    Candidate,
    CandidateGrid,
    Trial,
    fit_candidate,
    measure,
)
from transferbounds.pipeline.kinds.stability.one_target import Draws, declared_domain
from transferbounds.pipeline.kinds.stability.specs import WeightedAdaptation

_UNBOUNDED = Domain()


def pooled_alpha(source_samples: int, labels: int) -> float:
    """The α at which every source and target example counts alike, which is their problem (9)."""
    return labels / (source_samples + labels)


def weighted(
    source_x: np.ndarray,
    source_y: np.ndarray,
    alpha: float,
    *,
    loss: Loss = "square",
    source_loss: Loss = "square",
    ridge: float = 0.0,
    domain: Domain = _UNBOUNDED,
    leverage: float = inf,
) -> AnchoredLearner:
    """The learner that minimises α·(target risk) + (1 − α)·(source risk) + ridge·‖w‖².

    Args:
        source_x: The source's inputs (samples, inputs). The learner has no intercept.
        source_y: The source's labels (samples,).
        alpha: α, the weight of the target's risk.
        loss: The loss on the target.
        source_loss: The loss on the source. Its least curvature is called c.
        ridge: The weight of the ridge penalty.
        domain: The inputs that the target may have.
        leverage: A limit L on how far a target input may reach beyond the source. Inputs are scaled
            down, in training and in prediction, until κ² ≤ L / (c·(1 − α)). With no ridge, that is
            the paper's n_s·r2² ≤ L.

    Raises:
        ValueError: If the source's loss is logistic and the target's is not.
    """
    if (loss, source_loss) == ("square", "logistic"):
        raise ValueError("A logistic source loss needs a logistic target loss.")
    source_x = np.asarray(source_x, np.float64)
    samples, inputs = source_x.shape
    identity, source_moment = np.eye(inputs), source_x.T @ source_x / samples

    # A logistic objective is ln 2 at w = 0, so a ridge confines its minimiser to this norm. That
    # limits the predictions on the source, and so keeps the logistic loss strongly convex.
    weight_norm_max = sqrt(log(2) / ridge) if ridge else inf
    source_prediction_max = weight_norm_max * float(np.linalg.norm(source_x, axis=1).max())
    convexity = 2.0 if source_loss == "square" else exp(-source_prediction_max) / 4

    source_curvature = convexity * (1 - alpha)
    curvature = source_curvature * source_moment + 2 * ridge * identity
    kappa_sq_limit = leverage / source_curvature if source_curvature else inf
    kappa_sq, unrestrained = domain.leverage_and_distance(curvature, identity)
    # Scaling an input down cannot help if the anchor has no curvature at all in its direction.
    kappa_sq = inf if unrestrained > 0 else min(kappa_sq, kappa_sq_limit)
    inverse_curvature = np.linalg.pinv(curvature, hermitian=True, rtol=1e-12)

    def features(x: np.ndarray) -> np.ndarray:
        x = domain.clip(x)
        if kappa_sq_limit == inf:
            return x
        kappas = np.sqrt(np.abs(((x @ inverse_curvature) * x).sum(-1)))
        return clip_rows(x, kappas, sqrt(kappa_sq_limit))

    if source_loss == "square":
        prediction_max = prediction_limit(loss, kappa_sq, alpha)
    else:
        prediction_max = weight_norm_max * sqrt(domain.largest(identity))
    source_leverage, outside = domain.leverage_and_distance(source_moment, identity)
    r2 = sqrt((source_leverage if ridge else min(source_leverage, leverage)) / samples)
    return AnchoredLearner(
        anchor=Objective.penalty(ridge * identity).plus(source_loss, source_x, source_y, 1 - alpha),
        alpha=alpha,
        loss=loss,
        features=features,
        domain=domain,
        constants=Constants(kappa_sq, prediction_max, convexity, r2=r2, outside=outside),
        probes=weakest_directions(source_moment, identity),
    )


def structure_match(source_x: np.ndarray, target_x: np.ndarray, ridge: float = 0.1) -> float:
    """A score from 0 to 1 of how well the source's inputs span the target's. It reads no labels.

    The cost of building a target input x from source inputs is the least ‖η‖² + μ·n_s·‖γ‖² over
    all ways to write x = Σ γ_j·x_j + η. This equals μ·xᵀ(Σ_s + μ)⁻¹x, where Σ_s is the source's
    second moment. With no source the cost would be ‖x‖². The score is the share of that mean cost
    which the source saves.

    Args:
        source_x: The source's inputs (n_s, inputs).
        target_x: The target's inputs (rows, inputs).
        ridge: μ, as a share of the mean square of the target's inputs.
    """
    source_x, target_x = np.asarray(source_x, np.float64), np.asarray(target_x, np.float64)
    source_moment = source_x.T @ source_x / len(source_x)
    target_moment = target_x.T @ target_x / len(target_x)
    if not target_moment.any():
        return 1.0
    mu = ridge * np.trace(target_moment) / len(target_moment)
    regularised = source_moment + mu * np.eye(len(source_moment))
    cost = mu * np.trace(np.linalg.solve(regularised, target_moment))
    return float(1 - cost / np.trace(target_moment))


def run(job: Job[WeightedAdaptation]) -> Measurements:
    """Fits and measures the learner at each α of the spec."""
    spec, domain = job.spec, declared_domain(job)

    def prepare(replicate: int, draws: Draws) -> CandidateGrid:
        source = job.tasks("source").flat(replicate)

        @cache
        def candidate(alpha: float) -> Candidate:
            learner = weighted(
                source.x,
                source.y,
                alpha,
                loss=spec.loss,
                source_loss=spec.source_loss,
                ridge=spec.ridge,
                domain=domain,
                leverage=spec.leverage or inf,
            )
            setting = {} if spec.pool_samples else {"alpha": alpha}
            return Candidate(setting, learner, learner.features(draws.x))

        def candidates(labels: int) -> list[Candidate]:
            alphas = [pooled_alpha(len(source.y), labels)] if spec.pool_samples else spec.alpha
            return [candidate(alpha) for alpha in alphas]

        about_source = {
            "source_samples": len(source.y),
            "structure_match": structure_match(source.x, domain.clip(draws.x)),
        }

        def extra_quantities(trial: Trial) -> dict[str, float]:
            if not spec.gain:
                return about_source
            target_only = fit_candidate(candidate(1.0), draws, trial.draw, trial.trained)
            return about_source | {"gain": target_only.risk() - trial.risk()}

        return CandidateGrid(candidates, extra_quantities)

    return measure(job, prepare, tune=spec.tune, holdout=spec.holdout)
