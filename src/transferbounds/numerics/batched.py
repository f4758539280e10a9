"""Runs many networks of one architecture at once, in torch.

Inputs are (tasks, samples, width). A layer's `Weights` are a weight (groups, fan_in, units) and a
bias (groups, 1, units), where a group is one version of the layer. With as many groups as tasks,
each task has its own weights. With fewer, consecutive tasks share a group.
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
    """A float32 copy of `values` on the device."""
    return torch.tensor(values, dtype=torch.float32, device=device)


def split(matrices: Tensor) -> Weights:
    """Splits stored matrices (groups, fan_in + 1, units) into copies of the weight and the bias."""
    return matrices[:, :-1].clone(), matrices[:, -1:].clone()


def joined(weights: Weights) -> np.ndarray:
    """Undoes `split`, and returns the matrices as a numpy array."""
    return torch.cat(weights, dim=1).detach().cpu().numpy()


def _convolved(x: Tensor, layer: Layer, weight: Tensor, bias: Tensor) -> Tensor:
    """Convolves x (groups, samples, width) to (groups, samples, outputs), both with channels last.

    The groups become the groups of one grouped convolution, so a single call does them all.
    """
    groups, samples, _ = x.shape
    images = x.reshape(groups, samples, *layer.image or (), -1).permute(1, 2, 3, 0, 4).flatten(3)
    kernels = weight.transpose(1, 2).reshape(groups * layer.units, KERNEL, KERNEL, -1)
    maps = conv2d(
        images.permute(0, 3, 1, 2),
        kernels.permute(0, 3, 1, 2),
        bias.flatten(),
        stride=1 if layer.max_pooling else STRIDE,
        padding=1,
        groups=groups,
    )
    if layer.max_pooling:
        maps = max_pool2d(maps, STRIDE, ceil_mode=True)
    return maps.unflatten(1, (groups, -1)).permute(1, 0, 3, 4, 2).reshape(groups, samples, -1)


def _activated(values: Tensor, activation: str, sharpness: float | None) -> Tensor:
    """Applies the activation.

    With a `sharpness`, tanh(sharpness · value) stands in for the sign.
    """
    if activation == "relu":
        return values.relu_()
    if activation == "tanh":
        return values.tanh()
    if sharpness is not None:
        return (sharpness * values).tanh()
    signs = (values >= 0).to(values.dtype) * 2 - 1
    if not values.requires_grad:
        return signs
    # The straight-through estimator: the values are true signs, and the gradient is that of tanh.
    soft = values.tanh()
    return signs + (soft - soft.detach())


def _takes_narrow_path(layer: Layer, weights: Weights, head: Weights) -> bool:
    """Whether the last hidden layer is so narrow that it is quicker with samples innermost."""
    groups = len(weights[0])
    heads, _, outputs = head[0].shape
    return not layer.image and layer.units <= _NARROW and outputs == 1 and heads % groups == 0


def in_fastest_order(x: Tensor, layers: Sequence[Layer]) -> Tensor:
    """The same x (tasks, samples, width), stored in the memory order that `forward` reads quickest.

    This pays off if x is used many times. A narrow first layer multiplies by the transpose of x,
    which takes MKL up to ten times as long if x is stored sample by sample.
    """
    if len(layers) == 2 and not layers[0].image and layers[0].units <= _NARROW:
        return x.permute(2, 0, 1).contiguous().permute(1, 2, 0)
    return x.contiguous()


def _narrow_output(hidden: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """The scores (heads, samples of each) of the heads, for `hidden` (groups, units, samples)."""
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
    """Passes x through a stack of layers.

    Args:
        x: The inputs (tasks, samples, width).
        layers: The shapes of the layers.
        weights: The weights of each layer.
        activation: "relu", "tanh" or "sign".
        last_is_output: Whether the last layer gives scores, to which no activation is applied.
        sharpness: If given, tanh(sharpness · value) stands in for the sign.

    Returns:
        The outputs (tasks, samples, units of the last layer).
    """
    tasks, samples, _ = x.shape
    for index, (layer, (weight, bias)) in enumerate(zip(layers, weights, strict=True)):
        x = x.reshape(len(weight), -1, x.shape[-1])
        is_last_hidden = last_is_output and index == len(layers) - 2
        if is_last_hidden and _takes_narrow_path(layer, (weight, bias), head=weights[-1]):
            hidden = _activated(torch.baddbmm(bias.mT, weight.mT, x.mT), activation, sharpness)
            return _narrow_output(hidden, *weights[-1]).view(tasks, samples, 1)
        x = _convolved(x, layer, weight, bias) if layer.image else _affine(x, weight, bias)
        if not (last_is_output and index == len(layers) - 1):
            x = _activated(x, activation, sharpness)
    return x.reshape(tasks, samples, -1)


def _affine(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """x·weight + bias in each group, for x (groups, samples, fan_in)."""
    if weight.shape[-1] == 1:
        # Batched products with one column are slow on a CPU.
        return (x * weight.transpose(1, 2)).sum(-1, keepdim=True) + bias
    return torch.baddbmm(bias, x, weight)


def mistakes(scores: Tensor, y: Tensor) -> Tensor:
    """True where the sign of the score differs from the label. A score of 0 predicts +1."""
    return (scores >= 0) != (y > 0)
