"""The losses of one model on several tasks. Every guarantee is a function of these."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class TaskLosses:
    """One loss on several tasks, in its own units."""

    task: np.ndarray
    """The number of each task. One whose first support set leaves the loss undefined is absent."""
    queries: np.ndarray
    """How many rows of each were scored."""
    mean: np.ndarray
    """Each task's mean over its support sets."""
    draws: np.ndarray
    """The loss with each support set (tasks, sets); NaN where it is undefined or was not drawn."""
    precision: float = 1e-5
    """Losses that differ by a smaller share are equal. Models score in single precision."""

    @classmethod
    def of(cls, draws: np.ndarray, queries: np.ndarray) -> "TaskLosses":
        """From the losses (tasks, sets) of tasks that are numbered from 0."""
        kept = np.flatnonzero(np.isfinite(draws[:, 0]))
        return cls(kept, queries[kept], np.nanmean(draws[kept], axis=1), draws[kept])

    @property
    def once(self) -> np.ndarray:
        """Each task's loss with one set of labels, as a user has."""
        return self.draws[:, 0]
