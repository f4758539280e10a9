"""Chooses among a study's cases on validation tasks, and certifies the choice on the others.

The choice and the models depend on no certificate task, so the choice costs no δ.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.job import Cell, Job
from transferbounds.data.target import Target
from transferbounds.evaluation.choice import choose, criteria
from transferbounds.evaluation.evaluate import require_some_task
from transferbounds.evaluation.guarantees import TAILS, Guarantee, StatementPlan, guarantees
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.pipeline.kinds.table.specs import ChosenCase
from transferbounds.pipeline.kinds.table.stored import bound_row, quantity_of, read_losses, unit_of

_OWN_COLUMNS = ("predictions", "holdout_only", "rival")


def run(job: Job[ChosenCase]) -> Iterator[dict[str, Any]]:
    spec, cases = job.spec, {cell.case: cell for cell in job.cells}
    if len(cases) < len(job.cells) or len({*map(_tasks_of, job.cells)}) > 1:
        raise InputError("chosen_case needs cases that differ in their source alone, and no sweep.")
    for name in (spec.guess, *spec.baselines, *spec.wins, *(spec.among or ())):
        if name not in cases:
            raise InputError(f"chosen_case: there is no case {name!r}. {suggest(name, cases)}")
    (target,) = job.cells[0].targets.values()
    groups = {
        (case, *key): rows
        for case, cell in cases.items()
        for key, rows in cell.measurements.groupby(["replicate", "labels", "role"])
    }
    for replicate in range(job.replicates):
        for labels in target["labels"]:
            measured = {
                (case, role): groups[case, replicate, labels, role]
                for case in cases
                for role in ("validation", "certificate")
                if (case, replicate, labels, role) in groups
            }
            for row in _certify(spec, cases, measured, spec.delta / len(target["labels"])):
                yield row | {"replicate": replicate, "labels": labels}


def _tasks_of(cell: Cell) -> str:
    """What decides which tasks and rows a case is scored on."""
    factory = {key: value for key, value in cell.factory.items() if key not in _OWN_COLUMNS}
    return repr([factory, cell.targets, cell.replicates])


def _certify(
    spec: ChosenCase,
    cases: dict[str, Cell],
    measured: dict[tuple[str, str], pd.DataFrame],
    delta: float,
) -> Iterator[dict[str, Any]]:
    meta = cases[spec.guess].factory_meta
    loss = Loss.for_target(spec.loss, Target(**meta["outcome"]))

    def losses(case: str, role: str = "certificate", loss: Loss = loss) -> TaskLosses:
        if (case, role) not in measured:
            raise InputError(
                f"No {role} task has more rows than labels. Lower target.labels, or raise "
                "factory.min_rows so that only larger tasks are held out."
            )
        return read_losses(measured[case, role], quantity_of(loss), unit_of(loss, meta))

    among = [case for case in cases if case in (spec.among or cases)]
    chosen = among[0]
    if len(among) > 1:
        validation = {
            case: [losses(case, "validation", each).mean for each in criteria(loss)]
            for case in among
        }
        chosen = choose(validation, spec.prefer)
    model = losses(chosen)
    require_some_task(model, loss.name)
    plan = StatementPlan(
        delta,
        spec.bound,
        loss.largest,
        gains=spec.baselines,
        wins=spec.wins if spec.few_tasks else (),
        levels=tuple(TAILS) if spec.few_tasks else ("most_tasks",),
        seen=[spec.guess] if cases[chosen].factory.get("split") == "none" else [],
    )
    found = guarantees(plan, model, {name: losses(name) for name in (*plan.gains, *plan.wins)})
    of_the_study = {"cell": list(cases).index(chosen), "learner": chosen, "loss": loss.name}
    for name, guarantee in found.items():
        if name != "next_task" or spec.few_tasks:
            row = bound_row(guarantee, spec.bound, len(model.task)) | of_the_study
            yield row | {"trivial": _trivial(guarantee, losses(spec.guess))}


def _trivial(guarantee: Guarantee, guess: TaskLosses) -> float:
    """What the limit must beat to say anything: the same quantity for guessing, or no advantage."""
    if guarantee.kind in ("gain", "wins"):
        return 0.0 if guarantee.kind == "gain" else 0.5
    if guarantee.kind == "mean":
        return float(guess.mean.mean())
    return float(np.quantile(guess.once, 1 - TAILS.get(guarantee.kind, TAILS["most_tasks"])))
