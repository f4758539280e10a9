"""The spread of the tasks' true loss, apart from the luck of their rows.

A function for each kind of loss turns scored rows into `TaskMeasures`, whose `spread` fits the
random-effects model. How much luck a task's value holds is worked out from its number of rows and
from variances pooled over all tasks, never from that value itself: otherwise a small task that
happened to make no error would look the most precise of all.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit, logit

from transferbounds.evaluation.estimates.spread_model import (
    FEWEST_TASKS,
    Floats,
    Spread,
    fit_spread,
    sampled_tasks,
)

Integers = NDArray[np.intp]
Family = Literal["share", "ratio", "amount"]
"""How the luck in a value grows with its true mean m: as m(1 − m), as m, or as m²."""

_LEAST_DISPERSION = 1e-9


@dataclass(frozen=True)
class TaskMeasures:
    """One measured value for each task, with how far it can be trusted.

    Attributes:
        values: What was measured, as a multiple of `unit`.
        weights: The effective number of rows. A value's variance is the family's, over this.
        family: `share` is binomial on the logit scale, `ratio` Poisson on the log scale, and
            `amount` gamma on the log scale.
        rows: The number of rows behind each value.
        events: The number of those rows that are events, if the target has two classes.
        unit: What a value of 1 stands for.
    """

    values: Floats
    weights: Floats
    family: Family
    rows: Integers
    events: Integers | None = None
    unit: float = 1.0

    def spread(self) -> Spread | None:
        """The spread of the true values, or None if the tasks are too few to show it.

        It is None too if every value lies at an end of its range, as when no task has an error.
        """
        these = sampled_tasks(len(self.values))
        sample = replace(self, values=self.values[these], weights=self.weights[these])
        inside = sample.values > 0
        if self.family == "share":
            inside &= sample.values < 1
        if len(self.values) < FEWEST_TASKS or not inside.any():
            return None
        on_link_scale = fit_spread(sample._log_likelihood, sample._start())
        return on_link_scale.converted(lambda link: float(self._from_link(link)))

    def intervals(self) -> tuple[Floats, Floats]:
        """Each task's 95% likelihood-ratio interval, from its own rows alone."""
        points = self._start() + np.linspace(-15, 15, 6001)
        logs = self._log_likelihood(points)
        plausible = logs >= logs.max(axis=1, keepdims=True) - 1.92
        candidates = np.where(plausible, self._from_link(points), np.nan)
        measured = self.unit * self.values
        low, high = np.nanmin(candidates, axis=1), np.nanmax(candidates, axis=1)
        return np.minimum(low, measured), np.maximum(high, measured)

    def _start(self) -> float:
        if self.family == "share":
            mean = np.average(self.values, weights=self.weights)
            return float(logit(np.clip(mean, 1e-9, 1 - 1e-9)))
        positive = self.values[self.values > 0]
        if self.family == "amount" and len(positive):
            return float(np.log(positive).mean())
        return float(np.log(max(np.average(self.values, weights=self.weights), 1e-9)))

    def _from_link(self, link: ArrayLike) -> Floats:
        mean = expit(link) if self.family == "share" else np.exp(np.minimum(link, 200))
        return np.asarray(self.unit * mean)

    def _log_likelihood(self, link: Floats) -> Floats:
        values = self.values[:, None]
        mean = np.exp(np.clip(link, -200, 200))
        if self.family == "share":
            per_row = values * log_expit(link) + (1 - values) * log_expit(-link)
        elif self.family == "ratio":
            per_row = values * link - mean
        else:
            per_row = -values / mean - np.log(mean)
            if not self.values.all():
                # A gamma law has no zeros, and a loss of 0 would pull the fit to minus infinity.
                # Such a task is taken to say only that it is below the best of the others.
                least = self.values[self.values > 0].min(initial=self.values.max() or 1.0)
                per_row[self.values == 0] = -np.log1p(mean / least)
        return np.asarray(self.weights[:, None] * per_row)


def numbered(task: ArrayLike) -> Integers:
    """Each row's task, renumbered from 0 with no gaps."""
    return np.unique(np.asarray(task), return_inverse=True)[1]


def bounded_losses(
    task: ArrayLike, losses: ArrayLike, *, largest: float = 1.0, event: ArrayLike | None = None
) -> TaskMeasures:
    """Each task's mean of a loss that has a largest value: error, Brier score or log loss.

    For losses of 0 or 1 the model is exactly the binomial-normal one.

    Args:
        task: Each row's task.
        losses: Each row's loss, from 0 to `largest`.
        largest: The largest loss that a row can have.
        event: Whether each row is an event. It is only counted, for the charts.

    Example:
        >>> task = np.repeat(np.arange(6), 10)
        >>> wrong = np.tile(np.arange(10), 6) < np.repeat([0, 1, 2, 2, 3, 4], 10)
        >>> round(bounded_losses(task, wrong).spread().estimate, 1)
        0.2
    """
    task = numbered(task)
    rows, means, variances = _moments(task, np.clip(np.asarray(losses, float) / largest, 0, 1))
    # The second term makes the sum an unbiased estimate of m(1 − m), however few the rows.
    binomial = means * (1 - means) + variances / rows
    dispersion = _pooled_ratio(variances, binomial, weights=rows - 1)
    return TaskMeasures(means, rows / dispersion, "share", rows, _events(task, event), largest)


def unbounded_losses(task: ArrayLike, losses: ArrayLike) -> TaskMeasures:
    """Each task's mean of a loss with no largest value, such as an absolute error or a deviance.

    Args:
        task: Each row's task.
        losses: Each row's loss, which is not negative.
    """
    task, losses = numbered(task), np.maximum(np.asarray(losses, float), 0)
    unit = float(losses.max(initial=0.0)) or 1.0
    rows, means, variances = _moments(task, losses / unit)
    relative = np.divide(variances, means**2, out=np.zeros_like(means), where=means**2 > 0)
    # For gamma rows, the second term removes the bias of a small task's relative variance.
    dispersion = _pooled_ratio(relative, 1 - relative / rows, weights=(rows - 1) * (means > 0))
    return TaskMeasures(means, rows / dispersion, "amount", rows, unit=unit)


def balanced_errors(
    task: ArrayLike, wrong: ArrayLike, label: ArrayLike, *, event: ArrayLike | None = None
) -> TaskMeasures:
    """Each task's balanced error. A task whose rows are all of one class has none.

    Args:
        task: Each row's task.
        wrong: Whether each row's answer was wrong.
        label: Each row's class.
        event: Whether each row is an event. It is only counted, for the charts.
    """
    task, label = numbered(task), numbered(label)
    counts, mistakes = np.zeros((2, task.max() + 1, label.max() + 1))
    np.add.at(counts, (task, label), 1)
    np.add.at(mistakes, (task, label), np.asarray(wrong, float))
    defined = (counts > 0).sum(axis=1) > 1
    present, at_least_one = counts > 0, np.maximum(counts, 1)
    errors, classes = mistakes / at_least_one, present.sum(axis=1)

    # A row's variance within each class, with half a mistake added so that none is 0.
    squares = (mistakes * (1 - errors)).sum(axis=0)
    row_variance = (squares + 0.5) / ((at_least_one - 1).sum(axis=0) + 2)
    variances = (present * row_variance / at_least_one).sum(axis=1) / classes**2
    values, variances = (errors.sum(axis=1) / classes)[defined], variances[defined]
    # The mean of m(1 − m) over tasks, again with a term that makes it unbiased.
    binomial = (values * (1 - values) + variances) @ (1 / variances) / max((1 / variances).sum(), 1)
    rows, events = np.bincount(task)[defined], _events(task, event)
    return TaskMeasures(
        values, binomial / variances, "share", rows, None if events is None else events[defined]
    )


def aucs(task: ArrayLike, event: ArrayLike, score: ArrayLike) -> TaskMeasures:
    """Each task's AUC, as an AUC. A task whose rows are all of one class has none.

    The AUC is the mean over pairs of an event and another row. Its variance has three parts: that
    of one pair, and the covariances of two pairs that share the event or the other row. Each is
    pooled over the tasks as a multiple of AUC·(1 − AUC).

    Args:
        task: Each row's task.
        event: Whether each row is an event.
        score: Each row's score, which is higher where an event is more likely.
    """
    task, event = numbered(task), np.asarray(event, bool)
    rows, events = np.bincount(task), np.bincount(task, event).astype(np.intp)
    defined = (events > 0) & (events < rows)
    won, squares, by_event, by_other = _pair_sums(task, event, np.asarray(score))[:, defined]
    rows, events = rows[defined], events[defined]
    m, n = events.astype(float), (rows - events).astype(float)
    values = won / (m * n)

    # Unbiased estimates of each second moment, from the tasks that have two rows of each class.
    weights = np.where((m > 1) & (n > 1), m * n / (m + n), 0)
    m_less_one, n_less_one = np.maximum(m - 1, 1), np.maximum(n - 1, 1)
    auc_squared = (won**2 - by_event - by_other + squares) / (m * n * m_less_one * n_less_one)
    binomial = weights @ (values - auc_squared)

    def multiple(second_moment: Floats, without_signal: float) -> float:
        """One row's worth of the value for random scores keeps this defined on any data."""
        covariance = max(weights @ (second_moment - auc_squared), 0)
        return float((covariance + without_signal / 4) / (binomial + 1 / 4))

    one_pair = multiple(squares / (m * n), 1)
    same_event = multiple((by_event - squares) / (m * n * n_less_one), 1 / 3)
    same_other = multiple((by_other - squares) / (m * n * m_less_one), 1 / 3)
    effective_rows = m * n / (one_pair + (n - 1) * same_event + (m - 1) * same_other)
    return TaskMeasures(values, effective_rows, "share", rows, events)


def _pair_sums(task: Integers, event: NDArray[np.bool_], score: Floats) -> Floats:
    """Four sums for each task, over pairs that count 1 if the event scores higher and ½ if tied.

    They are of the pairs, of their squares, of each event's squared total, and of each other
    row's squared total.
    """
    order = np.lexsort((score, task))
    task, event, score = task[order], event[order], score[order]
    starts_tie = np.r_[True, (task[1:] != task[:-1]) | (score[1:] != score[:-1])]
    tie, owner = np.cumsum(starts_tie) - 1, task[starts_tie]
    events, others = np.bincount(tie, event), np.bincount(tie, ~event)
    others_before_task = np.r_[0, np.cumsum(np.bincount(owner, others))][owner]
    events_through_task = np.cumsum(np.bincount(owner, events))[owner]
    beaten = np.cumsum(others) - others_before_task - others / 2
    beaten_by = events_through_task - np.cumsum(events) + events / 2
    terms = events * beaten, events * (beaten - others / 4), events * beaten**2
    return np.array([np.bincount(owner, each) for each in (*terms, others * beaten_by**2)])


def _moments(task: Integers, values: Floats) -> tuple[Integers, Floats, Floats]:
    """Each task's number of rows, mean and sample variance."""
    rows = np.bincount(task)
    means = np.bincount(task, values) / rows
    variances = np.bincount(task, (values - means[task]) ** 2) / np.maximum(rows - 1, 1)
    return rows, means, variances


def _pooled_ratio(variances: Floats, expected: Floats, weights: Integers) -> float:
    """The dispersion. It is 1, the family's own, if no task has two rows to compare."""
    total = float(weights @ expected)
    return max(float(weights @ variances) / total, _LEAST_DISPERSION) if total > 1e-9 else 1.0


def _events(task: Integers, event: ArrayLike | None) -> Integers | None:
    return None if event is None else np.bincount(task, np.asarray(event, bool)).astype(np.intp)
