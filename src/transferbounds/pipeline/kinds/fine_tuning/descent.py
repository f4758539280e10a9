"""Gradient descent on many small networks at once, one network for each task."""

from collections.abc import Iterator, Sequence
from math import ceil

import torch
from torch import Tensor
from torch.nn.functional import softplus

from transferbounds.numerics.adam import FusedAdam
from transferbounds.numerics.batched import Weights, forward
from transferbounds.numerics.layout import Layer


def descend(
    x: Tensor,
    y: Tensor,
    layers: Sequence[Layer],
    start: Sequence[Weights],
    *,
    activation: str,
    rates: Sequence[float],
    frozen: Sequence[Weights | None],
    stops: Sequence[int],
    batch: int,
) -> Iterator[list[Weights]]:
    """Runs Adam on each task's logistic loss. No value leaves the device between two stops.

    Args:
        x: The samples (tasks, labels, width).
        y: Their labels (tasks, labels), each −1 or +1.
        layers: The shapes of the layers.
        start: The starting weights of each layer, either common to the tasks or one set for each.
        activation: The function of the hidden units.
        rates: The learning rate of each layer.
        frozen: For each layer, Boolean masks of the weights that must not change, or None.
        stops: The numbers of steps after which the weights are yielded.
        batch: The most samples of a task in one step.

    Yields:
        The weights of every layer. They are the tensors in training, so use them before you ask for
        the next stop.
    """
    weights = [
        (weight.expand(len(x), -1, -1).clone(), bias.expand(len(x), -1, -1).clone())
        for weight, bias in start
    ]
    parameters_by_rate: dict[float, list[Tensor]] = {}
    for weight_and_bias, rate in zip(weights, rates, strict=True):
        parameters_by_rate.setdefault(rate, []).extend(weight_and_bias)
    optimiser = FusedAdam(list(parameters_by_rate.values()))
    count = ceil(y.shape[1] / batch)
    batches = [(x[:, i::count].contiguous(), -y[:, i::count, None]) for i in range(count)]
    if 0 in stops:
        yield weights
    for step in range(1, max(stops) + 1):
        inputs, minus_y = batches[step % count]
        with torch.enable_grad():
            softplus(minus_y * forward(inputs, layers, weights, activation)).sum().backward()
        _clear_frozen_gradients(weights, frozen)
        optimiser.step(list(parameters_by_rate))
        if step in stops:
            yield weights


def _clear_frozen_gradients(weights: Sequence[Weights], frozen: Sequence[Weights | None]) -> None:
    """Sets the gradient of every frozen weight to 0, so that Adam leaves it as it is."""
    for weight_and_bias, masks in zip(weights, frozen, strict=True):
        if masks is None:
            continue
        for parameter, mask in zip(weight_and_bias, masks, strict=True):
            assert parameter.grad is not None, "the loss was just differentiated"
            parameter.grad.masked_fill_(mask, 0)
