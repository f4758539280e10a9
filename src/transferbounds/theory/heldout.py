"""Bounds from held-out tasks, for any model that was fixed before it met them.

Each bound holds with probability 1 − δ over T i.i.d. tasks. The sample size is T, however many
rows of each task were scored. docs/background/proofs.md proves them all.

The functions whose names end in `_histogram` take pairs of a number of mistakes and the number of
tasks that made so many. They can therefore describe more tasks than an array could hold.
"""

from collections.abc import Sequence
from functools import cache
from math import ceil, log

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq
from scipy.special import betaincc, ndtri

from transferbounds.theory.concentration import kl_upper
from transferbounds.theory.result import Bound
from transferbounds.theory.roots import MARGIN, least_integer, least_probability

Floats = NDArray[np.float64]
Histogram = Sequence[Sequence[int]]

GAFFKE_TASKS = 2_000
"""Gaffke's bound costs T², so beyond this many tasks betting, which is then close, stands in."""
_STAKES = 0.5 ** np.arange(8)[:, None]
"""The shares of its wealth that each of the eight bets stakes on every task."""


def _checked(losses: ArrayLike) -> Floats:
    values = np.asarray(losses, dtype=float)
    if values.ndim != 1 or not values.size or not (values.min() >= 0 and values.max() <= 1):
        raise ValueError("a held-out certificate needs one loss in [0, 1] for each task")
    return values


def _mistakes_and_tasks(histogram: Histogram) -> tuple[Floats, Floats]:
    mistakes, tasks = np.array(sorted(map(tuple, histogram)), dtype=float).T
    return mistakes[tasks > 0], tasks[tasks > 0]


def _kl(mean: float, tasks: float, delta: float) -> Bound:
    return Bound(kl_upper(mean, -log(delta) / tasks), {"T": tasks, "emp": mean})


def _betting(losses: Floats, counts: NDArray, delta: float) -> Bound:
    """The least mean that the bets reject. `counts` says how many tasks have each loss."""

    def log_wealth_over_threshold(mean: float) -> float:
        log_wealths = np.log1p(_STAKES * ((mean - losses) / (1 - mean))) @ counts
        return float(np.logaddexp.reduce(log_wealths)) - log(len(_STAKES)) + log(delta)

    tasks = float(counts.sum())
    empirical = min(1.0, float(losses @ counts) / tasks)
    terms, top = {"T": tasks, "emp": empirical}, 1 - MARGIN
    with np.errstate(divide="ignore"):  # Staking everything on a task with loss 1 leaves nothing.
        if log_wealth_over_threshold(top) < 0:
            return Bound(1.0, terms)
        # At the sample mean no bet gains, by Jensen's inequality, so the root lies above it.
        root = brentq(
            log_wealth_over_threshold, empirical, top, xtol=1e-300, rtol=MARGIN / 10, maxiter=500
        )
    return Bound(min(1.0, root * (1 + MARGIN)), terms)


def _race(ups: Floats, downs: Floats) -> float:
    """The chance that Σ u_i·E_i > Σ d_j·E'_j, for independent standard exponentials.

    Let the two sums run down together, one term at a time. An exponential has no memory, so when
    one term runs out, the other side's term starts afresh. With i and j terms left, the chance is

        P(i, j) = (u_i·P(i, j − 1) + d_j·P(i − 1, j)) / (u_i + d_j).

    All entries with the same total i + j are computed at once.
    """
    chances = np.r_[0.0, np.ones(len(ups))]
    downs = downs[::-1]
    for total in range(2, len(ups) + len(downs) + 1):
        first, last = max(1, total - len(downs)), min(len(ups), total - 1)
        start = len(downs) - total + first
        u, d = ups[first - 1 : last], downs[start : start + last - first + 1]
        one_down_fewer, one_up_fewer = chances[first : last + 1], chances[first - 1 : last]
        chances[first : last + 1] = (u * one_down_fewer + d * one_up_fewer) / (u + d)
    return float(chances[-1])


def _gaffke(losses: Floats, counts: NDArray, delta: float) -> Bound:
    """Gaffke's bound. `counts` says how many tasks have each loss."""
    if counts.sum() > GAFFKE_TASKS:
        return _betting(losses, counts, delta)
    values = np.r_[np.repeat(losses, counts.astype(int)), 1.0]
    terms = {"T": len(values) - 1.0, "emp": float(values[:-1].mean())}

    @cache
    def tail_over_delta(level: float) -> float:
        """Positive while the randomly weighted mean exceeds `level` with a chance above δ."""
        chance = _race(values[values > level] - level, level - values[values < level])
        # On the scale of a normal quantile this is nearly a line, so few steps find its root.
        return float(ndtri(np.clip(chance, 1e-320, 1 - 1e-16)) - ndtri(delta))

    low, top, mean = float(values.min()), 1 - MARGIN, float(values.mean())
    if low >= top or tail_over_delta(top) > 0:
        return Bound(1.0, terms)
    if tail_over_delta(mean) > 0:
        low = mean
    root = brentq(tail_over_delta, low, top, xtol=1e-300, rtol=100 * MARGIN, maxiter=500)
    return Bound(min(1.0, root * (1 + 1000 * MARGIN)), terms)


def _binomial_cdf(successes: float, trials: float, chance: float) -> float:
    return float(betaincc(successes + 1, trials - successes, chance)) if successes < trials else 1.0


def _largest_to_drop(tasks: float, chance: float, delta: float) -> int:
    """The largest j with P(Bin(T, chance) ≤ j) ≤ δ, or −1 if there is none."""
    return least_integer(lambda j: _binomial_cdf(j, tasks, chance) > delta, 0) - 1


def _binomial_upper(errors: float, trials: float, delta: float) -> float:
    return least_probability(lambda chance: _binomial_cdf(errors, trials, chance) < delta)


def mean_kl(*, losses: ArrayLike, delta: float) -> Bound:
    """Bound the mean loss on a new task, by Hoeffding's kl inequality.

    Args:
        losses: One loss in [0, 1] for each task.
        delta: The chance that the bound may fail.
    """
    values = _checked(losses)
    return _kl(float(values.mean()), len(values), delta)


def mean_betting(*, losses: ArrayLike, delta: float) -> Bound:
    """Bound the mean loss on a new task, by a mixture of eight bets.

    It is tighter than `mean_kl` when the tasks are alike. Choose between them before you see the
    losses, or give each δ/2.

    Args:
        losses: One loss in [0, 1] for each task.
        delta: The chance that the bound may fail.
    """
    return _betting(*np.unique(_checked(losses), return_counts=True), delta)


def mean_gaffke(*, losses: ArrayLike, delta: float) -> Bound:
    """Bound the mean loss on a new task, by Gaffke's bound.

    It is the 1 − δ quantile of the mean of the losses and one more loss of 1, under uniformly
    random weights. It equals Clopper and Pearson's bound on losses of 0 or 1, and is the least
    possible bound on equal losses. Beyond 2,000 tasks it is the betting bound.

    Args:
        losses: One loss in [0, 1] for each task.
        delta: The chance that the bound may fail.

    Example:
        >>> round(mean_gaffke(losses=[0, 0.1, 0.25, 0.5, 0.9], delta=0.1).value, 3)
        0.653
    """
    return _gaffke(*np.unique(_checked(losses), return_counts=True), delta)


MEAN_BOUNDS = {"kl": mean_kl, "betting": mean_betting, "gaffke": mean_gaffke}


def gain_by(method: str, baseline_losses: ArrayLike, losses: ArrayLike, delta: float) -> Bound:
    """Bound from below the mean of the baseline's loss minus the model's.

    Args:
        method: The name of one of `MEAN_BOUNDS`.
        baseline_losses: The baseline's loss in [0, 1] on each task.
        losses: The model's loss on the same rows of the same tasks.
        delta: The chance that the bound may fail.
    """
    baseline, model = _checked(baseline_losses), _checked(losses)
    if len(baseline) != len(model):
        raise ValueError("a paired gain needs both losses for every task")
    gains = baseline - model
    upper = MEAN_BOUNDS[method](losses=(1 - gains) / 2, delta=delta).value
    return Bound(1 - 2 * upper, {"T": len(gains), "emp": float(gains.mean())})


def paired_gain(*, baseline_losses: ArrayLike, losses: ArrayLike, delta: float) -> Bound:
    """Bound from below the mean of the baseline's loss minus the model's, by betting.

    Args:
        baseline_losses: The baseline's loss in [0, 1] on each task.
        losses: The model's loss on the same rows of the same tasks.
        delta: The chance that the bound may fail.
    """
    return gain_by("betting", baseline_losses, losses, delta)


def quantile_level(losses: Floats, tail: float, delta: float, largest: float = np.inf) -> Bound:
    """Find a level that a new task's loss exceeds with a chance of at most `tail`.

    Args:
        losses: One loss for each task, of any range.
        tail: The share of tasks that may exceed the level.
        delta: The chance that the bound may fail.
        largest: The level to give if the tasks are too few, or `delta` is 0.
    """
    dropped = _largest_to_drop(len(losses), tail, delta) if delta else -1
    value = float(np.sort(losses)[-1 - dropped]) if dropped >= 0 else largest
    return Bound(value, {"T": len(losses), "dropped": dropped})


def measured_quantile(*, losses: ArrayLike, tail: float, delta: float) -> Bound:
    """Find a level that a new task's loss exceeds with a chance of at most `tail`.

    That loss is measured as these were, so it includes the luck of the task's rows.

    Args:
        losses: One loss in [0, 1] for each task.
        tail: The share of tasks that may exceed the level.
        delta: The chance that the bound may fail.
    """
    return quantile_level(_checked(losses), tail, delta, 1.0)


def next_task_level(losses: Floats, tail: float) -> Bound:
    """Find a level that one more task's loss exceeds with a chance of at most `tail`.

    The chance is over these tasks and the new one together, so it spends no δ. If the tasks are
    too few, the level is their largest loss, and the term `probability` says how often that holds.

    Args:
        losses: One loss for each task, of any range.
        tail: The chance that the new task may exceed the level.
    """
    tasks = len(losses)
    rank = ceil(round((1 - tail) * (tasks + 1), 9))
    probability = 1 - tail if rank <= tasks else tasks / (tasks + 1)
    level = float(np.sort(losses)[min(rank, tasks) - 1])
    return Bound(level, {"T": tasks, "probability": probability})


def true_quantile(
    *, mistakes: ArrayLike, queries: int, delta: float, tail: float = 0.1, power: float = 0.9
) -> Bound:
    """Compute `quantile_histogram` from each task's number of mistakes.

    Args:
        mistakes: One count for each task.
        queries: The number of rows that were scored in each task.
        delta: The chance that the bound may fail.
        tail: The share of tasks that may exceed the level.
        power: The least chance that a task above the level shows it in its mistakes.
    """
    histogram = np.column_stack(np.unique(np.asarray(mistakes), return_counts=True)).tolist()
    return quantile_histogram(
        histogram=histogram, queries=queries, delta=delta, tail=tail, power=power
    )


def mean_kl_histogram(*, histogram: Histogram, queries: int, delta: float) -> Bound:
    """Bound the mean error of the head learned on a new task, by Hoeffding's kl inequality.

    Args:
        histogram: Pairs of a number of mistakes and the number of tasks that made so many.
        queries: The number of rows that were scored in each task.
        delta: The chance that the bound may fail.
    """
    mistakes, counts = _mistakes_and_tasks(histogram)
    tasks = float(counts.sum())
    return _kl(min(1.0, float(mistakes @ counts) / (queries * tasks)), tasks, delta)


def mean_betting_histogram(*, histogram: Histogram, queries: int, delta: float) -> Bound:
    """Bound the mean error of the head learned on a new task, by betting.

    Args:
        histogram: Pairs of a number of mistakes and the number of tasks that made so many.
        queries: The number of rows that were scored in each task.
        delta: The chance that the bound may fail.
    """
    mistakes, counts = _mistakes_and_tasks(histogram)
    return _betting(mistakes / queries, counts, delta)


def mean_gaffke_histogram(*, histogram: Histogram, queries: int, delta: float) -> Bound:
    """Bound the mean error of the head learned on a new task, by Gaffke's bound.

    Beyond 2,000 tasks it is the betting bound.

    Args:
        histogram: Pairs of a number of mistakes and the number of tasks that made so many.
        queries: The number of rows that were scored in each task.
        delta: The chance that the bound may fail.
    """
    mistakes, counts = _mistakes_and_tasks(histogram)
    return _gaffke(mistakes / queries, counts, delta)


def quantile_histogram(
    *, histogram: Histogram, queries: int, delta: float, tail: float = 0.1, power: float = 0.9
) -> Bound:
    """Find a level that the *true* error exceeds on at most a share `tail` of new tasks.

    It needs the 0-1 loss, one support set for each task, and i.i.d. queries. If the tasks are too
    few (under 32 at the defaults and δ = 0.05), the level is 1 and the term `dropped` is −1.

    Args:
        histogram: Pairs of a number of mistakes and the number of tasks that made so many.
        queries: The number of rows that were scored in each task.
        delta: The chance that the bound may fail.
        tail: The share of tasks that may exceed the level.
        power: The least chance that a task above the level shows it in its mistakes.
    """
    mistakes, counts = _mistakes_and_tasks(histogram)
    tasks = float(counts.sum())
    dropped = _largest_to_drop(tasks, tail * power, delta)
    if dropped < 0:
        return Bound(1.0, {"T": tasks, "dropped": dropped})
    count = float(mistakes[np.searchsorted(np.cumsum(counts), tasks - dropped)])
    value = _binomial_upper(count, queries, 1 - power)
    return Bound(value, {"T": tasks, "dropped": dropped, "count": count})


def clopper_pearson(*, errors: int, n: int, delta: float) -> Bound:
    """Bound the error of one fixed model, from its mistakes on i.i.d. test points.

    Args:
        errors: The number of mistakes.
        n: The number of test points.
        delta: The chance that the bound may fail.
    """
    return Bound(_binomial_upper(errors, n, delta))
