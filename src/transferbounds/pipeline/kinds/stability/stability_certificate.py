"""Turns a learner's stability into a bound on its true loss, by Liu, Yang and Tao's Theorem 1.

Whenever the best of several fits or margins is reported, δ is divided among them all.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.stability.fits import FitRecord, fits, grids
from transferbounds.pipeline.kinds.stability.specs import StabilityCertificate
from transferbounds.theory import stability
from transferbounds.theory.result import Bound

# Bounds one fit's true loss, at a given δ.
Formula = Callable[[FitRecord, float], Bound]


def run(job: Job[StabilityCertificate]) -> Iterator[dict[str, Any]]:
    """Bounds on the training loss's true mean and on the 0-1 error, for each fit or each grid."""
    spec, records = job.spec, fits(job.cell, having="kappa_sq")
    groups = grids(records) if spec.choose else [[fit] for fit in records]
    for grid in groups:
        first = grid[0]
        keys = first.sample_keys if spec.choose else first.keys
        # A tuned learner has already chosen among `choices` fits.
        delta = spec.delta / (len(grid) * first.values["choices"])
        yield {
            **keys,
            "bound": "liu_thm1",
            "variant": "printed",
            "trivial": first.trivial_loss,
            **_least_bound(grid, delta, _own_loss, "loss"),
        }
        yield {**keys, "bound": "liu_thm1_zero_one", **_least_bound(grid, delta, _zero_one, "risk")}
        if spec.control:
            yield {
                **keys,
                "bound": "liu_thm1_zero_one",
                "variant": "invalid",
                **_least_bound(grid, delta, partial(_zero_one, ignore_beta=True), "risk"),
            }


def _least_bound(
    grid: Sequence[FitRecord], delta: float, formula: Formula, quantity: str
) -> dict[str, Any]:
    """The columns of the least bound in a grid, beside the true `quantity` of its fit."""
    usable = [(formula(fit, delta), fit) for fit in grid if not fit.why_no_beta()]
    if not usable:
        return grid[0].truth(quantity) | {"reason": grid[0].why_no_beta()}
    bound, fit = min(usable, key=lambda pair: pair[0].value)
    terms = {**bound.terms, **fit.setting, "choices": len(grid) * fit.values["choices"]}
    return fit.truth(quantity) | {"value": bound.value, "terms": terms}


def _own_loss(fit: FitRecord, delta: float) -> Bound:
    """Theorem 1 for the loss that the learner was trained on."""
    bound = stability.thm1(
        empirical=fit.values["training_loss"],
        beta=fit.beta().value,
        loss_max=fit.values["loss_max"],
        labels=fit.labels,
        delta=delta,
    )
    return _with_excess(bound)


def _zero_one(fit: FitRecord, delta: float, ignore_beta: bool = False) -> Bound:
    """Theorem 1 for the 0-1 error, through the ramp loss at the best margin.

    With `ignore_beta` it takes β to be 0, which is the invalid control.
    """
    prediction_change = 0.0 if ignore_beta else fit.beta().value / fit.values["lipschitz"]
    bounds = {
        margin: stability.thm1_zero_one(
            empirical=ramp,
            pred_stability=prediction_change,
            margin=margin,
            labels=fit.labels,
            delta=delta / len(fit.ramps),
        )
        for margin, ramp in fit.ramps.items()
    }
    margin = min(bounds, key=lambda each: bounds[each].value)
    return _with_excess(bounds[margin], margin=margin)


def _with_excess(bound: Bound, **terms: float) -> Bound:
    """The same bound with further terms. `excess` is how far it lies above the training loss."""
    return Bound(bound.value, {**bound.terms, "excess": bound.value - bound.terms["emp"], **terms})
