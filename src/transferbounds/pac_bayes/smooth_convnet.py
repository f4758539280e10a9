"""A small convolutional network for images, built so that it needs few nats.

A bound charges for every weight that the data must pin down. So each filter is a mix of a few
smooth patterns, there are no biases, and the last feature map goes straight to the class means.
These choices were tuned on MNIST.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

# Larger images are averaged down to about this side.
_SIDE = 14
_DEGREE = 2


def _smooth_patterns(size: int, spread: float) -> Tensor:
    """(patterns, size, size): orthonormal polynomials of low degree, under a Gaussian window."""
    places = (torch.arange(size) - (size - 1) / 2) / spread
    window = torch.exp(-places.square() / 2)
    powers = torch.stack([window * places**degree for degree in range(_DEGREE + 1)], dim=1)
    curves, triangle = torch.linalg.qr(powers)
    # The signs of a QR decomposition differ between libraries.
    curves = (curves * triangle.diagonal().sign()).T
    degrees = [(i, j) for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i)]
    return torch.stack([torch.outer(curves[i], curves[j]) for i, j in degrees])


class SmoothConv(nn.Module):
    """A convolution whose filters have six weights each, whatever their size."""

    patterns: Tensor

    def __init__(self, inputs: int, outputs: int, size: int, spread: float) -> None:
        super().__init__()
        self.size, self.spread = size, spread
        self.register_buffer("patterns", _smooth_patterns(size, spread))
        self.weight = nn.Parameter(torch.randn(outputs, inputs, len(self.patterns)))

    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight)
        self.patterns.copy_(_smooth_patterns(self.size, self.spread))

    def forward(self, x: Tensor) -> Tensor:
        filters = (self.weight @ self.patterns.flatten(1)).unflatten(-1, (self.size, self.size))
        # With so few channels, a CPU is faster when they are the last axis in memory.
        filters = filters.to(memory_format=torch.channels_last)
        return functional.conv2d(x, filters, padding=self.size // 2)


class SmoothConvNet(nn.Module):
    """From images (rows, colours, height, width) to a grid of features for each last channel.

    Each layer is a smooth convolution, its absolute value, and a normalisation of each image
    alone. The first and the last layer also pool.

    Args:
        channels: The number of filters in each layer.
        grid: The side of the grid that the last layer is pooled to.
        colours: The channels of an image.

    Example:
        >>> SmoothConvNet(channels=(6, 16))(torch.zeros(5, 1, 28, 28)).shape
        torch.Size([5, 256])
    """

    def __init__(
        self, channels: Sequence[int] = (6, 8, 10), grid: int = 4, colours: int = 1
    ) -> None:
        super().__init__()
        self.grid = grid
        self.first = SmoothConv(colours, channels[0], size=5, spread=0.9)
        self.later = nn.ModuleList(
            SmoothConv(inputs, outputs, size=3, spread=1.5)
            for inputs, outputs in pairwise(channels)
        )

    def forward(self, x: Tensor) -> Tensor:
        if (shrink := min(x.shape[-2:]) // _SIDE) > 1:
            x = functional.avg_pool2d(x, shrink)
        maps = self.first(x).abs()
        if min(maps.shape[-2:]) >= _SIDE:
            maps = functional.max_pool2d(maps, 2)
        for layer in self.later:
            maps = layer(functional.group_norm(maps, 1)).abs()
        return functional.group_norm(functional.adaptive_max_pool2d(maps, self.grid), 1).flatten(1)
