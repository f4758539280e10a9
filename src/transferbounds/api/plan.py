"""`plan`: the cheapest sizes that reach a wanted bound, judging by a run or by a theorem."""

import math
from collections.abc import Sequence
from typing import Annotated

import pandas as pd
from pydantic import Field

from transferbounds.api.options import (
    Chance,
    Cores,
    Number,
    Switch,
    Unchecked,
    Whole,
    validated,
    whole,
)
from transferbounds.core.device import DeviceSetting
from transferbounds.core.errors import InputError
from transferbounds.core.progress import showing_progress
from transferbounds.data.given import Location
from transferbounds.evaluation.sizing.basis import (
    LARGEST,
    NO_QUERIES,
    from_run,
    from_theorem,
    search,
)
from transferbounds.evaluation.sizing.refits import measure
from transferbounds.evaluation.sizing.search import Costs
from transferbounds.evaluation.sizing.theorems import Theorem, TheoremName
from transferbounds.results.tables.certificate import Certificate
from transferbounds.results.tables.plan import Plan
from transferbounds.results.tables.stored_run import read_run

_NETWORK = "the inputs and the width of each shared layer, such as 64,16 or [64, 16]"
Positive = Annotated[Number, Field(gt=0, description="a number above 0")]
Cost = Annotated[Number, Field(ge=0, description="a number of at least 0")]
Rate = Annotated[Number, Field(ge=0, le=1, description="a number from 0 to 1")]
Size = Annotated[Whole, whole(1, LARGEST)]
Widths = Annotated[
    Sequence[Annotated[Whole, Field(ge=1, le=10**7)]], Field(min_length=2, description=_NETWORK)
]


@validated
def plan(
    run: Unchecked[Certificate | Location | None] = None,
    *,
    table: Unchecked[pd.DataFrame | Location | None] = None,
    error: Positive | None = None,
    delta: Chance = 0.05,
    task_cost: Cost = 1.0,
    sample_cost: Cost = 1.0,
    label_cost: Cost = 1.0,
    tasks: Size | None = None,
    samples: Size | None = None,
    labels: Annotated[Whole, whole(0, LARGEST)] | None = None,
    theorem: TheoremName | None = None,
    network: Widths | None = None,
    empirical: Rate | None = None,
    kl_per_weight: Positive | None = None,
    device: DeviceSetting = "auto",
    cores: Cores | None = None,
    progress: Switch = True,
) -> Plan:
    """Find the cheapest tasks, samples and labels at which the guarantee should reach a goal.

    It is a forecast, from a run of `certify` or from a theorem. Only a new run can certify it.

    Args:
        run: What `certify` returned, or its folder.
        table: The run's table, if it was a DataFrame or has moved. It must be unchanged.
        error: The wanted limit on the mean loss: a rate, or in the run's units. For an AUC, give
            1 − AUC. Without it, the limit at the given sizes is forecast.
        delta: The chance that the guarantee fails.
        task_cost: The cost of finding one more task.
        sample_cost: The cost of one labelled row of such a task.
        label_cost: The cost of one label from the new task.
        tasks: Fix the number of tasks.
        samples: Fix the number of rows of each task.
        labels: Fix the number of labels from the new task.
        theorem: The theorem to invert, in place of a run.
        network: For a theorem, the number of inputs and then the width of each shared layer.
        empirical: For a theorem, the training error to assume. By default it is 0.
        kl_per_weight: For a theorem, the KL divergence to assume for each weight. By default it
            is 0.5.
        device: Where a pretrained encoder runs.
        cores: The most cores to use, by default all.
        progress: Whether to show progress on standard error.

    Returns:
        The plan. Print it to read it in sentences.

    Raises:
        InputError: If an option cannot be used, or the run's table has changed.

    Example:
        >>> answer = plan(theorem="galanti_thm11", network=[7, 4], error=0.3)
        >>> answer.status, answer.extrapolated["upper"] <= 0.3
        ('reachable', True)
    """
    given = {"tasks": tasks, "samples": samples, "labels": labels}
    fixed = {name: size for name, size in given.items() if size is not None}
    if error is None and len(fixed) < (3 if run is None else 1):
        wanted = "all three" if run is None else "any"
        raise InputError(
            f"Give the wanted error, or {wanted} of tasks, samples and labels to forecast."
        )
    if (run is None) == (theorem is None):
        raise InputError("Give either the folder of a certify run, or a theorem and a network.")

    if run is None:
        if network is None:
            raise InputError(f"Give the network: {_NETWORK}.")
        _check_goal(error, "error")
        assumed = Theorem(str(theorem), network, empirical or 0.0, kl_per_weight or 0.5, delta)
        basis = from_theorem(assumed)
    else:
        if any(value is not None for value in (network, empirical, kl_per_weight)):
            raise InputError("network, empirical and kl_per_weight belong to a theorem, not a run.")
        if fixed.get("samples", math.inf) <= fixed.get("labels", 0):
            raise InputError(NO_QUERIES)
        finished = read_run(run, table)
        _check_goal(error, finished.certificate["loss"])
        with showing_progress(progress):
            basis = from_run(measure(finished, delta, device, cores), finished.certificate)
        if error is None:
            fixed = finished.sizes._asdict() | fixed

    costs = Costs(task_cost, sample_cost, label_cost)
    sizes, status = search(basis, fixed, error, costs)
    extrapolated = sizes._asdict() | {
        "cost": costs.of(sizes),
        "estimate": basis.estimate(sizes),
        "upper": basis.upper(sizes),
    }
    if basis.luck:
        extrapolated |= basis.luck(sizes, error)
    return Plan(status, basis.loss, error, delta, basis.certified, extrapolated, basis.assumptions)


def _check_goal(error: float | None, loss: str) -> None:
    if error is None:
        return
    if loss in ("error", "balanced", "auc", "brier") and error >= 1:
        raise InputError(f"An error rate lies below 1. For {error:g}%, write {error / 100:g}.")
    if loss == "auc" and error >= 0.5:
        raise InputError(f"The goal is 1 − AUC. For an AUC of {error:g}, write {1 - error:g}.")
