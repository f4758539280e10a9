"""Gaussian posteriors over shared and specific weights. Shapes are as in `gibbs.py`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from transferbounds.numerics.layout import Layout
from transferbounds.pipeline.kinds.pac_bayes.gibbs import GibbsNetwork
from transferbounds.pipeline.kinds.pac_bayes.objectives import TransferObjective
from transferbounds.pipeline.kinds.pac_bayes.replicated import minimise, stacked, window

# At zero weights the error has no gradient, so the KL is brought in over this share of the steps.
_WARM_UP = 0.3
_LEAST_SAMPLES = 4
_SCORED_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Means:
    """The means of the shared weights and of each task's own, by layer.

    A layer may have both. Each is then zero where `masks` gives the place to the other.
    """

    masks: Sequence[Tensor]
    shared: dict[int, Tensor]
    specific: dict[int, Tensor]

    @classmethod
    def split(cls, layout: Layout, layers: Sequence[Tensor], tasks: int) -> Self:
        masks = [torch.tensor(layer.shared, device=layers[0].device) for layer in layout.layers]
        shared, specific = {}, {}
        for index, (layer, mask, weights) in enumerate(
            zip(layout.layers, masks, layers, strict=True)
        ):
            if layer.shared.any():
                shared[index] = weights * mask
            if not layer.shared.all():
                specific[index] = (weights * ~mask).expand(-1, tasks, -1, -1).clone()
        return cls(masks, shared, specific)

    def layers(self, tasks: slice = slice(None)) -> list[Tensor]:
        own = {index: weights[:, tasks] for index, weights in self.specific.items()}
        layers = []
        for index, is_shared in enumerate(self.masks):
            if index in own and index in self.shared:
                layers.append(torch.where(is_shared, self.shared[index], own[index]))
            else:
                layers.append(own[index] if index in own else self.shared[index])
        return layers

    def divergences(self, like: Tensor, deviation: float) -> tuple[Tensor, Tensor]:
        """The KL of each head, shaped and typed as `like`, and that of the shared weights."""

        def total(parts: dict[int, Tensor], zero: Tensor) -> Tensor:
            squares = (part.to(zero.dtype).square().sum((-2, -1)) for part in parts.values())
            return sum(squares, zero) / (2 * deviation**2)

        zero = torch.zeros_like(like)
        return total(self.specific, zero), total(self.shared, zero[:, :1])[:, 0]


def initial_means(
    layout: Layout, rngs: Sequence[np.random.Generator], tasks: int, deviation: float, device: str
) -> Means:
    """A draw from the prior without biases, and with output weights that favour no task."""
    layers = []
    for layer in layout.layers:
        drawn = np.array([rng.normal(0, deviation, layer.shared.shape) for rng in rngs])
        drawn[:, -1] = 0
        if layer is layout.layers[-1]:
            drawn *= layer.shared
        layers.append(stacked(list(drawn), device)[:, None])
    return Means.split(layout, layers, tasks)


def train(
    network: GibbsNetwork,
    means: Means,
    objective: TransferObjective,
    x: Tensor,
    y: Tensor,
    *,
    steps: int,
    batch: int,
    rate: float,
    generator: torch.Generator,
) -> Tensor:
    """Moves `means` to minimise the bound. Every step has a few samples of every task."""
    samples_per_task = max(_LEAST_SAMPLES, batch // objective.tasks)

    def value(step: int) -> Tensor:
        taken = window(step, samples_per_task, objective.samples, x.device)
        errors = network.training_loss(
            means.layers(), x.index_select(2, taken), y.index_select(2, taken), generator
        ).mean(-1)
        head_kl, kl = means.divergences(errors, network.noise)
        weight = min(1.0, (step + 1) / (_WARM_UP * steps))
        return objective(errors, weight * head_kl, weight * kl)

    parameters = [*means.shared.values(), *means.specific.values()]
    return minimise(parameters, value, steps, rate * network.noise)


def task_errors(
    network: GibbsNetwork,
    means: Means,
    x: Tensor,
    y: Tensor,
    passes: int,
    generator: torch.Generator,
) -> Tensor:
    """Each task's Gibbs training error in float64: exact if `passes` is 0, and else sampled."""
    size = max(1, _SCORED_AT_ONCE // (len(y) * y.shape[2]))
    parts = []
    for first in range(0, y.shape[1], size):
        tasks = slice(first, first + size)
        given = (
            [w.double() for w in means.layers(tasks)],
            x[:, tasks].double(),
            y[:, tasks].double(),
        )
        if passes:
            losses = (network.sampled_loss(*given, generator).mean(-1) for _ in range(passes))
            parts.append(torch.stack(list(losses)).mean(0))
        else:
            parts.append(network.exact_loss(*given).mean(-1))
    return torch.cat(parts, dim=1)
