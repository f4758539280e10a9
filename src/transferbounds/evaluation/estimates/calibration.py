"""Whether predicted probabilities of an event mean what they say, task by task."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit, logit

from transferbounds.evaluation.estimates.spread import Integers, TaskMeasures, numbered
from transferbounds.evaluation.estimates.spread_model import (
    FEWEST_TASKS,
    Floats,
    Spread,
    fit_spread,
    sampled_tasks,
)

RISK_FLOOR = 1e-6
"""A probability nearer to 0 or 1 than this counts as this near, so that its logit is finite."""
_BLOCK_ROWS = 16
_MOST_POINTS, _ROWS_PER_POINT = 10, 20


@dataclass(frozen=True)
class CalibrationPoint:
    """A group of rows with similar predictions, from all tasks together.

    Attributes:
        predicted: Their mean predicted probability.
        observed: The share of them that are events.
        low: The lower end of a 95% interval for that share, which allows for tasks that differ.
        high: Its upper end.
        rows: Their number.
    """

    predicted: float
    observed: float
    low: float
    high: float
    rows: int


@dataclass(frozen=True)
class Calibration:
    """How well the probabilities match what happened.

    Attributes:
        observed_over_expected: A task's events over the sum of its probabilities. Above 1, the
            probabilities are too low.
        slope: Of a task's logistic regression on the logit of the probability. Below 1, the
            probabilities are too extreme. It is None if fewer than five tasks have both classes
            and probabilities that differ.
        observed: The number of events in all tasks.
        expected: The sum of all probabilities.
        points: For the calibration plot.
        by_task: Each task's observed over expected, for a forest or funnel plot.
    """

    observed_over_expected: Spread
    slope: Spread | None
    observed: int
    expected: float
    points: list[CalibrationPoint]
    by_task: TaskMeasures

    def as_dict(self) -> dict[str, dict[str, float] | None]:
        """The two spreads by name."""
        return {
            "observed_over_expected": self.observed_over_expected.as_dict(),
            "slope": self.slope.as_dict() if self.slope else None,
        }


def calibration(task: ArrayLike, event: ArrayLike, risk: ArrayLike) -> Calibration | None:
    """Estimate the calibration of the typical task, and how it varies between tasks.

    Args:
        task: Each row's task.
        event: Whether each row is an event.
        risk: Each row's predicted probability of being one.

    Returns:
        The calibration, or None if there are fewer than five tasks or no events at all.

    Example:
        >>> rng = np.random.default_rng(0)
        >>> task, risk = rng.integers(20, size=20_000), rng.uniform(0.05, 0.3, 20_000)
        >>> found = calibration(task, rng.random(20_000) < 2 * risk, risk)
        >>> round(found.observed_over_expected.estimate, 1)
        2.0
    """
    task, event = numbered(task), np.asarray(event, bool)
    risk = np.clip(np.asarray(risk, float), RISK_FLOOR, 1 - RISK_FLOOR)
    if not event.any():
        return None
    by_task = observed_over_expected(task, event, risk)
    ratio = by_task.spread()
    if ratio is None:
        return None
    return Calibration(
        observed_over_expected=ratio,
        slope=_slope(task, event, logit(risk)),
        observed=int(event.sum()),
        expected=float(risk.sum()),
        points=_points(task, event, risk),
        by_task=by_task,
    )


def observed_over_expected(task: Integers, event: NDArray[np.bool_], risk: Floats) -> TaskMeasures:
    """Each task's events over its expected events. A task with no event has a ratio of 0.

    A count of events varies less than a Poisson count does, and much less where events are
    common. That factor comes from probabilities recalibrated on all tasks together.
    """
    chance = _recalibrated(event, logit(risk))
    dispersion = np.bincount(task, chance * (1 - chance)) / np.bincount(task, chance)
    observed, expected = np.bincount(task, event), np.bincount(task, risk)
    return TaskMeasures(
        values=observed / expected,
        weights=expected / dispersion,
        family="ratio",
        rows=np.bincount(task),
        events=observed.astype(np.intp),
    )


def _recalibrated(event: NDArray[np.bool_], logits: Floats) -> Floats:
    """The fitted probabilities of one logistic regression of all rows on their logits."""
    from scipy.optimize import minimize

    design = np.c_[np.ones(len(logits)), (logits - logits.mean()) / (logits.std() + 1e-9)]
    # Half an event and half a non-event, spread over the rows, keep the fit finite.
    target = (event * len(event) + 0.5) / (len(event) + 1)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        fitted = design @ weights
        loss = np.mean((1 - target) * fitted - log_expit(fitted))
        return float(loss), (expit(fitted) - target) @ design / len(event)

    start = np.array([logit(target.mean()), 0.0])
    weights = minimize(loss_and_gradient, start, jac=True, method="BFGS").x
    return np.clip(expit(design @ weights), RISK_FLOOR, 1 - RISK_FLOOR)


def _slope(task: Integers, event: NDArray[np.bool_], logits: Floats) -> Spread | None:
    """By conditional logistic regression, in which a task's own intercept drops out.

    Fitting an intercept to each small task instead would make the slope too steep.
    """
    from scipy.interpolate import CubicSpline

    these = np.isin(task, sampled_tasks(task.max() + 1))
    owner, block_events, block_logits = _blocks(numbered(task[these]), event[these], logits[these])
    tasks, first_block = np.unique(owner, return_index=True)
    if len(tasks) < FEWEST_TASKS:
        return None
    # Slopes are fitted in units of 1 / deviation where the logits vary little or very much, so
    # that the grid and the prior suit any model. For most, the deviation is near 1.
    deviation = float(np.sqrt(np.nanmean(block_logits**2)))
    slopes = 1 + np.sinh(np.linspace(-4, 4, 25))
    by_block = conditional_log_likelihood(block_events, block_logits / deviation, slopes)
    curves = CubicSpline(slopes, np.add.reduceat(by_block, first_block), axis=1)
    spread = fit_spread(lambda true: curves(np.clip(true, slopes[0], slopes[-1])), start=1.0)
    if max(abs(spread.low), abs(spread.high)) > slopes[-1] / 2:
        return None  # The probabilities all but separate the classes, so no slope is too steep.
    return spread.converted(lambda slope: slope / deviation)


def _blocks(
    task: Integers, event: NDArray[np.bool_], logits: Floats
) -> tuple[Integers, NDArray[np.bool_], Floats]:
    """Deal each task's rows, in order of risk, into blocks small enough for an exact likelihood.

    The blocks of a task then have nearly the same risks, so little is lost by giving each its own
    intercept. Blocks that say nothing about the slope are left out.

    Returns:
        Each block's task, its events (blocks, rows), and its centred logits, padded with NaN.
    """
    order = np.lexsort((logits, task))
    task, event, logits = task[order], event[order], logits[order]
    rows = np.bincount(task)
    blocks = -(-rows // _BLOCK_ROWS)
    rank = np.arange(len(task)) - (np.cumsum(rows) - rows)[task]
    position, block = np.divmod(rank, blocks[task])
    block += (np.cumsum(blocks) - blocks)[task]

    block_logits = np.full((blocks.sum(), _BLOCK_ROWS), np.nan)
    block_events = np.zeros(block_logits.shape, bool)
    block_logits[block, position], block_events[block, position] = logits, event
    block_logits -= np.nanmean(block_logits, axis=1, keepdims=True)
    events = block_events.sum(axis=1)
    has_both_classes = (events > 0) & (events < np.bincount(block))
    useful = has_both_classes & (np.nanmax(block_logits, axis=1) > 1e-6)
    owner = np.repeat(np.arange(len(rows)), blocks)
    return owner[useful], block_events[useful], block_logits[useful]


def conditional_log_likelihood(events: NDArray[np.bool_], logits: Floats, slopes: Floats) -> Floats:
    """The log chance that a block's events fell on the rows that they did, given their number.

    Args:
        events: (blocks, rows).
        logits: (blocks, rows), with NaN where a block has no more rows.
        slopes: (slopes,).

    Returns:
        (blocks, slopes).
    """
    present = ~np.isnan(logits)
    # Following the rarer class of each block gives the same chance with half the work.
    swap = (2 * events.sum(axis=1) > present.sum(axis=1))[:, None]
    chosen = np.where(swap, present & ~events, events)
    signed = np.nan_to_num(np.where(swap, -logits, logits))
    counts = chosen.sum(axis=1)
    found = np.empty((len(events), len(slopes)))
    for count in np.unique(counts):
        these = counts == count
        # The limit keeps a product of eight odds within floating point.
        log_odds = np.clip(signed[these].T[:, :, None] * slopes, -80, 80)
        # totals[k] sums, over all sets of k of the rows so far, the product of their odds.
        totals = np.zeros((count + 1, *log_odds.shape[1:]))
        totals[0] = 1
        for odds in np.exp(log_odds) * present[these].T[:, :, None]:
            totals[1:] += odds * totals[:-1]
        found[these] = (log_odds * chosen[these].T[:, :, None]).sum(axis=0) - np.log(totals[-1])
    return found


def _points(task: Integers, event: NDArray[np.bool_], risk: Floats) -> list[CalibrationPoint]:
    """Up to ten groups of about equal size. Equal probabilities stay in one group."""
    groups = int(np.clip(len(risk) // _ROWS_PER_POINT, 1, _MOST_POINTS))
    cuts = np.quantile(risk, np.arange(1, groups) / groups)
    group = np.searchsorted(cuts, risk)
    return [
        _point(task[group == each], event[group == each], risk[group == each])
        for each in np.unique(group)
    ]


def _point(task: Integers, event: NDArray[np.bool_], risk: Floats) -> CalibrationPoint:
    """With Wilson's interval, on as many independent rows as would give the same variance."""
    rows, share, tasks = len(event), float(event.mean()), len(np.unique(task))
    variance = (np.bincount(task, event - share) ** 2).sum() / rows**2 * tasks / max(tasks - 1, 1)
    independent = min(rows, share * (1 - share) / variance) if variance > 0 else rows
    pull = 1.96**2 / independent
    middle = (share + pull / 2) / (1 + pull)
    reach = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    low, high = max(0.0, min(share, middle - reach)), min(1.0, max(share, middle + reach))
    return CalibrationPoint(float(risk.mean()), share, float(low), float(high), rows)
