"""Certificates from the held-out tasks, beside the same mean over the truth tasks."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from transferbounds.core.bound_rows import mean_truth
from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.heldout.specs import HeldoutMean, PairedGain
from transferbounds.theory.heldout import MEAN_BOUNDS, paired_gain

Key = tuple[str, int, int]


def task_risks(cell: Cell, role: str) -> dict[Key, np.ndarray]:
    """Each task's `risk`, in order of task, by (learner, replicate, labels)."""
    if not cell.factory_meta.get("bounded", True):
        raise InputError(
            "The target is a number with no declared range, so its mean loss has no bound. Give "
            "factory.target_range, which must be known beforehand and never read off the table."
        )
    rows = cell.measurements
    rows = rows[(rows["quantity"] == "risk") & (rows["role"] == role)]
    keys = ["learner", "replicate", "labels"]
    if rows.duplicated([*keys, "task"]).any() or not rows["value"].between(0, 1).all():
        raise InputError("A held-out certificate needs one `risk` in [0, 1] for each task.")
    values = rows["value"].to_numpy()
    order = rows["task"].to_numpy()
    return {
        key: values[places[np.argsort(order[places])]]
        for key, places in rows.groupby(keys, sort=False).indices.items()
    }


def _which(key: Key) -> dict[str, Any]:
    return dict(zip(("learner", "replicate", "labels"), key, strict=True))


def mean(job: Job[HeldoutMean]) -> Iterator[dict[str, Any]]:
    truths = task_risks(job.cell, "truth")
    for key, losses in task_risks(job.cell, "certificate").items():
        for method in job.spec.methods:
            bound = MEAN_BOUNDS[method](losses=losses, delta=job.spec.delta)
            yield {
                **_which(key),
                "bound": f"heldout_mean_{method}",
                "quantity": "risk",
                "value": bound.value,
                "terms": bound.terms,
                **mean_truth(truths.get(key, [])),
            }


def gain(job: Job[PairedGain]) -> Iterator[dict[str, Any]]:
    """The upper bound on the gain is minus the lower bound on the baseline's gain."""
    spec, cell, other = job.spec, job.cells[0], job.cells[-1]
    truths, base_truths = task_risks(cell, "truth"), task_risks(other, "truth")
    base_risks = task_risks(other, "certificate")
    for key, losses in task_risks(cell, "certificate").items():
        base = (spec.baseline_of(key[0]), *key[1:])
        if (other is cell and key == base) or base not in base_risks:
            continue
        paired = key in truths and len(truths[key]) == len(base_truths.get(base, []))
        lower = paired_gain(baseline_losses=base_risks[base], losses=losses, delta=spec.delta)
        upper = paired_gain(baseline_losses=losses, losses=base_risks[base], delta=spec.delta)
        for side, value in (("lower", lower.value), ("upper", -upper.value)):
            yield {
                **_which(key),
                "bound": "paired_gain",
                "side": side,
                "quantity": "gain",
                "baseline": base[0],
                "baseline_case": spec.baseline_case,
                "value": value,
                "terms": lower.terms,
                "trivial": 0.0,
                **mean_truth(base_truths[base] - truths[key] if paired else []),
            }
