"""Bounds on a learner's mean error on a new task, and on its mean gain over a baseline.

Each bound is computed from the certificate tasks. Its row also holds the same mean over the truth
tasks, which no bound has seen, so that a study can check how often the bound holds.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from transferbounds.core.bound_rows import mean_truth
from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.heldout.specs import HeldoutMean, PairedGain
from transferbounds.theory.heldout import MEAN_BOUNDS, paired_gain


class Run(NamedTuple):
    """One learner, in one replicate, at one number of labels. Each run gets its own bounds."""

    learner: str
    replicate: int
    labels: int


def task_risks(cell: Cell, role: str) -> dict[Run, np.ndarray]:
    """For each run, the measured `risk` of every task of this role, in the order of the tasks."""
    if not cell.factory_meta.get("bounded", True):
        raise InputError(
            "The target is a number with no declared range, so its mean loss has no bound. Give "
            "factory.target_range, which must be known beforehand and never read off the table."
        )
    rows = cell.measurements
    rows = rows[(rows["quantity"] == "risk") & (rows["role"] == role)]
    if rows.duplicated([*Run._fields, "task"]).any() or not rows["value"].between(0, 1).all():
        raise InputError("A held-out certificate needs one `risk` in [0, 1] for each task.")
    risks, tasks = rows["value"].to_numpy(), rows["task"].to_numpy()
    positions_by_run = rows.groupby(list(Run._fields), sort=False).indices
    return {
        Run(*key): risks[positions[np.argsort(tasks[positions])]]
        for key, positions in positions_by_run.items()
    }


def mean(job: Job[HeldoutMean]) -> Iterator[dict[str, Any]]:
    """An upper bound on the mean risk, for each run and each of the spec's methods."""
    truths = task_risks(job.cell, "truth")
    for run, losses in task_risks(job.cell, "certificate").items():
        for method in job.spec.methods:
            bound = MEAN_BOUNDS[method](losses=losses, delta=job.spec.delta)
            yield {
                **run._asdict(),
                "bound": f"heldout_mean_{method}",
                "quantity": "risk",
                "value": bound.value,
                "terms": bound.terms,
                **mean_truth(truths.get(run, [])),
            }


def gain(job: Job[PairedGain]) -> Iterator[dict[str, Any]]:
    """A lower and an upper bound on the baseline's mean risk minus the learner's, for each run."""
    spec = job.spec
    # With a `baseline_case` the job has two cells, and the baseline is in the second.
    cell, baseline_cell = job.cells[0], job.cells[-1]
    truths, baseline_truths = task_risks(cell, "truth"), task_risks(baseline_cell, "truth")
    baseline_risks = task_risks(baseline_cell, "certificate")
    for run, losses in task_risks(cell, "certificate").items():
        baseline = run._replace(learner=spec.baseline_of(run.learner))
        is_the_baseline = baseline_cell is cell and run == baseline
        if is_the_baseline or baseline not in baseline_risks:
            continue
        baseline_losses = baseline_risks[baseline]
        lower = paired_gain(baseline_losses=baseline_losses, losses=losses, delta=spec.delta)
        # The upper bound is minus the lower bound on the baseline's gain over the learner.
        reverse = paired_gain(baseline_losses=losses, losses=baseline_losses, delta=spec.delta)
        truth = {}
        if run in truths and len(truths[run]) == len(baseline_truths.get(baseline, [])):
            truth = mean_truth(baseline_truths[baseline] - truths[run])
        for side, value in (("lower", lower.value), ("upper", -reverse.value)):
            yield {
                **run._asdict(),
                "bound": "paired_gain",
                "side": side,
                "quantity": "gain",
                "baseline": baseline.learner,
                "baseline_case": spec.baseline_case,
                "value": value,
                "terms": lower.terms,
                "trivial": 0.0,
                **truth,
            }
