"""Chooses a learner on the training tasks, and measures it and its rivals on the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic, TypeVar

from transferbounds.core.errors import InputError
from transferbounds.core.progress import track
from transferbounds.evaluation.candidate import Candidate, FittedCandidate, Trainer
from transferbounds.evaluation.choice import Choice, choose_learner
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.table_split import TableSplit
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.features.protocol import Encoder

Model = TypeVar("Model")


@dataclass(frozen=True)
class Evaluation(Generic[Model]):
    """The chosen model, and the losses of every learner that was not dropped."""

    choice: Choice
    models: dict[str, Model]
    """Each learner's fit to all training tasks."""
    test_losses: dict[str, TaskLosses]
    """Their losses on the certificate tasks, with the same labels and rows for all."""

    @property
    def learner(self) -> str:
        return self.choice.learner

    @property
    def model(self) -> Model:
        return self.models[self.learner]


def evaluate(
    learners: Sequence[Candidate],
    split: TableSplit,
    *,
    labels: int,
    loss: Loss,
    seed: int,
    cores: int | None = None,
) -> Evaluation[FittedCandidate]:
    """Chooses among the eligible learners, and scores those that are reported.

    No certificate task shapes a model or the choice, so the choice costs no δ.

    Args:
        learners: The candidates, baselines included.
        split: The tasks of a table, by role.
        labels: How many rows of a task the model may adapt to.
        loss: What to measure on a task's other rows.
        seed: Fixes every draw.
        cores: The most cores to use, by default all. The result does not depend on it.
    """

    @cache
    def view(
        predictions: str | None, certificate_only: bool, own_columns: Encoder | None
    ) -> tuple[TableSplit, Trainer]:
        own = split.with_predictions(predictions, certificate_only).with_own_columns(own_columns)
        # With no task to train on, guessing is fitted to the certificate tasks, and gets no bound.
        source = own.source if len(own.source) else own.certificate
        return own, Trainer(source, own.validation, labels=labels, loss=loss, seed=seed)

    def choose_among(candidates: list[Candidate]) -> Choice:
        first = candidates[0]
        _, trainer = view(first.predictions, first.certificate_only, first.own_columns)
        return choose_learner(trainer, candidates)

    choice = choose_among([each for each in learners if each.eligible])
    kept = set(choice.kept)
    # Beside a user's model ours cannot be chosen, but the best of them are worth showing.
    if others := [each for each in learners if not (each.eligible or each.baseline)]:
        kept.update(choose_among(others).kept)

    models, test_losses = {}, {}
    reported = [each for each in learners if each.baseline or each.name in kept]
    for candidate in track(reported, "Testing"):
        own, trainer = view(
            candidate.predictions, candidate.certificate_only, candidate.own_columns
        )
        models[candidate.name] = model = trainer.fit_to_all(candidate)
        (test_losses[candidate.name],) = model.losses(
            own.certificate, [loss], labels=labels, seed=seed, role="certificate"
        )
    require_some_task(test_losses[choice.learner], loss.name)
    return Evaluation(choice, models, test_losses)


def require_some_task(losses: TaskLosses, loss: str) -> None:
    if not len(losses.task):
        raise InputError(
            f"The loss {loss!r} is defined on no certificate task, since none has two classes "
            "among its scored rows. Choose another loss, such as brier."
        )
