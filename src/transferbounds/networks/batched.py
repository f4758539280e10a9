"""Runs many networks at once in torch.

A layer is a weight (groups, fan_in, units) and a bias (groups, 1, units). Inputs are
(tasks, samples, width). With as many groups as tasks, each task has its own weights; with fewer,
consecutive tasks share a group.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d

from transferbounds.networks.layout import KERNEL, STRIDE, Layer

Weights = tuple[Tensor, Tensor]


def tensor(values: np.ndarray, device: str) -> Tensor:
    return torch.tensor(values, dtype=torch.float32, device=device)


def split(matrices: Tensor) -> Weights:
    """Copies of the weight and the bias in (groups, fan_in + 1, units)."""
    return matrices[:, :-1].clone(), matrices[:, -1:].clone()


def joined(weights: Weights) -> np.ndarray:
    return torch.cat(weights, dim=1).detach().cpu().numpy()


def _convolved(x: Tensor, layer: Layer, weight: Tensor, bias: Tensor) -> Tensor:
    """x (groups, samples, width) to (groups, samples, outputs), both with channels last."""
    groups, samples, _ = x.shape
    images = x.reshape(groups, samples, *layer.image or (), -1).permute(1, 2, 3, 0, 4).flatten(3)
    kernels = weight.transpose(1, 2).reshape(groups * layer.units, KERNEL, KERNEL, -1)
    maps = conv2d(
        images.permute(0, 3, 1, 2),
        kernels.permute(0, 3, 1, 2),
        bias.flatten(),
        STRIDE,
        1,
        1,
        groups,
    )
    return maps.unflatten(1, (groups, -1)).permute(1, 0, 3, 4, 2).reshape(groups, samples, -1)


def _activated(values: Tensor, activation: str, sharpness: float | None) -> Tensor:
    if activation == "relu":
        return values.relu_()
    if activation == "tanh":
        return values.tanh()
    if sharpness is not None:
        return (sharpness * values).tanh()
    signs = (values >= 0).to(values.dtype) * 2 - 1
    if not values.requires_grad:
        return signs
    # True signs forwards, and the gradient of tanh backwards.
    soft = values.tanh()
    return signs + (soft - soft.detach())


def forward(
    x: Tensor,
    layers: Sequence[Layer],
    weights: Sequence[Weights],
    activation: str,
    *,
    last_is_output: bool = True,
    sharpness: float | None = None,
) -> Tensor:
    """(tasks, samples, units of the last layer). With a `sharpness`, tanh stands in for sign."""
    tasks, samples, _ = x.shape
    for index, (layer, (weight, bias)) in enumerate(zip(layers, weights, strict=True)):
        x = x.reshape(len(weight), -1, x.shape[-1])
        x = _convolved(x, layer, weight, bias) if layer.image else affine(x, weight, bias)
        if not (last_is_output and index == len(layers) - 1):
            x = _activated(x, activation, sharpness)
    return x.reshape(tasks, samples, -1)


def affine(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    if weight.shape[-1] == 1:
        # Batched products with one column are slow on a CPU.
        return (x * weight.transpose(1, 2)).sum(-1, keepdim=True) + bias
    return torch.baddbmm(bias, x, weight)


def mistakes(scores: Tensor, y: Tensor) -> Tensor:
    """Where the predicted sign differs from the label; a score of 0 predicts +1."""
    return (scores >= 0) != (y > 0)
