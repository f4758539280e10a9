"""A checked table's one way to its evaluation: embed, split, check the labels' order, evaluate."""

from dataclasses import dataclass
from functools import cached_property

from threadpoolctl import threadpool_limits

from transferbounds.core.device import DeviceSetting
from transferbounds.core.streams import stream
from transferbounds.evaluation.candidate import Candidate, FittedCandidate
from transferbounds.evaluation.evaluate import Evaluation, evaluate
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.scoring import ScoredRows, scored_rows
from transferbounds.evaluation.table_split import TableSplit, split_table
from transferbounds.evaluation.tables.checked_input import CheckedInput
from transferbounds.evaluation.tables.label_order import check_drift, refuse_ties
from transferbounds.evaluation.tables.media import EmbeddedColumns, embed_columns


@dataclass(frozen=True)
class EvaluatedInput:
    """A table, and all that was fitted to it and measured on it."""

    checked: CheckedInput
    embedded: EmbeddedColumns
    split: TableSplit
    loss: Loss
    evaluation: Evaluation[FittedCandidate]

    @property
    def chosen(self) -> Candidate:
        return self.candidate(self.evaluation.learner)

    def candidate(self, name: str) -> Candidate:
        return next(each for each in self.checked.candidates if each.name == name)

    def seen_by(self, candidate: Candidate) -> TableSplit:
        """The split, with the predictions or the own columns that this candidate reads."""
        return candidate.view_of(self.split)

    @cached_property
    def scored_rows(self) -> ScoredRows:
        """The chosen model's predictions on the certificate tasks, from one set of labels each."""
        settings, tasks = self.checked.settings, self.seen_by(self.chosen).certificate
        rng = stream(settings.seed, "sets")
        return scored_rows(self.evaluation.model.model, tasks, settings.labels, rng)


def evaluate_input(
    checked: CheckedInput, *, device: DeviceSetting = "cpu", cores: int | None = None
) -> EvaluatedInput:
    """Every refusal that needs the split comes before the learners are fitted."""
    settings, columns = checked.settings, checked.columns
    labels, seed = settings.labels, settings.seed
    embedded = embed_columns(checked.frame, columns, checked.encoders, checked.rule, device)
    # Sums depend on the number of threads, and the result must not.
    with threadpool_limits(1):
        split = split_table(checked.frame, columns, checked.rule, embedded.values)
        loss = Loss.for_target(settings.loss, split.target)
        for candidate in checked.candidates:
            candidate.view_of(split)
            if candidate.own is not None:
                candidate.own(split.target)
        if labels and columns.order is not None:
            refuse_ties(split, columns.order, labels)
        elif labels:
            check_drift(split, checked.dates, checked.checks, labels=labels, loss=loss, seed=seed)
        evaluation = evaluate(
            checked.candidates, split, labels=labels, loss=loss, seed=seed, cores=cores
        )
    return EvaluatedInput(checked, embedded, split, loss, evaluation)
