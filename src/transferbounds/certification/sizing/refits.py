"""Measures how a run's learner depends on its sizes, by a second study in the run's folder."""

from pathlib import Path
from typing import Any

import yaml

from transferbounds.certification.folder import MODEL, STUDY, TASKS, Folder, digest
from transferbounds.certification.model_file import ModelFacts
from transferbounds.certification.results import run_study
from transferbounds.certification.sizing.forecast import Forecast
from transferbounds.certification.sizing.search import Sizes
from transferbounds.certification.study import curve_figure
from transferbounds.core.artifacts.files import read_frame
from transferbounds.core.errors import InputError
from transferbounds.core.lock import locked
from transferbounds.evaluation.losses import QUANTITY, loss_unit

FRACTIONS = (2, 4, 8)


def _require_images(path: Path, column: str) -> None:
    """Their content is in the keys of the run's results."""
    listed = yaml.safe_load((path / STUDY).read_bytes())["factory"]["embedded"]
    (values,) = (each["values"] for each in listed if each["column"] == column)
    for image in read_frame(path / values)[column]:
        if not Path(image).is_file():
            raise InputError(
                f"The certified image {image} is gone. Put the images back, or certify again."
            )


def read_run(path: Path) -> tuple[ModelFacts, Sizes]:
    """A run's model, and its tasks, their median rows and its labels."""
    saved = ModelFacts.load(path / MODEL)
    for name in saved.inputs:
        if not (path / name).is_file() or digest(path / name) != saved.inputs[name]:
            raise InputError(f"{path / name} is not the one that was certified. Run certify again.")
    for column in saved.embedded:
        column.encoder()
        if column.medium == "image":
            _require_images(path, column.column)
    if saved.certificate["upper"] is None:
        raise InputError("This run has no bound on the mean. Certify again with --target-range.")
    labels, rows = saved.certificate["labels"], read_frame(path / TASKS)["rows"]
    rows = rows[rows > labels]
    return saved, Sizes(len(rows), int(rows.median()), labels)


def measure(
    path: Path, saved: ModelFacts, run: Sizes, delta: float, cores: int | None, progress: bool
) -> Forecast:
    """Refit the chosen learner on fewer tasks and on fewer rows. The certified model stays."""
    certified: dict[str, Any] = yaml.safe_load((path / STUDY).read_bytes())
    training = certified["factory"]["tasks"]
    tasks = {training // part for part in FRACTIONS if training // part >= 3}
    samples = {run.samples // part for part in FRACTIONS[:2] if run.samples // part >= 2}
    case = certified["cases"][saved.certificate["learner"]]
    if "source.model" in case or case["source.learner"] == "predictions":
        # The user's own model cannot be fitted again here.
        tasks, samples = set(), set()
    study: dict[str, Any] = {key: value for key, value in certified.items() if key != "bounds"} | {
        "question": "How does the chosen learner fare on fewer tasks, or fewer rows of each?",
        "cases": {"all": case}
        | {f"{count} tasks": case | {"factory.tasks": count} for count in sorted(tasks)}
        | {f"{count} rows": case | {"factory.samples": count} for count in sorted(samples)},
        "figure": curve_figure(run.labels),
    }
    with locked(path):
        results = run_study(Folder(path), "plan", study, cores, progress)
    c = saved.certificate
    quantity = QUANTITY[c["loss"]]
    means = {name: results.losses(name, quantity).mean for name in results.cases}
    unit, folds = (
        loss_unit(c["loss"], saved.outcome.high - saved.outcome.low),
        c.get("cross_validated"),
    )
    further = tasks and folds and folds["trained_on"] > training
    return Forecast(
        run,
        means["all"],
        {training: means["all"].mean()} | {k: means[f"{k} tasks"].mean() for k in tasks},
        {run.samples: means["all"].mean()} | {m: means[f"{m} rows"].mean() for m in samples},
        results.curve("all", quantity).to_dict() or {run.labels: 0.0},
        unit,
        delta * c["delta_spent"]["mean"] / c["delta"],
        c.get("bound", "betting"),
        (folds["trained_on"], folds["estimate"] / unit) if folds and further else None,
    )
