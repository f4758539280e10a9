"""Liu et al.'s Theorem 1 for each fit, with every choice from a grid paid for out of δ."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.stability.fits import FitRecord, fits, grids, sample_of
from transferbounds.pipeline.kinds.stability.specs import StabilityCertificate
from transferbounds.theory import stability
from transferbounds.theory.result import Bound

Formula = Callable[[FitRecord, float], Bound]


def run(job: Job[StabilityCertificate]) -> Iterator[dict[str, Any]]:
    spec, records = job.spec, fits(job.cell, "kappa_sq")
    for grid in grids(records) if spec.choose else ([fit] for fit in records):
        first = grid[0]
        where = sample_of(first) if spec.choose else first.where
        # A tuned learner has already chosen among `choices` fits.
        least = partial(_least, grid, spec.delta / (len(grid) * first.values["choices"]))
        loss = {"bound": "liu_thm1", "variant": "printed", "trivial": first.guess_loss}
        yield where | loss | least(_own_loss, "loss")
        yield where | {"bound": "liu_thm1_zero_one"} | least(_zero_one, "risk")
        if spec.control:
            control = {"bound": "liu_thm1_zero_one", "variant": "invalid"}
            yield where | control | least(partial(_zero_one, stable=False), "risk")


def _least(
    grid: Sequence[FitRecord], delta: float, formula: Formula, quantity: str
) -> dict[str, Any]:
    usable = [(formula(fit, delta), fit) for fit in grid if not fit.unstable()]
    if not usable:
        return grid[0].truth(quantity) | {"reason": grid[0].unstable()}
    bound, fit = min(usable, key=lambda pair: pair[0].value)
    chosen = {name: fit.where[name] for name in fit.where if name not in sample_of(fit)}
    terms = {**bound.terms, **chosen, "choices": len(grid) * fit.values["choices"]}
    return fit.truth(quantity) | {"value": bound.value, "terms": terms}


def _own_loss(fit: FitRecord, delta: float) -> Bound:
    bound = stability.thm1(
        empirical=fit.values["training_loss"],
        beta=fit.beta().value,
        loss_max=fit.values["loss_max"],
        labels=fit.labels,
        delta=delta,
    )
    return _with_excess(bound)


def _zero_one(fit: FitRecord, delta: float, stable: bool = True) -> Bound:
    """At the best of the margins."""
    movement = fit.beta().value / fit.values["lipschitz"] if stable else 0.0
    bounds = {
        margin: stability.thm1_zero_one(
            empirical=ramp,
            pred_stability=movement,
            margin=margin,
            labels=fit.labels,
            delta=delta / len(fit.ramps),
        )
        for margin, ramp in fit.ramps.items()
    }
    margin = min(bounds, key=lambda each: bounds[each].value)
    return _with_excess(bounds[margin], margin=margin)


def _with_excess(bound: Bound, **terms: float) -> Bound:
    """Also records how far the bound lies above the training loss."""
    return Bound(bound.value, {**bound.terms, "excess": bound.value - bound.terms["emp"], **terms})
