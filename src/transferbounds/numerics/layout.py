"""The shapes of a network's weights, and which of them the tasks share. It does not import torch.

A layer's weights are stored as one matrix (fan_in + 1, units), with the bias in the last row.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, prod
from typing import Any

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.numerics.architecture import Network

KERNEL, STRIDE = 3, 2


@dataclass(frozen=True)
class Layer:
    """The shape of one dense or convolutional layer."""

    shared: np.ndarray
    """Booleans in the shape of the layer's matrix: true where all tasks share the weight."""
    image: tuple[int, int] | None = None
    """For a convolution, the height and width of its input, whose channels come last."""
    max_pooling: bool = False

    @property
    def fan_in(self) -> int:
        """The number of values that one unit reads, without its bias."""
        return int(self.shared.shape[0]) - 1

    @property
    def units(self) -> int:
        """The number of units, or of channels in a convolution."""
        return int(self.shared.shape[1])

    @property
    def positions(self) -> tuple[int, int]:
        """The height and width of a convolution's output, or (1, 1) for a dense layer."""
        height, width = self.image or (1, 1)
        return ceil(height / STRIDE), ceil(width / STRIDE)

    @property
    def outputs(self) -> int:
        """The number of values that the layer returns for one sample."""
        return self.units * self.positions[0] * self.positions[1]

    @property
    def inputs(self) -> int:
        """The number of values that the layer takes for one sample."""
        return self.fan_in // KERNEL**2 * prod(self.image) if self.image else self.fan_in

    @property
    def unpooled_outputs(self) -> int:
        """The number of values that the layer computes for one sample, before any pooling."""
        return self.units * prod(self.image) if self.image and self.max_pooling else self.outputs


def forward_values(layers: Sequence[Layer]) -> int:
    """A generous count of the values that one sample needs in a forward pass through these layers.

    Each layer copies its inputs, and copies its outputs into another order. Max pooling also keeps
    64-bit indices. A backward pass doubles the count.
    """
    return max(1, sum(2 * layer.inputs + 3 * layer.unpooled_outputs for layer in layers))


@dataclass(frozen=True)
class Layout:
    """A network's layers for inputs of a known size, and the activation of its hidden units."""

    layers: tuple[Layer, ...]
    activation: str

    @property
    def shared_weights(self) -> int:
        """The number of weights that all tasks share, which Galanti et al. call I."""
        return sum(int(layer.shared.sum()) for layer in self.layers)

    @property
    def head_weights(self) -> int:
        """The number of weights that each task has for itself, which Galanti et al. call J."""
        return sum(layer.shared.size for layer in self.layers) - self.shared_weights

    @property
    def trunk(self) -> int:
        """How many of the first layers are wholly shared."""
        partly = (i for i, layer in enumerate(self.layers) if not layer.shared.all())
        return next(partly, len(self.layers))

    @property
    def whole_layers(self) -> bool:
        """Whether no single weight outside the trunk is shared, as the VC bounds assume."""
        return not any(layer.shared.any() for layer in self.layers[self.trunk :])

    def metadata(self) -> dict[str, Any]:
        """The network's sizes, as entries for a source's `meta`, where bounds read them."""
        return {
            "shared_weights": self.shared_weights,
            "head_weights": self.head_weights,
            "shared_layers": self.trunk,
            "whole_layers": self.whole_layers,
            "activation": self.activation,
        }


def layout_of(network: Network, meta: Mapping[str, Any]) -> Layout:
    """The layers of `network` for a factory's inputs.

    Args:
        network: The architecture.
        meta: The factory's `meta`. It gives the number of `inputs`, and for convolutions the height
            and width of an `image`.

    Raises:
        InputError: If `meta` lacks one of those, or a shared edge starts at no input.
    """
    if "inputs" not in meta:
        raise InputError("A network needs the number of `inputs` in the factory's meta. Add it.")
    if network.channels and not meta.get("image"):
        raise InputError("Convolutions need images, which this factory lacks. Remove `channels`.")
    layers: list[Layer] = []
    for units in network.channels:
        height, width = layers[-1].positions if layers else meta["image"]
        channels = layers[-1].units if layers else 1
        shared = np.full((KERNEL * KERNEL * channels + 1, units), len(layers) < network.trunk)
        layers.append(Layer(shared, (height, width), network.max_pooling))
    for units in (*network.hidden, 1):
        fan_in = layers[-1].outputs if layers else meta["inputs"]
        layers.append(Layer(np.full((fan_in + 1, units), len(layers) < network.trunk)))
    for index, start, unit in network.shared_edges:
        if start > layers[index].fan_in:
            raise InputError(
                f"shared_edges: layer {index} has inputs 0 to {layers[index].fan_in}, the last "
                f"being the bias, and no input {start}. Change that edge."
            )
        layers[index].shared[start, unit] = True
    return Layout(tuple(layers), network.activation)


def initial_weights(layout: Layout, rng: np.random.Generator) -> list[np.ndarray]:
    """A random matrix for each layer: Gaussian weights that keep the inputs' scale, and no bias."""
    gain = 2.0 if layout.activation == "relu" else 1.0
    weights = []
    for layer in layout.layers:
        matrix = rng.standard_normal(layer.shared.shape) * np.sqrt(gain / layer.fan_in)
        matrix[-1] = 0
        weights.append(matrix.astype(np.float32))
    return weights


def activate(values: np.ndarray, activation: str) -> np.ndarray:
    """Applies "relu", "tanh" or "sign" to each value. The sign of 0 is +1."""
    if activation == "sign":
        return (values >= 0).astype(values.dtype) * 2 - 1
    return np.maximum(values, 0) if activation == "relu" else np.tanh(values)


def dense_features(x: np.ndarray, weights: Sequence[np.ndarray], activation: str) -> np.ndarray:
    """Passes x (..., inputs) through dense hidden layers, given as one matrix for each layer."""
    for matrix in weights:
        x = activate(x @ matrix[..., :-1, :] + matrix[..., -1:, :], activation)
    return x
