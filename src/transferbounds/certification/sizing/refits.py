"""Measures how a run's learner depends on its sizes, by a second study in the run's folder."""

from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from transferbounds.certification.folder import MODEL, STUDY, TABLE, TASKS, Folder, digest
from transferbounds.certification.model_file import CertifiedModel
from transferbounds.certification.sizing.forecast import Forecast
from transferbounds.certification.sizing.search import Sizes
from transferbounds.certification.study import curve_figure, run_study
from transferbounds.core.artifacts.files import read_frame
from transferbounds.core.errors import InputError
from transferbounds.learning.choice import loss_unit

FRACTIONS = (2, 4, 8)


def read_run(path: Path) -> tuple[CertifiedModel, Sizes]:
    """A run's model, and its tasks, their median rows and its labels."""
    saved = CertifiedModel.load(path / MODEL)
    for name in (TABLE, STUDY):
        if not (path / name).is_file() or digest(path / name) != saved.inputs[name]:
            raise InputError(f"{path / name} is not the one that was certified. Run certify again.")
    labels, rows = saved.certificate["labels"], read_frame(path / TASKS)["rows"]
    rows = rows[rows > labels]
    return saved, Sizes(len(rows), int(rows.median()), labels)


def measure(
    path: Path, saved: CertifiedModel, run: Sizes, delta: float, cores: int | None, progress: bool
) -> Forecast:
    """Refit the chosen learner on fewer tasks and on fewer rows. The certified model stays."""
    certified: dict[str, Any] = yaml.safe_load((path / STUDY).read_bytes())
    training = certified["factory"]["tasks"]
    tasks = {training // part for part in FRACTIONS if training // part >= 3}
    samples = {run.samples // part for part in FRACTIONS[:2] if run.samples // part >= 2}
    learner = certified["cases"][saved.certificate["learner"]]["source.learner"]
    study: dict[str, Any] = {key: value for key, value in certified.items() if key != "bounds"} | {
        "question": "How does the chosen learner fare on fewer tasks, or fewer rows of each?",
        "source": certified["source"] | {"learner": learner},
        "cases": {"all": {}}
        | {f"{count} tasks": {"factory.tasks": count} for count in sorted(tasks)}
        | {f"{count} rows": {"factory.samples": count} for count in sorted(samples)},
        "figure": curve_figure(),
    }
    folder = Folder(path)
    with folder.locked():
        rows = run_study(folder, "plan", study, cores, progress).measurements()
    quantity, unit = loss_unit(saved.certificate["loss"], saved.outcome.high - saved.outcome.low)
    rows = rows[rows["role"] == "certificate"]

    def values(case: str, name: str = quantity) -> pd.DataFrame:
        return rows[(rows["case"] == case) & (rows["quantity"] == name)]

    losses = values("all")["value"].to_numpy()
    return Forecast(
        run,
        losses,
        {training: losses.mean()} | {k: values(f"{k} tasks")["value"].mean() for k in tasks},
        {run.samples: losses.mean()} | {m: values(f"{m} rows")["value"].mean() for m in samples},
        values("all", f"{quantity}_curve").groupby("labels")["value"].mean().to_dict(),
        unit,
        delta,
    )
