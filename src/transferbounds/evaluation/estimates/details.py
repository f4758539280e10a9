"""What a report shows beside the guarantees. All of it is estimated, and none of it chooses."""

from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import threadpool_limits

from transferbounds.core.streams import stream
from transferbounds.evaluation.estimates.calibration import Calibration, calibration
from transferbounds.evaluation.estimates.cross_validation import cross_validate
from transferbounds.evaluation.estimates.learning_curve import mean_curve
from transferbounds.evaluation.estimates.median_aim import median_sentence
from transferbounds.evaluation.estimates.reliance import reliance
from transferbounds.evaluation.estimates.spread import (
    TaskMeasures,
    aucs,
    balanced_errors,
    bounded_losses,
    unbounded_losses,
)
from transferbounds.evaluation.estimates.spread_model import Spread
from transferbounds.evaluation.loss_names import NUMERIC
from transferbounds.evaluation.losses import Loss, rebalanced
from transferbounds.evaluation.scoring import ScoredRows
from transferbounds.evaluation.tables.evaluate_input import EvaluatedInput
from transferbounds.features.given import CERTAIN

RARE = 0.15
"""A class with a smaller share of the rows is rare."""
THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


@dataclass(frozen=True)
class Threshold:
    """What happens if a row is flagged once its probability of the event reaches `threshold`."""

    threshold: float
    flagged: int
    recall: float
    precision: float


@dataclass(frozen=True)
class Event:
    """Of two classes, the one whose probability is of interest: the second, or a rare first."""

    name: str
    share: float
    """Of the rows that were scored."""
    calibration: Calibration | None
    thresholds: list[Threshold]

    @property
    def is_rare(self) -> bool:
        return 0 < self.share < RARE


@dataclass(frozen=True)
class Details:
    curves: dict[str, dict[int, float]] = field(default_factory=dict)
    """For the model and its baselines, the mean loss by the number of labels."""
    cross_validated: dict[str, float] | None = None
    reliance: dict[str, float] = field(default_factory=dict)
    """How much the predictions lean on each column, as shares."""
    by_task: TaskMeasures | None = None
    """Each task's loss with its luck, and its AUC where the loss is 1 − AUC."""
    spread: Spread | None = None
    """Of those."""
    event: Event | None = None
    missed_total: str | None = None
    """A sentence, if the loss aims at medians and the predictions add up to far less or more."""


def measure_details(evaluated: EvaluatedInput, cores: int | None = None) -> Details:
    settings, model = evaluated.checked.settings, evaluated.evaluation.model
    with threadpool_limits(1):
        rows, split = evaluated.scored_rows, evaluated.seen_by(evaluated.chosen)
        rng = stream(settings.seed, "reliance")
        is_event, event = None, None
        if len(split.target.classes) == 2:
            # An estimator may give only a margin or a class, which is no probability.
            has_risks = getattr(model.model, "gives_probabilities", True)
            is_event, event = _event(rows, split.target.classes, has_risks)
        by_task = _task_measures(rows, evaluated.loss, model.shares, is_event)
        return Details(
            curves=_curves(evaluated) if settings.labels else {},
            cross_validated=cross_validate(evaluated, cores),
            reliance=reliance(
                model.model, split.certificate, split.encoder.feature_columns, settings.labels, rng
            ),
            by_task=by_task,
            spread=by_task.spread(),
            event=event,
            missed_total=median_sentence(rows, evaluated.loss),
        )


def _curves(evaluated: EvaluatedInput) -> dict[str, dict[int, float]]:
    settings, models = evaluated.checked.settings, evaluated.evaluation.models
    shown = [each for each in evaluated.checked.candidates if each.baseline]
    return {
        candidate.name: mean_curve(
            models[candidate.name],
            evaluated.seen_by(candidate).certificate,
            evaluated.loss,
            labels=settings.labels,
            seed=settings.seed,
        )
        for candidate in dict.fromkeys([*shown, evaluated.chosen])
    }


def _task_measures(
    rows: ScoredRows, loss: Loss, class_shares: np.ndarray, is_event: np.ndarray | None
) -> TaskMeasures:
    if loss.name == "auc":
        assert is_event is not None, "the AUC has two classes"
        # A class that training never saw is coded as 0, and an AUC leaves it out.
        known = rows.y != 0
        direction = -1 if (rows.y[is_event] < 0).any() else 1
        return aucs(rows.task[known], is_event[known], direction * rows.scores[known, 0])
    if loss.name == "balanced":
        wrong = Loss("error", loss.target).of_rows(rebalanced(rows.scores, class_shares), rows.y)
        return balanced_errors(rows.task, wrong, rows.y, event=is_event)
    losses = loss.of_rows(rows.scores, rows.y)
    if loss.name in NUMERIC or loss.largest is None:
        return unbounded_losses(rows.task, losses)
    return bounded_losses(rows.task, losses, largest=loss.largest, event=is_event)


def _event(rows: ScoredRows, classes: list[str], has_risks: bool) -> tuple[np.ndarray, Event]:
    """Whether each row is an event, and how well the model's probabilities foresee that."""
    name, is_event, risks = classes[1], rows.y > 0, rows.predicted[:, 0]
    if 0 < (rows.y < 0).mean() < RARE:
        name, is_event, risks = classes[0], rows.y < 0, 1 - risks
    share = float(is_event.mean())
    only_classes = (np.abs(rows.scores) > CERTAIN - 1e-3).all()
    if only_classes or not has_risks:
        return is_event, Event(name, share, None, [])
    thresholds = []
    for threshold in THRESHOLDS:
        flagged = risks >= threshold
        if flagged.any() and is_event.any():
            recall, precision = float(flagged[is_event].mean()), float(is_event[flagged].mean())
            thresholds.append(Threshold(threshold, int(flagged.sum()), recall, precision))
    return is_event, Event(name, share, calibration(rows.task, is_event, risks), thresholds)
