"""Joint ERM: shared weights and a head for each task, trained together on the logistic loss.

Replicates of a small problem train side by side. A large one streams, a block of tasks at a time.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, softplus

from transferbounds.core.errors import InputError
from transferbounds.core.job import TaskFile
from transferbounds.numerics.adam import FusedAdam
from transferbounds.numerics.batch_budget import fitting, room
from transferbounds.numerics.batched import (
    Weights,
    forward,
    joined,
    laid_out,
    mistakes,
    split,
    tensor,
)
from transferbounds.numerics.layout import Layout, passing_values
from transferbounds.pipeline.kinds.fine_tuning.specs import JointSchedule

# Sign units are tanh of growing sharpness for this share of the steps, and true signs after it.
_SOFT_SHARE = 0.7
_LAST_SHARPNESS = 8.0
_NOISE_STRIDE = 104_729


@dataclass(frozen=True)
class Block:
    """Tasks on the device, replicate by replicate along the first axis."""

    # (tasks, samples, inputs), or (tasks, samples) of rows of the pool.
    stored: Tensor
    y: Tensor


def load_block(file: TaskFile, replicates: Sequence[int], index: int, device: str) -> Block:
    parts = [file.block(replicate, index) for replicate in replicates]
    stored = torch.from_numpy(np.concatenate([part.stored for part in parts])).to(device)
    y = tensor(np.concatenate([part.y for part in parts]), device)
    return Block(stored.float() if file.pool is None else stored, y)


def _picked_scores(table: Tensor, head: Weights, rows: Tensor) -> Tensor:
    """Scores every row of `table` (replicates, rows, width) by every head, and picks each task's.

    For a small pool, one matrix product costs less than copying out each sample's features.
    """
    weight, bias = (part.reshape(len(table), -1, part.shape[1]) for part in head)
    scores = torch.bmm(weight, table.mT)
    picked = scores.gather(2, rows.reshape(*scores.shape[:2], -1).long())
    return (picked + bias).view(rows.shape)


class JointTrainer:
    """All its state is in `state()`, and a step draws nothing, so training resumes exactly."""

    def __init__(
        self,
        layout: Layout,
        starts: Sequence[Sequence[np.ndarray]],
        block_tasks: Sequence[int],
        schedule: JointSchedule,
        pool: np.ndarray | None,
        device: str,
        noise: np.ndarray | None = None,
    ) -> None:
        """`starts` holds each replicate's initial weights, and `block_tasks` each block's tasks.

        Each step adds another stretch of the long vector `noise` to its inputs.
        """
        self._noise = None if noise is None else tensor(noise, device)
        self.layout, self.schedule, self.replicates = layout, schedule, len(starts)
        self._pool = None if pool is None else tensor(pool, device)
        first = [tensor(np.stack(matrices), device) for matrices in zip(*starts, strict=True)]
        layers = list(enumerate(layout.layers))
        if not layout.layers[-1].shared.any():
            # Heads that start at zero favour no labelling.
            first[-1] = torch.zeros_like(first[-1])
        self._shared = {i: split(first[i]) for i, layer in layers if layer.shared.any()}
        self._masks = {i: split(tensor(layer.shared[None], device)) for i, layer in layers}
        self._specific = [
            {
                i: split(first[i].repeat_interleave(tasks, dim=0))
                for i, layer in layers
                if not layer.shared.all()
            }
            for tasks in block_tasks
        ]
        shared = [part for pair in self._shared.values() for part in pair]
        specific = [part for block in self._specific for pair in block.values() for part in pair]
        self._parameters = shared + specific
        self._rates = (schedule.learning_rate, schedule.head_learning_rate)
        self._optimiser = FusedAdam([shared, specific], weight_decay=schedule.weight_decay)
        # The block at hand, and those of its batches that a step has taken.
        self._batches: tuple[Block | None, dict[int, Block]] = (None, {})
        self._visit = (
            schedule.steps if len(block_tasks) == 1 else -(-schedule.steps // schedule.passes)
        )
        self.steps = (
            self._visit * len(block_tasks) * (schedule.passes if len(block_tasks) > 1 else 1)
        )
        self.done = 0
        self.losses = torch.zeros(self.steps, self.replicates, device=device)

    @property
    def next_block(self) -> int:
        return self.done // self._visit % len(self._specific)

    def _weights(self, block: int) -> Iterator[Weights]:
        for index in range(len(self.layout.layers)):
            shared, specific = self._shared.get(index), self._specific[block].get(index)
            if shared and specific:
                tasks = len(specific[0]) // self.replicates
                weight, bias = (
                    own.lerp(common.repeat_interleave(tasks, dim=0), mask)
                    for own, common, mask in zip(specific, shared, self._masks[index], strict=True)
                )
                yield weight, bias
            else:
                yield shared or self._specific[block][index]

    def _noisy(self, x: Tensor) -> Tensor:
        """Replicates get the same noise, so it does not matter which train together."""
        if self._noise is None:
            return x
        count = x.numel() // self.replicates
        if len(self._noise) < 2 * count:
            self._noise = self._noise.repeat(-(-2 * count // len(self._noise)))
        start = self.done * _NOISE_STRIDE % (len(self._noise) - count)
        return (x.reshape(self.replicates, -1) + self._noise[start : start + count]).view(x.shape)

    def _scores(self, block: int, stored: Tensor, sharpness: float | None) -> Tensor:
        noisy = self._noisy if torch.is_grad_enabled() else torch.as_tensor
        layers, weights = self.layout.layers, list(self._weights(block))
        activation, start = self.layout.activation, 0
        if self._pool is None:
            x = noisy(stored)
        elif stored.numel() <= self.replicates * len(self._pool):
            x = noisy(embedding(stored, self._pool))
        else:
            # The pool has fewer rows than the batch, so the trunk runs on each only once.
            start = min(self.layout.trunk, len(layers) - 1)
            pools = noisy(self._pool.expand(self.replicates, -1, -1))
            trunk = (layers[:start], weights[:start], activation)
            table = forward(pools, *trunk, last_is_output=False, sharpness=sharpness)
            if start == len(layers) - 1 and len(self._pool) <= stored.shape[1] * table.shape[-1]:
                return _picked_scores(table, weights[-1], stored)
            offsets = torch.arange(self.replicates, device=stored.device) * len(self._pool)
            rows = stored.reshape(self.replicates, -1) + offsets[:, None]
            x = table.flatten(0, 1).index_select(0, rows.flatten()).view(*stored.shape, -1)
        scores = forward(x, layers[start:], weights[start:], activation, sharpness=sharpness)
        return scores.squeeze(-1)

    def _batch(self, data: Block) -> Block:
        # Samples are i.i.d., so taking them in turn is as good as shuffling.
        tasks, samples = len(data.y) // self.replicates, data.y.shape[1]
        parts = min(samples, -(-tasks * samples // self.schedule.batch))
        turn = (
            self.done // (self._visit * len(self._specific)) * self._visit + self.done % self._visit
        )
        if self._batches[0] is not data:
            self._batches = (data, {})
        batches, first = self._batches[1], turn % parts
        if first not in batches:
            stored, y = data.stored[:, first::parts], data.y[:, first::parts].contiguous()
            if self._pool is None:
                stored = laid_out(stored, self.layout.layers)
            batches[first] = Block(stored, y)
        return batches[first]

    def step(self, data: Block) -> None:
        """One step on `data`, which must be block `next_block`. Nothing returns to the host."""
        progress, batch = self.done / self.steps, self._batch(data)
        sharpness = _LAST_SHARPNESS ** (progress / _SOFT_SHARE) if progress < _SOFT_SHARE else None
        scores = self._scores(self.next_block, batch.stored, sharpness)
        losses = softplus(-batch.y * scores).view(self.replicates, -1).mean(1)
        losses.sum().backward()
        self._optimiser.step([r * (1 + math.cos(math.pi * progress)) / 2 for r in self._rates])
        self.losses[self.done] = losses.detach()
        self.done += 1

    def refuse_divergence(self) -> None:
        losses = self.losses[: self.done].cpu().numpy()
        late = losses[-max(1, len(losses) // 20) :].mean(axis=0)
        # A loss that soared and came back to chance is that of a network whose units all died.
        steady = (late < 2 * losses[0]).all() and (losses.max(axis=0) < 200 * losses[0]).all()
        if not steady or not all(bool(part.isfinite().all()) for part in self._parameters):
            raise InputError(
                f"Training diverged: the loss began at {losses[0].mean():.3g}, peaked at "
                f"{losses.max():.3g} and ended at {late.max():.3g}. Lower learning_rate "
                f"({self._rates[0]:g}) or head_learning_rate ({self._rates[1]:g})."
            )

    @torch.no_grad()
    def errors(self, block: int, data: Block) -> np.ndarray:
        """Each task's training error with true signs, as (replicates, tasks)."""
        each = len(data.y) * passing_values(self.layout.layers)
        width = fitting(room(data.y.device.type), each, (1 << 15) // len(data.y))
        wrong = sum(
            mistakes(self._scores(block, stored, None), y).sum(1).cpu().numpy()
            for stored, y in zip(data.stored.split(width, 1), data.y.split(width, 1), strict=True)
        )
        return np.reshape(wrong, (self.replicates, -1)) / data.y.shape[1]

    def weights(self) -> dict[str, np.ndarray]:
        """`shared.i` (replicates, fan_in + 1, units), and `specific.i` with a task axis second."""
        arrays = {f"shared.{index}": joined(pair) for index, pair in self._shared.items()}
        for index in self._specific[0]:
            shape = (self.replicates, -1, *self.layout.layers[index].shared.shape)
            blocks = [joined(block[index]).reshape(shape) for block in self._specific]
            arrays[f"specific.{index}"] = np.concatenate(blocks, axis=1)
        return arrays

    def state(self) -> dict[str, np.ndarray]:
        tensors = {"done": torch.tensor(self.done), "losses": self.losses}
        for index, part in enumerate(self._parameters):
            tensors[f"{index}/value"] = part
            moments = self._optimiser.state[part]
            tensors |= {f"{index}/{name}": value for name, value in moments.items()}
        return {name: value.detach().cpu().numpy() for name, value in tensors.items()}

    @torch.no_grad()
    def restore(self, state: dict[str, np.ndarray]) -> None:
        self.done = int(state["done"])
        self.losses.copy_(torch.tensor(state["losses"]))
        for key, value in state.items():
            index, _, name = key.partition("/")
            if name:
                part = self._parameters[int(index)]
                ({"value": part} | self._optimiser.state[part])[name].copy_(torch.tensor(value))
