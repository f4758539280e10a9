"""A randomized factory (Galanti et al., Definition 4) over a family with exact risks."""

from functools import cache

from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.pipeline.kinds.finite_families.families.build import build_setting
from transferbounds.pipeline.kinds.finite_families.families.stored import describe
from transferbounds.pipeline.kinds.finite_families.specs.factories import RandomConcepts


def run(job: Job[RandomConcepts]) -> TaskSampler:
    setting = build_setting(job.spec.family, job.rng("distributions"), job.spec.noise)

    @cache
    def subject_of(replicate: int) -> int:
        return setting.subject(job.rng("concepts", replicate))

    def draw(replicate: int, task: int) -> Task:
        subject, rng = subject_of(replicate), job.rng(job.role, replicate, task)
        member = int(rng.integers(setting.size(subject)))
        x, y, latent = setting.draw(subject, member, job.size.support + job.size.queries, rng)
        return Task(x=x, y=y, latent=latent)

    return TaskSampler(draw, describe(setting))
