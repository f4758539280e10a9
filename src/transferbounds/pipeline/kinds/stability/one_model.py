"""Certificates for one target model that need no stability: PAC-Bayes, and a test set."""

from collections.abc import Iterator
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.stability.fits import fits, grids, sample_of
from transferbounds.pipeline.kinds.stability.specs import HoldoutCertificate, SourcePriorCertificate
from transferbounds.theory.heldout import clopper_pearson
from transferbounds.theory.single_task import one_model_pac_bayes


def source_prior(job: Job[SourcePriorCertificate]) -> Iterator[dict[str, Any]]:
    """The best of the priors, each at its share of δ. Both rows rest on the same event."""
    for grid in grids(fits(job.cell, "distance_sq")):
        bounds = [
            one_model_pac_bayes(
                empirical=fit.values["training_gibbs"],
                distance_sq=fit.values["distance_sq"],
                labels=fit.where["labels"],
                delta=job.spec.delta / len(grid),
            )
            for fit in grid
        ]
        bound, fit = min(zip(bounds, grid, strict=True), key=lambda pair: pair[0].value)
        terms = {**bound.terms, "prior_norm": fit.where["prior_norm"], "choices": len(grid)}
        row = sample_of(fit) | {"bound": "one_model_pac_bayes", "terms": terms}
        yield row | fit.truth("risk") | {"value": bound.value}
        yield row | fit.truth("gibbs_risk") | {"value": bound.terms["gibbs"]}


def holdout(job: Job[HoldoutCertificate]) -> Iterator[dict[str, Any]]:
    for fit in fits(job.cell, "holdout_errors"):
        errors, tested = int(fit.values["holdout_errors"]), fit.where["labels"] - fit.labels
        bound = clopper_pearson(errors=errors, n=tested, delta=job.spec.delta)
        terms = {"emp": errors / tested, "tested": tested}
        row = {"bound": "test_set_upper", "value": bound.value, "terms": terms}
        yield fit.where | row | fit.truth("risk")
