"""Tells whether a new task's features are unlike those of the certificate tasks.

The statistic is fixed on the training tasks, and its rank among the certificate tasks is a p-value.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import floor

import numpy as np

from transferbounds.tasks.rows import Tasks

ROWS = (32, 16, 8, 4, 2, 1)
"""A task is judged on as many of its rows as the first of these that it has."""
FALSE_ALARMS = 0.01
FEWEST_TASKS = 19
"""With fewer, even a task beyond them all would be named by chance over 5% of the time."""


@dataclass(frozen=True)
class Likeness:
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


def _summaries(x: np.ndarray) -> np.ndarray:
    """Each input's mean and the logarithm of its spread, which a change of units moves."""
    return np.concatenate([x.mean(1, dtype=float), np.log(x.std(1, dtype=float) + 0.1)], axis=1)


def _distances(summaries: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs((summaries - centre) / spread).reshape(len(summaries), 2, -1).max(1))


def _sampled(tasks: Tasks, rows: int, rng: np.random.Generator) -> np.ndarray:
    able = np.flatnonzero(tasks.sizes >= rows)[:1000]
    parts = (tasks.draw(able[first : first + 100], rows, rng) for first in range(0, len(able), 100))
    return np.concatenate([_summaries(tasks.pool[part.rows]) for part in parts])


def fit_likeness(training: Tasks, certificate: Tasks, rng: np.random.Generator) -> list[Likeness]:
    """A test for each count of rows that enough tasks have."""
    tests, enough = [], max(FEWEST_TASKS, len(certificate) / 2)
    for rows in ROWS:
        if (training.sizes >= rows).sum() < 2 or (certificate.sizes >= rows).sum() < enough:
            continue
        known = _sampled(training, rows, rng)
        # The floor keeps a rare category, on which the training tasks agree, from deciding.
        centre, spread = known.mean(0), np.sqrt(known.var(0) + 1 / rows)
        found = np.sort(_distances(_sampled(certificate, rows, rng), centre, spread).max(1))
        rank = max(1, floor(FALSE_ALARMS * (len(found) + 1)))
        chance = rank / (len(found) + 1)
        tests.append(Likeness(rows, centre.tolist(), spread.tolist(), found[-rank], chance))
    return tests


def judge(
    tests: Sequence[Likeness],
    inputs: Callable[[np.ndarray], np.ndarray],
    task: np.ndarray,
    rng: np.random.Generator,
) -> Iterator[tuple[int, int | None, float]]:
    """For each task: its number, the input that makes it unlike or None, and the test's chance."""
    order, sizes = np.lexsort((rng.random(len(task)), task)), np.bincount(task)
    starts, waiting = np.cumsum(sizes) - sizes, np.ones(len(sizes), bool)
    for test in tests:
        able = np.flatnonzero(waiting & (sizes >= test.rows))
        waiting[able] = False
        for first in range(0, len(able), 100):
            some = able[first : first + 100]
            rows = order[starts[some, None] + np.arange(test.rows)]
            far = test.distances(inputs(rows.ravel()).reshape(*rows.shape, -1))
            for number, each in zip(some.tolist(), far, strict=True):
                unlike = each.max() > test.limit + 1e-6
                yield number, int(each.argmax()) if unlike else None, test.chance
