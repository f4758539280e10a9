"""Trains several replicates at once, along the first axis of every tensor."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim import Adam

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, TaskFile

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
    read = [file.replicate(replicate) for replicate in replicates]
    return stacked([each.x for each in read], device), stacked([each.y for each in read], device)


def generator_of(job: Job[Any], *names: object) -> torch.Generator:
    return torch.Generator(job.device).manual_seed(int(job.rng(*names).integers(2**63)))


def window(step: int, size: int, count: int, device: torch.device) -> Tensor:
    """The `size` of `count` i.i.d. items that a step takes, in turn."""
    size = min(size, count)
    return torch.arange(step * size, (step + 1) * size, device=device) % count


def minimise(
    parameters: Sequence[Tensor], objective: Callable[[int], Tensor], steps: int, rate: float
) -> Tensor:
    """Adam on `objective(step)` (replicates,), in place. Returns its curve (replicates, steps).

    Adam scales each coordinate alone, so summing the replicates does not couple them.
    """
    # One task's weights move a mean over k tasks by 1/k, which the usual epsilon would drown.
    optimiser = Adam(
        [parameter.requires_grad_() for parameter in parameters],
        betas=(0.9, 0.99),
        eps=1e-14,
        fused=True,
    )
    values = []
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * (1 + math.cos(math.pi * step / steps)) / 2
        optimiser.zero_grad()
        value = objective(step)
        value.sum().backward()
        optimiser.step()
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
