"""The network that ProtoNet, ANIL and MAML train: from a row to a unit vector."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from transferbounds.core.errors import InputError
from transferbounds.learners.episodic.own_network import own_network
from transferbounds.learners.episodic.settings import MOST_WEIGHTS, OwnNetwork

_EMBEDDING = 128
# The last feature map is averaged down to this side, so that larger images add no weights.
_SIDE = 4


class Layers(NamedTuple):
    # Of one row: (width,), or (channels, height, width).
    shape: tuple[int, ...]
    channels: tuple[int, ...]
    hidden: tuple[int, ...]


def _dense(*units: int) -> list[nn.Module]:
    if sum(a * b for a, b in pairwise(units)) > MOST_WEIGHTS:
        raise InputError(
            f"Dense layers of {', '.join(map(str, units))} units pass the limit of "
            f"{MOST_WEIGHTS:,} weights. Use fewer hidden units or features."
        )
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(units):
        layers += [nn.Linear(inputs, outputs), nn.ReLU()]
    return layers[:-1]


def _convolutional(layers: Layers, batch_norm: bool) -> nn.Sequential:
    first, *sides = layers.shape
    parts: list[nn.Module] = []
    for index, (a, b) in enumerate(pairwise((first, *layers.channels)), 1):
        parts.append(nn.Conv2d(a, b, 3, padding=1, bias=False))
        if index < len(layers.channels):
            # Pooling first leaves a quarter of the values to normalise.
            parts.append(nn.MaxPool2d(2, ceil_mode=True))
            sides = [math.ceil(side / 2) for side in sides]
        parts += [nn.BatchNorm2d(b) if batch_norm else nn.GroupNorm(1, b), nn.ReLU()]
    height, width = (min(side, _SIDE) for side in sides)
    if max(sides) > _SIDE:
        parts.append(nn.AdaptiveAvgPool2d((height, width)))
    flat = layers.channels[-1] * height * width
    return nn.Sequential(*parts, nn.Flatten(), *_dense(flat, *layers.hidden, _EMBEDDING))


class _Residual(nn.Module):
    """Adds a network's output to standardised features, so that training starts from those."""

    def __init__(self, width: int, hidden: tuple[int, ...]) -> None:
        super().__init__()
        self.centre, self.spread = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))
        self.change = nn.Sequential(*_dense(width, *hidden, width))

    def start(self, x: np.ndarray, is_image: bool) -> None:
        # Pixels share one scale. Scaled one by one, those that hardly vary would blow up.
        spread = np.full(x.shape[1], x.std()) if is_image else x.std(axis=0, dtype=np.float64)
        self.centre.copy_(torch.from_numpy(x.mean(axis=0, dtype=np.float64)))
        self.spread.copy_(torch.from_numpy(np.where(spread > 0, spread, 1)))
        for weights in self.change[-1].parameters():
            weights.zero_()

    def forward(self, x: Tensor) -> Tensor:
        x = (x.flatten(1) - self.centre) / self.spread
        return x + self.change(x)


class Backbone(nn.Module):
    def __init__(self, layers: Layers, own: OwnNetwork | None, batch_norm: bool) -> None:
        super().__init__()
        self.layers, self.is_own = layers, own is not None
        if own:
            self.body = own_network(own, layers.shape)
        elif layers.channels:
            self.body = _convolutional(layers, batch_norm)
            if batch_norm:
                # Twice as quick on a CPU. Torch 2.6 cannot normalise groups of it under vmap.
                self.body.to(memory_format=torch.channels_last)
        else:
            self.body = _Residual(math.prod(layers.shape), layers.hidden)

    @torch.no_grad()
    def start(self, x: np.ndarray, rng: np.random.Generator) -> None:
        """Draws the weights, for these training rows. A user's network keeps its own."""
        if self.is_own:
            return
        for layer in self.body.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d):
                limit = layer.weight[0].numel() ** -0.5
                for weights in layer.parameters():
                    weights.copy_(torch.from_numpy(rng.uniform(-limit, limit, weights.shape)))
        if isinstance(self.body, _Residual):
            self.body.start(x, len(self.layers.shape) > 1)

    def forward(self, x: Tensor) -> Tensor:
        """From (rows, inputs) to (rows, width)."""
        return functional.normalize(self.body(x.reshape(-1, *self.layers.shape)).flatten(1), dim=1)
