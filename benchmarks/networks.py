"""Batched training against the same arithmetic in a torch loop over tasks."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear, softplus

from benchmarks.timing import Row, at_least, side_by_side
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.batched import split, tensor
from transferbounds.numerics.layout import initial_weights, layout_of
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation
from transferbounds.pipeline.kinds.fine_tuning.descent import descend
from transferbounds.pipeline.kinds.fine_tuning.joint import Block, JointTrainer
from transferbounds.pipeline.kinds.fine_tuning.specs import JointSchedule
from transferbounds.pipeline.kinds.tasks.datasets import built_in


def _parameters(matrices: Sequence[np.ndarray]) -> list[Tensor]:
    parts = (part for matrix in matrices for part in (matrix[:-1].T.copy(), matrix[-1]))
    return [torch.tensor(part, requires_grad=True) for part in parts]


def _losses(parameters: Sequence[Tensor], x: Tensor, y: Tensor) -> Tensor:
    for index in range(0, len(parameters), 2):
        x = linear(x.relu() if index else x, *parameters[index : index + 2])
    return softplus(-y * x[:, 0])


def _joint(name: str, stored: Tensor, pool: np.ndarray | None, hidden: tuple[int, ...]) -> Row:
    rng, (tasks, samples) = np.random.default_rng(0), stored.shape[:2]
    x = stored if pool is None else tensor(pool, "cpu")[stored]
    y = tensor(rng.choice([-1, 1], (tasks, samples)), "cpu")
    layout = layout_of(Network(hidden=hidden), {"inputs": x.shape[-1]})
    start = initial_weights(layout, rng)
    # So many steps that the rate has not begun to fall.
    schedule = JointSchedule(steps=10**6, batch=y.numel(), head_learning_rate=0.01)
    trainer, block = JointTrainer(layout, [start], [tasks], schedule, pool, "cpu"), Block(stored, y)
    shared, heads = _parameters(start[:-1]), [_parameters([0 * start[-1]]) for _ in range(tasks)]
    everything = shared + [part for head in heads for part in head]
    optimiser = torch.optim.AdamW(everything, 0.01, weight_decay=schedule.weight_decay, fused=True)
    losses = []

    def looped() -> None:
        optimiser.zero_grad()
        each = [_losses(shared + head, x[i], y[i]).mean() for i, head in enumerate(heads)]
        loss = torch.stack(each).mean()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())

    peer, ours = side_by_side(
        lambda: [looped() for _ in range(4)],
        lambda: [trainer.step(block) for _ in range(4)],
        rounds=5,
    )
    gap = float(np.abs(trainer.losses[: trainer.done, 0].numpy() - losses).max())
    detail = f"{250 * ours:.1f} ms against {250 * peer:.0f} ms; 20 losses agree to {gap:.0e}"
    return at_least(
        f"A joint training step, 256 tasks ({name})", peer / ours, 20, detail, gap < 1e-3
    )


def _fine_tuning(tasks: int = 500, labels: int = 20, steps: int = 20) -> Row:
    rng = np.random.default_rng(0)
    layout = layout_of(Network(hidden=(64, 16)), {"inputs": 64})
    start = initial_weights(layout, rng)
    x = tensor(rng.standard_normal((tasks, labels, 64)), "cpu")
    y = tensor(rng.choice([-1, 1], (tasks, labels)), "cpu")
    found = {}

    def looped() -> None:
        heads = []
        for task in range(tasks):
            parameters = _parameters(start)
            optimiser = torch.optim.Adam(parameters, 0.003, fused=True)
            for _ in range(steps):
                optimiser.zero_grad()
                _losses(parameters, x[task], y[task]).sum().backward()
                optimiser.step()
            heads.append(parameters[-2].detach()[0])
        found["peer"] = torch.stack(heads)

    def batched() -> None:
        first = [split(tensor(matrix[None], "cpu")) for matrix in start]
        size = Adaptation(layout, start, "cpu", moving=0, batch=labels).chunk(labels)
        fits = (
            next(
                descend(
                    *chunk, layout.layers, first, "relu", [0.003] * 3, [None] * 3, [steps], labels
                )
            )
            for chunk in zip(x.split(size), y.split(size), strict=True)
        )
        found["ours"] = torch.cat([weights[-1][0].detach()[..., 0] for weights in fits])

    peer, ours = side_by_side(looped, batched)
    gap = float((found["peer"] - found["ours"]).abs().mean())
    detail = f"{ours:.2f} s against {peer:.1f} s; mean difference of the heads' weights {gap:.0e}"
    work = f"Full fine-tuning of {tasks} networks (64-64-16-1, {labels} labels)"
    return at_least(work, peer / ours, 10, detail, gap < 1e-4)


def measure() -> Iterator[Row]:
    rng = np.random.default_rng(1)
    pool = built_in("digits").x[::2]
    rows = torch.tensor(rng.integers(len(pool), size=(256, 100)))
    yield _joint("100 digits each, 64-64-16-1", rows, pool, (64, 16))
    yield _joint(
        "100 fresh samples each, 16-4-1", tensor(rng.normal(size=(256, 100, 16)), "cpu"), None, (4,)
    )
    yield _fine_tuning()
