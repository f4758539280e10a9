"""Runs many networks at once in torch.

A layer is a weight (groups, fan_in, units) and a bias (groups, 1, units). Inputs are
(tasks, samples, width). With as many groups as tasks, each task has its own weights; with fewer,
consecutive tasks share a group.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d, max_pool2d

from transferbounds.numerics.layout import KERNEL, STRIDE, Layer

Weights = tuple[Tensor, Tensor]
# Up to this many units, a layer is too narrow to fill a CPU's vector registers.
_NARROW = 8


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
        1 if layer.max_pooling else STRIDE,
        1,
        1,
        groups,
    )
    if layer.max_pooling:
        maps = max_pool2d(maps, STRIDE, ceil_mode=True)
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


def _is_narrow(layer: Layer, own: Weights, head: Weights) -> bool:
    heads, _, outputs = head[0].shape
    return not layer.image and layer.units <= _NARROW and outputs == 1 and heads % len(own[0]) == 0


def laid_out(x: Tensor, layers: Sequence[Layer]) -> Tensor:
    """x (tasks, samples, width) in the order that `forward` reads quickest, for many passes.

    A narrow first layer multiplies by the transpose of x, which takes MKL up to ten times as long
    if x lies sample by sample.
    """
    if len(layers) == 2 and not layers[0].image and layers[0].units <= _NARROW:
        return x.permute(2, 0, 1).contiguous().permute(1, 2, 0)
    return x.contiguous()


def _output(hidden: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """The output unit on (groups, units, samples), which has the long axis innermost."""
    groups, units, _ = hidden.shape
    by_head = hidden.view(groups, units, len(weight) // groups, -1)
    sums = (by_head * weight.reshape(groups, -1, units).mT.contiguous()[..., None]).sum(1)
    return sums.reshape(len(weight), -1) + bias.flatten(1)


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
        if last_is_output and index == len(layers) - 2 and _is_narrow(layer, *weights[index:]):
            hidden = _activated(torch.baddbmm(bias.mT, weight.mT, x.mT), activation, sharpness)
            return _output(hidden, *weights[-1]).view(tasks, samples, 1)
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
