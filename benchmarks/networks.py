"""Times batched training against the same arithmetic in a plain torch loop over the tasks.

Each row also checks that the two ways agree, so that the speed is not bought with another result.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear, softplus

from benchmarks.timing import Row, at_least, side_by_side
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.batched import tensor
from transferbounds.numerics.layout import initial_weights, layout_of
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation, Hyperparameters
from transferbounds.pipeline.kinds.fine_tuning.joint import Block, JointTrainer
from transferbounds.pipeline.kinds.fine_tuning.specs import JointSchedule
from transferbounds.pipeline.kinds.tasks.datasets import built_in

# A joint row times this many steps in each of its rounds.
_TIMED_STEPS, _ROUNDS = 4, 5


def _parameters(matrices: Sequence[np.ndarray]) -> list[Tensor]:
    """The weight and the bias of each layer in turn, laid out as `torch.nn.Linear` has them."""
    parts = (part for matrix in matrices for part in (matrix[:-1].T.copy(), matrix[-1]))
    return [torch.tensor(part, requires_grad=True) for part in parts]


def _losses(parameters: Sequence[Tensor], x: Tensor, y: Tensor) -> Tensor:
    """The logistic loss of a plain ReLU network on each sample of one task."""
    for index in range(0, len(parameters), 2):
        weight, bias = parameters[index : index + 2]
        x = linear(x.relu() if index else x, weight, bias)
    return softplus(-y * x[:, 0])


def _joint_training(
    name: str, stored: Tensor, pool: np.ndarray | None, hidden: tuple[int, ...]
) -> Row:
    """Compares steps of joint training. `stored` holds the inputs, or their rows in `pool`."""
    rng = np.random.default_rng(0)
    tasks, samples = stored.shape[:2]
    x = stored if pool is None else tensor(pool, "cpu")[stored]
    y = tensor(rng.choice([-1, 1], (tasks, samples)), "cpu")
    layout = layout_of(Network(hidden=hidden), {"inputs": x.shape[-1]})
    start = initial_weights(layout, rng)
    # The schedule is so long that its learning rate stays constant, as the loop's does.
    schedule = JointSchedule(steps=10**6, batch=y.numel(), head_learning_rate=0.01)
    trainer = JointTrainer(layout, [start], [tasks], schedule, pool, "cpu")
    block = Block(stored, y)

    shared = _parameters(start[:-1])
    heads = [_parameters([np.zeros_like(start[-1])]) for _ in range(tasks)]
    everything = shared + [part for head in heads for part in head]
    optimiser = torch.optim.AdamW(everything, 0.01, weight_decay=schedule.weight_decay, fused=True)
    looped_losses = []

    def looped() -> None:
        for _ in range(_TIMED_STEPS):
            optimiser.zero_grad()
            by_task = [_losses(shared + head, x[i], y[i]).mean() for i, head in enumerate(heads)]
            loss = torch.stack(by_task).mean()
            loss.backward()
            optimiser.step()
            looped_losses.append(loss.item())

    def batched() -> None:
        for _ in range(_TIMED_STEPS):
            trainer.step(block)

    peer, ours = side_by_side(looped, batched, rounds=_ROUNDS)
    gap = float(np.abs(trainer.losses[: trainer.done, 0].numpy() - looped_losses).max())
    detail = (
        f"{1e3 * ours / _TIMED_STEPS:.1f} ms against {1e3 * peer / _TIMED_STEPS:.0f} ms; "
        f"{len(looped_losses)} losses agree to {gap:.0e}"
    )
    work = f"A joint training step, {tasks} tasks ({name})"
    return at_least(work, peer / ours, 20, detail, gap < 1e-3)


def _fine_tuning(tasks: int = 500, labels: int = 20, steps: int = 20) -> Row:
    """Compares full fine-tuning of one small network for each task."""
    rng = np.random.default_rng(0)
    layout = layout_of(Network(hidden=(64, 16)), {"inputs": 64})
    start = initial_weights(layout, rng)
    x = tensor(rng.standard_normal((tasks, labels, 64)), "cpu")
    y = tensor(rng.choice([-1, 1], (tasks, labels)), "cpu")
    rate, fitted_heads = 0.003, {}

    def looped() -> None:
        heads = []
        for task in range(tasks):
            parameters = _parameters(start)
            optimiser = torch.optim.Adam(parameters, rate, fused=True)
            for _ in range(steps):
                optimiser.zero_grad()
                _losses(parameters, x[task], y[task]).sum().backward()
                optimiser.step()
            heads.append(parameters[-2].detach()[0])
        fitted_heads["peer"] = torch.stack(heads)

    def batched() -> None:
        learner = Adaptation(
            layout, start, "cpu", first_trained_layer=0, head_learning_rate=rate, batch=labels
        )
        size, heads = learner.tasks_per_chunk(labels), []
        for chunk_x, chunk_y in zip(x.split(size), y.split(size), strict=True):
            (weights,) = learner.fit(chunk_x, chunk_y, Hyperparameters(None, rate), [steps])
            head_weight, _ = weights[-1]
            heads.append(head_weight.detach()[..., 0])
        fitted_heads["ours"] = torch.cat(heads)

    peer, ours = side_by_side(looped, batched)
    gap = float((fitted_heads["peer"] - fitted_heads["ours"]).abs().mean())
    detail = f"{ours:.2f} s against {peer:.1f} s; mean difference of the heads' weights {gap:.0e}"
    work = f"Full fine-tuning of {tasks} networks (64-64-16-1, {labels} labels)"
    return at_least(work, peer / ours, 10, detail, gap < 1e-4)


def measure() -> Iterator[Row]:
    """Joint training on a pool of images and on fresh samples, and then fine-tuning."""
    rng = np.random.default_rng(1)
    pool = built_in("digits").x[::2]
    rows = torch.tensor(rng.integers(len(pool), size=(256, 100)))
    yield _joint_training("100 digits each, 64-64-16-1", rows, pool, hidden=(64, 16))
    fresh = tensor(rng.normal(size=(256, 100, 16)), "cpu")
    yield _joint_training("100 fresh samples each, 16-4-1", fresh, pool=None, hidden=(4,))
    yield _fine_tuning()
