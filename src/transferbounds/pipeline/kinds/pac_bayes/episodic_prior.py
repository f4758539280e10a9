"""A dense feature map with Gaussian weights, trained through a ridge head fitted in each episode.

The source tasks train its prior, so no certificate counts them.

`means` holds a tensor (replicates, fan_in + 1, units) for each layer, with the bias in the last
row. Inputs are (replicates, tasks, samples, inputs) and labels, ±1, (replicates, tasks, samples).
A head is fitted on the first `labels` samples, and scored on those after the first `support`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus

from transferbounds.core.job import Job, Model
from transferbounds.numerics.layout import initial_weights, layout_of
from transferbounds.pipeline.kinds.pac_bayes.gibbs import GibbsNetwork
from transferbounds.pipeline.kinds.pac_bayes.replicated import (
    fit_groups,
    generator_of,
    minimise,
    samples_of,
    stacked,
    window,
)
from transferbounds.pipeline.kinds.pac_bayes.specs.episodic import EpisodicPrior

# Ridge scores are near ±1, where the plain logistic loss is still far from 0.
_SHARPNESS = 4


@dataclass(frozen=True)
class EpisodicLearner:
    activation: str
    deviation: float
    ridge: float

    def draw(self, means: Sequence[Tensor], count: int, generator: torch.Generator) -> list[Tensor]:
        """`count` networks a replicate, in layers (replicates, count, inputs + 1, units)."""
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


def run(job: Job[EpisodicPrior]) -> Model:
    spec, file = job.spec, job.tasks("source")
    layout = layout_of(spec.network, file.meta)
    learner = EpisodicLearner(layout.activation, spec.deviation, spec.ridge)

    def fit(replicates: range) -> dict[str, Tensor]:
        x, y = samples_of(file, replicates, job.device)
        starts = [initial_weights(layout, job.rng("weights", each))[:-1] for each in replicates]
        means = [stacked(layer, job.device) for layer in zip(*starts, strict=True)]
        generator = generator_of(job, "training", replicates[0])

        def loss(step: int) -> Tensor:
            taken = window(step, spec.batch, y.shape[1], x.device)
            layers = learner.draw(means, len(taken), generator)
            margins = learner.margins(layers, x[:, taken], y[:, taken], spec.labels, spec.labels)
            return softplus(-_SHARPNESS * margins).mean((1, 2))

        curve = minimise(means, loss, spec.steps, spec.learning_rate)
        return {f"shared.{index}": mean for index, mean in enumerate(means)} | {"loss_curve": curve}

    meta = {"activation": layout.activation, "deviation": spec.deviation, "ridge": spec.ridge}
    return Model(fit_groups(job, fit), meta | {"layers": len(spec.network.hidden)})
