"""Estimates how long a slow core takes for each layer, so that a job can ask a cluster for time.

The estimates are generous on purpose. They need only the architecture, and no data or torch.
"""

from math import ceil
from typing import NamedTuple

from transferbounds.numerics.architecture import Network

_SECONDS_PER_ACTIVATION = 1e-8
_SECONDS_PER_PRODUCT = 5e-11
_SECONDS_PER_UPDATED_WEIGHT = 1e-8


class LayerCost(NamedTuple):
    """The seconds that one layer takes.

    Attributes:
        sample: To pass one sample forwards. With the backward pass it takes three times as long.
        update: To change one task's weights by one step of the optimiser.
    """

    sample: float
    update: float


def _cost(units: int, weights: int, positions: float = 1) -> LayerCost:
    """The cost of a layer that is applied at this many positions of its input."""
    at_one_position = _SECONDS_PER_ACTIVATION * units + _SECONDS_PER_PRODUCT * weights
    return LayerCost(positions * at_one_position, _SECONDS_PER_UPDATED_WEIGHT * weights)


def layer_costs(network: Network, inputs: int) -> list[LayerCost]:
    """The cost of each layer of `network`, for samples with this many features or pixels."""
    costs = []
    pixels, channels = inputs, 1
    for units in network.channels:
        # A 3×3 convolution keeps a quarter of the pixels. Only max pooling computes them all first.
        positions = pixels if network.max_pooling else pixels / 4
        costs.append(_cost(units, 9 * channels * units, positions))
        pixels, channels = ceil(pixels / 4), units
    fan_in = pixels * channels
    for units in (*network.hidden, 1):
        costs.append(_cost(units, fan_in * units))
        fan_in = units
    return costs
