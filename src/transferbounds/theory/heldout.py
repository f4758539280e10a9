"""Certificates from held-out data, for any learner that was frozen before seeing it.

Each holds with probability 1−δ over T i.i.d. tasks, and the sample size is T however many queries
a task has. `losses` has one value in [0, 1] for each task. The `*_histogram` forms take
[mistakes, tasks] pairs, so that T can be larger than any array.
"""

from collections.abc import Sequence
from math import log

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq
from scipy.special import betaincc

from transferbounds.theory.concentration import kl_upper
from transferbounds.theory.result import Bound
from transferbounds.theory.roots import MARGIN, least_integer, least_probability

Floats = NDArray[np.float64]
Histogram = Sequence[Sequence[int]]

_BETS = 0.5 ** np.arange(8)[:, None]


def _checked(losses: ArrayLike) -> Floats:
    values = np.asarray(losses, dtype=float)
    if values.ndim != 1 or not values.size or not (values.min() >= 0 and values.max() <= 1):
        raise ValueError("a held-out certificate needs one loss in [0, 1] for each task")
    return values


def _columns(histogram: Histogram) -> tuple[Floats, Floats]:
    mistakes, tasks = np.array(sorted(map(tuple, histogram)), dtype=float).T
    return mistakes[tasks > 0], tasks[tasks > 0]


def _kl(mean: float, tasks: float, delta: float) -> Bound:
    return Bound(kl_upper(mean, -log(delta) / tasks), {"T": tasks, "emp": mean})


def _betting(losses: Floats, counts: NDArray, delta: float) -> Bound:
    def surplus(mean: float) -> float:
        wealth = np.log1p(_BETS * ((mean - losses) / (1 - mean))) @ counts
        return float(np.logaddexp.reduce(wealth)) - log(len(_BETS)) + log(delta)

    tasks = float(counts.sum())
    empirical = min(1.0, float(losses @ counts) / tasks)
    terms, top = {"T": tasks, "emp": empirical}, 1 - MARGIN
    with np.errstate(divide="ignore"):  # Staking everything on a task with loss 1 leaves nothing.
        if surplus(top) < 0:
            return Bound(1.0, terms)
        # At the sample mean no bet gains, by Jensen's inequality, so the root lies above it.
        root = brentq(surplus, empirical, top, xtol=1e-300, rtol=MARGIN / 10, maxiter=500)
    return Bound(min(1.0, root * (1 + MARGIN)), terms)


def _binomial_cdf(successes: float, trials: float, chance: float) -> float:
    return float(betaincc(successes + 1, trials - successes, chance)) if successes < trials else 1.0


def _droppable(tasks: float, chance: float, delta: float) -> int:
    """The largest j with P(Bin(T, chance) ≤ j) ≤ δ, or −1 if there is none."""
    return least_integer(lambda j: _binomial_cdf(j, tasks, chance) > delta, 0) - 1


def _binomial_upper(errors: float, trials: float, delta: float) -> float:
    return least_probability(lambda chance: _binomial_cdf(errors, trials, chance) < delta)


def mean_kl(*, losses: ArrayLike, delta: float) -> Bound:
    """The mean loss on a new task, by Hoeffding's kl inequality."""
    values = _checked(losses)
    return _kl(float(values.mean()), len(values), delta)


def mean_betting(*, losses: ArrayLike, delta: float) -> Bound:
    """The mean loss on a new task, by a mixture of eight bets; tighter when tasks are alike.

    Choose between this and `mean_kl` before seeing the losses, or give each δ/2.
    """
    return _betting(*np.unique(_checked(losses), return_counts=True), delta)


def paired_gain(*, baseline_losses: ArrayLike, losses: ArrayLike, delta: float) -> Bound:
    """A *lower* bound on the mean of baseline loss − model loss, scored on the same queries."""
    baseline, model = _checked(baseline_losses), _checked(losses)
    if len(baseline) != len(model):
        raise ValueError("a paired gain needs both losses for every task")
    gains = baseline - model
    upper = mean_betting(losses=(1 - gains) / 2, delta=delta).value
    return Bound(1 - 2 * upper, {"T": len(gains), "emp": float(gains.mean())})


def measured_quantile(*, losses: ArrayLike, tail: float, delta: float) -> Bound:
    """A level that a new task's loss, *measured* the same way, exceeds with chance ≤ `tail`."""
    values = np.sort(_checked(losses))
    dropped = _droppable(len(values), tail, delta)
    value = float(values[-1 - dropped]) if dropped >= 0 else 1.0
    return Bound(value, {"T": len(values), "dropped": dropped})


def true_quantile(
    *, mistakes: ArrayLike, queries: int, delta: float, tail: float = 0.1, power: float = 0.9
) -> Bound:
    """`quantile_histogram` from each task's number of mistakes."""
    histogram = np.column_stack(np.unique(np.asarray(mistakes), return_counts=True)).tolist()
    return quantile_histogram(
        histogram=histogram, queries=queries, delta=delta, tail=tail, power=power
    )


def mean_kl_histogram(*, histogram: Histogram, queries: int, delta: float) -> Bound:
    """The mean error of the head learned on a new task, by Hoeffding's kl inequality."""
    mistakes, counts = _columns(histogram)
    tasks = float(counts.sum())
    return _kl(min(1.0, float(mistakes @ counts) / (queries * tasks)), tasks, delta)


def mean_betting_histogram(*, histogram: Histogram, queries: int, delta: float) -> Bound:
    """The mean error of the head learned on a new task, by betting."""
    mistakes, counts = _columns(histogram)
    return _betting(mistakes / queries, counts, delta)


def quantile_histogram(
    *, histogram: Histogram, queries: int, delta: float, tail: float = 0.1, power: float = 0.9
) -> Bound:
    """A level that the *true* error exceeds on at most a share `tail` of (task, support) draws.

    Needs the 0-1 loss, one support set a task and i.i.d. queries. It is 1, with `dropped` = −1,
    when the tasks are too few: fewer than 32 at the defaults and δ = 0.05.
    """
    mistakes, counts = _columns(histogram)
    tasks = float(counts.sum())
    dropped = _droppable(tasks, tail * power, delta)
    if dropped < 0:
        return Bound(1.0, {"T": tasks, "dropped": dropped})
    count = float(mistakes[np.searchsorted(np.cumsum(counts), tasks - dropped)])
    value = _binomial_upper(count, queries, 1 - power)
    return Bound(value, {"T": tasks, "dropped": dropped, "count": count})


def clopper_pearson(*, errors: int, n: int, delta: float) -> Bound:
    """The error of one fixed model, from its mistakes on n i.i.d. test points."""
    return Bound(_binomial_upper(errors, n, delta))
