"""Applies a model to tasks of which some rows have a label."""

from collections.abc import Callable

import numpy as np

from transferbounds.learning import likelihood
from transferbounds.learning.ridge.heads import fit_heads
from transferbounds.learning.ridge.model import RidgeModel

CHUNK_VALUES = 4_000_000


def predict_rows(
    model: RidgeModel,
    inputs: Callable[[np.ndarray], np.ndarray],
    task: np.ndarray,
    y: np.ndarray,
    classes: int,
) -> np.ndarray:
    """Each row's prediction (rows, outputs), from a head fitted to its task's labelled rows.

    `inputs(rows)` gives x, `task` counts from 0, and y is NaN where there is no label. Tasks with
    as many labels are fitted together.
    """
    labelled = ~np.isnan(y)
    counts = np.bincount(task[labelled], minlength=task.max() + 1)
    order = np.lexsort((task, counts[task]))
    chunk = max(1, CHUNK_VALUES // (len(model.mean) * model.mean.shape[1]))
    # A piece ends between tasks, where the count of labels changes or a chunk is full.
    firsts = np.flatnonzero(np.diff(task[order], prepend=-1))
    new_count = np.diff(counts[task[order[firsts]]], prepend=-1) != 0
    cuts = firsts[new_count | (np.diff(firsts // chunk, prepend=-1) != 0)]
    scores = np.empty((len(task), model.mean.shape[1]))
    for rows in np.split(order, cuts[1:]):
        names, places = np.unique(task[rows], return_inverse=True)
        support = rows[labelled[rows]].reshape(len(names), counts[names[0]])
        shared, features = (
            each.reshape(*support.shape, each.shape[-1]).astype(float)
            for each in model.features(inputs(support.ravel()))
        )
        heads = fit_heads(features, shared, y[support], classes)
        for first in range(0, len(rows), chunk):
            part = slice(first, first + chunk)
            shared, features = model.features(inputs(rows[part]))
            scores[rows[part]] = shared + (features[:, None] @ heads[places[part]])[:, 0]
    return likelihood.predictions(scores, classes)
