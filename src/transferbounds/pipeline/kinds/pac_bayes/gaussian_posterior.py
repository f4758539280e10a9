"""The randomized transferring rules of Galanti et al.: minimise Theorem 12 or Theorem 13."""

import math

from torch import Tensor

from transferbounds.core.job import Job, Model
from transferbounds.numerics.layout import layout_of
from transferbounds.pipeline.kinds.pac_bayes.gibbs import GibbsNetwork
from transferbounds.pipeline.kinds.pac_bayes.objectives import TransferObjective
from transferbounds.pipeline.kinds.pac_bayes.posterior_training import (
    initial_means,
    task_errors,
    train,
)
from transferbounds.pipeline.kinds.pac_bayes.replicated import fit_groups, generator_of, samples_of
from transferbounds.pipeline.kinds.pac_bayes.specs.posteriors import GaussianPosterior


def run(job: Job[GaussianPosterior]) -> Model:
    spec, file = job.spec, job.tasks("source")
    layout = layout_of(spec.network, file.meta)
    network = GibbsNetwork(layout.activation, spec.deviation, file.meta.get("clip"))
    tasks, samples = len(file.sizes(0)), file.block(0, 0).y.shape[1]
    objective = TransferObjective.of(
        spec,
        theorem=spec.theorem,
        tasks=tasks,
        samples=samples,
        shared_weights=layout.shared_weights,
        head_weights=layout.head_weights,
    )
    exact = network.is_exact([layer.units for layer in layout.layers[:-1]])
    passes = 0 if exact else math.ceil(spec.draws / (tasks * samples))

    def fit(replicates: range) -> dict[str, Tensor]:
        x, y = samples_of(file, replicates, job.device)
        rngs = [job.rng("weights", replicate) for replicate in replicates]
        means = initial_means(layout, rngs, tasks, spec.deviation, job.device)
        curve = train(
            network,
            means,
            objective,
            x,
            y,
            steps=spec.steps,
            batch=spec.batch,
            rate=spec.learning_rate,
            generator=generator_of(job, "training", replicates[0]),
        )
        errors = task_errors(
            network, means, x, y, passes, generator_of(job, "final", replicates[0])
        )
        head_kl, kl = means.divergences(errors, spec.deviation)
        return {
            **{f"shared.{index}": weights[:, 0] for index, weights in means.shared.items()},
            **{f"specific.{index}": weights for index, weights in means.specific.items()},
            "task_errors": errors,
            "head_kl": head_kl,
            "kl": kl,
            "loss_curve": curve,
        }

    meta = layout.metadata() | {
        "network": spec.network.model_dump(mode="json"),
        "deviation": spec.deviation,
        "gamma": objective.gamma,
        "tasks": tasks,
        "samples": samples,
        "binary": network.clip is None,
        "linear_head": layout.trunk >= len(layout.layers) - 1,
        # The number of independent draws behind `task_errors`, or 0 if those are exact.
        "draws": passes * tasks * samples,
        # For each unit: its number of weights, and how many of them are not shared.
        "unit_weights": [
            [len(column), int((~column).sum())]
            for layer in layout.layers
            for column in layer.shared.T
        ],
    }
    return Model(fit_groups(job, fit), meta)
