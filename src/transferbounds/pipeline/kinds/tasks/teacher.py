"""The factories `teacher` and `regression_teacher`: tasks labelled by a random network.

The seed draws one teacher network. Each task copies its shared weights and draws its other weights
afresh, so the tasks truly have a representation in common. A task's `latent` vector holds all its
weights, one layer after another.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.numerics.layout import Layout, activate, dense_features, layout_of
from transferbounds.pipeline.kinds.tasks.specs.binary import Teacher
from transferbounds.pipeline.kinds.tasks.specs.regression import RegressionTeacher

# A ReLU task is centred on this many inputs.
_CENTRING_INPUTS = 256
# The error of guessing in regression is estimated on this many tasks, of this many samples each.
_GUESSED_TASKS, _GUESSED_SAMPLES = 2000, 32


def _gaussian_weights(layout: Layout, rng: np.random.Generator) -> list[np.ndarray]:
    """For each layer, a matrix of weights with variance 1 / fan_in and biases of 0."""
    weights = [
        rng.standard_normal(layer.shared.shape) / layer.fan_in**0.5 for layer in layout.layers
    ]
    for matrix in weights:
        matrix[-1] = 0
    return weights


def _output(x: np.ndarray, weights: Sequence[np.ndarray], activation: str) -> np.ndarray:
    """The network's output (samples,) on x (samples, inputs)."""
    *hidden, head = weights
    features = dense_features(x, hidden, activation)
    return np.asarray(features @ head[:-1, 0] + head[-1, 0])


def binary_tasks(job: Job[Teacher]) -> TaskSampler:
    """Tasks whose label is the sign of the network's output, flipped with probability `noise`."""
    spec = job.spec
    layout = layout_of(spec.network, {"inputs": spec.inputs})
    teacher = _gaussian_weights(layout, job.rng("teacher"))
    # This keeps the variance of a weight the same at any relatedness.
    own_share = np.sqrt(1 - spec.relatedness**2)

    def draw_inputs(rng: np.random.Generator, count: int) -> np.ndarray:
        x = rng.standard_normal((count, spec.inputs), dtype=np.float32)
        return x if spec.input_law == "gaussian" else activate(x, "sign")

    centring_inputs = draw_inputs(job.rng("probes"), _CENTRING_INPUTS)

    def draw_weights(rng: np.random.Generator) -> list[np.ndarray]:
        fresh = _gaussian_weights(layout, rng)
        weights = [
            np.where(layer.shared, spec.relatedness * common + own_share * own, own)
            for layer, common, own in zip(layout.layers, teacher, fresh, strict=True)
        ]
        if layout.activation == "relu":
            # ReLU features are never negative, so without a bias most tasks would have one class.
            weights[-1][-1] -= np.median(_output(centring_inputs, weights, "relu"))
        return weights

    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        weights = draw_weights(rng)
        count = job.size.support + job.size.queries
        x = draw_inputs(rng, count)
        y = activate(_output(x, weights, layout.activation), "sign")
        if spec.noise:
            flipped = job.rng("noise", job.role, replicate, task).random(count) < spec.noise
            y[flipped] *= -1
        return Task(y=y, x=x, latent=np.concatenate([matrix.ravel() for matrix in weights]))

    meta = {
        "inputs": spec.inputs,
        "input_law": spec.input_law,
        "noise": spec.noise,
        "one_population": True,
        # Both labels are equally likely: tanh and sign are odd functions and have no bias here,
        # and ReLU tasks are centred above.
        "trivial": 0.5,
        "teacher": {"network": spec.network.model_dump(mode="json"), "weights": teacher},
    }
    return TaskSampler(draw, meta)


def regression_tasks(job: Job[RegressionTeacher]) -> TaskSampler:
    """The inputs and weights of `binary_tasks`, labelled by the output plus Gaussian noise."""
    spec = job.spec
    layout = layout_of(spec.network, {"inputs": spec.inputs})
    shapes = [layer.shared.shape for layer in layout.layers]
    layer_ends = np.cumsum([rows * units for rows, units in shapes])[:-1]

    def with_real_labels(task: Task, rng: np.random.Generator) -> Task:
        assert task.x is not None and task.latent is not None
        parts = np.split(task.latent, layer_ends)
        weights = [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]
        y = _output(task.x, weights, spec.network.activation)
        return replace(task, y=y + spec.noise * rng.standard_normal(len(y)))

    # In a binary task `noise` is the chance of a flip, which has no meaning here.
    noiseless = replace(job, spec=spec.model_copy(update={"noise": 0}))
    binary = binary_tasks(noiseless)

    def draw(replicate: int, task: int) -> Task:
        noise_rng = job.rng("noise", job.role, replicate, task)
        return with_real_labels(binary.draw(replicate, task), noise_rng)

    # The trivial guess is always 0. It is scored on replicate −1, which no study uses.
    size = job.size._replace(support=_GUESSED_SAMPLES, queries=0)
    guessed = binary_tasks(replace(noiseless, role="truth", size=size))
    rng = job.rng("guessing")
    y = np.array(
        [with_real_labels(guessed.draw(-1, task), rng).y for task in range(_GUESSED_TASKS)]
    )
    trivial = float(np.minimum(1, (y / spec.clip) ** 2).mean())
    meta = binary.meta | {"noise": spec.noise, "clip": spec.clip, "trivial": trivial}
    return TaskSampler(draw, meta)
