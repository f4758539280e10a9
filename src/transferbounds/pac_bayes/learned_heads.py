"""The fixed rule that learns a new task's head from that task's rows alone.

A bound for a new task is about a rule, so the heads of joint training cannot stand in for it: each
of them has seen the other tasks through the shared weights. Here a task's result depends on the
network, the scales that the bound pays for, its own rows and its own noise, and on nothing else.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from transferbounds.numerics.adam import FusedAdam
from transferbounds.pac_bayes.heads import (
    block_errors,
    block_features,
    class_scores,
    cross_entropies,
    split_offsets,
)
from transferbounds.pac_bayes.network import Network, differentiable
from transferbounds.pac_bayes.posterior import Gaussian, OffsetScales
from transferbounds.pac_bayes.task_data import Block, TaskData

_STEPS = 50
_LEARNING_RATE = 0.1
# Heads drawn for each task to estimate its part of the bound. Any number gives a valid bound.
_DRAWS = 8


@dataclass(frozen=True)
class HeadRule:
    """Learns a Gaussian over each task's offsets, beginning at their prior."""

    network: Network
    weights: Tensor
    """The shared weights; or for one block of tasks, a row of them for each task."""
    scales: OffsetScales
    kl_weight: float = 2.0
    """The rule minimises the summed cross-entropy plus this many times the KL. An error falls about
    a third as fast as the cross-entropy, and our bound divides the KL by about 1.5 times the rows.
    """

    def learn(self, data: TaskData, block: Block, generator: torch.Generator) -> Gaussian:
        """The posteriors (tasks, size) of a block of tasks of one size."""
        device, x = self.weights.device, data.x[block.rows]
        size = data.classes * self.network.width
        size += 0 if self.scales.weights is None else self.weights.shape[-1]
        offsets = Gaussian.standard((len(x), size), device)
        support_y, query_y = block.y.to(device).tensor_split([data.labels], dim=1)
        with torch.no_grad():
            features = block_features(self.network, self.weights, x)
        # Adam scales each number alone, so learning tasks side by side does not couple them.
        optimiser = FusedAdam([offsets.tensors()])
        with differentiable(self.network.module):
            for step in range(_STEPS):
                noise = torch.randn(offsets.mean.shape, generator=generator).to(device)
                moved, own = split_offsets(offsets.at(noise), self.scales, self.network.width)
                if own is not None:
                    features = block_features(self.network, self.weights, x, own)
                scores = class_scores(features, support_y, data.classes, moved)
                cross_entropies(self.scales.sharpness * scores, query_y).sum().backward()
                offsets.add_kl_gradient(self.kl_weight / query_y.shape[1])
                optimiser.step([_LEARNING_RATE * (1 - step / _STEPS)])
        return Gaussian(offsets.mean.detach(), offsets.log_deviation.detach())

    @torch.no_grad()
    def drawn_heads(
        self, data: TaskData, block: Block, generator: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        """The training error and ln(dq/dπ) of heads drawn from the rule, both (tasks, draws)."""
        offsets, x = self.learn(data, block, generator), data.x[block.rows]
        features = block_features(self.network, self.weights, x)
        errors, log_ratios = [], []
        for _ in range(_DRAWS):
            drawn, log_ratio = offsets.draw(generator)
            moved, own = split_offsets(drawn.float(), self.scales, self.network.width)
            if own is not None:
                features = block_features(self.network, self.weights, x, own)
            errors.append(block_errors(features, block, data, moved))
            log_ratios.append(log_ratio.cpu())
        return torch.stack(errors, dim=1), torch.stack(log_ratios, dim=1)
