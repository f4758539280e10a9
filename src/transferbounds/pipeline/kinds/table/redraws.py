"""Runs the code of `certify` on fresh tables, and sets the truth beside each printed sentence."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.core.bound_rows import mean_truth
from transferbounds.core.errors import InputError, suggest
from transferbounds.core.job import Job
from transferbounds.core.progress import showing_progress
from transferbounds.data.table_columns import TableColumns
from transferbounds.evaluation.estimates.details import Details
from transferbounds.evaluation.guarantees import TAILS, won
from transferbounds.evaluation.scoring import score
from transferbounds.evaluation.tables.checked_input import Settings, check_input
from transferbounds.evaluation.tables.evaluate_input import EvaluatedInput, evaluate_input
from transferbounds.evaluation.tables.findings import Findings
from transferbounds.evaluation.tables.lineup import BASELINES
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.learners.catalogue import OURS
from transferbounds.pipeline.kinds.table import populations
from transferbounds.pipeline.kinds.table.specs import CertifyRedraws
from transferbounds.pipeline.kinds.table.stored import bound_columns
from transferbounds.results.tables.certificate import Certificate
from transferbounds.results.tables.model import CertifiedModel
from transferbounds.results.tables.predicting import predictions
from transferbounds.results.tables.sentences import Sentences
from transferbounds.tasks.rows import Tasks

COVERAGE = 0.9
"""Of the intervals and sets that `predict` is asked for."""
WRONG_VERDICTS = 0.05
"""The headline compares with two baselines, each by one side of a 95% interval."""
Row = dict[str, Any]


def run(job: Job[CertifyRedraws]) -> Iterator[Row]:
    spec = job.spec
    if unknown := sorted(set(spec.candidates) - OURS.keys()):
        name = unknown[0]
        raise InputError(f"candidates: there is no learner {name!r}. {suggest(name, OURS)}")
    for replicate in range(job.replicates):
        common = {"replicate": replicate, "tasks": spec.table_tasks, "labels": spec.labels}
        yield from (row | common for row in _redraw(job, replicate))


def _redraw(job: Job[CertifyRedraws], replicate: int) -> Iterator[Row]:
    spec, population = job.spec, job.spec.population
    try:
        evaluated = _evaluate(spec, job.rng("table", replicate), seed=replicate)
    except InputError:
        yield _count_row("all_together", misses=0, allowed=spec.delta) | {"stopped": 1}
        return
    findings = Findings.of(evaluated, Details())
    certificate = Certificate.of(findings, delta=spec.delta, bound=spec.bound, out=Path())
    sentences = Sentences(certificate, findings)
    printed = [*sentences.headline(), *sentences.single_tasks(), *sentences.comparisons()]
    claims = dict(claim for sentence in printed for claim in sentence.claims)

    rng = job.rng("truth", replicate)
    fresh = populations.draw_tasks(population, spec.truth_tasks, spec.rows, rng)
    truths = _true_losses(spec, evaluated, fresh, seed=int(rng.integers(2**32)))
    model = truths[certificate.learner]
    misses = 0
    for statement, delta in certificate.delta_spent.items():
        if delta:
            row = _statement_row(statement, certificate, claims, _truth(statement, model, truths))
            excess = row["truth"] - row["value"]
            misses += excess > 0 if row["side"] == "upper" else excess < 0
            yield row | {"delta": delta}
    yield _count_row("all_together", misses, allowed=spec.delta) | {"stopped": 0}

    next_task = _statement_row("next_task", certificate, claims, {"truth": model.once[0]})
    yield next_task | {"delta": 1 - certificate.next_task["probability"]}
    wrong = _wrong_verdicts(claims, model, truths, by_wins=findings.largest_loss is None)
    yield _count_row("clear_differences", wrong, WRONG_VERDICTS)
    certified = CertifiedModel.of(evaluated).with_certificate(certificate.shared_fields())
    yield from _row_set(spec, certified, fresh, rng)


def _evaluate(spec: CertifyRedraws, rng: np.random.Generator, seed: int) -> EvaluatedInput:
    """The same two steps that `certify` takes."""
    tasks = populations.draw_tasks(spec.population, spec.table_tasks, spec.rows, rng)
    table = populations.as_users_have_it(spec.population, tasks)
    declared = populations.DECLARED_RANGES.get(spec.population)
    columns = TableColumns(["task"], "y", target_range=declared)
    settings = Settings(columns, spec.labels, learners=[*BASELINES, *spec.candidates], seed=seed)
    with showing_progress(False):
        return evaluate_input(check_input(table, settings), cores=1)


def _true_losses(
    spec: CertifyRedraws, evaluated: EvaluatedInput, fresh: pd.DataFrame, seed: int
) -> dict[str, TaskLosses]:
    """Of the chosen model and its baselines on fresh tasks, all with the same labels."""
    split, models = evaluated.split, evaluated.evaluation.models
    pool, y = split.encoder.expand(split.encoder.compact(fresh)), split.target.encode(fresh)
    classes = len(split.target.classes)
    tasks = Tasks.from_rows(pool, fresh["task"].to_numpy(), np.arange(len(y)), y, classes)
    tasks = replace(tasks, ordered=spec.population in populations.LABELLED_IN_ORDER)
    episodes = list(tasks.episodes(spec.labels, spec.sets, np.random.default_rng(seed)))
    return {
        name: score(models[name].model, tasks, episodes, [evaluated.loss], models[name].shares)[0]
        for name in {evaluated.evaluation.learner, *BASELINES}
    }


def _truth(statement: str, model: TaskLosses, others: Mapping[str, TaskLosses]) -> Row:
    kind, _, baseline = statement.partition("_over_")
    if kind == "mean":
        return mean_truth(model.mean)
    if kind == "gain":
        return mean_truth(others[baseline].mean - model.mean)
    if kind == "wins":
        return mean_truth(won(model, others[baseline]))
    return {"truth": np.quantile(model.once, 1 - TAILS[statement], method="inverted_cdf")}


def _statement_row(
    statement: str, certificate: Certificate, claims: Mapping[str, float], truth: Row
) -> Row:
    """A gain or a share of wins that is too small to be printed is judged as the JSON has it."""
    kind, _, baseline = statement.partition("_over_")
    trivial = {"gain": 0.0, "wins": 0.5}.get(kind, certificate.trivial)
    if statement in claims:
        value: float | None = claims[statement]
    else:
        value = (certificate.gains if kind == "gain" else certificate.wins)[baseline]["lower"]
    return (
        bound_columns(statement, certificate.bound) | truth | {"value": value, "trivial": trivial}
    )


def _count_row(statement: str, misses: int, allowed: float) -> Row:
    """A row that counts false statements, of which there should be none."""
    names = {"statement": statement, "bound": statement, "quantity": "misses", "side": "upper"}
    return names | {"value": 0, "truth": int(misses), "trivial": 1, "delta": allowed}


def _wrong_verdicts(
    claims: Mapping[str, float], model: TaskLosses, others: Mapping[str, TaskLosses], by_wins: bool
) -> int:
    """The headline compares means, or for a loss with no largest value the tasks won and lost."""
    wrong = 0
    for name, other in others.items():
        gains = won(model, other) - won(other, model) if by_wins else other.mean - model.mean
        gain = float(gains.mean())
        wrong += f"better_than_{name}" in claims and gain <= 0
        wrong += f"worse_than_{name}" in claims and gain >= 0
    return wrong


def _row_set(
    spec: CertifyRedraws, model: CertifiedModel, fresh: pd.DataFrame, rng: np.random.Generator
) -> Iterator[Row]:
    """`predict --coverage` on one new task, judged on one of its unlabelled rows."""
    sizes = fresh["task"].value_counts(sort=False)
    task = fresh[fresh["task"] == sizes.index[sizes > spec.labels][-1]].reset_index(drop=True)
    given = task.assign(y=task["y"].astype(object).where(task.index < spec.labels))
    try:
        added, _ = predictions(model, given, COVERAGE, Path())
    except InputError:
        # The certificate tasks are too few for this coverage.
        return
    line = rng.integers(spec.labels, len(task))
    truth, answer = task["y"][line], added.iloc[line]
    if pd.isna(answer.get("lower", answer.get("prediction_set"))):
        # `predict` took the task's units for changed, and promises nothing for it.
        return
    if "prediction_set" in answer:
        missed = str(truth) not in answer["prediction_set"].split("|")
    else:
        missed = truth < answer["lower"] or truth > answer["upper"]
    yield _count_row("row_sets", missed, allowed=1 - COVERAGE)
