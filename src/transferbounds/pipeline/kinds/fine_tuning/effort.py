"""Generous guesses at how long a slow core takes over a network, for a cluster's requests."""

from typing import NamedTuple

from transferbounds.numerics.architecture import Network


class Effort(NamedTuple):
    """Of one layer, in seconds."""

    # To pass one sample forwards. With the way back it is three times that.
    sample: float
    # To move one task's weights by one step.
    update: float


def efforts(network: Network, inputs: int) -> list[Effort]:
    found, pixels, fan_in = [], inputs, 1 if network.channels else inputs
    for index, units in enumerate((*network.channels, *network.hidden, 1)):
        if index < len(network.channels):
            places, weights = pixels / (1 if network.max_pooling else 4), 9 * fan_in * units
            pixels = -(-pixels // 4)
            fan_in = units * (pixels if index == len(network.channels) - 1 else 1)
        else:
            places, weights, fan_in = 1, fan_in * units, units
        found.append(Effort(places * (1e-8 * units + 5e-11 * weights), 1e-8 * weights))
    return found
