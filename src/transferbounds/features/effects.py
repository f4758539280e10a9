"""A column of very many categories, as how each one moves the target and how common it is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from transferbounds.data.cells import as_labels, level_places
from transferbounds.numerics import likelihood

FOLDS = 10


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

    Those come from other tasks alone, as a new task's will: a row's own target would flatter them.
    """
    codes, levels = pd.factorize(as_labels(column), sort=True)
    wanted = likelihood.targets(y, classes)[0]
    wanted = (wanted - wanted.mean(0)) / (wanted.std(0) + 1e-9)

    def features(rows: np.ndarray) -> np.ndarray:
        effects, counts = _shrunken(codes[rows], task[rows], wanted[rows], len(levels) + 1)
        return np.c_[3 * effects, np.log1p(counts / max(rows.mean(), 0.5)) / 2 - 1].round(4)

    own = np.zeros((len(codes), wanted.shape[1] + 1))
    for fold in np.unique(task % FOLDS):
        held = task % FOLDS == fold
        own[held] = features(~held)[codes[held]]
    values = features(np.ones(len(codes), bool))
    return Effects(str(column.name), list(levels), values.tolist()), own


def _shrunken(
    codes: np.ndarray, task: np.ndarray, wanted: np.ndarray, levels: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each level's effect (levels, outputs) beside the tasks' own means, and its count."""

    def sums(group: np.ndarray, values: np.ndarray, length: int = 0) -> np.ndarray:
        return np.stack([np.bincount(group, each, length) for each in values.T], axis=1)

    counts, sizes = np.bincount(codes, minlength=levels)[:, None], np.bincount(task)[:, None]
    effects = np.zeros((levels, wanted.shape[1]))
    for _ in range(3 if (pairs := (counts * (counts - 1)).sum()) else 0):
        left = wanted - (sums(task, wanted - effects[codes]) / (sizes + 5))[task]
        totals = sums(codes, left, levels)
        # The effects' variance is the mean product of two rows of one level.
        variance = np.maximum(((totals**2).sum(0) - (left**2).sum(0)) / pairs, 1e-4)
        effects = totals / (counts + np.maximum(left.var(0) / variance - 1, 0.5))
    return effects, counts[:, 0]
