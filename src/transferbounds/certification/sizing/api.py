"""`plan`, from a theorem and an architecture or from a `certify` run."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from transferbounds.certification.certificate import Certificate
from transferbounds.certification.folder import MODEL
from transferbounds.certification.options import CHANCE, Chance, Options, RealNumber, Whole, whole
from transferbounds.certification.sizing.answer import Plan
from transferbounds.certification.sizing.refits import measure, read_run
from transferbounds.certification.sizing.search import (
    Costs,
    Sizes,
    Span,
    Upper,
    cheapest,
    cheapest_of,
    grid,
)
from transferbounds.certification.sizing.theorems import Theorem, TheoremName
from transferbounds.certification.wording import amount
from transferbounds.core.errors import InputError

LARGEST = 10**12
REACH = 100
"""A run is extrapolated to at most this many times its tasks."""
_NO_QUERIES = "A task needs more samples than labels, to leave some to score."
_NETWORK = "the inputs and the width of each shared layer, such as 64,16 or [64, 16]"
_AMOUNT = "a number of at least 0"
_POSITIVE = "a number above 0"


class PlanOptions(Options):
    error: RealNumber | None = Field(gt=0, description=_POSITIVE)
    delta: Chance = Field(description=CHANCE)
    task_cost: RealNumber = Field(ge=0, description=_AMOUNT)
    sample_cost: RealNumber = Field(ge=0, description=_AMOUNT)
    label_cost: RealNumber = Field(ge=0, description=_AMOUNT)
    tasks: Whole | None = whole(1, LARGEST)
    samples: Whole | None = whole(1, LARGEST)
    labels: Whole | None = whole(0, LARGEST)
    theorem: TheoremName | None
    network: list[Annotated[Whole, Field(ge=1, le=10**7)]] | None = Field(
        min_length=2, description=_NETWORK
    )
    empirical: RealNumber | None = Field(ge=0, le=1, description="a number from 0 to 1")
    kl_per_weight: RealNumber | None = Field(gt=0, description=_POSITIVE)
    cores: Whole | None = whole(1, 4096)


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


def plan(
    run: Certificate | str | PathLike[str] | None = None,
    *,
    error: float | None = None,
    delta: float = 0.05,
    task_cost: float = 1.0,
    sample_cost: float = 1.0,
    label_cost: float = 1.0,
    tasks: int | None = None,
    samples: int | None = None,
    labels: int | None = None,
    theorem: str | None = None,
    network: Sequence[int] | None = None,
    empirical: float | None = None,
    kl_per_weight: float | None = None,
    cores: int | None = None,
    progress: bool = True,
) -> Plan:
    """The cheapest tasks, samples and labels at which the bound on a new task reaches `error`.

    Give a `certify` run, or a `theorem` with the widths of a `network`, inputs first. `tasks`,
    `samples` and `labels` each fix one size; without `error`, the bound at those sizes is forecast.
    The command's options of the same names say more. Bad input raises a `ValueError`.
    """
    o = PlanOptions.read(locals())
    error, delta, costs = o.error, o.delta, Costs(o.task_cost, o.sample_cost, o.label_cost)
    given = {"tasks": o.tasks, "samples": o.samples, "labels": o.labels}
    fixed = {name: size for name, size in given.items() if size is not None}
    if error is None and len(fixed) < (3 if run is None else 1):
        sizes_wanted = "all three" if run is None else "any"
        raise InputError(
            f"Give the wanted error, or {sizes_wanted} of tasks, samples and labels to forecast."
        )
    if (run is None) == (theorem is None):
        raise InputError("Give either the folder of a certify run, or a theorem and a network.")
    if run is None:
        _check_rate(error)
        basis = _from_theorem(o)
    elif any(value is not None for value in (network, empirical, kl_per_weight)):
        raise InputError("network, empirical and kl_per_weight belong to a theorem, not a run.")
    else:
        path = run.out if isinstance(run, Certificate) else Path(run).expanduser()
        if fixed.get("samples", math.inf) <= fixed.get("labels", 0):
            raise InputError(_NO_QUERIES)
        basis = _from_run(
            path.parent if path.name == MODEL else path, error, delta, o.cores, progress
        )
        if error is None and basis.certified:
            fixed = {name: basis.certified[name] for name in given} | fixed

    sizes, status = _search(basis, fixed, error, costs)
    extrapolated = sizes._asdict() | {
        "cost": costs.of(sizes),
        "estimate": basis.estimate(sizes),
        "upper": basis.upper(sizes),
    }
    if basis.luck:
        extrapolated |= basis.luck(sizes, error)
    return Plan(status, basis.loss, error, delta, basis.certified, extrapolated, basis.assumptions)


def _search(
    basis: Basis, fixed: dict[str, int], error: float | None, costs: Costs
) -> tuple[Sizes, str]:
    spans = dict(basis.spans)
    for name, size in fixed.items():
        low, high = spans[name]
        if not low <= size <= high:
            raise InputError(f"There is no basis for {size:,} {name}. Give {low:,} to {high:,}.")
        spans[name] = size, size
    pairs = [(m, n) for m in grid(spans["samples"], 8) for n in grid(spans["labels"], 40)]
    if run := basis.certified:
        # Labels are advised only where they leave as many rows to predict, or as the run had them.
        pairs.append((spans["samples"][1], fixed.get("labels", run["labels"])))
        pairs = [(m, n) for m, n in pairs if 2 * n <= m or (m, n) == pairs[-1]]
    lowest = min((Sizes(spans["tasks"][1], *pair) for pair in pairs), key=basis.upper)
    if math.isinf(basis.upper(lowest)):
        raise InputError(_NO_QUERIES)
    if error is None:
        return lowest, "forecast"
    if basis.certified:
        best = cheapest_of(basis.upper, error, costs, spans["tasks"], pairs)
    else:
        best = cheapest(basis.upper, error, costs, **spans)
    return (lowest, "unreachable") if best is None else (best, "reachable")


def _check_rate(error: float | None) -> None:
    if error is not None and error >= 1:
        raise InputError(f"An error rate lies below 1. For {error:g}%, write {error / 100:g}.")


def _from_theorem(o: PlanOptions) -> Basis:
    if o.network is None:
        raise InputError(f"Give the network: {_NETWORK}.")
    name = str(o.theorem)
    theorem = Theorem(name, o.network, o.empirical or 0.0, o.kl_per_weight or 0.5, o.delta)
    noisy = f" under weight noise, and a KL of {theorem.kl_per_weight:g} for each weight"
    assumptions = [
        f"This inverts the sound {name} for a sign network with {theorem.shared_weights:,} shared "
        f"weights and {theorem.head_weights:,} in each head. The labels pay for the step from the "
        "best head to one fitted by exact ERM.",
        f"It assumes a training error of {amount(theorem.empirical, 'error')}"
        + ("" if name == "galanti_thm11" else noisy)
        + ". No amount of data takes the bound below that error.",
    ]
    spans = dict.fromkeys(Sizes._fields, (2, LARGEST))
    return Basis(theorem.upper, lambda sizes: theorem.empirical, spans, assumptions)


def _from_run(
    path: Path, error: float | None, delta: float, cores: int | None, progress: bool
) -> Basis:
    saved, sizes = read_run(path)
    certificate, loss = saved.certificate, saved.certificate["loss"]
    _check_rate(error if loss in ("error", "balanced", "auc", "brier") else None)
    if loss == "auc" and error is not None and error >= 0.5:
        raise InputError(f"The goal is 1 − AUC. For an AUC of {error:g}, write {1 - error:g}.")
    forecast = measure(path, saved, sizes, delta, cores, progress)
    fewest = math.ceil(sizes.tasks * min(forecast.by_training) / max(forecast.by_training))
    spans = {
        "tasks": (max(3, fewest), REACH * sizes.tasks),
        "samples": (min(forecast.by_samples), sizes.samples),
        "labels": (min(forecast.by_labels), max(forecast.by_labels)),
    }
    refits = (
        f"refits {certificate['learner']} on fewer tasks and rows, and lets its loss fall as one "
        "over the root of the tasks"
        if len(forecast.by_training) > 1
        else "takes the model as it is, since it could not be refitted on fewer tasks"
    )
    assumptions = [
        f"The forecast {refits}. It certifies on the same share of the tasks, and goes up to "
        + "{:,} tasks, {:,} samples and {:,} labels".format(*(high for _, high in spans.values()))
        + ", beyond which this run says nothing.",
        "Its range and chance allow for the luck of the tasks, and not for noise in those "
        "curves or for the assumptions being wrong. Only a new run can certify it.",
    ]
    certified = sizes._asdict() | {key: certificate[key] for key in ("estimate", "upper", "delta")}
    return Basis(
        forecast.upper, forecast.estimate, spans, assumptions, loss, certified, forecast.luck
    )
