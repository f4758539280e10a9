"""β, printed and sound, beside the worst replace-one change that the search found."""

from collections.abc import Callable, Iterator
from functools import partial
from math import isfinite
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.stability.fits import FitRecord, fits
from transferbounds.pipeline.kinds.stability.specs import UniformStability
from transferbounds.theory import stability
from transferbounds.theory.result import Bound

# A bound's name and variant, its formula, and why it does not apply, if it does not.
Statement = tuple[str, str, Callable[[], Bound], str]


def run(job: Job[UniformStability]) -> Iterator[dict[str, Any]]:
    for fit in fits(job.cell, "change"):
        words = job.cell.gives.get(fit.where["learner"], ())
        statements = next((_BY_PROBLEM[word] for word in words if word in _BY_PROBLEM), _penalised)
        for name, variant, formula, reason in statements(fit, job.spec.assumed_prediction_max):
            row = fit.where | {
                "bound": name,
                "variant": variant,
                "form": "stability",
                "quantity": "change",
                "truth": fit.values["change"],
                "truth_kind": "lower_estimate",
                # A change as large as a guess's whole loss is no stability worth the name.
                "trivial": fit.guess_loss,
                "reason": reason,
            }
            if not reason:
                bound = formula()
                row |= {"value": bound.value, "terms": bound.terms}
            yield row


def _printed_slope(fit: FitRecord, assumed: float | None) -> tuple[float, str]:
    """σ, and why there is none."""
    lipschitz, largest = fit.values["lipschitz"], assumed or fit.values["prediction_max"]
    if not isfinite(largest):
        return lipschitz, "nothing limits the predictions, so σ or c does not exist"
    if assumed and fit.values["prediction_seen"] > assumed * (1 + 1e-6):
        return lipschitz, f"a prediction of {fit.values['prediction_seen']:.3g} passes the limit"
    if assumed and fit.target.get("loss") != "logistic":
        lipschitz = 2 * (1 + assumed)
    return lipschitz, fit.inexact()


def _penalised(fit: FitRecord, assumed: float | None) -> Iterator[Statement]:
    """Theorem 2. With the penalty's κ², its sound form also covers (5) and plain ridge."""
    lipschitz, reason = _printed_slope(fit, assumed)
    if "r1" not in fit.values:
        reason = "Theorem 2 covers problems (3) and (4) only"
    printed = partial(
        stability.thm2_beta_printed,
        lipschitz=lipschitz,
        r1=fit.values.get("r1", 0.0),
        penalty=fit.where["penalty"],
        labels=fit.labels,
    )
    yield "liu_thm2_beta", "printed", printed, reason
    yield "liu_thm2_beta", "sound", fit.beta, fit.unstable()


def _weighted(fit: FitRecord, assumed: float | None) -> Iterator[Statement]:
    values, target = fit.values, fit.target
    lipschitz, reason = _printed_slope(fit, assumed)
    if target["ridge"] or target["loss"] != target["source_loss"]:
        reason = "the printed problem has one loss and no ridge"
    elif not 0 < values["target_weight"] < 1:
        reason = "the printed problem has 0 < α < 1"
    elif not values["convexity"]:
        reason = "the logistic loss is not strongly convex where nothing limits the predictions"
    constants: dict[str, Any] = {
        "alpha": values["target_weight"],
        "lipschitz": lipschitz,
        # Equation 11, reading O(ε2) as ε2; inside the source's span it is Equation 12.
        "r2": values["r2"] + values["outside"],
        "convexity": values["convexity"],
        "labels": fit.labels,
    }
    samples = int(values["source_samples"])
    printed = partial(stability.thm3_beta_printed, source_samples=samples, **constants)
    yield "liu_thm3_beta", "printed", printed, reason
    yield "liu_eq29_beta", "printed", partial(stability.eq29_beta, **constants), reason
    yield "liu_thm3_beta", "sound", fit.beta, fit.unstable()


def _dictionary(fit: FitRecord, assumed: float | None, frozen: bool) -> Iterator[Statement]:
    values = fit.values
    lipschitz, reason = _printed_slope(fit, None if frozen else assumed)
    formula = partial(
        stability.thm4_beta_sound if frozen else stability.thm4_beta_printed,
        source_samples=int(values["source_samples"]),
        lipschitz=lipschitz,
        r2=values["r2"],
        convexity=values["convexity"],
        labels=fit.labels,
    )
    if values["outside"]:
        reason = "the domain leaves the span of the source"
    yield "liu_thm4_beta", "sound" if frozen else "printed", formula, reason


# By the word with which a target says which problem it solves.
_BY_PROBLEM: dict[str, Callable[[FitRecord, float | None], Iterator[Statement]]] = {
    "weighted_problem": _weighted,
    "learned_dictionary": partial(_dictionary, frozen=False),
    "fixed_dictionary": partial(_dictionary, frozen=True),
}
