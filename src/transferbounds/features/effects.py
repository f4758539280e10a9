"""A column of very many categories, as how each one moves the target and how common it is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from transferbounds.data.cells import as_labels, level_places
from transferbounds.numerics import likelihood

FOLDS = 10
FEWEST_TASKS = 2
"""A level has an effect only if this many training tasks share it."""
_TURNS = 3


@dataclass(frozen=True)
class Effects:
    name: str
    levels: list[str]
    values: list[list[float]]
    """The features of each level, and last those of an unseen one."""

    @property
    def columns(self) -> list[str]:
        return [self.name]

    @property
    def compact_width(self) -> int:
        return len(self.values[0])

    @property
    def feature_columns(self) -> list[str]:
        return [self.name] * self.compact_width

    def compact(self, frame: pd.DataFrame) -> np.ndarray:
        return np.asarray(np.array(self.values)[level_places(self.levels, frame[self.name])])

    def expand(self, compact: np.ndarray) -> np.ndarray:
        return compact.astype(np.float32)


def fit_effects(
    column: pd.Series, task: np.ndarray, y: np.ndarray, classes: int
) -> tuple[Effects, np.ndarray]:
    """The effects in these training rows, and the rows' own features.

    A row's own features come from other tasks alone, as a new task's will, since its own target
    would flatter them. A level that only one task has counts as unseen and is not stored: it may
    be one person's address, and its effect would give that person's target away.
    """
    codes, levels = pd.factorize(as_labels(column), sort=True)
    wanted, _ = likelihood.targets(y, classes)
    wanted = (wanted - wanted.mean(0)) / (wanted.std(0) + 1e-9)
    places = len(levels) + 1  # The last stands for an unseen level.

    def shared_by_tasks(rows: np.ndarray) -> np.ndarray:
        pairs = np.unique(task[rows] * places + codes[rows])
        return np.bincount(pairs % places, minlength=places) >= FEWEST_TASKS

    def features(rows: np.ndarray) -> np.ndarray:
        effects, counts = _shrunken(codes[rows], task[rows], wanted[rows], places)
        # A fold's counts are scaled up to those of all rows. The constants bring both near ±1.
        commonness = np.log1p(counts / max(rows.mean(), 0.5)) / 2 - 1
        values = np.c_[3 * effects, commonness].round(4)
        return np.where(shared_by_tasks(rows)[:, None], values, values[-1])

    own = np.zeros((len(codes), wanted.shape[1] + 1))
    for fold in np.unique(task % FOLDS):
        held = task % FOLDS == fold
        own[held] = features(~held)[codes[held]]
    every_row = np.ones(len(codes), bool)
    kept = np.flatnonzero(shared_by_tasks(every_row))
    values = features(every_row)[[*kept, -1]]
    return Effects(str(column.name), list(levels[kept]), values.tolist()), own


def _shrunken(
    codes: np.ndarray, task: np.ndarray, wanted: np.ndarray, levels: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each level's effect (levels, outputs) beside the tasks' own means, and its count.

    The tasks' means and the levels' effects are fitted in turns, and both are shrunk towards 0.
    """

    def sums(group: np.ndarray, values: np.ndarray, length: int = 0) -> np.ndarray:
        return np.stack([np.bincount(group, each, length) for each in values.T], axis=1)

    counts, sizes = np.bincount(codes, minlength=levels)[:, None], np.bincount(task)[:, None]
    effects = np.zeros((levels, wanted.shape[1]))
    pairs = (counts * (counts - 1)).sum()
    if not pairs:
        return effects, counts[:, 0]
    for _ in range(_TURNS):
        task_means = sums(task, wanted - effects[codes]) / (sizes + 5)
        residuals = wanted - task_means[task]
        totals = sums(codes, residuals, levels)
        # The effects' variance is the mean product of two rows of one level.
        variance = np.maximum(((totals**2).sum(0) - (residuals**2).sum(0)) / pairs, 1e-4)
        effects = totals / (counts + np.maximum(residuals.var(0) / variance - 1, 0.5))
    return effects, counts[:, 0]
