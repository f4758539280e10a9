"""Trains several replicates at once, along the first axis of every tensor."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, TaskFile
from transferbounds.numerics.adam import FusedAdam

Arrays = dict[str, np.ndarray]
_TOGETHER_VALUES = 1 << 23


def groups(job: Job[Any], file: TaskFile) -> Iterator[range]:
    """Replicates whose samples fit in memory together."""
    values = file.block(0, 0).y.size * file.blocks(0) * (file.meta["inputs"] + 4)
    size = max(1, _TOGETHER_VALUES // values)
    for first in range(0, job.replicates, size):
        yield range(first, min(first + size, job.replicates))


def stacked(arrays: Sequence[np.ndarray], device: str) -> Tensor:
    return torch.from_numpy(np.stack(arrays, dtype=np.float32)).to(device)


def samples_of(file: TaskFile, replicates: range, device: str) -> tuple[Tensor, Tensor]:
    """x (replicates, tasks, samples, inputs) and y (replicates, tasks, samples)."""
    # A block at a time, so that the samples are held only once.
    sizes = file.sizes(replicates[0])
    y = torch.empty(len(replicates), len(sizes), sizes[0], device=device)
    x = y.new_empty(*y.shape, file.meta["inputs"])
    for place, replicate in enumerate(replicates):
        for index in range(file.blocks(replicate)):
            block = file.block(replicate, index)
            tasks = slice(block.task[0, 0], block.task[-1, 0] + 1)
            x[place, tasks], y[place, tasks] = torch.from_numpy(block.x), torch.tensor(block.y)
    return x, y


def generator_of(job: Job[Any], *names: object) -> torch.Generator:
    return torch.Generator(job.device).manual_seed(int(job.rng(*names).integers(2**63)))


def window(step: int, size: int, count: int, device: torch.device) -> Tensor:
    """The indices of the next `size` of `count` items. They are i.i.d., so no shuffle is needed."""
    size = min(size, count)
    return torch.arange(step * size, (step + 1) * size, device=device) % count


def minimise(
    parameters: Sequence[Tensor], objective: Callable[[int], Tensor], steps: int, rate: float
) -> Tensor:
    """Moves the parameters by Adam on `objective(step)`, which has one value for each replicate.

    Returns those values, (replicates, steps).

    Adam scales each coordinate alone, so summing the replicates does not couple them.
    """
    # One task's weights move a mean over k tasks by 1/k, which the usual epsilon would drown.
    optimiser = FusedAdam([parameters], betas=(0.9, 0.99), eps=1e-14)
    values = []
    for step in range(steps):
        value = objective(step)
        value.sum().backward()
        optimiser.step([rate * (1 + math.cos(math.pi * step / steps)) / 2])
        values.append(value.detach())
    curve = torch.stack(values, dim=-1)
    if not all(each.isfinite().all() for each in (curve, *parameters)):
        raise InputError("Training diverged. Lower learning_rate.")
    for parameter in parameters:
        parameter.requires_grad_(False)
    return curve


def fit_groups(job: Job[Any], fit: Callable[[range], dict[str, Tensor]]) -> list[Arrays]:
    """Each replicate's part of `fit(replicates)`. A restarted job keeps the finished groups."""
    state = job.checkpoint.load() if job.checkpoint else {}
    for replicates in groups(job, job.tasks("source")):
        if not any(key.startswith(f"{replicates[0]}:") for key in state):
            for name, values in fit(replicates).items():
                rows = zip(replicates, values.cpu().numpy(), strict=True)
                state |= {f"{replicate}:{name}": row for replicate, row in rows}
            if job.checkpoint and job.checkpoint.due():
                job.checkpoint.save(state)
    results: list[Arrays] = [{} for _ in range(job.replicates)]
    for key, row in state.items():
        replicate, _, name = key.partition(":")
        results[int(replicate)][name] = row
    return results
