"""The target `source_prior_head`: a PAC-Bayes linear classifier whose prior comes from the source.

The prior and the posterior are Gaussians of unit variance over the weights. The prior is centred
on a multiple of the source's ridge fit, and the posterior's centre is trained on the target. The
Gibbs error is the mean error of weights that are drawn from the posterior.
"""

from math import log, pi, sqrt

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import ndtr

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.convex import Objective
from transferbounds.pipeline.kinds.stability.one_target import (
    Row,
    as_rows,
    read_draws,
    target_meta,
)
from transferbounds.pipeline.kinds.stability.specs import SourcePriorHead


def train_posterior(signed: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The centre w of the posterior N(w, 1) that minimises a PAC-Bayes bound.

    The objective is (√(e + b) + √b)², a smooth relaxation of the PAC-Bayes-kl bound. Here e is the
    Gibbs error on the n examples, and b = (KL + ln 2√n) / 2n. It leaves out δ, which is harmless,
    since the certificate holds for any w.

    Args:
        signed: The examples as y·x/‖x‖, in the shape (labels, inputs).
        prior: The centre (inputs,) of the prior N(prior, 1).
    """
    labels = len(signed)

    def objective(w: np.ndarray) -> tuple[float, np.ndarray]:
        """The bound at w, and its gradient."""
        margins, from_prior = signed @ w, w - prior
        error = ndtr(-margins).mean()
        budget = (from_prior @ from_prior / 2 + log(2 * sqrt(labels))) / (2 * labels)
        error_slope = -np.exp(-(margins**2) / 2) @ signed / (labels * sqrt(2 * pi))
        budget_slope = from_prior / (2 * labels)
        outer, inner = sqrt(error + budget), sqrt(budget)
        slope = (error_slope + budget_slope) / outer + budget_slope / inner
        return (outer + inner) ** 2, (outer + inner) * slope

    options = {"maxiter": 100, "gtol": 1e-7}
    return minimize(objective, prior, jac=True, method="L-BFGS-B", options=options).x


def run(job: Job[SourcePriorHead]) -> Measurements:
    """Trains a posterior for each sample and each length of the prior's centre, and measures it."""
    rows: list[Row] = []
    for replicate in range(job.replicates):
        draws, source = read_draws(job, replicate), job.tasks().flat(replicate)
        ridge = Objective.penalty(job.spec.ridge * np.eye(draws.x.shape[1]))
        direction = ridge.plus("square", source.x, source.y, 1.0).minimise().weights
        direction = direction / (np.linalg.norm(direction) or 1.0)
        lengths = np.linalg.norm(draws.x, axis=1, keepdims=True)
        # With inputs of length 1, a draw from the posterior errs with probability Φ(−margin).
        signed = draws.y[:, None] * draws.x / np.where(lengths > 0, lengths, 1.0)
        for labels in job.spec.labels:
            for draw, trained in enumerate(draws.support[:, :labels]):
                for norm in job.spec.prior_norms:
                    w = train_posterior(signed[trained], norm * direction)
                    margins = signed[draws.tests[draw]] @ w
                    values = draws.scores(
                        draw, trained, risk=margins <= 0, gibbs_risk=ndtr(-margins)
                    )
                    values["training_gibbs"] = ndtr(-signed[trained] @ w).mean()
                    values["distance_sq"] = float(np.sum((w - norm * direction) ** 2))
                    keys = {"replicate": replicate, "task": draw, "labels": labels}
                    rows += as_rows(keys | {"prior_norm": norm}, values)
    return Measurements(pd.DataFrame(rows), target_meta(job))
