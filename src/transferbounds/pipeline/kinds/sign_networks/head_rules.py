"""Post-transfer rules with exact heads, and the training error of many biases under them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from transferbounds.numerics.exact_heads import label_mass
from transferbounds.pipeline.kinds.sign_networks.sign_biases import mean_errors


class Training(NamedTuple):
    """Label masses (tasks, points): the one that heads are scored on, and the one they fit."""

    mass: NDArray
    deciding: NDArray | None

    def errors(self, biases: NDArray, x: NDArray) -> NDArray:
        """ε_S(B, r) of each bias."""
        return mean_errors(biases, x, self.mass, self.deciding)


def training(rule: str, rows: NDArray, y: NDArray, points: int) -> Training:
    """For a `head_rule` of `c_erm`, from point numbers and labels, both (tasks, samples)."""
    mass = label_mass(rows, y, points)
    if rule == "pooled":
        return Training(mass.mean(axis=0, keepdims=True), None)
    if rule == "erm":
        return Training(mass, None)
    # One mistake in the first half outweighs the whole second half, which so only breaks ties.
    samples = y.shape[1]
    importance = np.where(np.arange(samples) < (samples + 1) // 2, samples, 1)
    return Training(mass, label_mass(rows, y * importance, points))
