"""A dense feature map with Gaussian weights, trained through a ridge head fitted in each episode.

`means` holds a tensor (replicates, fan_in + 1, units) for each layer, with the bias in the last
row. Inputs are (replicates, tasks, samples, inputs) and labels, ±1, (replicates, tasks, samples).
A head is fitted on the first `labels` samples, and scored on those after the first `support`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from transferbounds.pipeline.kinds.pac_bayes.gibbs import GibbsNetwork


@dataclass(frozen=True)
class EpisodicLearner:
    activation: str
    deviation: float
    ridge: float

    def draw(self, means: Sequence[Tensor], count: int, generator: torch.Generator) -> list[Tensor]:
        """`count` independent networks to a replicate: (replicates, count, fan_in + 1, units)."""
        layers = []
        for mean in means:
            shape = (len(mean), count, *mean.shape[1:])
            normal = torch.randn(shape, generator=generator, device=mean.device)
            layers.append(mean[:, None] + self.deviation * normal)
        return layers

    def margins(
        self, layers: Sequence[Tensor], x: Tensor, y: Tensor, labels: int, support: int
    ) -> Tensor:
        """Label times score on each query, for the ridge head fitted on the support."""
        features = GibbsNetwork(self.activation).features(layers, x)
        features = torch.nn.functional.pad(features, (0, 1), value=1.0)
        features = features / features.square().sum(-1, keepdim=True).sqrt()
        seen, queries = features[..., :labels, :], features[..., support:, :]
        identity = torch.eye(features.shape[-1], dtype=x.dtype, device=x.device)
        # The ridge keeps this solvable, and the _ex form skips a check that waits for the device.
        head = torch.linalg.solve_ex(
            seen.mT @ seen + self.ridge * identity, seen.mT @ y[..., :labels, None]
        ).result
        return y[..., support:] * (queries @ head).squeeze(-1)

    def kl(self, means: Sequence[Tensor], prior: Sequence[Tensor]) -> Tensor:
        """KL(N(means, deviation²) ‖ N(prior, deviation²)) for each replicate."""
        squares = [(a - b).square().sum((-2, -1)) for a, b in zip(means, prior, strict=True)]
        return torch.stack(squares).sum(0) / (2 * self.deviation**2)
