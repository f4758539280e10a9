"""Certificates from held-out data, for any learner that was frozen before seeing it.

Each holds with probability 1−δ over T i.i.d. tasks, and the sample size is T however many queries
a task has. `losses` has one value in [0, 1] for each task. The `*_histogram` forms take
[mistakes, tasks] pairs, so that T can be larger than any array.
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


def _race(ups: Floats, downs: Floats) -> float:
    """The chance that Σ u_i·E_i > Σ d_j·E'_j, for independent standard exponentials.

    Whichever of the two current terms runs out first, the other starts afresh. So with i and j
    terms left it is P(i,j) = (u_i·P(i,j−1) + d_j·P(i−1,j)) / (u_i + d_j), a diagonal at a time.
    """
    chances, downs = np.r_[0.0, np.ones(len(ups))], downs[::-1]
    for total in range(2, len(ups) + len(downs) + 1):
        first, last = max(1, total - len(downs)), min(len(ups), total - 1)
        start = len(downs) - total + first
        u, d = ups[first - 1 : last], downs[start : start + last - first + 1]
        now = chances[first : last + 1]
        now[:] = (u * now + d * chances[first - 1 : last]) / (u + d)
    return float(chances[-1])


def _gaffke(losses: Floats, counts: NDArray, delta: float) -> Bound:
    if counts.sum() > GAFFKE_TASKS:
        return _betting(losses, counts, delta)
    values = np.r_[np.repeat(losses, counts.astype(int)), 1.0]
    terms = {"T": len(values) - 1.0, "emp": float(values[:-1].mean())}

    @cache
    def surplus(level: float) -> float:
        chance = _race(values[values > level] - level, level - values[values < level])
        # On the scale of a normal quantile this is nearly a line, so few steps find its root.
        return float(ndtri(np.clip(chance, 1e-320, 1 - 1e-16)) - ndtri(delta))

    low, top, mean = float(values.min()), 1 - MARGIN, float(values.mean())
    if low >= top or surplus(top) > 0:
        return Bound(1.0, terms)
    low = mean if surplus(mean) > 0 else low
    root = brentq(surplus, low, top, xtol=1e-300, rtol=100 * MARGIN, maxiter=500)
    return Bound(min(1.0, root * (1 + 1000 * MARGIN)), terms)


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


def mean_gaffke(*, losses: ArrayLike, delta: float) -> Bound:
    """The mean loss on a new task: the 1−δ quantile of D_0 + Σ D_i·Z_i, D uniform on the simplex.

    It is Clopper and Pearson's bound on losses of 0 or 1, and the best possible one on equal
    losses. Gaffke (2005) conjectured its coverage; docs/bounds.md says how that stands.
    """
    return _gaffke(*np.unique(_checked(losses), return_counts=True), delta)


MEAN_BOUNDS = {"kl": mean_kl, "betting": mean_betting, "gaffke": mean_gaffke}


def gain_by(method: str, baseline_losses: ArrayLike, losses: ArrayLike, delta: float) -> Bound:
    """`paired_gain` by any of `MEAN_BOUNDS`."""
    baseline, model = _checked(baseline_losses), _checked(losses)
    if len(baseline) != len(model):
        raise ValueError("a paired gain needs both losses for every task")
    gains = baseline - model
    upper = MEAN_BOUNDS[method](losses=(1 - gains) / 2, delta=delta).value
    return Bound(1 - 2 * upper, {"T": len(gains), "emp": float(gains.mean())})


def paired_gain(*, baseline_losses: ArrayLike, losses: ArrayLike, delta: float) -> Bound:
    """A *lower* bound on the mean of baseline loss − model loss, scored on the same queries."""
    return gain_by("betting", baseline_losses, losses, delta)


def quantile_level(losses: Floats, tail: float, delta: float, largest: float = np.inf) -> Bound:
    """`measured_quantile` for losses of any range. It is `largest` if the tasks are too few."""
    dropped = _droppable(len(losses), tail, delta) if delta else -1
    value = float(np.sort(losses)[-1 - dropped]) if dropped >= 0 else largest
    return Bound(value, {"T": len(losses), "dropped": dropped})


def measured_quantile(*, losses: ArrayLike, tail: float, delta: float) -> Bound:
    """A level that a new task's loss, *measured* the same way, exceeds with chance ≤ `tail`."""
    return quantile_level(_checked(losses), tail, delta, 1.0)


def next_task_level(losses: Floats, tail: float) -> Bound:
    """A level that one more task's loss exceeds with chance ≤ `tail`, by exchangeability.

    The chance is over these tasks and the new one together, so it spends no δ. If the tasks are
    too few, the level is their largest loss, and `probability` says what that reaches.
    """
    tasks = len(losses)
    rank = ceil(round((1 - tail) * (tasks + 1), 9))
    probability = 1 - tail if rank <= tasks else tasks / (tasks + 1)
    level = float(np.sort(losses)[min(rank, tasks) - 1])
    return Bound(level, {"T": tasks, "probability": probability})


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


def mean_gaffke_histogram(*, histogram: Histogram, queries: int, delta: float) -> Bound:
    """The mean error of the head learned on a new task, by Gaffke's bound.

    Beyond 2,000 tasks it is the betting bound.
    """
    mistakes, counts = _columns(histogram)
    return _gaffke(mistakes / queries, counts, delta)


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
