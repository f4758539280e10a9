"""The source `joint_erm`: trains the shared network in every replicate, with checkpoints.

`joint.py` takes the steps of training. This module feeds it the source tasks, decides which
replicates train side by side, and saves its state so that an interrupted job can resume.
"""

from functools import lru_cache

import numpy as np

from transferbounds.core.artifacts.arrays import Arrays, part_of, prefixed
from transferbounds.core.job import Job, Model, TaskFile
from transferbounds.core.specs import Spec
from transferbounds.numerics.layout import Layout, initial_weights, layout_of
from transferbounds.pipeline.kinds.fine_tuning.joint import Block, JointTrainer, load_block
from transferbounds.pipeline.kinds.fine_tuning.specs import JointErm, JointSchedule

# Replicates train side by side while their activations have about this many values in all, which
# fit in the processor's cache.
_TOGETHER_VALUES = 1 << 21
# Up to this many blocks of tasks stay on the device. If there are more, each is read on every pass.
_RESIDENT_BLOCKS = 32
# The length of the vector of pixel noise. Each step of training uses another stretch of it.
_NOISE_VALUES = 1 << 20


def run(job: Job[JointErm]) -> Model:
    """Trains the network of the spec, and stores its weights with a description of it."""
    network = job.spec.network
    layout = layout_of(network, job.tasks("source").meta)
    meta = {"network": network.model_dump(mode="json"), **layout.metadata()}
    return Model(list(train_jointly(job, layout, job.spec).values()), meta)


def train_jointly(job: Job[Spec], layout: Layout, schedule: JointSchedule) -> dict[int, Arrays]:
    """Trains shared weights and a head for each source task, in each of the job's new replicates.

    Replicates that train side by side do not affect each other, except through rounding: torch may
    add up the same numbers in another order when its tensors have another size.

    Args:
        job: Gives the source tasks, the random streams, the device and the checkpoint.
        layout: The layers, and which of their weights the tasks share.
        schedule: The settings of the optimiser.

    Returns:
        By replicate, the arrays of `JointTrainer.weights`, the training error of each task as
        `task_errors`, and the loss at each step as `loss_curve`.
    """
    saved = job.checkpoint.load() if job.checkpoint else {}
    finished = part_of("finished", saved)
    group_size = _replicates_side_by_side(job.tasks("source"), layout, schedule)
    for first in job.new_replicates[::group_size]:
        if part_of(str(first), finished):
            continue
        group = range(first, min(first + group_size, job.replicates))
        arrays = _train_group(job, layout, schedule, group, finished=finished, saved=saved)
        for index, replicate in enumerate(group):
            own = {name: values[index] for name, values in arrays.items()}
            finished |= prefixed(str(replicate), own)
    return {replicate: part_of(str(replicate), finished) for replicate in job.new_replicates}


def _replicates_side_by_side(file: TaskFile, layout: Layout, schedule: JointSchedule) -> int:
    """How many replicates can train together, with their activations in cache."""
    first_block = file.block(0, 0)
    batch = min(schedule.batch, first_block.y.size)
    activations = batch * (file.meta["inputs"] + sum(layer.outputs for layer in layout.layers))
    data_values = first_block.stored.size * file.blocks(0)
    return max(1, min(_TOGETHER_VALUES // activations, 8 * _TOGETHER_VALUES // data_values))


def _train_group(
    job: Job[Spec],
    layout: Layout,
    schedule: JointSchedule,
    replicates: range,
    *,
    finished: Arrays,
    saved: Arrays,
) -> Arrays:
    """Trains these replicates side by side. Each array has the replicate as its first axis.

    Training resumes from the checkpoint `saved`, if that was written while this group trained. A
    new checkpoint also holds the results of the groups that are already `finished`.
    """
    file = job.tasks("source")
    blocks = file.blocks(replicates[0])

    @lru_cache(maxsize=blocks if blocks <= _RESIDENT_BLOCKS else 1)
    def block(index: int) -> Block:
        return load_block(file, replicates, index, job.device)

    trainer = JointTrainer(
        layout,
        starts=[initial_weights(layout, job.rng("weights", each)) for each in replicates],
        block_tasks=[len(block(index).y) // len(replicates) for index in range(blocks)],
        schedule=schedule,
        pool=file.pool,
        device=job.device,
        noise=pixel_noise(job, schedule),
    )
    this_group = f"training from {replicates[0]}"
    if interrupted := part_of(this_group, saved):
        trainer.restore(interrupted)
    while trainer.done < trainer.steps:
        trainer.step(block(trainer.next_block))
        if job.checkpoint and job.checkpoint.due():
            job.checkpoint.save(
                prefixed("finished", finished) | prefixed(this_group, trainer.state())
            )
    trainer.check_not_diverged()
    errors = [trainer.errors(index, block(index)) for index in range(blocks)]
    return trainer.weights() | {
        "task_errors": np.concatenate(errors, axis=1),
        "loss_curve": trainer.losses.T.cpu().numpy(),
    }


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
