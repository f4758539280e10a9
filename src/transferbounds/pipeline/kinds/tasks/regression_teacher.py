"""Real-valued tasks from a teacher network."""

from dataclasses import replace

import numpy as np

from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.numerics.layout import layout_of
from transferbounds.pipeline.kinds.tasks import teacher
from transferbounds.pipeline.kinds.tasks.specs.regression import RegressionTeacher

_GUESSED_TASKS = 2000


def run(job: Job[RegressionTeacher]) -> TaskSampler:
    spec = job.spec
    shapes = [layer.shared.shape for layer in layout_of(spec.network, dict(spec)).layers]
    ends = np.cumsum([rows * units for rows, units in shapes])[:-1]

    def labelled(task: Task, rng: np.random.Generator) -> Task:
        assert task.x is not None and task.latent is not None
        weights = list(map(np.reshape, np.split(task.latent, ends), shapes))
        y = teacher.teacher_scores(task.x, weights, spec.network.activation)
        return replace(task, y=y + spec.noise * rng.standard_normal(len(y)))

    unflipped = replace(job, spec=spec.model_copy(update={"noise": 0}))
    binary = teacher.run(unflipped)

    def draw(replicate: int, task: int) -> Task:
        return labelled(binary.draw(replicate, task), job.rng("noise", job.role, replicate, task))

    # Guessing is answering 0, scored on tasks of a replicate that no role has.
    probes = teacher.run(
        replace(unflipped, role="truth", size=job.size._replace(support=32, queries=0))
    )
    rng = job.rng("guessing")
    y = np.array([labelled(probes.draw(-1, task), rng).y for task in range(_GUESSED_TASKS)])
    trivial = float(np.minimum(1, (y / spec.clip) ** 2).mean())
    return TaskSampler(
        draw, binary.meta | {"noise": spec.noise, "clip": spec.clip, "trivial": trivial}
    )
