"""Tasks whose labels are all -1, for the class of indicators of small sets."""

from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets
from transferbounds.pipeline.kinds.finite_families.families.stored import describe
from transferbounds.pipeline.kinds.finite_families.specs.factories import SparseSetsFactory


def run(job: Job[SparseSetsFactory]) -> TaskSampler:
    setting = SparseSets(job.spec.points, job.spec.size, job.spec.point_masses)

    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        x, y = setting.draw(job.size.support + job.size.queries, rng)
        return Task(x=x, y=y)

    return TaskSampler(draw, describe(setting))
