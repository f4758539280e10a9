"""An adversary K-factory (Galanti et al., Definition 3)."""

import runpy
from functools import cache, partial

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.pipeline.kinds.finite_families.families import adversaries
from transferbounds.pipeline.kinds.finite_families.families.adversaries import Adversary, Choice
from transferbounds.pipeline.kinds.finite_families.families.build import build_setting
from transferbounds.pipeline.kinds.finite_families.families.stored import describe
from transferbounds.pipeline.kinds.finite_families.specs.factories import (
    AdversaryFactory,
    AdversaryFile,
    AnyAdversary,
    WorstTarget,
)


def run(job: Job[AdversaryFactory]) -> TaskSampler:
    setting = build_setting(job.spec.family, job.rng("distributions"))
    adversary = _adversary(job.spec.adversary)

    # The stream ignores the role, so that source and target tasks follow one choice.
    @cache
    def choose(replicate: int) -> tuple[int, int, np.ndarray]:
        rng = job.rng("concepts", replicate)
        subject = setting.subject(rng)
        if (size := setting.size(subject)) < 2:
            raise InputError(
                "The subject has one concept, and an adversary's target must differ from its "
                "sources. Give the bias a second concept, or use the factory random_concepts."
            )
        if adversary is adversaries.benign:  # It needs only their number, so any size will do.
            return subject, *adversary(np.empty((size, 0)), rng)
        return subject, *_checked(adversary(setting.distances(subject).copy(), rng), size)

    def draw(replicate: int, task: int) -> Task:
        subject, member, sources = choose(replicate)
        rng = job.rng(job.role, replicate, task)
        if job.role == "source":
            member = sources[rng.integers(len(sources))]
        x, y, latent = setting.draw(subject, member, job.size.support + job.size.queries, rng)
        return Task(x=x, y=y, latent=latent)

    return TaskSampler(draw, describe(setting))


def _adversary(spec: AnyAdversary) -> Adversary:
    if isinstance(spec, WorstTarget):
        return partial(adversaries.worst_target, evidence=spec.evidence)
    if not isinstance(spec, AdversaryFile):
        return adversaries.benign if spec.kind == "benign" else adversaries.pathological
    choose = runpy.run_path(str(spec.path)).get("choose")
    if not callable(choose):
        raise InputError(f"{spec.path} has no adversary. Define `choose(distances, rng)` in it.")
    return choose


def _checked(choice: Choice, size: int) -> Choice:
    try:
        target, sources = choice[0], np.ravel(choice[1])
        valid = len(sources) and {target, *sources} <= set(range(size))
    except (TypeError, LookupError):
        valid = False
    if not valid:
        raise InputError(
            f"The adversary returned {choice!r:.80}. Return (target, sources): a row of "
            f"`distances`, and a list of one or more other rows, all from 0 to {size - 1}."
        )
    if target in sources:
        raise InputError(
            f"The adversary's target, concept {target}, is among its sources. Definition 3 "
            "forbids that; leave it out of the sources."
        )
    return int(target), sources.astype(int)
