"""Measures how a run's learner depends on its sizes, by fitting it to fewer tasks and rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from transferbounds.core.device import DeviceSetting
from transferbounds.core.progress import track
from transferbounds.data.table_columns import UsableRows
from transferbounds.evaluation.candidate import Candidate
from transferbounds.evaluation.estimates.learning_curve import mean_curve
from transferbounds.evaluation.evaluate import evaluate
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.sizing.forecast import Forecast
from transferbounds.evaluation.sizing.search import Sizes
from transferbounds.evaluation.table_split import TableSplit, encode_roles
from transferbounds.evaluation.tables.checked_input import CheckedInput
from transferbounds.evaluation.tables.media import embed_columns
from transferbounds.tasks.splitting import ROLES

FRACTIONS = (2, 4, 8)
"""The refits have a half, a quarter and an eighth of the tasks, or the first two of the rows."""


@dataclass(frozen=True)
class FinishedRun:
    """A run of `certify`, as `plan` needs it."""

    checked: CheckedInput
    certificate: dict[str, Any]
    tasks: pd.DataFrame
    """Each task's name, role, rows and loss."""
    curve: dict[int, float]
    """The model's mean loss by the number of labels, if the run stored it."""
    encoders: list[str]
    """The names of the pretrained models that it chose."""

    @property
    def sizes(self) -> Sizes:
        """Its tasks that can be scored, their median rows, and its labels."""
        labels, rows = self.certificate["labels"], self.tasks["rows"]
        return Sizes(int((rows > labels).sum()), int(rows[rows > labels].median()), labels)


def measure(run: FinishedRun, delta: float, device: DeviceSetting, cores: int | None) -> Forecast:
    """Refits the chosen learner on the run's own split. The certified model stays as it is."""
    certificate, sizes, seed = run.certificate, run.sizes, run.checked.settings.seed
    split = _same_split(run, device)
    loss = Loss.for_target(certificate["loss"], split.target)
    largest = loss.largest
    assert largest is not None, "a run whose mean has no limit is refused before"
    shares = run.tasks["loss"].dropna().to_numpy().clip(0, largest) / largest
    training = len(split.training)
    by_training, by_samples = (
        {training: float(shares.mean())},
        {sizes.samples: float(shares.mean())},
    )
    curve = run.curve

    if candidate := _refittable(run):
        smaller = {
            **{("tasks", count): _fewer_tasks(split, count) for count in _parts(training, 3)},
            **{
                ("rows", count): _fewer_rows(split, count) for count in _parts(sizes.samples, 2)[:2]
            },
        }
        # The run's own learner is fitted again too, so that all differences are between like fits.
        means = {}
        with threadpool_limits(1):
            for size, part in track({("all", 0): split, **smaller}.items(), "Refitting"):
                found = evaluate(
                    [candidate], part, labels=sizes.labels, loss=loss, seed=seed, cores=cores
                )
                means[size] = float(found.test_losses[candidate.name].mean.mean()) / largest
                if part is split and sizes.labels and not curve:
                    tasks = candidate.view_of(split).certificate
                    curve = mean_curve(found.model, tasks, loss, labels=sizes.labels, seed=seed)
        for what, count in smaller:
            measured = by_training if what == "tasks" else by_samples
            measured[count] = float(shares.mean()) + means[what, count] - means["all", 0]

    folds = certificate.get("cross_validated")
    beyond = None
    if len(by_training) > 1 and folds and folds["trained_on"] > training:
        beyond = folds["trained_on"], folds["estimate"] / largest
    return Forecast(
        run=sizes,
        losses=shares,
        by_training=by_training,
        by_samples=by_samples,
        by_labels={count: mean / largest for count, mean in curve.items()} or {sizes.labels: 0.0},
        unit=largest,
        delta=delta * certificate["delta_spent"]["mean"] / certificate["delta"],
        method=certificate.get("bound", "betting"),
        beyond=beyond,
    )


def _same_split(run: FinishedRun, device: DeviceSetting) -> TableSplit:
    """The roles are the stored ones, since another release may deal the tasks otherwise."""
    checked = run.checked
    encoders = {
        medium: [each for each in some if each.name in run.encoders] or some[:1]
        for medium, some in checked.encoders.items()
    }
    embedded = embed_columns(checked.frame, checked.columns, encoders, checked.rule, device)
    rows = UsableRows.of(checked.frame, checked.columns)
    tasks = run.tasks[run.tasks["task"].isin(rows.ids)]
    roles = {role: tasks["task"][tasks["role"] == role].tolist() for role in ROLES}
    rows = rows.only(tasks["task"].tolist())
    return encode_roles(rows, checked.columns, roles, checked.rule, embedded.values)


def _refittable(run: FinishedRun) -> Candidate | None:
    """The chosen learner, unless it is the user's own model, which no folder holds."""
    for candidate in run.checked.candidates:
        trains = candidate.own is None and candidate.name != "predictions"
        if candidate.name == run.certificate["learner"] and trains:
            return replace(candidate, eligible=True)
    return None


def _parts(size: int, least: int) -> list[int]:
    return [size // fraction for fraction in FRACTIONS if size // fraction >= least]


def _fewer_tasks(split: TableSplit, count: int) -> TableSplit:
    source = min(count, len(split.source))
    return split.with_less_training(np.arange(source), np.arange(count - source))


def _fewer_rows(split: TableSplit, count: int) -> TableSplit:
    source, validation = np.arange(len(split.source)), np.arange(len(split.validation))
    return split.with_less_training(source, validation, most_rows=count)
