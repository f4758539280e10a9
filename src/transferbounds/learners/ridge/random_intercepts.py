"""A linear mixed model of a numeric target: shared slopes, and a random intercept for each task.

Pooling the rows would mix what sets tasks apart with what moves the target within one. Large
cities have more listings and more sales, and yet a month with more listings need not sell more.
A task's labels give its level, so it is the second kind of slope that a model needs.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.pooling import PooledRows
from transferbounds.tasks.rows import Tasks

MOST_INPUTS = 200
"""The fit costs the cube of the number of inputs."""
_SHRINKAGES = 4.0 ** np.arange(-4, 5)
_RIDGES = 3.0 ** np.arange(-6, 10)
_CONSTANT = 100.0
"""The input that carries the shared intercept. It is large, so that the ridge hardly acts on it."""


class RandomIntercepts(NamedTuple):
    weights: np.ndarray
    """(1 + inputs, 1): the shared intercept, and then the slopes."""
    shrinkage: float
    """The variance of the noise over that of the tasks' intercepts."""


def fit_random_intercepts(tasks: Tasks) -> RandomIntercepts:
    """The most probable weights, under the ridge and shrinkage with the highest evidence."""
    distinct, places, counts = np.unique(tasks.rows, return_inverse=True, return_counts=True)
    x = np.c_[np.full(len(distinct), _CONSTANT), tasks.pool[distinct]]
    rows_of_tasks = csr_array((np.ones(len(places)), places, tasks.starts), (len(tasks), len(x)))
    sums_x, sums_y = rows_of_tasks @ x, np.bincount(tasks.task, tasks.y)
    xx, xy, yy = (x.T * counts) @ x, x.T @ np.bincount(places, tasks.y), tasks.y @ tasks.y

    best, least = RandomIntercepts(np.zeros((x.shape[1], 1), np.float32), 1.0), np.inf
    for shrinkage in _SHRINKAGES:
        # Integrating out a task's intercept takes this share of its sums away.
        shares = 1 / (tasks.sizes + shrinkage)
        values, axes = np.linalg.eigh(xx - (sums_x.T * shares) @ sums_x)
        pulls = axes.T @ (xy - sums_x.T @ (shares * sums_y))
        ridged = np.maximum(values, 0) + _RIDGES[:, None]
        squares = yy - shares @ sums_y**2 - (pulls**2 / ridged).sum(1)
        # Minus twice the log evidence, at the best variance of the noise, for each ridge.
        surprise = len(tasks.y) * np.log(np.maximum(squares, 1e-9 * yy + 1e-300))
        surprise += np.log1p(tasks.sizes / shrinkage).sum()
        surprise += np.log(ridged / _RIDGES[:, None]).sum(1)
        if surprise.min() < least:
            least = surprise.min()
            weights = axes @ (pulls / ridged[surprise.argmin()])
            weights[0] *= _CONSTANT
            best = RandomIntercepts(weights[:, None].astype(np.float32), float(shrinkage))
    return best


def quick_linear_model(tasks: Tasks, labels: int) -> RidgeModel:
    """Shared slopes and an intercept for each task, for any target, with no search for settings."""
    blank = RidgeModel.blank(tasks.pool.shape[1], tasks.classes)
    if tasks.classes or not labels or tasks.pool.shape[1] > MOST_INPUTS:
        weights, shrinkage = PooledRows.of(tasks).fit(10.0), 6.0
    else:
        weights, shrinkage = fit_random_intercepts(tasks)
    return replace(blank, mean=weights, scales=np.array([0, 0, shrinkage**-0.5], np.float32))
