"""Runs joint ERM over every replicate of a job, with checkpoints."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from transferbounds.core.job import Job
from transferbounds.core.specs import Spec
from transferbounds.numerics.layout import Layout, initial_weights
from transferbounds.pipeline.kinds.fine_tuning.joint import Block, JointTrainer, load_block
from transferbounds.pipeline.kinds.fine_tuning.specs import JointSchedule

# Replicates train together while their activations stay about this small, which is in cache.
_TOGETHER_VALUES = 1 << 21
# Up to this many blocks stay on the device; more are read again in every pass.
_RESIDENT_BLOCKS = 32
# The length of the vector of pixel noise. Each step of training uses another stretch of it.
_NOISE_VALUES = 1 << 20

Arrays = dict[str, np.ndarray]


def _part(state: Arrays, prefix: str) -> Arrays:
    return {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}


def pixel_noise(job: Job[Spec], schedule: JointSchedule) -> np.ndarray | None:
    """A long vector of the noise that training adds to images, or None if it adds none.

    Its standard deviation is `schedule.pixel_noise` times that of the source's pixels about the
    mean image, so it has the same effect whatever the units of the pixels.
    """
    file = job.tasks("source")
    if not file.meta.get("image") or not schedule.pixel_noise:
        return None
    pixels = file.block(0, 0).x if file.pool is None else file.pool
    images = pixels.reshape(-1, pixels.shape[-1])
    deviation = np.sqrt(images.var(axis=0, dtype=np.float64).mean())
    # Three digits are plenty, and they give standardised pixels a deviation of exactly 1.
    scale = schedule.pixel_noise * float(f"{deviation:.3g}")
    return scale * job.rng("pixel noise").standard_normal(_NOISE_VALUES, np.float32)


def _trained(
    job: Job[Any], layout: Layout, schedule: JointSchedule, replicates: range, state: Arrays
) -> Iterator[Arrays]:
    file = job.tasks("source")
    blocks = file.blocks(replicates[0])

    @lru_cache(maxsize=blocks if blocks <= _RESIDENT_BLOCKS else 1)
    def block(index: int) -> Block:
        return load_block(file, replicates, index, job.device)

    starts = [initial_weights(layout, job.rng("weights", replicate)) for replicate in replicates]
    tasks = [len(block(index).y) // len(replicates) for index in range(blocks)]
    noise = pixel_noise(job, schedule)
    trainer = JointTrainer(layout, starts, tasks, schedule, file.pool, job.device, noise)
    if running := _part(state, f"running {replicates[0]}:"):
        trainer.restore(running)
    while trainer.done < trainer.steps:
        trainer.step(block(trainer.next_block))
        if job.checkpoint and job.checkpoint.due():
            finished = {name: value for name, value in state.items() if name.startswith("done")}
            now = {f"running {replicates[0]}:{k}": v for k, v in trainer.state().items()}
            job.checkpoint.save(finished | now)
    trainer.refuse_divergence()
    errors = np.concatenate([trainer.errors(i, block(i)) for i in range(blocks)], axis=1)
    arrays = trainer.weights() | {
        "task_errors": errors,
        "loss_curve": trainer.losses.T.cpu().numpy(),
    }
    for index in range(len(replicates)):
        yield {name: values[index] for name, values in arrays.items()}


def train_jointly(job: Job[Any], layout: Layout, schedule: JointSchedule) -> list[Arrays]:
    """For each replicate: `JointTrainer.weights`, `task_errors` and `loss_curve`."""
    file = job.tasks("source")
    rows = min(schedule.batch, file.block(0, 0).y.size)
    values = rows * (file.meta["inputs"] + sum(layer.outputs for layer in layout.layers))
    held = file.block(0, 0).stored.size * file.blocks(0)
    together = max(1, min(_TOGETHER_VALUES // values, 8 * _TOGETHER_VALUES // held))
    state = job.checkpoint.load() if job.checkpoint else {}
    for first in range(0, job.replicates, together):
        replicates = range(first, min(first + together, job.replicates))
        if not _part(state, f"done {first}:"):
            trained = list(_trained(job, layout, schedule, replicates, state))
            for replicate, arrays in zip(replicates, trained, strict=True):
                state |= {f"done {replicate}:{name}": value for name, value in arrays.items()}
    results: list[Arrays] = [{} for _ in range(job.replicates)]
    for key, value in state.items():
        owner, _, name = key.partition(":")
        if owner.startswith("done"):
            results[int(owner.split()[1])][name] = value
    return results
