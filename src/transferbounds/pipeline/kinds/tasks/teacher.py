"""Tasks from a teacher network. `latent` holds all of a task's weights, layer after layer."""

from collections.abc import Sequence

import numpy as np

from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.numerics.layout import Layout, activate, dense_features, layout_of
from transferbounds.pipeline.kinds.tasks.specs.binary import Teacher

_PROBES = 256


def gaussian_weights(layout: Layout, rng: np.random.Generator) -> list[np.ndarray]:
    """Weights of variance 1 / fan_in, and no bias."""
    weights = [
        rng.standard_normal(layer.shared.shape) / layer.fan_in**0.5 for layer in layout.layers
    ]
    for matrix in weights:
        matrix[-1] = 0
    return weights


def teacher_scores(x: np.ndarray, weights: Sequence[np.ndarray], activation: str) -> np.ndarray:
    features = dense_features(x, weights[:-1], activation)
    return np.asarray(features @ weights[-1][:-1, 0] + weights[-1][-1, 0])


def run(job: Job[Teacher]) -> TaskSampler:
    spec = job.spec
    layout = layout_of(spec.network, {"inputs": spec.inputs})
    teacher = gaussian_weights(layout, job.rng("teacher"))
    own_share = np.sqrt(1 - spec.relatedness**2)

    def inputs(rng: np.random.Generator, count: int) -> np.ndarray:
        x = rng.standard_normal((count, spec.inputs), dtype=np.float32)
        return x if spec.input_law == "gaussian" else activate(x, "sign")

    probes = inputs(job.rng("probes"), _PROBES)

    def task_weights(rng: np.random.Generator) -> list[np.ndarray]:
        weights = [
            np.where(layer.shared, spec.relatedness * common + own_share * own, own)
            for layer, common, own in zip(
                layout.layers, teacher, gaussian_weights(layout, rng), strict=True
            )
        ]
        if layout.activation == "relu":
            # Its features are never negative, so without a bias most tasks would have one class.
            weights[-1][-1] -= np.median(teacher_scores(probes, weights, "relu"))
        return weights

    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        weights = task_weights(rng)
        count = job.size.support + job.size.queries
        x = inputs(rng, count)
        y = activate(teacher_scores(x, weights, layout.activation), "sign")
        if spec.noise:
            y[job.rng("noise", job.role, replicate, task).random(count) < spec.noise] *= -1
        return Task(y=y, x=x, latent=np.concatenate([matrix.ravel() for matrix in weights]))

    meta = {
        "inputs": spec.inputs,
        "input_law": spec.input_law,
        "noise": spec.noise,
        "one_population": True,
        # Odd units without biases make both labels equally likely; ReLU tasks are centred above.
        "trivial": 0.5,
        "teacher": {"network": spec.network.model_dump(mode="json"), "weights": teacher},
    }
    return TaskSampler(draw, meta)
