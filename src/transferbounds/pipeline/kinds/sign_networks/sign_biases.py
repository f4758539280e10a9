"""Minimising over one shared layer of sign units, with an exact head for each task.

A bias is an array (width, inputs + 1), intercept last. Inputs are a finite set x
(points, inputs), and a task is its label mass (points,), as in `exact_heads`.
"""

from itertools import combinations_with_replacement
from math import comb

import numpy as np
from numpy.typing import NDArray

from transferbounds.numerics.exact_heads import all_heads, best_heads, pattern_index, patterns
from transferbounds.pipeline.kinds.sign_networks.dichotomies import (
    all_units,
    cover_count,
    with_intercept,
)

MAX_LISTED = 20_000


def every_bias(x: NDArray, width: int) -> NDArray | None:
    """(biases, width, inputs + 1), or None if there are more than `MAX_LISTED`.

    Every real weight matrix acts on x as one of these does, up to the order and the signs of its
    units, which the heads absorb.
    """
    points, inputs = x.shape
    if comb(cover_count(points, inputs) // 2 + width - 1, width) > MAX_LISTED:
        return None
    units = all_units(x)
    return units[np.array(list(combinations_with_replacement(range(len(units)), width)))]


def pattern_mass(biases: NDArray, x: NDArray, mass: NDArray) -> NDArray:
    """(biases, 2^width, tasks): each task's mass, gathered by the features that a bias gives."""
    count, width, _ = biases.shape
    cells = pattern_index(with_intercept(x) @ biases.transpose(0, 2, 1))
    members = cells[:, None] == np.arange(2**width)[:, None]
    return (members.reshape(-1, len(x)) @ mass.T).reshape(count, 2**width, -1)


def mean_errors(
    biases: NDArray, x: NDArray, mass: NDArray, deciding: NDArray | None = None
) -> NDArray:
    """(biases,): the error of the best head, averaged over the tasks of `mass` (tasks, points).

    With `deciding`, each head is instead the best for that mass, and is scored on `mass`.
    """
    _, outputs = all_heads(biases.shape[1])
    half = outputs[: len(outputs) // 2]
    step = max(1, 2**17 // (len(mass) * len(half) + outputs.shape[1] * len(x)))
    agreements = []
    for start in range(0, len(biases), step):
        chunk = biases[start : start + step]
        agreement = half @ pattern_mass(chunk, x, mass)
        if deciding is None:
            agreements.append(np.abs(agreement).max(axis=1).mean(axis=1))
        else:
            votes = half @ pattern_mass(chunk, x, deciding)
            best = np.abs(votes).argmax(axis=1)[:, None]
            chosen = np.take_along_axis(np.where(votes < 0, -agreement, agreement), best, axis=1)
            agreements.append(chosen.mean(axis=(1, 2)))
    return np.maximum(1 - np.concatenate(agreements), 0) / 2


def descend(starts: NDArray, x: NDArray, mass: NDArray, weights: NDArray, steps: int) -> NDArray:
    """From each start, a candidate for the least weighted sum of the tasks' best-head errors.

    Each sign is softened to a coin that hardens step by step, and Adam descends with the heads
    refitted exactly. A negative task weight seeks a high error. This proves nothing: score the
    candidates with `mean_errors`.
    """
    count, width, _ = starts.shape
    lifted, mass = with_intercept(x).astype(np.float32), mass.astype(np.float32)
    signs, outputs = patterns(width).astype(np.float32), all_heads(width)[1].astype(np.float32)
    weighted = mass * weights.astype(np.float32)[:, None]
    biases = starts.astype(np.float32)
    first, second = np.zeros_like(biases), np.zeros((count, width, 1), np.float32)
    schedule = np.geomspace([1.5, 0.3], [50, 0.005], steps).tolist()
    for step, (sharpness, rate) in enumerate(schedule, start=1):
        biases /= np.linalg.norm(biases, axis=-1, keepdims=True)
        soft = np.tanh(sharpness * (biases @ lifted.T))
        chance = ((1 + signs[:, :, None] * soft[:, None]) / 2).prod(axis=2)
        gathered = (chance.reshape(-1, len(x)) @ mass.T).reshape(count, 2**width, -1)
        heads = outputs[best_heads(gathered.transpose(0, 2, 1))[0]].transpose(0, 2, 1)
        reward = chance * (heads.reshape(-1, len(mass)) @ weighted).reshape(chance.shape)
        # A pattern's log chance has the slope (sign − soft) in its unit's scaled input.
        slope = (signs.T @ reward - soft * reward.sum(axis=1, keepdims=True)) @ lifted
        slope -= biases * (slope * biases).sum(axis=-1, keepdims=True)
        first = 0.7 * first + 0.3 * slope
        second = 0.9 * second + 0.1 * (slope**2).sum(axis=-1, keepdims=True)
        biases += rate * first / (np.sqrt(second / (1 - 0.9**step)) + 1e-12)
    return biases
