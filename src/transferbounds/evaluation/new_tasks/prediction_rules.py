"""What `predict` needs beside the model: its checks of a new task, and its intervals or sets.

Training tasks fix the check of units and the intervals' rule. The certificate tasks that pass that
check then give the levels, so they are exchangeable with a new task that passes it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from transferbounds.core.streams import stream
from transferbounds.data.cells import as_labels, level_places, parse_numbers
from transferbounds.data.target import Target
from transferbounds.evaluation.new_tasks.intervals import (
    IntervalRule,
    PredictedRows,
    fit_interval_rule,
)
from transferbounds.evaluation.new_tasks.prediction import predict_rows
from transferbounds.evaluation.new_tasks.prediction_sets import calibrate, class_nonconformity
from transferbounds.evaluation.new_tasks.shift import ShiftDetector, fit_shift_detectors
from transferbounds.evaluation.new_tasks.units import TaskCells, UnitsCheck, fit_units_check
from transferbounds.evaluation.tables.evaluate_input import EvaluatedInput
from transferbounds.evaluation.tables.privacy import rounded_up
from transferbounds.tasks.rows import Tasks

MOST_TASKS, MOST_QUERIES = 300, 64
"""Of the training tasks, and of the unlabelled rows of each, that choose the intervals' rule."""
FEWEST_TO_SPARE = 28
"""With no task to train on and this many to certify on, a quarter of those fix the rules."""
USUAL_SHARE = 0.25
"""A column that fails the check in a larger share of the certificate tasks is not checked. It
happens when the user holds out tasks that differ from the others on purpose."""


@dataclass(frozen=True)
class ReadColumns:
    """The columns whose cells a model reads as numbers or as categories."""

    numbers: Sequence[str]
    levels: Mapping[str, Sequence[str]]
    """The categories that the model knows in each column."""
    decimal_commas: bool = False

    def cells(self, frame: pd.DataFrame, task: np.ndarray, labels: np.ndarray) -> TaskCells:
        numbers = parse_numbers(frame, self.numbers, self.numbers, self.decimal_commas)
        unseen = {name: level_places(known, frame[name]) < 0 for name, known in self.levels.items()}
        return TaskCells(task, numbers, unseen, labels)


@dataclass(frozen=True)
class PredictionRules:
    levels: list[float]
    """What `prediction_sets.calibrate` gave."""
    intervals: IntervalRule | None
    """None for classes."""
    units: UnitsCheck | None
    """None if no task could be spared to fix it."""
    shift_detectors: list[ShiftDetector]


def in_own_units(target: Target, encoded: np.ndarray) -> np.ndarray:
    """Numbers as the table has them, with zeros exact again. Classes give NaN."""
    if target.classes:
        return np.full(len(encoded), np.nan)
    values = target.decode(encoded.astype(float))
    return np.where(np.abs(values) < 1e-12 * (target.scale + abs(target.centre)), 0, values)


def predicted_rows(
    target: Target, task: np.ndarray, y: np.ndarray, predicted: np.ndarray
) -> PredictedRows:
    """From encoded labels and the result of `predict_rows`, for a numeric target."""
    values = target.decode(predicted[:, 0])
    if target.range is not None:
        values = np.clip(values, *target.range)
    return PredictedRows(task, in_own_units(target, y), values)


@dataclass(frozen=True)
class _Sample:
    """Some tasks as `predict` would meet them. Their first rows are their labels.

    The split has shuffled each task's rows, or sorted them by the order.
    """

    tasks: Tasks
    places: np.ndarray
    """Each entry's place in the table."""
    labels: int

    def select(self, tasks: np.ndarray, most_rows: int | None = None) -> "_Sample":
        places = replace(self.tasks, rows=self.places).select(tasks, most_rows).rows
        return _Sample(self.tasks.select(tasks, most_rows), places, self.labels)

    @property
    def y(self) -> np.ndarray:
        """The labels, and NaN for every other row."""
        place_in_task = np.arange(len(self.tasks.y)) - self.tasks.starts[self.tasks.task]
        return np.where(place_in_task < self.labels, self.tasks.y, np.nan)


def fit_prediction_rules(evaluated: EvaluatedInput, columns: ReadColumns) -> PredictionRules:
    """The rules for the chosen model, which reads these columns."""
    target = evaluated.split.target
    reference, calibration = _samples(evaluated)
    units, passes = None, np.ones(len(calibration.tasks), bool)
    if len(reference.tasks):
        units, passes = _units_check(evaluated, columns, reference, calibration)

    intervals = None
    if target.classes:
        scored = evaluated.scored_rows
        nonconformity = class_nonconformity(scored.y, scored.predicted, len(target.classes))
        task, counts = scored.task, passes[scored.task]
    else:
        intervals = _interval_rule(evaluated, reference)
        rows = _predicted(evaluated, calibration)
        nonconformity = intervals.nonconformity(rows, in_own_units(target, calibration.tasks.y))
        task, counts = rows.task, passes[rows.task] & np.isnan(rows.labels)
    levels = [rounded_up(level) for level in calibrate(task[counts], nonconformity[counts])]
    return PredictionRules(levels, intervals, units, _shift_detectors(evaluated, reference))


def _samples(evaluated: EvaluatedInput) -> tuple[_Sample, _Sample]:
    """The tasks that fix the rules, and those that calibrate."""
    settings, split = evaluated.checked.settings, evaluated.seen_by(evaluated.chosen)
    certificate = _Sample(split.certificate, split.places["certificate"], settings.labels)
    training_places = np.r_[split.places["source"], split.places["validation"]]
    training = _Sample(split.training, training_places, settings.labels)
    # Outside a holdout, a user's predictions may be absent.
    if len(training.tasks) and not evaluated.chosen.certificate_only:
        return training, certificate
    count = len(certificate.tasks)
    has_spare = count >= FEWEST_TO_SPARE and not split.target.classes
    spared = min(count // 4, MOST_TASKS) if has_spare else 0
    shuffled = stream(settings.seed, "spare").permutation(count) if spared else np.arange(count)
    return certificate.select(shuffled[:spared]), certificate.select(shuffled[spared:])


def _units_check(
    evaluated: EvaluatedInput, columns: ReadColumns, reference: _Sample, calibration: _Sample
) -> tuple[UnitsCheck, np.ndarray]:
    """The check, and whether each calibration task passes it."""
    target, frame = evaluated.split.target, evaluated.split.rows.frame
    frame = frame[[*columns.numbers, *columns.levels]]
    everything = columns.cells(frame, np.zeros(len(frame), int), np.zeros(len(frame)))

    def cells_of(sample: _Sample) -> TaskCells:
        return TaskCells(
            sample.tasks.task,
            {name: values[sample.places] for name, values in everything.numbers.items()},
            {name: rows[sample.places] for name, rows in everything.unseen.items()},
            in_own_units(target, sample.y),
        )

    def varies_within_tasks(name: str) -> bool:
        names = as_labels(frame[name].iloc[reference.places])
        return bool((names.groupby(reference.tasks.task).nunique() > 1).mean() > 0.5)

    truth = in_own_units(target, reference.tasks.y)
    varying = set(filter(varies_within_tasks, columns.levels))
    check = fit_units_check(cells_of(reference), truth, varying)

    found = list(check.mismatches(cells_of(calibration)))
    usual = {each.column for each in found if each.tasks.sum() > 1 + USUAL_SHARE * len(each.tasks)}
    passes = np.ones(len(calibration.tasks), bool)
    for mismatch in found:
        if mismatch.column not in usual:
            passes &= ~mismatch.tasks
    return check.without(usual), passes


def _interval_rule(evaluated: EvaluatedInput, reference: _Sample) -> IntervalRule:
    target = evaluated.split.target
    able = np.flatnonzero(reference.tasks.sizes > reference.labels)[:MOST_TASKS]
    if not len(able):
        return IntervalRule(target.scale)
    sample = reference.select(able, reference.labels + MOST_QUERIES)
    rows, truth = _predicted(evaluated, sample), in_own_units(target, sample.tasks.y)
    least = in_own_units(target, reference.tasks.y).min()
    return fit_interval_rule(rows, truth, least=least, spread=target.scale)


def _predicted(evaluated: EvaluatedInput, sample: _Sample) -> PredictedRows:
    tasks, model = sample.tasks, evaluated.evaluation.model.model

    def inputs(entries: np.ndarray) -> np.ndarray:
        return np.asarray(tasks.pool[tasks.rows[entries]])

    predicted = predict_rows(model, inputs, tasks.task, sample.y, classes=0)
    return predicted_rows(evaluated.split.target, tasks.task, sample.y, predicted)


def _shift_detectors(evaluated: EvaluatedInput, reference: _Sample) -> list[ShiftDetector]:
    split = evaluated.seen_by(evaluated.chosen)
    if evaluated.chosen.certificate_only or not len(split.training):
        return []
    training, certificate = reference.tasks, split.certificate
    if evaluated.chosen.name == "predictions":
        # `predict` reads only that column, after the single input of an empty encoding.
        pool = np.c_[np.zeros(len(training.pool)), training.pool[:, -training.outputs :]]
        training, certificate = replace(training, pool=pool), replace(certificate, pool=pool)
    rng = stream(evaluated.checked.settings.seed, "likeness")
    return fit_shift_detectors(training, certificate, rng)
