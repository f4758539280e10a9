"""Compares each theorem's stability β with the worst change in loss that the search found.

Which of Liu, Yang and Tao's theorems apply to a fit depends on the problem that its target solves.
Each is given as it was printed and in its sound form.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import isfinite
from typing import Any, NamedTuple

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.stability.fits import FitRecord, fits
from transferbounds.pipeline.kinds.stability.specs import UniformStability
from transferbounds.theory import stability
from transferbounds.theory.result import Bound


class Statement(NamedTuple):
    """One claim about the β of one fit.

    Attributes:
        bound: The name of the formula.
        variant: "printed" or "sound".
        formula: Computes β. It is called only if the claim applies, since it may divide by 0.
        reason: Why the claim does not apply to the fit, or empty if it does.
    """

    bound: str
    variant: str
    formula: Callable[[], Bound]
    reason: str


def run(job: Job[UniformStability]) -> Iterator[dict[str, Any]]:
    """A row for each fit whose stability was searched, and each claim about it."""
    for fit in fits(job.cell, having="change"):
        capabilities = job.cell.gives.get(fit.keys["learner"], ())
        for statement in _statements(fit, capabilities, job.spec.assumed_prediction_max):
            row = fit.keys | {
                "bound": statement.bound,
                "variant": statement.variant,
                "form": "stability",
                "quantity": "change",
                "truth": fit.values["change"],
                "truth_kind": "lower_estimate",
                # A β as large as the whole loss of guessing says nothing useful.
                "trivial": fit.trivial_loss,
                "reason": statement.reason,
            }
            if not statement.reason:
                bound = statement.formula()
                row |= {"value": bound.value, "terms": bound.terms}
            yield row


def _statements(
    fit: FitRecord, capabilities: Sequence[str], assumed_max: float | None
) -> Iterator[Statement]:
    """The claims about a fit. Its target's capabilities say which problem it solves."""
    if "weighted_problem" in capabilities:
        return _theorem_3(fit, assumed_max)
    if "learned_dictionary" in capabilities:
        return _theorem_4(fit, assumed_max, frozen=False)
    if "fixed_dictionary" in capabilities:
        return _theorem_4(fit, assumed_max=None, frozen=True)
    return _theorem_2(fit, assumed_max)


def _lipschitz_and_reason(fit: FitRecord, assumed_max: float | None) -> tuple[float, str]:
    """The loss's Lipschitz constant σ for a printed claim, and why the claim cannot be applied.

    σ follows from a limit on the predictions: the user's `assumed_max`, or else the learner's own.
    """
    lipschitz = fit.values["lipschitz"]
    if not isfinite(assumed_max or fit.values["prediction_max"]):
        return lipschitz, "nothing limits the predictions, so σ or c does not exist"
    if assumed_max and fit.values["prediction_seen"] > assumed_max * (1 + 1e-6):
        return lipschitz, f"a prediction of {fit.values['prediction_seen']:.3g} passes the limit"
    if assumed_max and fit.target.get("loss") != "logistic":
        lipschitz = 2 * (1 + assumed_max)
    return lipschitz, fit.why_inexact()


def _theorem_2(fit: FitRecord, assumed_max: float | None) -> Iterator[Statement]:
    """Self-taught learning. The sound form also covers problem (5) and plain ridge regression."""
    lipschitz, reason = _lipschitz_and_reason(fit, assumed_max)
    if "r1" not in fit.values:
        reason = "Theorem 2 covers problems (3) and (4) only"
    printed = partial(
        stability.thm2_beta_printed,
        lipschitz=lipschitz,
        r1=fit.values.get("r1", 0.0),
        penalty=fit.keys["penalty"],
        labels=fit.labels,
    )
    yield Statement("liu_thm2_beta", "printed", printed, reason)
    yield Statement("liu_thm2_beta", "sound", fit.beta, fit.why_no_beta())


def _theorem_3(fit: FitRecord, assumed_max: float | None) -> Iterator[Statement]:
    """Weighted domain adaptation, with Equation 29, which misprints the same β."""
    values, target = fit.values, fit.target
    lipschitz, reason = _lipschitz_and_reason(fit, assumed_max)
    if target["ridge"] or target["loss"] != target["source_loss"]:
        reason = "the printed problem has one loss and no ridge"
    elif not 0 < values["target_weight"] < 1:
        reason = "the printed problem has 0 < α < 1"
    elif not values["convexity"]:
        reason = "the logistic loss is not strongly convex where nothing limits the predictions"
    constants: dict[str, Any] = {
        "alpha": values["target_weight"],
        "lipschitz": lipschitz,
        # Equation 11 has r2 + O(ε2), where ε2 is the distance from the source's span. This reads
        # O(ε2) as ε2. Within the span, that is Equation 12.
        "r2": values["r2"] + values["outside"],
        "convexity": values["convexity"],
        "labels": fit.labels,
    }
    source_samples = int(values["source_samples"])
    printed = partial(stability.thm3_beta_printed, source_samples=source_samples, **constants)
    yield Statement("liu_thm3_beta", "printed", printed, reason)
    yield Statement("liu_eq29_beta", "printed", partial(stability.eq29_beta, **constants), reason)
    yield Statement("liu_thm3_beta", "sound", fit.beta, fit.why_no_beta())


def _theorem_4(fit: FitRecord, assumed_max: float | None, frozen: bool) -> Iterator[Statement]:
    """Learning with a dictionary. The theorem is sound only if the dictionary is `frozen`."""
    values = fit.values
    lipschitz, reason = _lipschitz_and_reason(fit, assumed_max)
    if values["outside"]:
        reason = "the domain leaves the span of the source"
    formula = partial(
        stability.thm4_beta_sound if frozen else stability.thm4_beta_printed,
        source_samples=int(values["source_samples"]),
        lipschitz=lipschitz,
        r2=values["r2"],
        convexity=values["convexity"],
        labels=fit.labels,
    )
    yield Statement("liu_thm4_beta", "sound" if frozen else "printed", formula, reason)
