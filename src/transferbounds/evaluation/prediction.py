"""Applies a model to tasks of which some rows have a label."""

from collections.abc import Callable, Iterator

import numpy as np

from transferbounds.learners.protocols import Fitted, Support, embedded
from transferbounds.numerics import likelihood

CHUNK_VALUES = 4_000_000


def predict_rows(
    model: Fitted,
    inputs: Callable[[np.ndarray], np.ndarray],
    task: np.ndarray,
    y: np.ndarray,
    classes: int,
) -> np.ndarray:
    """Each row's prediction (rows, outputs), from the model adapted to its task's labelled rows.

    `inputs(rows)` gives x, `task` counts from 0, and y is NaN where there is no label.
    """

    def features(rows: np.ndarray) -> np.ndarray:
        x = embedded(model, inputs(rows.ravel()))
        return x.reshape(*rows.shape, x.shape[-1])

    outputs = likelihood.outputs(classes)
    most = max(1, CHUNK_VALUES // ((inputs(np.zeros(1, int)).shape[1] + 100) * outputs))
    scores = np.empty((len(task), outputs))
    for rows, labels in _groups(task, ~np.isnan(y), most):
        support = Support(features(rows[:, :labels]), y[rows[:, :labels]])
        for first in range(0, rows.shape[1], most):
            part = rows[:, first : first + most]
            scores[part] = model.adapt(support, features(part))
    return likelihood.predictions(scores, classes)


def _groups(task: np.ndarray, labelled: np.ndarray, most: int) -> Iterator[tuple[np.ndarray, int]]:
    """Tasks with as many labels and about as many rows: their rows (tasks, rows), and that count.

    Labelled rows come first, and a task's last row is repeated to fill its line.
    """
    order, sizes = np.lexsort((~labelled, task)), np.bincount(task)
    starts, counts = np.cumsum(sizes) - sizes, np.bincount(task[labelled], minlength=len(sizes))
    kinds = counts * 64 + np.frexp(sizes)[1]
    for kind in np.unique(kinds[sizes > 0]):
        alike = np.flatnonzero(kinds == kind)
        places = np.arange(sizes[alike].max())
        step = max(1, most // len(places))
        for first in range(0, len(alike), step):
            some = alike[first : first + step, None]
            yield order[starts[some] + np.minimum(places, sizes[some] - 1)], int(kind // 64)
