"""Chooses among a study's cases on validation tasks, and certifies the choice on the others.

The choice and the models depend on no certificate task, so the choice costs no δ.
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.job import Cell, Job
from transferbounds.evaluation.choice import choose
from transferbounds.evaluation.losses import NUMERIC, QUANTITY, loss_unit
from transferbounds.evaluation.statements import Agenda, statements
from transferbounds.pipeline.kinds.table.specs import ChosenCase
from transferbounds.pipeline.kinds.table.stored import read_losses

_OWN_COLUMNS = ("predictions", "holdout_only")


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
    def rows(case: str, role: str = "certificate") -> pd.DataFrame:
        if (case, role) not in measured:
            raise InputError(
                f"No {role} task has more rows than labels. Lower target.labels, or raise "
                "factory.min_rows so that only larger tasks are held out."
            )
        return measured[case, role]

    facts = cases[spec.guess].factory_meta
    outcome = facts["outcome"]
    loss = "error" if outcome["classes"] and spec.loss in NUMERIC else spec.loss
    chosen, *rivals = among = [case for case in cases if case in (spec.among or cases)]
    if rivals:
        by_quantity = {
            case: rows(case, "validation").groupby("quantity")["value"] for case in among
        }
        chosen = choose(
            {case: dict(iter(each)) for case, each in by_quantity.items()}, loss, spec.prefer
        )
    model = read_losses(rows(chosen), QUANTITY[loss])
    if not len(model.task):
        raise InputError(
            f"The loss {loss!r} is defined on no certificate task, since none has two classes "
            "among its scored rows. Choose another loss, such as brier."
        )
    others = {name: name for name in (*spec.baselines, *spec.wins)} | {"guess": spec.guess}
    baselines = {name: read_losses(rows(case), QUANTITY[loss]) for name, case in others.items()}
    agenda = Agenda(
        delta,
        spec.bound,
        spec.baselines,
        spec.wins,
        spec.few_tasks,
        facts.get("bounded", True),
        [spec.guess] if cases[chosen].factory.get("split") == "none" else [],
    )
    unit = loss_unit(loss, outcome["high"] - outcome["low"])
    for row in statements(agenda, model, baselines, unit):
        yield row | {"cell": list(cases).index(chosen), "learner": chosen, "loss": loss}
