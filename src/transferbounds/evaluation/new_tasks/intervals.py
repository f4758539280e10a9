"""How wide a row's interval is beside those of other rows, and where it must end.

The rule is chosen on training tasks, and reads only a task's labels and predictions. Calibration
and `predict` apply it alike, so any such rule keeps the coverage; a good one spreads it evenly over
small and large tasks. All values here are in the target's own units.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from transferbounds.evaluation.tables.privacy import rounded_up

POWERS = (0.0, 0.5, 0.75, 1.0)
OWN_SHARES = (0.0, 0.25, 0.5, 0.75)
TUNING_COVERAGE = 0.9
_CLEAR_GAIN = 0.01
"""A less simple rule must lower the interval score by this share."""


@dataclass(frozen=True)
class PredictedRows:
    """Rows of some tasks, after the model was adapted to each task's labelled ones."""

    task: np.ndarray
    """Counted from 0."""
    labels: np.ndarray
    """NaN where a row has none."""
    predicted: np.ndarray

    def _mean_over_labels(self, values: np.ndarray) -> np.ndarray:
        """For each row, the mean over its task's labelled rows, or NaN if there are none."""
        labelled = ~np.isnan(self.labels)
        sums = np.bincount(self.task, np.where(labelled, values, 0))
        with np.errstate(invalid="ignore"):
            return np.asarray((sums / np.bincount(self.task, labelled))[self.task])

    @cached_property
    def own_error(self) -> np.ndarray:
        """The model's error on the task's labels.

        A little of the labels' spread is added, since some models reproduce their labels exactly.
        """
        spread = np.abs(self.labels - self._mean_over_labels(self.labels))
        return self._mean_over_labels(np.abs(self.labels - self.predicted) + 0.1 * spread)

    @cached_property
    def size(self) -> np.ndarray:
        """How large the row's target is likely to be, by its prediction and its task's labels."""
        of_labels, of_row = self._mean_over_labels(np.abs(self.labels)), np.abs(self.predicted)
        return np.where(np.isnan(of_labels), of_row, (of_labels + of_row) / 2)

    @cached_property
    def least_label(self) -> np.ndarray:
        least = np.full(self.task.max() + 1, np.inf)
        np.fmin.at(least, self.task, self.labels)
        return np.asarray(least[self.task])


@dataclass(frozen=True)
class IntervalRule:
    """A row's scale mixes the usual error at its size with its task's own error.

    The usual error is `factor` × (size + `least_size`) ** `power`. With only a factor, every
    interval has the same width, as in models before version 4.
    """

    factor: float
    power: float = 0.0
    least_size: float = 0.0
    own_share: float | None = None
    """The weight of the task's own error, or None if its labels play no part."""
    floor: float | None = None
    """Above 0 if every training target was, 0 if none was negative, and otherwise None."""
    skewed: bool = False
    """Whether the ends lie the same factor from the prediction, and not the same distance."""
    within_range: bool = True
    """Whether the ends are kept within the target's range. Before version 4 it was estimated."""

    def usual_errors(self, rows: PredictedRows) -> np.ndarray:
        return np.asarray(self.factor * (rows.size + self.least_size) ** self.power)

    def scales(self, rows: PredictedRows) -> np.ndarray:
        usual = self.usual_errors(rows)
        if self.own_share is None:
            return usual
        own = np.where(np.isnan(rows.own_error), usual, rows.own_error)
        mixed = (1 - self.own_share) * usual + self.own_share * own
        # An error far above the usual one is no luck, even if training had no such task. It then
        # rests on a few labels that the model has fitted, so it is taken half as large again.
        return np.asarray(np.maximum(mixed, 1.5 * own - 2 * usual))

    def floors(self, rows: PredictedRows) -> np.ndarray:
        """No interval reaches below these. A task's own labels can lower them, or remove them."""
        if self.floor is None:
            return np.full(len(rows.task), -np.inf)
        lowered = np.minimum(self.floor, rows.least_label / 10)
        return np.where(rows.least_label < 0, -np.inf, lowered)

    def ends(self, rows: PredictedRows, level: float) -> tuple[np.ndarray, np.ndarray]:
        """The least and the greatest value whose nonconformity is at most `level`."""
        floors = self.floors(rows)
        centre = np.maximum(rows.predicted, floors)
        reach = level * self.scales(rows)
        lower, upper = centre - reach, centre + reach
        if self.skewed:
            lower = np.divide(centre**2, upper, out=lower, where=floors > 0)
        return np.maximum(lower, floors), upper

    def nonconformity(self, rows: PredictedRows, truth: np.ndarray) -> np.ndarray:
        """How many scales each truth lies from its prediction. Below the floor it is infinite."""
        floors = self.floors(rows)
        centre = np.maximum(rows.predicted, floors)
        distance = np.abs(truth - centre)
        if self.skewed:
            is_below = (floors > 0) & (truth >= floors) & (truth < centre)
            distance[is_below] *= centre[is_below] / truth[is_below]
        return np.where(truth < floors, np.inf, distance / self.scales(rows))


def fit_interval_rule(
    rows: PredictedRows, truth: np.ndarray, *, least: float, spread: float
) -> IntervalRule:
    """The simplest rule whose intervals are about the best on these tasks' unlabelled rows.

    Args:
        rows: Of tasks that are not used to calibrate.
        truth: Every row's target.
        least: The least target in all training tasks, of which these rows may be a sample.
        spread: The target's standard deviation, for when the model makes no error on these rows.
    """
    asked = np.isnan(rows.labels)
    has_labels = not asked.all()
    floor = _floor(least)
    sizes = rows.size[rows.size > 0]
    least_size = rounded_up(np.quantile(sizes, 0.02) / 4, 1) if len(sizes) else spread
    errors = rows.own_error if has_labels else np.abs(truth - rows.predicted)

    best, best_score = IntervalRule(spread), np.inf
    for power in POWERS if floor is not None else POWERS[:1]:
        plain = IntervalRule(1.0, power, least_size, floor=floor)
        ratios = _task_means(rows.task, errors / plain.usual_errors(rows))
        ratios = ratios[ratios > 1e-6 * spread ** (1 - power)]
        factor = rounded_up(np.median(ratios) if len(ratios) else spread ** (1 - power))
        shares = OWN_SHARES if has_labels else [None]
        for own_share, skewed in product(shares, [False, True] if floor else [False]):
            rule = replace(plain, factor=factor, own_share=own_share, skewed=skewed)
            score = _interval_score(rule, rows, truth)
            if score < best_score - _CLEAR_GAIN:
                best, best_score = rule, score
    return best


def _floor(least: float) -> float | None:
    if least <= 0:
        return None if least < 0 else 0.0
    # A power of ten well below every value leaves room for smaller ones, and is no cell.
    return float(10 ** np.floor(np.log10(least / 10)))


def _task_means(task: np.ndarray, values: np.ndarray) -> np.ndarray:
    _, places, counts = np.unique(task, return_inverse=True, return_counts=True)
    return np.asarray(np.bincount(places, values) / counts)


def _interval_score(rule: IntervalRule, rows: PredictedRows, truth: np.ndarray) -> float:
    """The width plus a penalty for each miss (Gneiting and Raftery, 2007).

    The logarithm of each task's mean is averaged, so that large tasks do not decide alone.
    """
    asked = np.isnan(rows.labels)
    task = rows.task[asked]
    level = np.quantile(
        rule.nonconformity(rows, truth)[asked],
        TUNING_COVERAGE,
        weights=1 / np.bincount(task)[task],
        method="inverted_cdf",
    )
    lower, upper = rule.ends(rows, max(float(level), 1e-6))
    misses = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
    scores = upper - lower + 2 / (1 - TUNING_COVERAGE) * misses
    return float(np.log(_task_means(task, scores[asked]) + 1e-300).mean())
