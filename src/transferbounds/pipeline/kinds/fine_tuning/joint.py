"""The steps of joint training: shared weights and a head for each task, on the logistic loss.

This is empirical risk minimisation (ERM) over all source tasks at once. The replicates of a small
problem train side by side, in the same tensors. A large problem is read one block of tasks at a
time, and training visits the blocks in turn.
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
from transferbounds.numerics.batch_budget import batch_budget, batch_size
from transferbounds.numerics.batched import (
    Weights,
    forward,
    in_fastest_order,
    joined,
    mistakes,
    split,
    tensor,
)
from transferbounds.numerics.layout import Layout, forward_values
from transferbounds.pipeline.kinds.fine_tuning.specs import JointSchedule

# The sign function has no useful gradient. For this share of the steps a sign unit is replaced by
# tanh(sharpness · x), whose sharpness grows from 1 to the last value. True signs are used after it.
_SOFT_SHARE = 0.7
_LAST_SHARPNESS = 8.0
# Each step moves this far along the vector of noise. It is prime, so the stretches rarely repeat.
_NOISE_STRIDE = 104_729
_MOST_SAMPLES_SCORED_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Block:
    """A block of tasks on the device. The first axis lists the tasks of each replicate in turn.

    Attributes:
        stored: The inputs (tasks, samples, inputs), or each sample's row in the pool as (tasks,
            samples).
        y: The labels (tasks, samples), each −1 or +1.
    """

    stored: Tensor
    y: Tensor


def load_block(file: TaskFile, replicates: Sequence[int], index: int, device: str) -> Block:
    """Reads block number `index` of each of these replicates onto the device."""
    parts = [file.block(replicate, index) for replicate in replicates]
    stored = torch.from_numpy(np.concatenate([part.stored for part in parts])).to(device)
    y = tensor(np.concatenate([part.y for part in parts]), device)
    return Block(stored.float() if file.pool is None else stored, y)


def _scores_of_own_rows(features: Tensor, heads: Weights, rows: Tensor) -> Tensor:
    """The scores (tasks, samples) that each task's head gives to its `rows` of a small pool.

    `features` is (replicates, pool rows, width). Scoring every row by every head takes one matrix
    product, which for a small pool costs less than copying out the features of each sample.
    """
    weight, bias = (part.reshape(len(features), -1, part.shape[1]) for part in heads)
    all_scores = torch.bmm(weight, features.mT)
    picked = all_scores.gather(2, rows.reshape(*all_scores.shape[:2], -1).long())
    return (picked + bias).view(rows.shape)


class JointTrainer:
    """Trains the networks of several replicates side by side, one step at a time.

    A step draws no random number, and all that it changes is in `state()`, so training resumes
    exactly.

    Args:
        layout: The layers, and which of their weights the tasks share.
        starts: For each replicate, the initial matrix of each layer.
        block_tasks: The number of tasks in each block of one replicate.
        schedule: The settings of the optimiser.
        pool: The inputs (rows, inputs) that blocks refer to by row, or None if blocks hold inputs.
        device: "cpu" or "cuda".
        noise: A long vector, of which each step adds another stretch to its inputs; or None.

    Attributes:
        steps: The number of steps in the whole training, over all blocks.
        done: The number of steps taken so far.
        losses: The mean loss (steps, replicates) of each step that was taken.
    """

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
        self.layout, self.schedule, self.replicates = layout, schedule, len(starts)
        self._pool = None if pool is None else tensor(pool, device)
        self._noise = None if noise is None else tensor(noise, device)

        initial = [tensor(np.stack(matrices), device) for matrices in zip(*starts, strict=True)]
        if not layout.layers[-1].shared.any():
            # Heads that start at zero favour no labelling.
            initial[-1] = torch.zeros_like(initial[-1])
        # Weights are kept by layer number: one shared copy for each replicate, and one specific
        # copy
        # for each task of each block. A partly shared layer has both, and a mask to pick from them.
        layers = list(enumerate(layout.layers))
        self._shared = {i: split(initial[i]) for i, layer in layers if layer.shared.any()}
        self._masks = {i: split(tensor(layer.shared[None], device)) for i, layer in layers}
        self._specific = [
            {
                i: split(initial[i].repeat_interleave(tasks, dim=0))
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

        passes = schedule.passes if len(block_tasks) > 1 else 1
        self._steps_per_visit = math.ceil(schedule.steps / passes)
        self.steps = self._steps_per_visit * len(block_tasks) * passes
        self.done = 0
        self.losses = torch.zeros(self.steps, self.replicates, device=device)
        # The batches that were cut from the block in use are kept, since later steps use them
        # again.
        self._current_block: Block | None = None
        self._batches: dict[int, Block] = {}

    @property
    def next_block(self) -> int:
        """The number of the block that the next step trains on."""
        return self.done // self._steps_per_visit % len(self._specific)

    def _weights(self, block: int) -> Iterator[Weights]:
        """The weights of each layer, as the tasks of this block use them."""
        for index in range(len(self.layout.layers)):
            shared, specific = self._shared.get(index), self._specific[block].get(index)
            if shared and specific:
                tasks = len(specific[0]) // self.replicates
                # Where the mask is 1, `lerp` gives the shared weight, and where it is 0 the task's
                # own.
                weight, bias = (
                    own.lerp(common.repeat_interleave(tasks, dim=0), mask)
                    for own, common, mask in zip(specific, shared, self._masks[index], strict=True)
                )
                yield weight, bias
            else:
                yield shared or self._specific[block][index]

    def _with_noise(self, x: Tensor) -> Tensor:
        """Adds this step's noise to the inputs during training, and none during evaluation.

        All replicates get the same noise, so it does not matter which of them train together.
        """
        is_training = torch.is_grad_enabled()
        if self._noise is None or not is_training:
            return x
        count = x.numel() // self.replicates
        if len(self._noise) < 2 * count:
            self._noise = self._noise.repeat(math.ceil(2 * count / len(self._noise)))
        start = self.done * _NOISE_STRIDE % (len(self._noise) - count)
        return (x.reshape(self.replicates, -1) + self._noise[start : start + count]).view(x.shape)

    def _scores(self, block: int, stored: Tensor, sharpness: float | None) -> Tensor:
        """The network's output (tasks, samples), for `stored` samples of the tasks of a block."""
        layers, weights = self.layout.layers, list(self._weights(block))
        activation = self.layout.activation
        # The number of layers that x has already passed through.
        passed = 0
        if self._pool is None:
            x = self._with_noise(stored)
        elif stored.numel() <= self.replicates * len(self._pool):
            x = self._with_noise(embedding(stored, self._pool))
        else:
            # The pool has fewer rows than the batch, so the shared layers run once on each row.
            passed = min(self.layout.trunk, len(layers) - 1)
            features = forward(
                self._with_noise(self._pool.expand(self.replicates, -1, -1)),
                layers[:passed],
                weights[:passed],
                activation,
                last_is_output=False,
                sharpness=sharpness,
            )
            pool_is_small = len(self._pool) <= stored.shape[1] * features.shape[-1]
            if passed == len(layers) - 1 and pool_is_small:
                return _scores_of_own_rows(features, weights[-1], stored)
            offsets = torch.arange(self.replicates, device=stored.device) * len(self._pool)
            rows = stored.reshape(self.replicates, -1) + offsets[:, None]
            x = features.flatten(0, 1).index_select(0, rows.flatten()).view(*stored.shape, -1)
        scores = forward(x, layers[passed:], weights[passed:], activation, sharpness=sharpness)
        return scores.squeeze(-1)

    def _next_batch(self, data: Block) -> Block:
        """Some samples of every task in the block. They are i.i.d., so they need no shuffling."""
        tasks, samples = len(data.y) // self.replicates, data.y.shape[1]
        count = min(samples, math.ceil(tasks * samples / self.schedule.batch))
        finished_passes = self.done // (self._steps_per_visit * len(self._specific))
        steps_on_block = finished_passes * self._steps_per_visit + self.done % self._steps_per_visit
        if self._current_block is not data:
            self._current_block, self._batches = data, {}
        index = steps_on_block % count
        if index not in self._batches:
            stored, y = data.stored[:, index::count], data.y[:, index::count].contiguous()
            if self._pool is None:
                stored = in_fastest_order(stored, self.layout.layers)
            self._batches[index] = Block(stored, y)
        return self._batches[index]

    def step(self, data: Block) -> None:
        """Takes one step on `data`, which must be block `next_block`.

        No value leaves the device.
        """
        progress, batch = self.done / self.steps, self._next_batch(data)
        sharpness = _LAST_SHARPNESS ** (progress / _SOFT_SHARE) if progress < _SOFT_SHARE else None
        scores = self._scores(self.next_block, batch.stored, sharpness)
        losses = softplus(-batch.y * scores).view(self.replicates, -1).mean(1)
        losses.sum().backward()
        cosine_decay = (1 + math.cos(math.pi * progress)) / 2
        self._optimiser.step([rate * cosine_decay for rate in self._rates])
        self.losses[self.done] = losses.detach()
        self.done += 1

    def check_not_diverged(self) -> None:
        """Raises an `InputError` if the loss grew, or if a weight is no longer finite."""
        losses = self.losses[: self.done].cpu().numpy()
        final = losses[-max(1, len(losses) // 20) :].mean(axis=0)
        ended_low = (final < 2 * losses[0]).all()
        # If the loss soared and then came back to chance, all the network's units have died.
        never_soared = (losses.max(axis=0) < 200 * losses[0]).all()
        finite = all(bool(part.isfinite().all()) for part in self._parameters)
        if not (ended_low and never_soared and finite):
            raise InputError(
                f"Training diverged: the loss began at {losses[0].mean():.3g}, peaked at "
                f"{losses.max():.3g} and ended at {final.max():.3g}. Lower learning_rate "
                f"({self._rates[0]:g}) or head_learning_rate ({self._rates[1]:g})."
            )

    @torch.no_grad()
    def errors(self, block: int, data: Block) -> np.ndarray:
        """The training error (replicates, tasks) of each task in a block.

        Sign units are true signs.
        """
        tasks, samples = data.y.shape
        columns = batch_size(
            batch_budget(data.y.device.type),
            item_values=tasks * forward_values(self.layout.layers),
            most=_MOST_SAMPLES_SCORED_AT_ONCE // tasks,
        )
        parts = zip(data.stored.split(columns, 1), data.y.split(columns, 1), strict=True)
        wrong = sum(
            mistakes(self._scores(block, stored, sharpness=None), y).sum(1).cpu().numpy()
            for stored, y in parts
        )
        return np.reshape(wrong, (self.replicates, -1)) / samples

    def weights(self) -> dict[str, np.ndarray]:
        """The weights of each layer i, by the names under which they are stored.

        `shared.i` is (replicates, fan_in + 1, units), and `specific.i`, the tasks' own weights, is
        (replicates, tasks, fan_in + 1, units).
        """
        arrays = {f"shared.{index}": joined(pair) for index, pair in self._shared.items()}
        for index in self._specific[0]:
            shape = (self.replicates, -1, *self.layout.layers[index].shared.shape)
            blocks = [joined(block[index]).reshape(shape) for block in self._specific]
            arrays[f"specific.{index}"] = np.concatenate(blocks, axis=1)
        return arrays

    def state(self) -> dict[str, np.ndarray]:
        """All that training has changed: steps, losses, weights and Adam's moments."""
        tensors = {"done": torch.tensor(self.done), "losses": self.losses}
        for index, part in enumerate(self._parameters):
            tensors[f"{index}/value"] = part
            moments = self._optimiser.state[part]
            tensors |= {f"{index}/{name}": value for name, value in moments.items()}
        return {name: value.detach().cpu().numpy() for name, value in tensors.items()}

    @torch.no_grad()
    def restore(self, state: dict[str, np.ndarray]) -> None:
        """Continues from a `state()` that a trainer with the same arguments returned."""
        self.done = int(state["done"])
        self.losses.copy_(torch.tensor(state["losses"]))
        for index, part in enumerate(self._parameters):
            part.copy_(torch.tensor(state[f"{index}/value"]))
            for name, moment in self._optimiser.state[part].items():
                moment.copy_(torch.tensor(state[f"{index}/{name}"]))
