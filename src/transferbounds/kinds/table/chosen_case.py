"""Chooses among a study's cases on validation tasks, and certifies the choice on the others.

The choice and the models depend on no certificate task, so the choice costs no δ.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.job import Cell, Job
from transferbounds.kinds.table.specs import ChosenCase
from transferbounds.learning.choice import MEAN_SHARE, TAIL, TAIL_SHARE, Loss, choose, loss_unit
from transferbounds.theory.heldout import mean_betting, measured_quantile, paired_gain

Losses = dict[tuple[Any, ...], np.ndarray]
"""Each task's value, in order of task, by case, role, quantity, replicate and labels."""


def _losses(cells: Iterable[Cell]) -> Losses:
    found: Losses = {}
    for cell in cells:
        rows = cell.measurements.sort_values("task")
        values = rows["value"].to_numpy()
        groups = rows.groupby(["role", "quantity", "replicate", "labels"]).indices
        found |= {(cell.case, *key): values[places] for key, places in groups.items()}
    return found


def run(job: Job[ChosenCase]) -> Iterator[dict[str, Any]]:
    cases = {cell.case: cell for cell in job.cells}
    settings = {repr([cell.factory, cell.targets, cell.replicates]) for cell in job.cells}
    if len(cases) < len(job.cells) or len(settings) > 1:
        raise InputError("chosen_case needs cases that differ in their source alone, and no sweep.")
    for name in (job.spec.guess, *job.spec.baselines):
        if name not in cases:
            raise InputError(f"chosen_case: there is no case {name!r}. {suggest(name, cases)}")
    (target,) = job.cells[0].targets.values()
    measured = _losses(job.cells)
    for replicate in range(job.replicates):
        for labels in target["labels"]:
            delta = job.spec.delta / len(target["labels"])
            yield from _certify(job.spec, cases, measured, replicate, labels, delta)


def _certify(
    spec: ChosenCase,
    cases: dict[str, Cell],
    measured: Losses,
    replicate: int,
    labels: int,
    delta: float,
) -> Iterator[dict[str, Any]]:
    outcome = cases[spec.guess].factory_meta["outcome"]
    loss: Loss = "error" if outcome["classes"] else spec.loss
    quantity, unit = loss_unit(loss, outcome["high"] - outcome["low"])

    def losses(case: str, role: str = "certificate", name: str = quantity) -> np.ndarray:
        if (key := (case, role, name, replicate, labels)) not in measured:
            raise InputError(
                f"No {role} task has more than {labels} rows. Lower target.labels, or raise "
                "factory.min_rows so that only larger tasks are held out."
            )
        return measured[key]

    def mean(case: str, name: str) -> float:
        return float(losses(case, "validation", name).mean())

    chosen = choose(
        {case: (mean(case, "risk"), mean(case, "squared_risk")) for case in cases}, loss
    )
    scores, guessed = losses(chosen), losses(spec.guess)
    common = {
        "cell": list(cases).index(chosen),
        "replicate": replicate,
        "learner": chosen,
        "labels": labels,
        "loss": loss,
    }
    bound = mean_betting(losses=scores, delta=delta * MEAN_SHARE)
    yield common | {
        "bound": "heldout_mean_betting",
        "quantity": "risk",
        "delta": delta * MEAN_SHARE,
        "value": unit * bound.value,
        "terms": {"T": len(scores), "emp": unit * scores.mean()},
        "trivial": unit * guessed.mean(),
    }
    # A user has one set of labels, and an average over several would hide its luck.
    once, guessed = (losses(case, name=f"{quantity}_once") for case in (chosen, spec.guess))
    bound = measured_quantile(losses=once, tail=TAIL, delta=delta * TAIL_SHARE)
    yield common | {
        "bound": "heldout_measured_quantile",
        "quantity": "measured_risk_quantile",
        "delta": delta * TAIL_SHARE,
        "value": unit * bound.value,
        "terms": bound.terms,
        "trivial": unit * np.quantile(guessed, 1 - TAIL),
        "reason": "too few certificate tasks" if bound.terms["dropped"] < 0 else "",
    }
    each = delta * (1 - MEAN_SHARE - TAIL_SHARE) / len(spec.baselines)
    for baseline in spec.baselines:
        bound = paired_gain(baseline_losses=losses(baseline), losses=scores, delta=each)
        yield common | {
            "bound": "paired_gain",
            "side": "lower",
            "quantity": "gain",
            "baseline": baseline,
            "delta": each,
            "value": unit * bound.value,
            "terms": {"T": len(scores), "emp": unit * bound.terms["emp"]},
            "trivial": 0.0,
        }
