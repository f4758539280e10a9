"""Collects a finished study into a certificate, and the numbers that the report draws."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.certification.certificate import Certificate
from transferbounds.certification.sizing.heldout import tasks_for_tail, tasks_to_show
from transferbounds.certification.study import Results
from transferbounds.learning.choice import TAIL, loss_unit
from transferbounds.learning.prepare import Prepared


@dataclass(frozen=True)
class Findings:
    certificate: Certificate
    by_task: pd.DataFrame
    """The loss of each certificate task (rows) under each learner (columns)."""
    once: pd.Series
    """The chosen learner's loss on each, from one set of labels."""
    curve: pd.DataFrame
    """The mean loss at each count of labels (rows) of each learner, on `curve_tasks` tasks."""
    curve_tasks: int
    means: pd.DataFrame
    """Each learner's (rows) `validation` and `certificate` loss, and its `brier` score."""


def gather(
    results: Results, data: Prepared, delta: float, warnings: list[str], out: Path
) -> Findings:
    rows = results.bounds().to_dict("records")
    mean, tail, *gains = (row | {"terms": json.loads(row["terms"])} for row in rows)
    learner, labels, outcome = mean["learner"], int(mean["labels"]), data.outcome
    quantity, unit = loss_unit(mean["loss"], outcome.high - outcome.low)
    measured = results.measurements()

    def table(role: str, name: str, index: str = "task") -> pd.DataFrame:
        chosen = measured[(measured["role"] == role) & (measured["quantity"] == name)]
        return chosen.pivot_table("value", index, "case")[results.cases]

    shares = table("certificate", quantity)
    losses = shares[learner].to_numpy()
    needed: dict[str, int | None] = {}
    if mean["status"] != "informative":
        needed["mean"] = tasks_to_show(losses, mean["trivial"] / unit, mean["delta"])
    if tail["status"] == "inapplicable":
        needed["most_tasks"] = tasks_for_tail(TAIL, tail["delta"])
    for gain in gains:
        if gain["status"] != "informative":
            halved = (1 + losses - shares[gain["baseline"]].to_numpy()) / 2
            needed[f"gain_over_{gain['baseline']}"] = tasks_to_show(halved, 0.5, gain["delta"])

    certificate = Certificate(
        loss=mean["loss"],
        learner=learner,
        estimate=mean["terms"]["emp"],
        upper=mean["value"],
        status=mean["status"],
        trivial=mean["trivial"],
        most_tasks=None if tail["status"] == "inapplicable" else tail["value"],
        gains={
            gain["baseline"]: {"estimate": gain["terms"]["emp"], "lower": gain["value"]}
            for gain in reversed(gains)
        },
        baselines=(unit * shares.mean()).to_dict(),
        labels=labels,
        delta=delta,
        delta_spent={"mean": mean["delta"], "most_tasks": tail["delta"]}
        | {f"gain_over_{gain['baseline']}": gain["delta"] for gain in reversed(gains)},
        tasks={role: len(tasks) for role, tasks in data.tasks.items()},
        tasks_needed=needed,
        excluded={
            "small_tasks": int((data.tasks["source"].sizes <= labels).sum()),
            "rows_without_target": data.unlabelled_rows,
            "rows_without_task": data.unnamed_rows,
            "columns": data.encoding.left_out,
        },
        target=_target(data),
        features={
            "numbers": [each.name for each in data.encoding.numbers],
            "categories": [each.name for each in data.encoding.categories],
        },
        warnings=warnings,
        out=out,
    )
    curve = f"{quantity}_curve"
    means = {
        "validation": unit * table("validation", quantity).mean(),
        "certificate": unit * shares.mean(),
        "brier": table("certificate", "squared_risk").mean(),
    }
    return Findings(
        certificate,
        unit * shares,
        unit * table("certificate", f"{quantity}_once")[learner],
        unit * table("certificate", curve, "labels"),
        len(table("certificate", curve)),
        pd.DataFrame(means),
    )


def _target(data: Prepared) -> dict[str, Any]:
    outcome = data.outcome
    if outcome.classes:
        return {"column": outcome.name, "classes": outcome.classes}
    return {"column": outcome.name, "range": [outcome.low, outcome.high]}


def task_table(data: Prepared, findings: Findings) -> pd.DataFrame:
    """Each task's name, role and labelled rows, with its loss if it certifies."""
    losses = findings.by_task[findings.certificate.learner].to_numpy()
    frames = (
        pd.DataFrame({"task": names, "role": role, "rows": data.tasks[role].sizes}).assign(
            loss=losses if role == "certificate" else np.nan
        )
        for role, names in data.ids.items()
    )
    return pd.concat(frames, ignore_index=True)
