"""What a plan is based on, a theorem or a run, and the search for its sizes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

from transferbounds.core.errors import InputError
from transferbounds.evaluation.sizing.forecast import Forecast
from transferbounds.evaluation.sizing.search import (
    Costs,
    Sizes,
    Span,
    Upper,
    cheapest,
    cheapest_of,
    grid,
)
from transferbounds.evaluation.sizing.theorems import Theorem

LARGEST = 10**12
REACH = 100
"""A run is extrapolated to at most this many times its tasks."""
NO_QUERIES = "A task needs more samples than labels, to leave some to score."


@dataclass(frozen=True)
class Basis:
    """A bound as a function of the sizes, and the spans in which it may be trusted."""

    upper: Upper
    estimate: Callable[[Sizes], float]
    spans: dict[str, Span]
    assumptions: list[str]
    loss: str = "error"
    certified: dict[str, Any] | None = None
    luck: Callable[[Sizes, float | None], dict[str, float | None]] | None = None
    """Where `upper` is a forecast: its range, and its chance of meeting a goal."""


def search(
    basis: Basis, fixed: dict[str, int], error: float | None, costs: Costs
) -> tuple[Sizes, str]:
    """The cheapest sizes that reach `error`, or else those of the lowest bound; and the status."""
    spans = dict(basis.spans)
    for name, size in fixed.items():
        low, high = spans[name]
        if not low <= size <= high:
            raise InputError(f"There is no basis for {size:,} {name}. Give {low:,} to {high:,}.")
        spans[name] = size, size
    pairs = list(product(grid(spans["samples"], 8), grid(spans["labels"], 40)))
    if run := basis.certified:
        # Labels are advised only where they leave as many rows to predict, or as the run had them.
        as_in_the_run = spans["samples"][1], fixed.get("labels", run["labels"])
        pairs = [(rows, labels) for rows, labels in pairs if 2 * labels <= rows] + [as_in_the_run]
    lowest = min((Sizes(spans["tasks"][1], *pair) for pair in pairs), key=basis.upper)
    if math.isinf(basis.upper(lowest)):
        raise InputError(NO_QUERIES)
    if error is None:
        return lowest, "forecast"
    if basis.certified:
        best = cheapest_of(basis.upper, error, costs, spans["tasks"], pairs)
    else:
        best = cheapest(basis.upper, error, costs, **spans)
    return (lowest, "unreachable") if best is None else (best, "reachable")


def from_theorem(theorem: Theorem) -> Basis:
    noise = f" under weight noise, and a KL of {theorem.kl_per_weight:g} for each weight"
    assumptions = [
        f"The figure is from our corrected form of Galanti's Theorem {theorem.name[-2:]}, "
        f"for a network of sign units with {theorem.shared_weights:,} shared weights and "
        f"{theorem.head_weights:,} in each task's last layer. The theorem is about the best such "
        "layer, so a term is added for learning it from the new task's labels.",
        f"It assumes a training error of {theorem.empirical:.1%}"
        f"{'' if theorem.name == 'galanti_thm11' else noise}. No amount of data takes the bound "
        "below that error.",
    ]
    spans = dict.fromkeys(Sizes._fields, (2, LARGEST))
    return Basis(theorem.upper, lambda sizes: theorem.empirical, spans, assumptions)


def from_run(forecast: Forecast, certificate: dict[str, Any]) -> Basis:
    sizes, was_refitted = forecast.run, len(forecast.by_training) > 1
    smallest_share = min(forecast.by_training) / max(forecast.by_training) if was_refitted else 1
    spans = {
        "tasks": (max(3, math.ceil(sizes.tasks * smallest_share)), REACH * sizes.tasks),
        "samples": (min(forecast.by_samples), sizes.samples),
        "labels": (min(forecast.by_labels), max(forecast.by_labels)),
    }
    method = "takes the model as it is, since it could not be refitted on fewer tasks"
    if was_refitted:
        method = (
            "fits the model again to fewer tasks and rows, and lets whatever it lost there shrink "
            "as one over the root of the tasks"
        )
    most = {name: high for name, (_, high) in spans.items()}
    assumptions = [
        f"The forecast {method}. It certifies on the same share of the tasks, and goes up to "
        f"{most['tasks']:,} tasks, {most['samples']:,} rows and {most['labels']:,} labels, "
        "beyond which this run says nothing.",
        "Its range and chance allow for the luck of the tasks, and not for noise in those "
        "fits or for the assumptions being wrong. Only a new run can certify it.",
    ]
    certified = sizes._asdict() | {key: certificate[key] for key in ("estimate", "upper", "delta")}
    return Basis(
        upper=forecast.upper,
        estimate=forecast.estimate,
        spans=spans,
        assumptions=assumptions,
        loss=certificate["loss"],
        certified=certified,
        luck=forecast.luck,
    )
