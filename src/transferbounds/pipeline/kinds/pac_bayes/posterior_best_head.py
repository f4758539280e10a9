"""Estimates R(Q), the risk of the best head under shared weights drawn from the posterior."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from transferbounds.core.job import Job
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.exact_heads import MAX_WIDTH, fit_heads
from transferbounds.numerics.layout import Layout, layout_of
from transferbounds.pipeline.kinds.pac_bayes.gibbs import GibbsNetwork
from transferbounds.pipeline.kinds.pac_bayes.posterior_training import Means
from transferbounds.pipeline.kinds.pac_bayes.replicated import (
    generator_of,
    groups,
    minimise,
    samples_of,
    stacked,
    window,
)
from transferbounds.pipeline.kinds.pac_bayes.specs.posteriors import PosteriorBestHead

_STARTS = 32
_SEARCH_BATCH = 64


def _stored(job: Job[PosteriorBestHead], replicates: range, name: str) -> Tensor:
    return stacked([job.model.arrays[replicate][name] for replicate in replicates], job.device)


def _drawn(job: Job[PosteriorBestHead], layout: Layout, replicates: range, tasks: int) -> Means:
    """An independent draw of the shared weights for every task, with the others at zero."""
    rngs = [job.rng("bias", replicate) for replicate in replicates]
    layers = []
    for index, layer in enumerate(layout.layers):
        shape = (tasks, *layer.shared.shape)
        weights = stacked(
            [rng.normal(0, job.model.meta["deviation"], shape) for rng in rngs], job.device
        )
        if layer.shared.any():
            weights += _stored(job, replicates, f"shared.{index}")[:, None]
        layers.append(weights * torch.tensor(layer.shared, device=job.device))
    return Means.split(layout, layers, tasks)


def _keep_better(
    network: GibbsNetwork, best: Means, other: Means, x: Tensor, y: Tensor, least: Tensor
) -> Tensor:
    """Copies into `best` each head of `other` with a loss below `least`, and returns the least."""
    losses = network.fixed_loss(other.layers(), x, y).mean(-1)
    better = (losses < least)[..., None, None]
    for index, weights in other.specific.items():
        best.specific[index] = torch.where(better, weights, best.specific[index])
    return torch.minimum(losses, least)


def _search(
    job: Job[PosteriorBestHead],
    network: GibbsNetwork,
    best: Means,
    replicates: range,
    x: Tensor,
    y: Tensor,
) -> None:
    """Puts a good head for each task into `best`.

    It starts from the best of some source tasks' heads, and descends on the loss under noise that
    shrinks step by step.
    """
    heads = {index: _stored(job, replicates, f"specific.{index}") for index in best.specific}
    least = torch.full_like(y[..., 0], torch.inf)
    for task in range(min(_STARTS, job.model.meta["tasks"])):
        start = {index: weights[:, task, None] for index, weights in heads.items()}
        least = _keep_better(network, best, replace(best, specific=start), x, y, least)
    moving = replace(best, specific={index: w.clone() for index, w in best.specific.items()})
    generator, steps = generator_of(job, "search", replicates[0]), job.spec.steps

    def value(step: int) -> Tensor:
        smoothed = replace(network, noise=network.noise * 0.25 ** (step / steps))
        taken = window(step, _SEARCH_BATCH, y.shape[-1], x.device)
        losses = smoothed.training_loss(moving.layers(), x[:, :, taken], y[:, :, taken], generator)
        return losses.mean((1, 2))

    minimise(list(moving.specific.values()), value, steps, 0.3 * network.noise)
    _keep_better(network, best, moving, x, y, least)


def _risks(job: Job[PosteriorBestHead]) -> Iterator[np.ndarray]:
    file, (labels,) = job.tasks("truth"), job.spec.labels
    layout = layout_of(Network(**job.model.meta["network"]), file.meta)
    network = GibbsNetwork(layout.activation, job.model.meta["deviation"], file.meta.get("clip"))
    output = layout.layers[-1]
    signs = layout.activation == "sign" and len(layout.layers) > 1 and network.clip is None
    enumerable = signs and output.fan_in <= MAX_WIDTH and not output.shared.any()
    for replicates in groups(job, file):
        x, y = samples_of(file, replicates, job.device)
        support = x[:, :, :labels], y[:, :, :labels]
        means = _drawn(job, layout, replicates, y.shape[1])
        if len(means.specific) > (1 if enumerable else 0):
            _search(job, network, means, replicates, *support)
        layers = [weights.double() for weights in means.layers()]
        if enumerable:
            features = network.features(layers[:-1], support[0].double())
            heads, _ = fit_heads(features.cpu().numpy(), support[1].cpu().numpy())
            layers[-1] = torch.tensor(heads[..., None], device=job.device)
        losses = network.fixed_loss(layers, x[:, :, labels:].double(), y[:, :, labels:].double())
        yield losses.mean(-1).cpu().numpy()


def run(job: Job[PosteriorBestHead]) -> pd.DataFrame:
    risks = np.concatenate(list(_risks(job)))
    replicate, task = np.indices(risks.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "replicate": replicate,
            "role": "truth",
            "task": task,
            "labels": job.spec.labels[0],
            "quantity": "best_head_risk",
            "value": risks.ravel(),
            "count": job.spec.queries,
        }
    )
