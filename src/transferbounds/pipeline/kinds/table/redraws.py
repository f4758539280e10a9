"""Repeats `certify` on fresh tables, split and choice included, and sets the truth beside it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from transferbounds.core.bound_rows import mean_truth
from transferbounds.core.errors import InputError, suggest
from transferbounds.core.job import Job
from transferbounds.data.table_columns import TableColumns
from transferbounds.evaluation.candidate import FittedCandidate, fit_candidate, tuning_labels
from transferbounds.evaluation.choice import PREFERRED, choose
from transferbounds.evaluation.losses import loss_unit
from transferbounds.evaluation.prediction_sets import STEPS, calibrate, misfit
from transferbounds.evaluation.prepare import Prepared, prepare
from transferbounds.evaluation.scoring import TaskLosses, query_predictions, score
from transferbounds.evaluation.statements import TAIL, TAILS, Agenda, statements, won
from transferbounds.learners.catalogue import OURS
from transferbounds.pipeline.kinds.table.populations import draw_table
from transferbounds.pipeline.kinds.table.specs import CertifyRedraws
from transferbounds.tasks.rows import Tasks, support_draws
from transferbounds.tasks.splitting import Split

BASELINES = ("guess", "pooled", "target_only")
Row = dict[str, Any]


def run(job: Job[CertifyRedraws]) -> Iterator[Row]:
    spec = job.spec
    for name in set(spec.candidates) - OURS.keys():
        raise InputError(f"candidates: there is no learner {name!r}. {suggest(name, OURS)}")
    for replicate in range(job.replicates):
        common = {"replicate": replicate, "tasks": spec.table_tasks, "labels": spec.labels}
        yield from (row | common for row in _redraw(job, replicate))


def _redraw(job: Job[CertifyRedraws], replicate: int) -> Iterator[Row]:
    spec, labels = job.spec, job.spec.labels
    table = draw_table(spec.population, spec.table_tasks, spec.rows, job.rng("table", replicate))
    data = prepare(table, TableColumns(["task"], "y"), Split(replicate, labels + 1, "adaptive"))
    outcome, source = data.outcome, data.tasks["source"]
    training, fresh = source.plus(data.tasks["validation"]), _fresh(job, replicate, data)
    loss = "error" if outcome.classes else "absolute"
    fits = {
        name: fit_candidate(
            "guess_median" if (name, loss) == ("guess", "absolute") else name,
            *(training, len(source), tuning_labels(labels), job.rng("fit", replicate)),
        )
        for name in dict.fromkeys([*BASELINES, *spec.candidates])
    }

    def scored(name: str, role: str) -> dict[str, TaskLosses]:
        tasks = fresh if role == "truth" else data.tasks[role]
        fit = fits[name]["validation" if role == "validation" else "certificate"]
        draws = 1 if role == "truth" else support_draws(len(tasks), labels, tasks.outputs)
        episodes = tasks.episodes(
            labels, min(draws, spec.sets), job.rng("support", role, replicate)
        )
        wanted = ("risk", "squared_risk") if role == "validation" else ("risk",)
        return score(fit.model, tasks, episodes, fit.ruler(outcome), *wanted)

    chosen = choose(
        {name: {k: v.mean for k, v in scored(name, "validation").items()} for name in fits},
        loss,
        PREFERRED,
    )
    held, truths = (
        {name: scored(name, role)["risk"] for name in {chosen, *BASELINES}}
        for role in ("certificate", "truth")
    )
    unit, missed = loss_unit(loss, outcome.high - outcome.low), 0
    agenda = Agenda(spec.delta, spec.bound, BASELINES[1:], BASELINES)
    for row in statements(agenda, held[chosen], held, unit):
        if row["delta"]:
            row |= _truth(row["statement"], truths[chosen], truths, unit)
            excess = (row["truth"] - row["value"]) * (-1 if row.get("side") == "lower" else 1)
            missed += row["statement"] != "next_task" and excess > 0
            yield row
    together = {"statement": "all_together", "bound": "all_together", "quantity": "misses"}
    yield together | {"value": 0, "truth": missed, "trivial": 1}
    rng = job.rng("sets", replicate)
    yield from _row_set(fits[chosen]["certificate"], data, fresh, labels, rng)


def _fresh(job: Job[CertifyRedraws], replicate: int, data: Prepared) -> Tasks:
    spec = job.spec
    table = draw_table(spec.population, spec.truth_tasks, spec.rows, job.rng("truth", replicate))
    pool, y = data.encoding.expand(data.encoding.compact(table)), data.outcome.encode(table)
    task = table["task"].to_numpy()
    return Tasks.from_rows(pool, task, np.arange(len(y)), y, len(data.outcome.classes))


def _truth(name: str, model: TaskLosses, others: dict[str, TaskLosses], unit: float) -> Row:
    kind, _, other = name.partition("_over_")
    if kind == "wins":
        return mean_truth(won(model, others[other]))
    if kind in ("mean", "gain"):
        return mean_truth(unit * (others[other].mean - model.mean if other else model.mean))
    if kind == "next_task":
        return {"truth": unit * model.once[0]}
    return {"truth": unit * np.quantile(model.once, 1 - TAILS[name], method="inverted_cdf")}


def _row_set(
    fit: FittedCandidate, data: Prepared, fresh: Tasks, labels: int, rng: np.random.Generator
) -> Iterator[Row]:
    """`predict --coverage 0.9`, beside one row of one new task."""

    def misfits(tasks: Tasks) -> tuple[np.ndarray, np.ndarray]:
        task, y, predicted = query_predictions(fit.model, tasks, labels, rng)
        return task, misfit(y, fit.ruler(data.outcome).answers(predicted), tasks.classes)

    levels = calibrate(*misfits(data.tasks["certificate"]))
    _, new = misfits(fresh.select(np.flatnonzero(fresh.sizes > labels)[-1:]))
    if (step := round((1 - TAIL) * STEPS)) <= len(levels):
        row = {"statement": "row_sets", "bound": "row_sets", "quantity": "misfit", "delta": TAIL}
        yield row | {"value": levels[step - 1], "truth": rng.choice(new), "trivial": np.inf}
