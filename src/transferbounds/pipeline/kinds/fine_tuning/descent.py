"""Trains one small network for each of many tasks at once."""

from collections.abc import Iterator, Sequence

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
    activation: str,
    rates: Sequence[float],
    held: Sequence[Weights | None],
    stops: Sequence[int],
    batch: int,
) -> Iterator[list[Weights]]:
    """Adam on each task's logistic loss; yields the weights after each number of steps in `stops`.

    x is (tasks, labels, width) and y is (tasks, labels). A layer has its rate, and may have a mask
    in `held` of weights that must not move. Nothing returns to the host between stops.
    """
    weights = [
        (weight.expand(len(x), -1, -1).clone(), bias.expand(len(x), -1, -1).clone())
        for weight, bias in start
    ]
    distinct = list(dict.fromkeys(rates))
    rated = [(part, rate) for pair, rate in zip(weights, rates, strict=True) for part in pair]
    optimiser = FusedAdam([[part for part, own in rated if own == rate] for rate in distinct])
    parts = -(-y.shape[1] // batch)
    batches = [(x[:, i::parts].contiguous(), -y[:, i::parts, None]) for i in range(parts)]
    for step in range(max(stops) + 1):
        if step:
            inputs, flipped = batches[step % parts]
            with torch.enable_grad():
                softplus(flipped * forward(inputs, layers, weights, activation)).sum().backward()
            for pair, masks in zip(weights, held, strict=True):
                for part, mask in zip(pair, masks or (), strict=False):
                    part.grad.masked_fill_(mask, 0)  # type: ignore[union-attr]
            optimiser.step(distinct)
        if step in stops:
            yield weights
