"""Between the pipeline's artifacts, and the library's tasks, models, losses and guarantees."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.core.job import Model, TaskFile
from transferbounds.data.target import Target
from transferbounds.evaluation.candidate import FittedCandidate
from transferbounds.evaluation.guarantees import Guarantee
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.tasks.rows import DRAWS, Tasks

_QUANTITIES = {
    "error": "risk",
    "absolute": "risk",
    "squared": "squared_risk",
    "brier": "squared_risk",
}
# For each kind of statement: the bound's name, the quantity that it limits, and from which side.
_BOUND_COLUMNS = {
    "mean": ("heldout_mean_{method}", "risk", "upper"),
    "most_tasks": ("heldout_measured_quantile", "measured_risk_quantile", "upper"),
    "typical": ("heldout_measured_quantile", "measured_risk_median", "upper"),
    "next_task": ("heldout_next_task", "next_task_risk", "upper"),
    "gain": ("paired_gain", "gain", "lower"),
    "wins": ("heldout_wins", "wins", "lower"),
}


def replicate_seed(seed: int, replicate: int) -> int:
    """The first replicate has the study's own seed, and so the numbers of `certify`."""
    return seed + (replicate << 32)


def range_width(target: Target, source: Tasks) -> float:
    """Of a numeric target's declared range, or else of the values in these tasks."""
    if target.range is not None:
        return target.range[1] - target.range[0]
    return target.scale * float(np.ptp(source.y))


def quantity_of(loss: Loss) -> str:
    """The name under which a target stores this loss."""
    return _QUANTITIES.get(loss.name, f"{loss.name}_risk")


def unit_of(loss: Loss, factory_meta: Mapping[str, Any]) -> float:
    """A target stores a loss as a share of this."""
    width = factory_meta["width"]
    return loss.largest or {"absolute": width, "squared": width**2}.get(loss.name, 1.0)


def read_tasks(file: TaskFile, replicate: int) -> Tasks:
    samples = file.flat(replicate)
    assert samples.pool is not None, "whole tasks point into a pool"
    classes = len(file.meta["outcome"]["classes"])
    tasks = Tasks.from_rows(samples.pool, samples.task, samples.stored, samples.y, classes)
    meta = file.meta
    return replace(
        tasks, ordered=meta["ordered"], borrowed=meta["borrowed"], amounts=meta["amounts"]
    )


def candidate_arrays(fits: Mapping[str, FittedCandidate]) -> dict[str, np.ndarray]:
    """One learner's fit for each role, and its name, which may differ between replicates."""
    arrays = {"learner": np.frombuffer(fits["certificate"].name.encode(), np.uint8)}
    for role, fit in fits.items():
        arrays |= fit.arrays(role)
    return arrays


def read_candidate(source: Model, role: str, replicate: int) -> FittedCandidate:
    """The fit that may be scored on this role."""
    arrays = source.arrays[replicate]
    return FittedCandidate.restore(arrays["learner"].tobytes().decode(), role, arrays)


def mean_rows(quantity: str, losses: TaskLosses, unit: float) -> dict[str, object]:
    """The columns of a target's rows that give each task's mean over its support sets."""
    tasks = {"task": losses.task, "count": losses.queries, "set": -1}
    return tasks | {"quantity": quantity, "value": losses.mean / unit}


def loss_rows(quantity: str, losses: TaskLosses, unit: float) -> Iterator[dict[str, object]]:
    """Those rows, the rows of each task's first support set, and the rows of every set."""
    means = mean_rows(quantity, losses, unit)
    yield means
    yield means | {"quantity": f"{quantity}_once", "value": losses.once / unit}
    lines, sets = np.nonzero(np.isfinite(losses.draws))
    each = {"task": losses.task[lines], "count": losses.queries[lines], "set": sets}
    yield each | {"quantity": f"{quantity}_by_set", "value": losses.draws[lines, sets] / unit}


def read_losses(rows: pd.DataFrame, quantity: str, unit: float) -> TaskLosses:
    """Undoes `loss_rows`, for the rows of one learner, role, replicate and count of labels.

    A target that gives `_once` alone has one set.
    """
    means, once, sets = (
        rows[rows["quantity"] == quantity + ending].sort_values("task")
        for ending in ("", "_once", "_by_set")
    )
    task = means["task"].to_numpy()
    draws = np.full((len(task), DRAWS), np.nan)
    if len(sets):
        draws[np.searchsorted(task, sets["task"]), sets["set"].to_numpy(int)] = sets["value"]
    draws[np.searchsorted(task, once["task"]), 0] = once["value"]
    mean = means["value"].to_numpy()
    return TaskLosses(task, means["count"].to_numpy(), unit * mean, unit * draws)


def bound_columns(statement: str, method: str) -> dict[str, Any]:
    """What names a statement of `certify` in a table of bounds."""
    kind, _, baseline = statement.partition("_over_")
    bound, quantity, side = _BOUND_COLUMNS[kind]
    return {
        "statement": statement,
        "bound": bound.format(method=method),
        "quantity": quantity,
        "side": side,
        "baseline": baseline or None,
    }


def bound_row(guarantee: Guarantee, method: str, tasks: int) -> dict[str, Any]:
    delta = guarantee.delta
    if guarantee.name == "next_task":
        delta = 1 - guarantee.terms["probability"]
    return bound_columns(guarantee.name, method) | {
        "value": guarantee.limit,
        "reason": guarantee.reason,
        "delta": delta,
        "terms": {"T": tasks, "emp": guarantee.estimate, **guarantee.terms},
    }
