"""Tells whether a new task's features are further from the training tasks' than is usual.

The distance is fixed on the training tasks, and its rank among the certificate tasks is a p-value.
So it names a known share of ordinary tasks, and serves only for a note.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import floor
from typing import NamedTuple

import numpy as np

from transferbounds.evaluation.tables.privacy import rounded_up
from transferbounds.tasks.rows import Tasks

ROWS = (32, 16, 8, 4, 2, 1)
"""A task is judged on as many of its rows as the first of these that it has."""
FALSE_ALARMS = 0.01
FEWEST_TASKS = 19
"""With fewer, even a task beyond them all would be named by chance over 5% of the time."""
_MOST_TASKS, _BATCH = 1000, 100


@dataclass(frozen=True)
class ShiftDetector:
    """The test for tasks of at least `rows` rows."""

    rows: int
    centre: list[float]
    spread: list[float]
    limit: float
    chance: float
    """At most this share of tasks like the certified ones pass the limit."""

    def distances(self, x: np.ndarray) -> np.ndarray:
        """For each task of x (tasks, rows, inputs), how far off each input is."""
        return _distances(_summaries(x), np.array(self.centre), np.array(self.spread))


class Verdict(NamedTuple):
    task: int
    shifted_input: int | None
    """The input that is furthest off, if the task is past the limit."""
    chance: float


def _summaries(x: np.ndarray) -> np.ndarray:
    """For each task, every input's mean and then the logarithm of every input's spread."""
    return np.concatenate([x.mean(1, dtype=float), np.log(x.std(1, dtype=float) + 0.1)], axis=1)


def _distances(summaries: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    of_means, of_spreads = np.hsplit(np.abs((summaries - centre) / spread), 2)
    return np.asarray(np.maximum(of_means, of_spreads))


def _sampled_summaries(tasks: Tasks, rows: int, rng: np.random.Generator) -> np.ndarray:
    able = np.flatnonzero(tasks.sizes >= rows)[:_MOST_TASKS]
    starts = range(0, len(able), _BATCH)
    batches = (tasks.draw(able[first : first + _BATCH], rows, rng) for first in starts)
    return np.concatenate([_summaries(tasks.pool[batch.rows]) for batch in batches])


def fit_shift_detectors(
    training: Tasks, certificate: Tasks, rng: np.random.Generator
) -> list[ShiftDetector]:
    """A detector for each count of rows that enough tasks have."""
    detectors, enough = [], max(FEWEST_TASKS, len(certificate) / 2)
    for rows in ROWS:
        if (training.sizes >= rows).sum() < 2 or (certificate.sizes >= rows).sum() < enough:
            continue
        known = _sampled_summaries(training, rows, rng)
        # The added variance keeps a rare category, on which the training tasks agree, from
        # deciding. The rounding keeps the cells of a few rows from being worked out again.
        centre, spread = known.mean(0).round(1), np.sqrt(known.var(0) + 1 / rows).round(2)
        tested = _sampled_summaries(certificate, rows, rng)
        distances = np.sort(_distances(tested, centre, spread).max(1))
        rank = max(1, floor(FALSE_ALARMS * (len(distances) + 1)))
        detectors.append(
            ShiftDetector(
                rows,
                centre.tolist(),
                spread.tolist(),
                limit=rounded_up(distances[-rank]),
                chance=rank / (len(distances) + 1),
            )
        )
    return detectors


def detect_shifts(
    detectors: Sequence[ShiftDetector],
    inputs: Callable[[np.ndarray], np.ndarray],
    task: np.ndarray,
    rng: np.random.Generator,
) -> Iterator[Verdict]:
    """A verdict on each task that has enough rows. `inputs(rows)` gives those rows' features."""
    order, sizes = np.lexsort((rng.random(len(task)), task)), np.bincount(task)
    starts, waiting = np.cumsum(sizes) - sizes, np.ones(len(sizes), bool)
    for detector in detectors:
        able = np.flatnonzero(waiting & (sizes >= detector.rows))
        waiting[able] = False
        for first in range(0, len(able), _BATCH):
            some = able[first : first + _BATCH]
            rows = order[starts[some, None] + np.arange(detector.rows)]
            distances = detector.distances(inputs(rows.ravel()).reshape(*rows.shape, -1))
            for number, each in zip(some.tolist(), distances, strict=True):
                is_shifted = each.max() > detector.limit + 1e-6
                yield Verdict(number, int(each.argmax()) if is_shifted else None, detector.chance)
