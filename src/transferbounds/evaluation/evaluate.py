"""Chooses a learner on the training tasks, and measures it and its rivals on the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from transferbounds.core.errors import InputError
from transferbounds.evaluation.candidate import Candidate, FittedCandidate, Trainer
from transferbounds.evaluation.choice import Choice, choose_learner
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.parallel import side_by_side
from transferbounds.evaluation.table_split import TableSplit
from transferbounds.evaluation.task_losses import TaskLosses

Model = TypeVar("Model")


@dataclass(frozen=True)
class Evaluation(Generic[Model]):
    """The chosen model, and the losses of every learner that was not dropped."""

    choice: Choice
    models: dict[str, Model]
    """Each learner's fit to all training tasks."""
    test_losses: dict[str, TaskLosses]
    """Their losses on the certificate tasks, with the same labels and rows for all."""
    trainer: Trainer | None = field(default=None, repr=False, compare=False)
    """For a table, what can fit the chosen learner to other tasks without tuning it again."""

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

    Returns:
        The choice, and the fits and losses of the baselines and of the learners that were kept.

    Raises:
        InputError: If the loss is defined on no certificate task.
    """
    views: dict[tuple[object, ...], tuple[TableSplit, Trainer]] = {}

    def view(candidate: Candidate) -> tuple[TableSplit, Trainer]:
        """Candidates that read the same columns share one trainer."""
        columns = candidate.predictions, candidate.own_columns
        key = *columns, candidate.certificate_only, candidate.is_rival
        if key not in views:
            seen = candidate.view_of(split)
            # With no task to train on, guessing is fitted to the certificate tasks, and gets no
            # bound.
            source = seen.source if len(seen.source) else seen.certificate
            views[key] = seen, Trainer(source, seen.validation, labels=labels, loss=loss, seed=seed)
        return views[key]

    def choose_among(candidates: list[Candidate]) -> Choice:
        _, trainer = view(candidates[0])
        return choose_learner(trainer, candidates, cores)

    def test(candidate: Candidate) -> tuple[FittedCandidate, TaskLosses]:
        seen, trainer = view(candidate)
        fit = trainer.fit_to_all(candidate)
        found = fit.losses(seen.certificate, [loss], labels=labels, seed=seed, role="certificate")
        return fit, found[0]

    choice = choose_among([each for each in learners if each.eligible])
    kept = set(choice.kept)
    # Beside a user's model ours cannot be chosen, but the best of them are worth showing.
    if others := [each for each in learners if not (each.eligible or each.baseline)]:
        kept.update(choose_among(others).kept)

    reported = [each for each in learners if each.baseline or each.name in kept]
    # This makes every view before any thread starts.
    trainers = {each.name: view(each)[1] for each in reported}
    trainer = trainers[choice.learner]
    tested = side_by_side(test, reported, "Testing", trainer.cores_for(reported, cores))
    models = {fit.name: fit for fit, _ in tested}
    test_losses = {fit.name: losses for fit, losses in tested}
    require_some_task(test_losses[choice.learner], loss.name)
    return Evaluation(choice, models, test_losses, trainer)


def require_some_task(losses: TaskLosses, loss: str) -> None:
    if not len(losses.task):
        raise InputError(
            f"The loss {loss!r} is defined on no certificate task, since none has two classes "
            "among its scored rows. Choose another loss, such as brier."
        )
