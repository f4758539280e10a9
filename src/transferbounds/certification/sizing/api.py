"""`plan`, from a theorem and an architecture or from a `certify` run."""

import math
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from transferbounds.certification import options
from transferbounds.certification.certificate import Certificate
from transferbounds.certification.folder import MODEL
from transferbounds.certification.sentences import amount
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
from transferbounds.certification.sizing.theorems import THEOREMS, Theorem
from transferbounds.core.errors import InputError

LARGEST = 10**12
REACH = 100
"""A run is extrapolated to at most this many times its tasks."""
_NO_QUERIES = "A task needs more samples than labels, to leave some to score."


@dataclass(frozen=True)
class Basis:
    """A bound as a function of the sizes, and the spans in which it may be trusted."""

    upper: Upper
    estimate: Callable[[Sizes], float]
    spans: dict[str, Span]
    assumptions: list[str]
    loss: str = "error"
    certified: dict[str, Any] | None = None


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
    docs/plan.md describes the rest. Bad input raises a `ValueError`.
    """
    delta = options.number("delta", delta, 0, 1, strict=True)
    prices = {"task_cost": task_cost, "sample_cost": sample_cost, "label_cost": label_cost}
    costs = Costs(*(options.number(name, price, 0) for name, price in prices.items()))
    given = {"tasks": tasks, "samples": samples, "labels": labels}
    fixed = {k: options.whole(k, v, 1, LARGEST) for k, v in given.items() if v is not None}
    cores = None if cores is None else options.whole("cores", cores, 1, 4096)
    if error is not None:
        error = options.number("error", error, 0, strict=True)
    elif len(fixed) < (3 if run is None else 1):
        sizes_wanted = "all three" if run is None else "any"
        raise InputError(
            f"Give the wanted error, or {sizes_wanted} of tasks, samples and labels to forecast."
        )
    if (run is None) == (theorem is None):
        raise InputError("Give either the folder of a certify run, or a theorem and a network.")
    if run is None:
        _check_rate(error)
        basis = _from_theorem(theorem, network, empirical, kl_per_weight, delta)
    elif any(value is not None for value in (network, empirical, kl_per_weight)):
        raise InputError("network, empirical and kl_per_weight belong to a theorem, not a run.")
    else:
        path = run.out if isinstance(run, Certificate) else Path(run).expanduser()
        if fixed.get("samples", math.inf) <= fixed.get("labels", 0):
            raise InputError(_NO_QUERIES)
        basis = _from_run(
            path.parent if path.name == MODEL else path, error, delta, cores, progress
        )
        if error is None and basis.certified:
            fixed = {name: basis.certified[name] for name in given} | fixed

    sizes, status = _search(basis, fixed, error, costs)
    extrapolated = sizes._asdict() | {
        "cost": costs.of(sizes),
        "estimate": basis.estimate(sizes),
        "upper": basis.upper(sizes),
    }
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


def _from_theorem(
    name: str | None,
    network: Sequence[int] | None,
    empirical: float | None,
    kl_per_weight: float | None,
    delta: float,
) -> Basis:
    options.one_of("theorem", name, THEOREMS)
    if isinstance(network, str) or not isinstance(network, Sized) or len(network) < 2:
        raise InputError(
            "Give the network's inputs and the width of each shared layer: 64,16 on the command "
            "line, or [64, 16] in Python."
        )
    theorem = Theorem(
        str(name),
        [options.whole("A width of the network", width, 1, 10**7) for width in network],
        options.number("empirical", empirical or 0, 0, 1),
        options.number(
            "kl_per_weight", 0.5 if kl_per_weight is None else kl_per_weight, 0, strict=True
        ),
        delta,
    )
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
    _check_rate(error if loss == "error" else None)
    forecast = measure(path, saved, sizes, delta, cores, progress)
    fewest = math.ceil(sizes.tasks * min(forecast.by_training) / max(forecast.by_training))
    spans = {
        "tasks": (max(3, fewest), REACH * sizes.tasks),
        "samples": (min(forecast.by_samples), sizes.samples),
        "labels": (min(forecast.by_labels), max(forecast.by_labels)),
    }
    count = len(forecast.losses)
    noise = forecast.unit * forecast.losses.std(ddof=count > 1) / math.sqrt(count)
    assumptions = [
        f"The forecast refits {certificate['learner']} on fewer tasks and rows, and lets its loss "
        "fall as one over the root of the tasks. It goes up to "
        + "{:,} tasks, {:,} samples and {:,} labels".format(*(high for _, high in spans.values()))
        + ", beyond which this run says nothing.",
        f"It is a central value, and the run's estimate alone has a standard error of "
        f"{amount(noise, loss, gain=True)}, so leave a margin. "
        "Only a new run can certify it.",
    ]
    certified = sizes._asdict() | {key: certificate[key] for key in ("estimate", "upper", "delta")}
    return Basis(forecast.upper, forecast.estimate, spans, assumptions, loss, certified)
