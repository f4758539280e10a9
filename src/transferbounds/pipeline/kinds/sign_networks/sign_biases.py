"""Scores and searches the possible shared layers of sign units, with an exact head for each task.

A layer, or *bias*, is an array (width, inputs + 1) with the intercepts last. The inputs are a
finite set x (points, inputs). A task is given by its *mass* (points,): the probability, or the
frequency in a sample, of each point with the label +1, minus that with −1.
"""

from itertools import combinations_with_replacement
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transferbounds.numerics.exact_heads import (
    all_heads,
    best_heads,
    label_mass,
    pattern_index,
    patterns,
)
from transferbounds.pipeline.kinds.sign_networks.dichotomies import (
    all_units,
    cover_count,
    with_intercept,
)

_MOST_LISTED = 20_000


def every_bias(x: NDArray, width: int) -> NDArray | None:
    """Every distinct layer on the points x, as (biases, width, inputs + 1); None if too many.

    Any real weight matrix acts on x as one of these does, up to the order and the signs of its
    units. Those make no difference, since a head can undo them.
    """
    points, inputs = x.shape
    if comb(cover_count(points, inputs) // 2 + width - 1, width) > _MOST_LISTED:
        return None
    units = all_units(x)
    return units[np.array(list(combinations_with_replacement(range(len(units)), width)))]


def pattern_mass(biases: NDArray, x: NDArray, mass: NDArray) -> NDArray:
    """Each task's mass on each pattern of features, under each layer: (biases, 2^width, tasks)."""
    count, width, _ = biases.shape
    cells = pattern_index(with_intercept(x) @ biases.transpose(0, 2, 1))
    members = cells[:, None] == np.arange(2**width)[:, None]
    return (members.reshape(-1, len(x)) @ mass.T).reshape(count, 2**width, -1)


def mean_errors(
    biases: NDArray, x: NDArray, mass: NDArray, fitting_mass: NDArray | None = None
) -> NDArray:
    """For each layer, the error of each task's best head, averaged over the tasks.

    Args:
        biases: The layers (biases, width, inputs + 1).
        x: The points (points, inputs).
        mass: The masses (tasks, points) on which the heads are scored.
        fitting_mass: The masses for which the heads are the best. By default that is `mass` too.

    Returns:
        The mean errors (biases,).
    """
    _, outputs = all_heads(biases.shape[1])
    # A head and its negation have opposite agreements, so only half of the heads are scored.
    half = outputs[: len(outputs) // 2]
    step = max(1, 2**17 // (len(mass) * len(half) + outputs.shape[1] * len(x)))
    agreements = []
    for start in range(0, len(biases), step):
        chunk = biases[start : start + step]
        agreement = half @ pattern_mass(chunk, x, mass)
        if fitting_mass is None:
            agreements.append(np.abs(agreement).max(axis=1).mean(axis=1))
        else:
            votes = half @ pattern_mass(chunk, x, fitting_mass)
            best = np.abs(votes).argmax(axis=1)[:, None]
            chosen = np.take_along_axis(np.where(votes < 0, -agreement, agreement), best, axis=1)
            agreements.append(chosen.mean(axis=(1, 2)))
    return np.maximum(1 - np.concatenate(agreements), 0) / 2


class TrainingSample(NamedTuple):
    """The source tasks' samples as masses (tasks, points), prepared for one rule of fitting heads.

    Attributes:
        mass: The masses on which the heads are scored.
        fitting_mass: The masses that the heads are fitted to, or None if those are the same.
    """

    mass: NDArray
    fitting_mass: NDArray | None

    def errors(self, biases: NDArray, x: NDArray) -> NDArray:
        """The mean training error (biases,) of each layer, which the paper writes ε_S(B, r)."""
        return mean_errors(biases, x, self.mass, self.fitting_mass)


def training_sample(rule: str, rows: NDArray, y: NDArray, points: int) -> TrainingSample:
    """Turns the source tasks' samples into masses.

    Args:
        rule: A `head_rule` of `c_erm`: "erm", "half_sample" or "pooled".
        rows: The number of each sample's point, as (tasks, samples).
        y: The labels (tasks, samples).
        points: The number of points.
    """
    mass = label_mass(rows, y, points)
    if rule == "pooled":
        return TrainingSample(mass.mean(axis=0, keepdims=True), None)
    if rule == "erm":
        return TrainingSample(mass, None)
    # One sample of the first half outweighs the whole second half, which thus only breaks ties.
    samples = y.shape[1]
    importance = np.where(np.arange(samples) < (samples + 1) // 2, samples, 1)
    return TrainingSample(mass, label_mass(rows, y * importance, points))


def descend(starts: NDArray, x: NDArray, mass: NDArray, weights: NDArray, steps: int) -> NDArray:
    """Searches for layers with a low weighted sum of the tasks' best-head errors.

    A sign has no gradient, so each unit is replaced by a random sign whose mean is a tanh. The tanh
    grows sharper with every step. Each step refits the heads exactly, and then moves the layer by
    Adam. The search proves nothing, so score its results with `mean_errors`.

    Args:
        starts: The layers (count, width, inputs + 1) to start from.
        x: The points (points, inputs).
        mass: The tasks' masses (tasks, points).
        weights: The weight (tasks,) of each task's error. With a negative one, a high error is
            sought.
        steps: The number of steps.

    Returns:
        The layer that each start led to, in the shape of `starts`.
    """
    count, width, _ = starts.shape
    lifted, mass = with_intercept(x).astype(np.float32), mass.astype(np.float32)
    signs, outputs = patterns(width).astype(np.float32), all_heads(width)[1].astype(np.float32)
    weighted = mass * weights.astype(np.float32)[:, None]
    biases = starts.astype(np.float32)
    first_moment, second_moment = np.zeros_like(biases), np.zeros((count, width, 1), np.float32)
    schedule = np.geomspace([1.5, 0.3], [50, 0.005], steps).tolist()
    for step, (sharpness, rate) in enumerate(schedule, start=1):
        biases /= np.linalg.norm(biases, axis=-1, keepdims=True)
        soft = np.tanh(sharpness * (biases @ lifted.T))
        # The probability (count, patterns, points) of each pattern of features at each point.
        chance = ((1 + signs[:, :, None] * soft[:, None]) / 2).prod(axis=2)
        gathered = (chance.reshape(-1, len(x)) @ mass.T).reshape(count, 2**width, -1)
        heads = outputs[best_heads(gathered.transpose(0, 2, 1))[0]].transpose(0, 2, 1)
        reward = chance * (heads.reshape(-1, len(mass)) @ weighted).reshape(chance.shape)
        # The log probability of a pattern has the slope (sign − soft) in a unit's scaled input.
        slope = (signs.T @ reward - soft * reward.sum(axis=1, keepdims=True)) @ lifted
        # A unit's length makes no difference, so only the part that turns it is kept.
        slope -= biases * (slope * biases).sum(axis=-1, keepdims=True)
        first_moment = 0.7 * first_moment + 0.3 * slope
        second_moment = 0.9 * second_moment + 0.1 * (slope**2).sum(axis=-1, keepdims=True)
        biases += rate * first_moment / (np.sqrt(second_moment / (1 - 0.9**step)) + 1e-12)
    return biases
