"""Fits a metric, whose settings are chosen on source classes that are left out in turn."""

from collections import defaultdict
from dataclasses import replace
from typing import get_args

import numpy as np
from scipy.special import comb

from transferbounds.learners.episodic.learned_metric import Metric, nearest, unit
from transferbounds.learners.episodic.metric_parts import Form, Whitening, with_pull
from transferbounds.learners.protocols import Support
from transferbounds.tasks.episodes import Classes, members_of

# The strengths to try. The first of each leaves the features unchanged, and wins a tie.
_SHRINKAGES = (np.inf, 12, 4, 1.3, 0.3, 0.02)
_REACHES = (0, 0.1, 0.2, 0.3, 0.45)
_FOLDS, _DRAWS = 3, 8
# The most (classes, rows) that are used to choose the strengths, and for the final fit.
_CHOOSING, _FITTING = (150, 4000), (3000, 12_000)
LANDMARKS = 1500


def _sample(
    members: list[np.ndarray], classes: int, rows: int, rng: np.random.Generator
) -> list[np.ndarray]:
    chosen = rng.permutation(len(members))[:classes]
    return [rng.permutation(members[index])[: rows // len(chosen)] for index in chosen]


def _joined(x: np.ndarray, members: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return x[np.concatenate(members)], np.repeat(np.arange(len(members)), [*map(len, members)])


class _LeftOut:
    """Classes that score a metric, and draws of a support from each."""

    def __init__(
        self, x: np.ndarray, y: np.ndarray, ways: int, shots: int, rng: np.random.Generator
    ) -> None:
        self.x, self._y, members = x, y, members_of(y)
        supports = []
        for rows in members:
            shuffled = rng.permuted(np.tile(rows, (_DRAWS, 1)), axis=1)
            # A class keeps a row to be scored on, unless it has only one.
            supports.append(shuffled[:, : max(1, min(shots, len(rows) - 1))])
        self._support = np.concatenate(supports, axis=1)
        self._is_query = np.ones((_DRAWS, len(y)), bool)
        np.put_along_axis(self._is_query, self._support, False, axis=1)
        # If r other classes score at least as well as the right one, a task errs when it holds one
        # of them. This is that chance for each r, so that no task has to be drawn.
        others, met = len(members) - 1, min(ways, len(members)) - 1
        self._chances = 1 - comb(others - np.arange(others + 1), met) / comb(others, met)

    def errors(self, z: np.ndarray, by_angle: bool) -> float:
        """The expected number of mistakes in a random task, where `z` embeds `self.x`."""
        scores = nearest(Support(z[self._support], self._y[self._support]), z[None], by_angle)
        right = np.take_along_axis(scores, self._y[None, :, None], axis=2)
        return float(self._chances[(scores >= right).sum(axis=2) - 1][self._is_query].sum())


def _choose(
    x: np.ndarray, members: list[np.ndarray], ways: int, shots: int, rng: np.random.Generator
) -> tuple[Form, float, float]:
    """Cross-validates the form and the shrinkage, and with those fixed, the reach."""
    count = min(_FOLDS, len(members) // 2)
    if count < 2:
        return "plain", _SHRINKAGES[0], _REACHES[0]
    folds = []
    linear: dict[tuple[Form, float], float] = defaultdict(float)
    for fold in range(count):
        taught = _joined(x, [rows for at, rows in enumerate(members) if at % count != fold])
        left = _LeftOut(*_joined(x, members[fold::count]), ways, shots, rng)
        whitenings = {form: Whitening(*taught, form, rng) for form in get_args(Form)}
        folds.append((taught, left, whitenings))
        for form, whitening in whitenings.items():
            for shrinkage in _SHRINKAGES:
                metric = whitening.metric(shrinkage)
                linear[form, shrinkage] += left.errors(metric.projected(left.x), metric.by_angle)
    form, shrinkage = min(linear, key=linear.__getitem__)
    pulled = np.zeros(len(_REACHES))
    for taught, left, whitenings in folds:
        metric = with_pull(whitenings[form].metric(shrinkage), *taught, LANDMARKS // 2, rng)
        direction = metric.direction(z := metric.projected(left.x))
        for index, reach in enumerate(_REACHES):
            moved = z + reach * direction
            pulled[index] += left.errors(unit(moved) if metric.by_angle else moved, metric.by_angle)
    return form, shrinkage, _REACHES[pulled.argmin()]


def fit_metric(pool: Classes, ways: int, shots: int, rng: np.random.Generator) -> Metric:
    """A metric for tasks of so many ways and shots. With under four classes it changes nothing."""
    members = members_of(pool.y)
    form, shrinkage, reach = _choose(pool.x, _sample(members, *_CHOOSING, rng), ways, shots, rng)
    x, y = _joined(pool.x, _sample(members, *_FITTING, rng))
    metric = Whitening(x, y, form, rng).metric(shrinkage)
    return replace(with_pull(metric, x, y, LANDMARKS, rng), reach=reach) if reach else metric
