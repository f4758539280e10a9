"""Tasks whose targets lie far from those of all others.

In training, one such task would decide every shared weight, so it is left out. As a new task, it
would be pulled towards the training tasks, so it is first moved to where they lie.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from transferbounds.tasks.rows import Tasks

LEFT_OUT_BEYOND = 8.0
"""A training task is left out if most of its targets lie this many usual deviations away."""
OTHER_SPREAD = 3.0
"""A far task is also rescaled if its labels spread this many times more, or less, than usual."""


def ordinary_tasks(tasks: Tasks) -> np.ndarray:
    """The numbers of the tasks that are not far from the others. At least half are among them."""
    if len(tasks) < 3:
        return np.arange(len(tasks))
    distances = np.abs(tasks.y - np.median(_lower_medians(tasks, tasks.y)))
    usual = np.quantile(np.sqrt(tasks.means(distances**2)), 0.75, method="lower")
    # If most tasks hold one value, as with rare events, the others are all there is to learn from.
    far = (_lower_medians(tasks, distances) > LEFT_OUT_BEYOND * usual) & (usual > 0)
    return np.flatnonzero(~far)


def _lower_medians(tasks: Tasks, values: np.ndarray) -> np.ndarray:
    """Each task's median. Of two middle values it is the lower, so one outlier never decides."""
    in_order = values[np.lexsort((values, tasks.task))]
    return np.asarray(in_order[tasks.starts[:-1] + (tasks.sizes - 1) // 2])


@dataclass(frozen=True)
class FarRule:
    """Decides from a new task's labels whether it is far, and by what to move it."""

    deviation: float
    """The standard deviation of the training targets."""
    reach: float
    """How far the labels of a training task lay from the mean, at most and rounded up."""
    usual_spread: float
    """The usual standard deviation of the targets within a task."""

    @classmethod
    def of(cls, tasks: Tasks, labels: int) -> Self:
        """The rule for new tasks with so many labels, after training on these."""
        deviation = float(tasks.y.std()) or 1.0
        able = np.flatnonzero(tasks.sizes >= labels)
        first = tasks.select(able if len(able) else np.arange(len(tasks)), labels)
        farthest = _lower_medians(first, np.abs(first.y - tasks.y.mean())).max()
        squares = ((tasks.y - tasks.means(tasks.y)[tasks.task]) ** 2).sum()
        within = float(np.sqrt(squares / max(1, len(tasks.y) - len(tasks))))
        reach = float(np.ceil(2 * farthest / deviation)) / 2 * deviation
        return cls(deviation, reach, max(within, 1e-3 * deviation))

    def moves(self, y: np.ndarray, expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The offset and the factor (tasks, 1) that lead from an ordinary task to each of these.

        `y` are the labels (tasks, labels), and `expected` the model's scores for their rows before
        it adapts. A task that is not far has the offset 0 and the factor 1.
        """
        count = y.shape[1]
        distance = np.sort(np.abs(y - expected), axis=1)[:, (count - 1) // 2, None]
        # Few labels stray further by chance.
        far = distance > max(self.reach, (2 + 2 / np.sqrt(count)) * self.deviation)
        factor = np.ones(far.shape)
        if count > 1:
            usual = np.maximum(expected.std(1, ddof=1, keepdims=True), self.usual_spread)
            ratio = np.maximum(y.std(1, ddof=1, keepdims=True) / usual, 1e-6)
            differs = (ratio > OTHER_SPREAD) | (ratio < 1 / OTHER_SPREAD)
            factor = np.where(far & differs, ratio, 1.0)
        offset = y.mean(1, keepdims=True) - factor * expected.mean(1, keepdims=True)
        return np.where(far, offset, 0.0), factor
