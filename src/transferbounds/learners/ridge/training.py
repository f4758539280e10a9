"""Learns shared weights from many tasks, solving for each task's head at every step."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from transferbounds.learners.ridge.heads import fit_heads, precisions
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Batch, Tasks

STEPS_IN_A_ROUND = (15, 40)
"""The fewest and the most steps in a round, which is otherwise one pass over the tasks."""
STEP_ROWS = 4096
"""About how many rows one step sees."""
TASK_ROWS = 128
"""The most of those that come from one task."""
RATE = 0.02


def gradients(
    model: RidgeModel, pool: np.ndarray, batch: Batch, classes: int, noise: float, marginal: bool
) -> tuple[dict[str, np.ndarray], float]:
    """The gradient of the batch's objective, and the variance of the noise that fits it best.

    The objective is the sum over tasks of the loss at the best head, its ridge included. If
    `marginal`, the head is integrated out instead, which gives the negative log evidence: exactly
    for numbers, and by Laplace's method, with the curvature held fixed, for classes.
    """
    distinct, places = np.unique(batch.rows, return_inverse=True)
    h = model.expand(pool[distinct])
    shared, features = (h @ model.mean)[places], (h @ model.loading)[places]
    present = batch.present[..., None].astype(h.dtype)
    heads = fit_heads(features, shared, batch.y, classes, batch.present, tolerance=0.5)
    predicted = likelihood.predictions(shared + features @ heads, classes)
    misses = (predicted - likelihood.targets(batch.y, classes)[0].astype(h.dtype)) * present
    fitted_noise = float(((misses**2).sum() + (heads**2).sum()) / present.sum())
    misses /= noise
    by_feature = misses @ heads.mT
    if marginal:
        weights = likelihood.curvature(predicted, classes) * present
        spreads = features[:, None] @ np.linalg.inv(precisions(features, weights))
        by_feature += (weights.mT[..., None] * spreads).sum(1)

    # This sparse matrix adds up the gradients of all entries that share a row of the pool.
    entries = np.ones(places.size, h.dtype), places.ravel(), np.arange(places.size + 1)
    gather = csc_array(entries, shape=(len(distinct), places.size))
    by_score, by_feature = (gather @ each.reshape(places.size, -1) for each in (misses, by_feature))
    found = {"mean": h.T @ by_score, "loading": h.T @ by_feature}
    if model.hidden.size:
        inputs = len(model.hidden)
        by_unit = by_score @ model.mean[inputs:].T + by_feature @ model.loading[inputs:].T
        found["hidden"] = h[:, :inputs].T @ (by_unit * (h[:, inputs:] > 0))
    return found, fitted_noise


def train(
    start: RidgeModel,
    tasks: Tasks,
    rng: np.random.Generator,
    *,
    decays: dict[str, float],
    marginal: bool,
) -> Iterator[RidgeModel]:
    """Runs Adam without end, and yields a running average of the weights after each round.

    `decays` names the weights to train, each with the precision of its zero-mean prior.
    """
    weights = {name: getattr(start, name).copy() for name in decays}
    average = {name: value.copy() for name, value in weights.items()}
    # Adam's running means of the gradient and of its square.
    first = {name: np.zeros_like(value) for name, value in weights.items()}
    second = {name: np.zeros_like(value) for name, value in weights.items()}
    rows = np.minimum(tasks.sizes, TASK_ROWS).mean()
    size = min(len(tasks), int(np.clip(STEP_ROWS / rows / tasks.outputs, 8, 128)))
    # Where a step sees little of the data, its gradient is noisy: take more and shorter ones.
    steps = int(np.clip(len(tasks) / size, *STEPS_IN_A_ROUND))
    rate = RATE * (STEPS_IN_A_ROUND[0] / steps) ** 0.7
    noise, step = 1.0, 0
    while True:
        step += 1
        batch = tasks.draw(rng.choice(len(tasks), size, replace=False), TASK_ROWS, rng)
        model = replace(start, **weights)
        found, fitted = gradients(model, tasks.pool, batch, tasks.classes, noise, marginal)
        if tasks.classes == 0:
            noise += max(0.1, 1 / step) * (max(fitted, 1e-4) - noise)
        for name, value in weights.items():
            gradient = found[name] * (len(tasks) / size) + decays[name] * value
            first[name] += 0.1 * (gradient - first[name])
            second[name] += 0.01 * (gradient**2 - second[name])
            spread = np.sqrt(second[name] / (1 - 0.99**step)) + 1e-6
            value -= rate * first[name] / (1 - 0.9**step) / spread
            average[name] += min(1, 5 / (step + 4)) * (value - average[name])
        if step % steps == 0:
            yield replace(start, **{name: value.copy() for name, value in average.items()})
