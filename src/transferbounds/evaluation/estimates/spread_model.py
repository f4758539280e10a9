"""The random-effects model behind every spread.

Each task has a true value. On a suitable scale, such as the logit of a rate, the true values are
taken to be normal, with a centre μ and a standard deviation τ. A task's rows enter through their
whole likelihood, so no task needs an estimate or a standard error of its own. μ has a flat prior
and τ a half-Cauchy one, and the posterior is summed on a grid. docs/background/spread.md gives
the reasons and the measured coverage.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

Floats = NDArray[np.float64]
LogLikelihood = Callable[[Floats], Floats]
"""From candidate true values (points,) to each task's log likelihood of them (tasks, points)."""

FEWEST_TASKS = 5
"""With fewer tasks than this, the prior on τ would decide the answer."""
MOST_TASKS = 5_000
"""Of more tasks than this a random sample is fitted, which keeps the time and memory small."""

_CENTRES, _DEVIATIONS, _TRUE_VALUES = 45, 29, 161
_REACH = 30
"""How far each grid extends, in units of the width of what it is to resolve."""
_MOST_REFINEMENTS = 12
_ONE_SIGMA = (0.1587, 0.5, 0.8413)


@dataclass(frozen=True)
class Spread:
    """A random-effects estimate of how the tasks' true values vary. It is not a guarantee.

    Attributes:
        estimate: The true value of the typical, or median, task.
        low: The lower end of the 95% interval for `estimate`.
        high: Its upper end.
        new_task_low: The lower end of the 95% prediction interval for a new task's true value.
        new_task_high: Its upper end.
    """

    estimate: float
    low: float
    high: float
    new_task_low: float
    new_task_high: float

    def as_dict(self) -> dict[str, float]:
        """The five numbers by name."""
        return asdict(self)

    def converted(self, convert: Callable[[float], float]) -> "Spread":
        """The same spread on another scale.

        Args:
            convert: An increasing or a decreasing function, such as `lambda auc: 1 - auc`.
        """
        low, high = sorted(float(convert(end)) for end in (self.low, self.high))
        new = sorted(float(convert(end)) for end in (self.new_task_low, self.new_task_high))
        return Spread(float(convert(self.estimate)), low, high, *new)


@dataclass(frozen=True)
class _Grid:
    """Cells that are narrow at a centre and widen away from it, to suit a heavy-tailed law."""

    points: Floats
    edges: Floats

    @classmethod
    def around(cls, centre: float, width: float, low: float, high: float, cells: int) -> "_Grid":
        first, last = np.arcsinh((np.array([low, high]) - centre) / width)
        nodes = centre + width * np.sinh(np.linspace(first, last, 2 * cells + 1))
        return cls(points=nodes[1::2], edges=nodes[::2])

    @property
    def widths(self) -> Floats:
        return np.diff(self.edges)

    def quantiles(self, mass: Floats, levels: tuple[float, ...]) -> list[float]:
        """Interpolated on the scale of normal quantiles, where a bell's tails are straight."""
        below = np.r_[0.0, np.cumsum(mass) / mass.sum()]
        normal = ndtri(np.clip(below, 1e-6, 1 - 1e-6))
        return [float(each) for each in np.interp(ndtri(levels), normal, self.edges)]


def sampled_tasks(tasks: int) -> NDArray[np.intp]:
    """The places of at most `MOST_TASKS` of so many tasks. They are the same in every run."""
    return np.sort(np.random.default_rng(0).permutation(tasks)[:MOST_TASKS])


def fit_spread(log_likelihood: LogLikelihood, start: float) -> Spread:
    """Fit normal true values to the tasks' likelihoods.

    Args:
        log_likelihood: Each task's, as a function of its true value, up to a constant.
        start: A rough value for the typical task, around which the first grid is laid.

    Returns:
        The spread, on the scale on which the true values are normal.

    Example:
        >>> measured = np.array([[0.1], [0.5], [0.2], [0.4], [0.3]])
        >>> spread = fit_spread(lambda true: -0.5 * ((measured - true) / 0.05) ** 2, start=0.0)
        >>> round(spread.estimate, 2)
        0.3
    """
    centre, centre_width, deviation, deviation_width = start, 0.1, 0.3, 0.15
    # Each pass lays its grids where the last one found the posterior, until they fit it.
    for _ in range(_MOST_REFINEMENTS):
        near, far = _REACH * centre_width, _REACH * (centre_width + deviation)
        largest_deviation = deviation + 2 * _REACH * deviation_width
        centres = _Grid.around(centre, centre_width, centre - near, centre + near, _CENTRES)
        deviations = _Grid.around(deviation, deviation_width, 0, largest_deviation, _DEVIATIONS)
        true_values = _Grid.around(centre, centre_width, centre - far, centre + far, _TRUE_VALUES)

        populations = _normal_masses(true_values, centres, deviations)
        posterior = _posterior(log_likelihood(true_values.points), populations, centres, deviations)

        before = (centre, centre_width), (deviation, deviation_width)
        centre, centre_width = _middle_and_width(centres, posterior.sum(axis=1))
        deviation, deviation_width = _middle_and_width(deviations, posterior.sum(axis=0))
        after = (centre, centre_width), (deviation, deviation_width)
        if all(map(_grid_fits, before, after)):
            break

    low, estimate, high = centres.quantiles(posterior.sum(axis=1), (0.025, 0.5, 0.975))
    new_task = populations @ posterior.ravel()
    new_task_low, new_task_high = true_values.quantiles(new_task, (0.025, 0.975))
    return Spread(estimate, low, high, new_task_low, new_task_high)


def _normal_masses(true_values: _Grid, centres: _Grid, deviations: _Grid) -> Floats:
    """For each pair of μ and τ, the share of tasks in each cell: (true values, pairs)."""
    distance = true_values.points[:, None, None] - centres.points[:, None]
    exponent = -0.5 * (distance / deviations.points).reshape(len(distance), -1) ** 2
    masses = _relative(exponent, axis=0) * true_values.widths[:, None]
    return np.asarray(masses / masses.sum(axis=0))


def _posterior(
    log_likelihoods: Floats, populations: Floats, centres: _Grid, deviations: _Grid
) -> Floats:
    """The posterior mass of each pair of μ and τ: (centres, deviations)."""
    evidence = np.log(_relative(log_likelihoods, axis=1) @ populations).sum(axis=0)
    prior = np.outer(centres.widths, deviations.widths / (1 + deviations.points**2))
    posterior = _relative(evidence, axis=0).reshape(prior.shape) * prior
    return np.asarray(posterior / posterior.sum())


def _relative(logs: Floats, axis: int) -> Floats:
    """exp(logs) over its largest value. The floor keeps products of two from underflowing."""
    return np.asarray(np.exp(np.maximum(logs - logs.max(axis=axis, keepdims=True), -300)))


def _middle_and_width(grid: _Grid, mass: Floats) -> tuple[float, float]:
    low, middle, high = grid.quantiles(mass, _ONE_SIGMA)
    return middle, max((high - low) / 2, 1e-9)


def _grid_fits(laid_for: tuple[float, float], found: tuple[float, float]) -> bool:
    (old_middle, old_width), (middle, width) = laid_for, found
    return abs(middle - old_middle) < width and 0.5 < width / old_width < 1.5
