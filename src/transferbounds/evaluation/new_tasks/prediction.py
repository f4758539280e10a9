"""Applies a model to tasks of which some rows have a label."""

from collections.abc import Callable, Iterator

import numpy as np

from transferbounds.learners.protocols import Fitted, Support, embedded
from transferbounds.numerics import likelihood

CHUNK_VALUES = 4_000_000
"""About this many numbers are held at a time."""


def predict_rows(
    model: Fitted,
    inputs: Callable[[np.ndarray], np.ndarray],
    task: np.ndarray,
    y: np.ndarray,
    classes: int,
    times: np.ndarray | None = None,
) -> np.ndarray:
    """Each row's prediction (rows, outputs), from the model adapted to its task's labelled rows.

    Args:
        model: The model to adapt.
        inputs: Gives the features of the rows with these numbers, so that all need not be held.
        task: Each row's task, counted from 0.
        y: Each row's encoded label, or NaN.
        classes: How many the target has, or 0 for a number.
        times: The order in which the model gets a task's labels. By default it is the rows' own.
    """

    def features(rows: np.ndarray) -> np.ndarray:
        x = embedded(model, inputs(rows.ravel()))
        return x.reshape(*rows.shape, x.shape[-1])

    outputs = likelihood.outputs(classes)
    most = max(1, CHUNK_VALUES // ((inputs(np.zeros(1, int)).shape[1] + 100) * outputs))
    scores = np.empty((len(task), outputs))
    labelled = ~np.isnan(y)
    order = np.lexsort((np.zeros(len(y)) if times is None else times, ~labelled, task))
    for rows, labels in _batches(task, labelled, order, most):
        support = Support(features(rows[:, :labels]), y[rows[:, :labels]])
        for first in range(0, rows.shape[1], most):
            part = rows[:, first : first + most]
            scores[part] = model.adapt(support, features(part))
    return likelihood.predictions(scores, classes)


def _batches(
    task: np.ndarray, labelled: np.ndarray, order: np.ndarray, most_rows: int
) -> Iterator[tuple[np.ndarray, int]]:
    """Batches of tasks with equally many labels: their rows (tasks, rows), and that number.

    `order` lists the rows task by task, labelled ones first. A short task repeats its last row, and
    tasks share a batch only if their sizes are within a factor of two.
    """
    sizes = np.bincount(task)
    starts, counts = np.cumsum(sizes) - sizes, np.bincount(task[labelled], minlength=len(sizes))
    _, size_classes = np.frexp(sizes)
    for count, size_class in np.unique(np.c_[counts, size_classes][sizes > 0], axis=0):
        alike = np.flatnonzero((counts == count) & (size_classes == size_class))
        places = np.arange(sizes[alike].max())
        step = max(1, most_rows // len(places))
        for first in range(0, len(alike), step):
            some = alike[first : first + step, None]
            yield order[starts[some] + np.minimum(places, sizes[some] - 1)], int(count)
