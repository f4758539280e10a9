"""A Gaussian posterior over the target's linear predictors, with a prior from the source."""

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
    target_facts,
)
from transferbounds.pipeline.kinds.stability.specs import SourcePriorHead


def train_posterior(signed: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The centre w of N(w, 1), for examples y·x/‖x‖ (labels, inputs) and the prior N(prior, 1).

    It minimises (√(e + b) + √b)², a relaxation of the PAC-Bayes-kl bound for a Gibbs error e and
    b = (KL + ln 2√n) / 2n. δ is left out: the certificate holds for any w.
    """
    labels = len(signed)

    def objective(w: np.ndarray) -> tuple[float, np.ndarray]:
        margins, away = signed @ w, w - prior
        error = ndtr(-margins).mean()
        budget = (away @ away / 2 + log(2 * sqrt(labels))) / (2 * labels)
        error_slope = -np.exp(-(margins**2) / 2) @ signed / (labels * sqrt(2 * pi))
        outer, inner, budget_slope = sqrt(error + budget), sqrt(budget), away / (2 * labels)
        slope = (error_slope + budget_slope) / outer + budget_slope / inner
        return (outer + inner) ** 2, (outer + inner) * slope

    options = {"maxiter": 100, "gtol": 1e-7}
    return minimize(objective, prior, jac=True, method="L-BFGS-B", options=options).x


def run(job: Job[SourcePriorHead]) -> Measurements:
    rows: list[Row] = []
    for replicate in range(job.replicates):
        draws, source = read_draws(job, replicate), job.tasks().flat(replicate)
        ridge = Objective.penalty(job.spec.ridge * np.eye(draws.x.shape[1]))
        centre = ridge.plus("square", source.x, source.y, 1.0).minimise().weights
        centre = centre / (np.linalg.norm(centre) or 1.0)
        lengths = np.linalg.norm(draws.x, axis=1, keepdims=True)
        signed = draws.y[:, None] * draws.x / np.where(lengths > 0, lengths, 1.0)
        for labels in job.spec.labels:
            for draw, trained in enumerate(draws.support[:, :labels]):
                for norm in job.spec.prior_norms:
                    w = train_posterior(signed[trained], norm * centre)
                    margins = signed[draws.tests[draw]] @ w
                    values = draws.scores(
                        draw, trained, risk=margins <= 0, gibbs_risk=ndtr(-margins)
                    )
                    values["training_gibbs"] = ndtr(-signed[trained] @ w).mean()
                    values["distance_sq"] = float(np.sum((w - norm * centre) ** 2))
                    where = {"replicate": replicate, "task": draw, "labels": labels}
                    rows += as_rows(where | {"prior_norm": norm}, values)
    return Measurements(pd.DataFrame(rows), target_facts(job))
