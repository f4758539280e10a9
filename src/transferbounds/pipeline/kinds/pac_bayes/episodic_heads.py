"""Ridge heads on new tasks: on the prior's mean features, and under a posterior trained from it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from transferbounds.core.job import Job
from transferbounds.pac_bayes.objectives import pac_bayes_kl
from transferbounds.pipeline.kinds.pac_bayes.episodic_prior import EpisodicLearner
from transferbounds.pipeline.kinds.pac_bayes.replicated import (
    generator_of,
    groups,
    minimise,
    samples_of,
    stacked,
    window,
)
from transferbounds.pipeline.kinds.pac_bayes.specs.episodic import (
    EpisodicPosterior,
    EpisodicTarget,
    RidgeHead,
)

# A sigmoid of this slope in the margin stands for the 0-1 loss while training.
_SHARPNESS = 6
_SCORED_AT_ONCE = 1 << 12


def _prior(job: Job[EpisodicTarget], replicates: range) -> tuple[EpisodicLearner, list[Tensor]]:
    meta, arrays = job.model.meta, job.model.arrays
    means = [
        stacked([arrays[replicate][f"shared.{index}"] for replicate in replicates], job.device)
        for index in range(meta["layers"])
    ]
    return EpisodicLearner(meta["activation"], meta["deviation"], meta["ridge"]), means


def _mistakes(
    job: Job[EpisodicTarget],
    learner: EpisodicLearner,
    networks: Callable[[int], Sequence[Tensor]],
    samples: tuple[Tensor, Tensor],
    labels: int,
) -> np.ndarray:
    """Which queries are answered wrongly, (replicates, tasks, queries), computed in float64.

    `networks(count)` gives the layers for the next `count` tasks.
    """
    size = max(1, _SCORED_AT_ONCE // samples[1][:, 0].numel())
    parts = []
    for x, y in zip(*(part.split(size, dim=1) for part in samples), strict=True):
        layers = [weights.double() for weights in networks(y.shape[1])]
        margins = learner.margins(layers, x.double(), y.double(), labels, max(job.spec.labels))
        parts.append(~(margins > 0))
    return torch.cat(parts, dim=1).cpu().numpy()


def _rows(
    replicates: range, role: str, labels: int, quantity: str, values: np.ndarray, count: object
) -> pd.DataFrame:
    """A row of measurements for each of `values` (replicates, tasks)."""
    index, task = np.indices(values.shape).reshape(2, -1)
    columns = {"role": role, "task": task, "labels": labels, "quantity": quantity}
    return pd.DataFrame(
        {"replicate": replicates[0] + index, **columns, "value": values.ravel(), "count": count}
    )


def _risks(
    job: Job[EpisodicTarget],
    replicates: range,
    role: str,
    labels: int,
    quantity: str,
    wrong: np.ndarray,
) -> Iterator[pd.DataFrame]:
    """Each task's error. Truth tasks of a pool also get that on rows outside their support."""
    yield _rows(replicates, role, labels, quantity, wrong.mean(-1), job.spec.queries)
    if role == "truth" and job.tasks(role).pool is not None:
        rows = np.stack([job.tasks(role).replicate(replicate).stored for replicate in replicates])
        unseen = (rows[..., max(job.spec.labels) :, None] != rows[..., None, :labels]).all(-1)
        counts = unseen.sum(-1)
        errors = (wrong & unseen).sum(-1) / np.maximum(1, counts)
        frame = _rows(replicates, role, labels, f"{quantity}_unseen", errors, counts.ravel())
        yield frame[frame["count"] > 0]


def _groups(job: Job[EpisodicTarget]) -> list[range]:
    """Groups of replicates that are small enough for the role with the most samples."""
    return max((list(groups(job, job.tasks(role))) for role in job.roles), key=len)


def ridge_head(job: Job[RidgeHead]) -> pd.DataFrame:
    def frames(replicates: range) -> Iterator[pd.DataFrame]:
        learner, means = _prior(job, replicates)
        for role in job.roles:
            samples = samples_of(job.tasks(role), replicates, job.device)
            for labels in job.spec.labels:
                wrong = _mistakes(
                    job, learner, lambda _: [m[:, None] for m in means], samples, labels
                )
                yield from _risks(job, replicates, role, labels, "risk", wrong)

    return pd.concat(
        [frame for group in _groups(job) for frame in frames(group)], ignore_index=True
    )


def _trained(
    job: Job[EpisodicPosterior], replicates: range, x: Tensor, y: Tensor, labels: int
) -> list[Tensor]:
    spec, tasks = job.spec, y.shape[1]
    learner, prior = _prior(job, replicates)
    means = [mean.clone() for mean in prior]
    generator = generator_of(job, "posterior", replicates[0], labels)

    def bound(step: int) -> Tensor:
        taken = window(step, spec.batch, tasks, x.device)
        layers = learner.draw(means, len(taken), generator)
        margins = learner.margins(layers, x[:, taken], y[:, taken], labels, max(spec.labels))
        error = torch.sigmoid(-_SHARPNESS * margins).mean((1, 2))
        return pac_bayes_kl(error, learner.kl(means, prior), tasks, spec.delta)

    minimise(means, bound, spec.steps, spec.learning_rate * learner.deviation)
    return means


def posterior(job: Job[EpisodicPosterior]) -> pd.DataFrame:
    """In the rows of a certificate task, `count` is the number of networks drawn for it."""

    def frames(replicates: range) -> Iterator[pd.DataFrame]:
        learner, prior = _prior(job, replicates)
        samples = {role: samples_of(job.tasks(role), replicates, job.device) for role in job.roles}
        for labels in job.spec.labels:
            means = _trained(job, replicates, *samples["certificate"], labels)
            kl = learner.kl([m.double() for m in means], [m.double() for m in prior]).cpu().numpy()
            yield _rows(replicates, "certificate", labels, "kl", kl[:, None], 1)
            draw = partial(
                learner.draw, means, generator=generator_of(job, "final", replicates[0], labels)
            )
            passes = job.spec.passes
            total = sum(
                _mistakes(job, learner, draw, samples["certificate"], labels).mean(-1)
                for _ in range(passes)
            )
            yield _rows(
                replicates, "certificate", labels, "gibbs_risk", np.divide(total, passes), passes
            )
            if "truth" in samples:
                wrong = _mistakes(job, learner, draw, samples["truth"], labels)
                yield from _risks(job, replicates, "truth", labels, "gibbs_risk", wrong)

    return pd.concat(
        [frame for group in _groups(job) for frame in frames(group)], ignore_index=True
    )
