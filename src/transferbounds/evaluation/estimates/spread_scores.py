"""The spread of true scores, from one score for each task.

A score alone does not say how much of it is luck. The rows behind it do, exactly if the scores are
counts over those rows, and otherwise as far as small tasks are seen to scatter more than large.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit

from transferbounds.evaluation.estimates.spread import Integers, TaskMeasures
from transferbounds.evaluation.estimates.spread_model import FEWEST_TASKS, Floats, Spread

Luck = Literal["counts", "scatter", "included"]
"""How the luck of the rows was told from the true scores; `included` if it was not."""

_LUCK_SHARES = np.linspace(0, 0.99, 100)


@dataclass(frozen=True)
class ScoresSpread:
    """A spread in the scores' own units, and what it could do about the luck of the rows."""

    spread: Spread
    luck: Luck


class _WeightedFit(NamedTuple):
    luck_share: float
    mean: float
    variance: float
    total_weight: float
    deviance: float


def can_show_spread(values: Floats) -> bool:
    """Whether there are five values or more, and they differ by more than floating point does."""
    rounding = 1e-12 * max(np.abs(values).max(), 1e-100)
    return len(values) >= FEWEST_TASKS and bool(np.ptp(values) > rounding)


def scores_spread(
    scores: Floats, rows: Integers | None = None, limits: tuple[float, float] | None = None
) -> ScoresSpread | None:
    """Estimate the typical task's true score, and the range of a new task's.

    Args:
        scores: One for each task.
        rows: The number of rows behind each score, if it is known.
        limits: The least and greatest possible score, if there are such.

    Returns:
        The spread, or None if there are fewer than five tasks or all scores are equal.

    Example:
        >>> found = scores_spread(np.array([0.7, 0.8, 0.75, 0.9, 0.85]), limits=(0, 1))
        >>> round(found.spread.estimate, 1), found.luck
        (0.8, 'included')
    """
    if not can_show_spread(scores):
        return None
    low, high = limits or (0.0, 1.0 if scores.max() <= 1 else 100.0)
    shares = (scores - low) / (high - low)
    if rows is not None and _are_counts(shares, rows, _last_digit(scores) / (high - low)):
        measures = TaskMeasures(np.round(shares * rows) / rows, rows.astype(float), "share", rows)
        if (spread := measures.spread()) is not None:
            return ScoresSpread(spread.converted(lambda p: low + (high - low) * p), "counts")

    if limits is not None:
        # Unlike the logit, this angle is finite at the ends, which real scores do reach.
        spread, luck = _normal_spread(np.arcsin(np.sqrt(shares)), rows)
        spread = spread.converted(
            lambda angle: low + (high - low) * np.sin(np.clip(angle, 0, np.pi / 2)) ** 2
        )
    elif scores.min() > 0 and _skewness(np.log(scores)) < _skewness(scores):
        spread, luck = _normal_spread(np.log(scores), rows)
        spread = spread.converted(np.exp)
    else:
        spread, luck = _normal_spread(scores, rows)
    return ScoresSpread(spread, luck)


def _last_digit(scores: Floats) -> float:
    """The step to which the scores were rounded. Single precision keeps about six digits."""
    for places in range(6):
        if np.allclose(scores, np.round(scores, places), rtol=2e-7, atol=0):
            return 10.0**-places
    return 1e-6 * max(1.0, float(np.abs(scores).max()))


def _are_counts(shares: Floats, rows: Integers, step: float) -> bool:
    """Whether each share is a whole number of its rows, in a way that rounding cannot explain."""
    if shares.min() < 0 or shares.max() > 1:
        return False
    counts, slack = shares * rows, 1.001 * rows * step / 2
    by_accident = np.prod(np.minimum(2 * slack, 1)[(shares > 0) & (shares < 1)])
    return bool((np.abs(counts - np.round(counts)) <= slack).all() and by_accident < 0.01)


def _skewness(values: Floats) -> float:
    """Its size, whichever way it leans."""
    return float(abs(np.mean(((values - values.mean()) / values.std()) ** 3)))


def _normal_spread(values: Floats, rows: Integers | None) -> tuple[Spread, Luck]:
    """The spread if true values are normal, and so is luck, with a variance that falls as 1 / rows.

    The share of the variance that is luck is set to the lower end of its 95% restricted
    likelihood interval, so no more luck is removed than the values show. Without `rows` that share
    is 0, and the intervals are Student's, for a mean and for one more value.
    """
    freedom = len(values) - 1
    luck = np.ones(len(values)) if rows is None else (1 / rows) / np.mean(1 / rows)

    def fit(luck_share: float) -> _WeightedFit:
        weights = 1 / (1 - luck_share + luck_share * luck)
        mean = float(np.average(values, weights=weights))
        variance = float(weights @ (values - mean) ** 2) / freedom
        deviance = freedom * np.log(variance) - np.log(weights).sum() + np.log(weights.sum())
        return _WeightedFit(luck_share, mean, variance, float(weights.sum()), float(deviance))

    fits = [fit(0.0)] if rows is None else [fit(float(share)) for share in _LUCK_SHARES]
    least_deviance = min(each.deviance for each in fits)
    chosen = next(each for each in fits if each.deviance <= least_deviance + 3.84)

    mean, scale = chosen.mean, stdtrit(freedom, 0.975) * np.sqrt(chosen.variance)
    typical = float(scale / np.sqrt(chosen.total_weight))
    new_task = float(scale * np.sqrt(1 - chosen.luck_share + 1 / chosen.total_weight))
    spread = Spread(mean, mean - typical, mean + typical, mean - new_task, mean + new_task)
    return spread, "scatter" if chosen.luck_share else "included"
