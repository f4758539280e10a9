"""All that one run of `certify` measured. It holds no row of the table, and does not depend on δ.

A certificate, its sentences and its report are made from these alone. So they can be stored, and
a new δ fits nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from transferbounds.core.words import counted
from transferbounds.evaluation.choice import Choice
from transferbounds.evaluation.estimates.details import Details
from transferbounds.evaluation.guarantees import MeanBound, StatementPlan
from transferbounds.evaluation.loss_names import LossName
from transferbounds.evaluation.tables.checked_input import Settings
from transferbounds.evaluation.tables.evaluate_input import EvaluatedInput
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.features.given import GivenScores
from transferbounds.learners.numbers.model import NumberModel
from transferbounds.numerics import likelihood
from transferbounds.tasks.splitting import ROLES, Roles


@dataclass(frozen=True)
class EncoderChoice:
    name: str
    tried: int
    tasks: int
    """How many training tasks chose it, if several were tried."""


@dataclass(frozen=True)
class Reading:
    """How the table was read."""

    classes: list[str]
    numbers: list[str]
    """The columns that were read as numbers."""
    categories: list[str]
    left_out: dict[str, str]
    """The columns that give no feature, each with the reason."""
    probabilities: list[str]
    """The columns of predictions that were read as the probability of the second class."""
    encoders: dict[str, EncoderChoice]
    """For texts and for images."""
    familiar: dict[str, float]
    """For each column of those, the share of tested rows whose value training saw too."""
    scale: str
    """On which the model learns a numeric target: `plain`, `log`, or each task's `own`."""
    rows_without_target: int
    rows_without_task: int


@dataclass(frozen=True)
class Findings:
    settings: Settings
    loss: LossName
    largest_loss: float | None
    learners: list[str]
    """All that took part, dropped or not."""
    baselines: list[str]
    choice: Choice
    test_losses: dict[str, TaskLosses]
    """Of the learners that were not dropped."""
    names: Roles
    """The tasks of each role. These names reach no file that is meant to be shared."""
    sizes: dict[str, np.ndarray]
    """Their numbers of labelled rows."""
    reading: Reading
    warnings: list[str]
    allowed: list[str]
    details: Details = field(default_factory=Details)

    @classmethod
    def of(cls, evaluated: EvaluatedInput, details: Details) -> "Findings":
        checked, split = evaluated.checked, evaluated.split
        return cls(
            settings=checked.settings,
            loss=evaluated.loss.name,
            largest_loss=evaluated.loss.largest,
            learners=[each.name for each in checked.candidates],
            baselines=[each.name for each in checked.candidates if each.baseline],
            choice=evaluated.evaluation.choice,
            test_losses=evaluated.evaluation.test_losses,
            names=split.names,
            sizes={role: split.of_role(role).sizes for role in ROLES},
            reading=_reading(evaluated),
            warnings=[*checked.checks.notes, *evaluated.embedded.notes, *_warnings(evaluated)],
            allowed=list(checked.checks.allowed),
            details=details,
        )

    @property
    def learner(self) -> str:
        return self.choice.learner

    @property
    def chosen(self) -> TaskLosses:
        return self.test_losses[self.learner]

    @property
    def trains(self) -> bool:
        """False if every task certifies, as it may for predictions that were made elsewhere."""
        return bool(self.names["source"])

    @property
    def scorable_tasks(self) -> int:
        """How many of the table's tasks have rows beyond their labels."""
        return sum(int((sizes > self.settings.labels).sum()) for sizes in self.sizes.values())

    def mean(self, learner: str) -> float:
        return float(self.test_losses[learner].mean.mean())

    def by_task(self) -> pd.Series:
        """The chosen model's loss on each certificate task, by name."""
        return pd.Series(self.chosen.mean, [self.names["certificate"][i] for i in self.chosen.task])

    def statement_plan(self, delta: float, method: MeanBound) -> StatementPlan:
        """Beating guessing on average is what `upper` says, so that gain is not bounded again."""
        return StatementPlan(
            delta,
            method,
            self.largest_loss,
            gains=[name for name in self.baselines if name != "guess"],
            wins=self.baselines,
            seen=[] if self.trains else ["guess"],
        )


def _reading(evaluated: EvaluatedInput) -> Reading:
    checked, split, embedded = evaluated.checked, evaluated.split, evaluated.embedded
    model, probabilities = evaluated.evaluation.model.model, []
    for name in checked.columns.given if len(split.target.classes) == 2 else ():
        given = GivenScores(name, split.target)
        if not given.names_classes(given.for_scoring(checked.frame)[name]):
            probabilities.append(name)
    familiar = {}
    for name in checked.columns.media:
        cells = split.rows.frame[name]
        trained = cells.iloc[np.r_[split.places["source"], split.places["validation"]]]
        familiar[name] = float(cells.iloc[split.places["certificate"]].isin(trained).mean())
    return Reading(
        classes=split.target.classes,
        numbers=[each.name for each in split.encoding.numbers],
        categories=[each.name for each in split.encoding.categories],
        left_out=split.encoding.left_out,
        probabilities=probabilities,
        encoders={
            medium: EncoderChoice(each.name, len(checked.encoders[medium]), embedded.choosing_tasks)
            for medium, each in embedded.encoders.items()
        },
        familiar=familiar,
        scale=model.target.kind if isinstance(model, NumberModel) else "plain",
        rows_without_target=split.rows.unlabelled,
        rows_without_task=split.rows.unnamed,
    )


def _warnings(evaluated: EvaluatedInput) -> Iterator[str]:
    """What leaves the guarantee true, and may still surprise. None of it quotes a cell."""
    target, tested = evaluated.split.target, evaluated.split.certificate
    _, known = likelihood.targets(tested.y, tested.classes)
    if unseen := int((~known).sum()):
        yield (
            f"{counted(unseen, 'row')} of the tasks tested have a class that no training task has. "
            "The model cannot give it, so they count as mistakes. An AUC leaves them out, and "
            "the balanced error counts each as a class of its own."
        )
    readers = {each.predictions: each for each in evaluated.checked.candidates if each.predictions}
    for column, candidate in readers.items():
        tasks = evaluated.seen_by(candidate).certificate
        given = tasks.pool[tasks.rows, -1].astype(float)
        if outside := int(target.outside(given).sum()):
            yield (
                f"Column {column!r} has {counted(outside, 'prediction')} outside the declared "
                "range. Each was moved to its nearer end, as `predict` does too, and every figure "
                "here is for predictions that are kept within the range."
            )
        if len(target.classes) == 2 and _points_the_wrong_way(given, tasks.y):
            first, second = target.classes
            yield (
                f"Column {column!r} is higher where the target is {first!r}, but it was read as "
                f"speaking for {second!r}. If it is the probability of {first!r}, give 1 minus it."
            )


def _points_the_wrong_way(scores: np.ndarray, y: np.ndarray) -> bool:
    ranks = pd.Series(scores).rank(pct=True).to_numpy() - 0.5
    agreement = ranks * (y - y.mean())
    return bool(agreement.mean() < -4 * agreement.std() / np.sqrt(len(agreement)))
