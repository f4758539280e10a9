"""Collects a finished study into a certificate, and the numbers behind the sentences."""

import json
from dataclasses import dataclass
from itertools import count
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.certification.certificate import Certificate
from transferbounds.certification.intake import Intake
from transferbounds.certification.results import Results
from transferbounds.certification.sizing.heldout import tasks_to_show
from transferbounds.evaluation.choice import margin
from transferbounds.evaluation.losses import QUANTITY, loss_unit
from transferbounds.evaluation.scoring import TaskLosses
from transferbounds.evaluation.statements import Agenda

RARE = 0.15
"""A class with a smaller share of the rows is rare."""
Row = dict[str, Any]


@dataclass(frozen=True)
class Findings:
    certificate: Certificate
    intake: Intake
    results: Results
    by_task: pd.DataFrame
    """The loss of each certificate task (rows, by name) under each learner (columns)."""
    chosen: TaskLosses
    unit: float

    def clearly_worse(self, first: str, second: str) -> bool:
        """Whether the first learner's loss is above the second's by more than the tasks' noise."""
        differences = (self.by_task[first] - self.by_task[second]).to_numpy()
        return bool(differences.mean() > margin(differences))

    @property
    def uncapped(self) -> float:
        """The estimate with every miss counted in full."""
        return self.unit * float(np.nanmean(self.chosen.draws, axis=1).mean())

    @property
    def rare_class(self) -> tuple[int, float] | None:
        """Of two classes, the number and the share of one that is rare."""
        tasks = self.intake.data.tasks["certificate"]
        shares = [float((tasks.y == label).mean()) for label in (-1, 1)]
        rare = tasks.classes == 2 and 0 < min(shares) < RARE
        return (int(np.argmin(shares)), min(shares)) if rare else None

    def curve(self, case: str) -> pd.Series:
        """The estimate, moved by what other counts of labels change on the larger tasks."""
        c = self.certificate
        curve = self.unit * self.results.curve(case, QUANTITY[c.loss])
        return curve - curve.get(c.labels, np.nan) + c.baselines[case]


def statement_rows(results: Results) -> dict[str, Row]:
    """The rows of bounds by statement, with None for a value that could not be given."""
    return {
        row["statement"]: row
        | {"terms": json.loads(row["terms"]), "value": None if row["reason"] else row["value"]}
        for row in results.bounds().to_dict("records")
    }


def gather(
    results: Results,
    intake: Intake,
    cross_validated: dict[str, float] | None,
    warnings: list[str],
    out: Path,
) -> Findings:
    rows, data, o = statement_rows(results), intake.data, intake.options
    mean, following, outcome = rows["mean"], rows.pop("next_task"), data.outcome
    unit = loss_unit(intake.loss, outcome.high - outcome.low)
    losses = {case: results.losses(case, QUANTITY[intake.loss]) for case in results.cases}
    chosen = losses[mean["learner"]]
    names = np.array(data.ids["certificate"], object)[chosen.task]
    shares = pd.DataFrame({case: each.mean for case, each in losses.items()}, names)

    def against(kind: str) -> dict[str, dict[str, Any]]:
        return {
            row["baseline"]: {"estimate": row["terms"]["emp"], "lower": row["value"]}
            for name, row in rows.items()
            if name.startswith(f"{kind}_over_")
        }

    spent = {name: row["delta"] for name, row in rows.items()}
    numeric = {"range": [outcome.low, outcome.high]}
    embedded = {
        "texts": list(intake.columns.text),
        "images": list(intake.columns.image),
        "encoders": [encoder.name for encoder in intake.chosen.values()],
    }
    certificate = Certificate(
        loss=intake.loss,
        learner=mean["learner"],
        estimate=mean["terms"]["emp"],
        upper=mean["value"],
        status=mean["status"],
        trivial=mean["trivial"],
        most_tasks=rows["most_tasks"]["value"],
        gains=dict(reversed(against("gain").items())),
        baselines=(unit * shares.mean()).to_dict(),
        labels=o.labels,
        delta=o.delta,
        delta_spent=spent
        | {k: 0.0 for k in ("gain_over_target_only", "gain_over_pooled") if k not in spent},
        tasks={role: len(tasks) for role, tasks in data.tasks.items()},
        tasks_needed=_tasks_needed(rows, shares, intake),
        excluded={
            "small_tasks": int((data.tasks["source"].sizes <= o.labels).sum()),
            "undefined_tasks": len(data.tasks["certificate"]) - len(shares),
            "rows_without_target": data.rows.unlabelled,
            "rows_without_task": data.rows.unnamed,
            "columns": data.encoding.left_out,
        },
        target={"column": outcome.name}
        | ({"classes": outcome.classes} if outcome.classes else numeric),
        features={
            "numbers": [each.name for each in data.encoding.numbers],
            "categories": [each.name for each in data.encoding.categories],
        }
        | {kind: names for kind, names in embedded.items() if names},
        warnings=warnings,
        out=out,
        bound=o.bound,
        typical=rows["typical"]["value"],
        next_task={"probability": following["terms"]["probability"], "level": following["value"]},
        wins=against("wins"),
        cross_validated=cross_validated,
    )
    return Findings(certificate, intake, results, unit * shares, chosen, unit)


def _tasks_needed(
    rows: dict[str, Row], shares: pd.DataFrame, intake: Intake
) -> dict[str, int | None]:
    """For each statement that was not shown, the size of table that would, about half the time.

    None where the tasks at hand do not show, beyond their noise, that any size would.
    """
    o, mean, model = intake.options, rows["mean"], shares[rows["mean"]["learner"]].to_numpy()
    tables = intake.scorable_tasks
    gains = {name: row["baseline"] for name, row in rows.items() if name.startswith("gain_")}
    wins = [row["baseline"] for name, row in rows.items() if name.startswith("wins_")]
    seen = [] if intake.trains else ["guess"]
    agenda = Agenda(
        o.delta, o.bound, list(gains.values()), wins, True, mean["value"] is not None, seen
    )
    needed: dict[str, int | None] = {}
    for name, baseline in ({"mean": "guess"} | gains).items():
        if rows[name]["status"] == "vacuous":
            other = shares[baseline].to_numpy()
            losses, level = (
                (model, other.mean()) if name == "mean" else ((1 + model - other) / 2, 0.5)
            )
            clear = (other - model).mean() > margin(other - model)
            delta = agenda.spending(10**9)[name]
            needed[name] = tasks_to_show(losses, level, delta, o.bound) if clear else None
    if rows["most_tasks"]["value"] is None:
        needed["most_tasks"] = next(t for t in count(1) if agenda.spending(t)["most_tasks"])
    return {
        name: tasks and max(tables + 1, ceil(tasks * tables / len(shares)))
        for name, tasks in needed.items()
    }


def task_table(findings: Findings) -> pd.DataFrame:
    """Each task's name, role and labelled rows, with its loss if it certifies."""
    data = findings.intake.data
    frames = (
        pd.DataFrame({"task": names, "role": role, "rows": data.tasks[role].sizes})
        for role, names in data.ids.items()
        if names
    )
    table = pd.concat(frames, ignore_index=True)
    return table.assign(loss=table["task"].map(findings.by_task[findings.certificate.learner]))
