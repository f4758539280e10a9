"""The shapes of a network's weights, and which of them are shared. Needs numpy alone.

A layer's weights are one matrix (fan_in + 1, units), with the bias in its last row.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.numerics.architecture import Network

KERNEL, STRIDE = 3, 2


@dataclass(frozen=True)
class Layer:
    # Boolean, of the shape of the weights: true where all tasks share the weight.
    shared: np.ndarray
    # The (height, width) of its input if it is a convolution; channels come last.
    image: tuple[int, int] | None = None
    max_pooling: bool = False

    @property
    def fan_in(self) -> int:
        return int(self.shared.shape[0]) - 1

    @property
    def units(self) -> int:
        return int(self.shared.shape[1])

    @property
    def positions(self) -> tuple[int, int]:
        """Where a convolution is applied; (1, 1) for a dense layer."""
        height, width = self.image or (1, 1)
        return -(-height // STRIDE), -(-width // STRIDE)

    @property
    def outputs(self) -> int:
        return self.units * self.positions[0] * self.positions[1]

    @property
    def inputs(self) -> int:
        return self.fan_in // KERNEL**2 * prod(self.image) if self.image else self.fan_in

    @property
    def sums(self) -> int:
        """The outputs before pooling."""
        return self.units * prod(self.image) if self.image and self.max_pooling else self.outputs


def passing_values(layers: Sequence[Layer]) -> int:
    """A generous count of the values that a sample makes in a pass forwards; backwards doubles it.

    Each layer copies its inputs, and its sums into another order. Pooling keeps long indices.
    """
    return max(1, sum(2 * layer.inputs + 3 * layer.sums for layer in layers))


@dataclass(frozen=True)
class Layout:
    layers: tuple[Layer, ...]
    activation: str

    @property
    def shared_weights(self) -> int:
        """The papers' I."""
        return sum(int(layer.shared.sum()) for layer in self.layers)

    @property
    def head_weights(self) -> int:
        """The papers' J."""
        return sum(layer.shared.size for layer in self.layers) - self.shared_weights

    @property
    def trunk(self) -> int:
        """How many of the first layers are wholly shared."""
        partly = (i for i, layer in enumerate(self.layers) if not layer.shared.all())
        return next(partly, len(self.layers))

    @property
    def whole_layers(self) -> bool:
        """Whether nothing but the trunk is shared, as the VC bounds assume."""
        return not any(layer.shared.any() for layer in self.layers[self.trunk :])

    def facts(self) -> dict[str, Any]:
        """For a source's metadata."""
        return {
            "shared_weights": self.shared_weights,
            "head_weights": self.head_weights,
            "shared_layers": self.trunk,
            "whole_layers": self.whole_layers,
            "activation": self.activation,
        }


def layout_of(network: Network, meta: Mapping[str, Any]) -> Layout:
    """For the inputs that a factory's `meta` describes: `inputs`, and `image` for convolutions."""
    if "inputs" not in meta:
        raise InputError("A network needs the number of `inputs` in the factory's meta. Add it.")
    if network.channels and not meta.get("image"):
        raise InputError("Convolutions need images, which this factory lacks. Remove `channels`.")
    shared = network.trunk
    layers: list[Layer] = []
    image, channels, width = meta.get("image"), 1, meta["inputs"]
    for index, units in enumerate((*network.channels, *network.hidden, 1)):
        if index < len(network.channels):
            shape = (KERNEL * KERNEL * channels + 1, units)
            sides = image[0], image[1]  # type: ignore[index]
            layers.append(Layer(np.full(shape, index < shared), sides, network.max_pooling))
        else:
            layers.append(Layer(np.full((width + 1, units), index < shared)))
        image, channels, width = layers[-1].positions, units, layers[-1].outputs
    for index, start, unit in network.shared_edges:
        if start > layers[index].fan_in:
            raise InputError(
                f"shared_edges: layer {index} has inputs 0 to {layers[index].fan_in}, the last "
                f"being the bias, and no input {start}. Change that edge."
            )
        layers[index].shared[start, unit] = True
    return Layout(tuple(layers), network.activation)


def initial_weights(layout: Layout, rng: np.random.Generator) -> list[np.ndarray]:
    """Gaussian weights that keep the scale of their inputs, and zero biases."""
    gain = 2.0 if layout.activation == "relu" else 1.0
    weights = []
    for layer in layout.layers:
        matrix = rng.standard_normal(layer.shared.shape) * np.sqrt(gain / layer.fan_in)
        matrix[-1] = 0
        weights.append(matrix.astype(np.float32))
    return weights


def activate(values: np.ndarray, activation: str) -> np.ndarray:
    if activation == "sign":
        return (values >= 0).astype(values.dtype) * 2 - 1
    return np.maximum(values, 0) if activation == "relu" else np.tanh(values)


def dense_features(x: np.ndarray, weights: Sequence[np.ndarray], activation: str) -> np.ndarray:
    """The outputs of dense hidden layers, for x (..., inputs)."""
    for matrix in weights:
        x = activate(x @ matrix[..., :-1, :] + matrix[..., -1:, :], activation)
    return x
