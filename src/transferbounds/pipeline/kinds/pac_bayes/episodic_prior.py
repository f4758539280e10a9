"""Learns a prior over features from the source tasks, which no certificate then counts."""

from torch import Tensor
from torch.nn.functional import softplus

from transferbounds.core.job import Job, Model
from transferbounds.numerics.layout import initial_weights, layout_of
from transferbounds.pipeline.kinds.pac_bayes.episodes import EpisodicLearner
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
