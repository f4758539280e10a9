"""The factories of tasks on families with exact risks.

Each stores its environment in its `meta`, so that later stages can compute true risks.
"""

import runpy
from functools import cache, partial

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.pipeline.kinds.finite_families.families import adversaries, catalogue
from transferbounds.pipeline.kinds.finite_families.families.adversaries import Adversary, Choice
from transferbounds.pipeline.kinds.finite_families.families.disks import Disks
from transferbounds.pipeline.kinds.finite_families.families.finite import Family
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import (
    FiniteTasks,
    input_distributions,
)
from transferbounds.pipeline.kinds.finite_families.families.sines import Sines
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets
from transferbounds.pipeline.kinds.finite_families.families.stored import describe
from transferbounds.pipeline.kinds.finite_families.families.table import read_family
from transferbounds.pipeline.kinds.finite_families.specs import factories as specs


def adversary(job: Job[specs.AdversaryFactory]) -> TaskSampler:
    """Tasks whose concepts an adversary picks from one subject (Definition 3)."""
    environment = _environment(job.spec.family, job.rng("distributions"))
    choose = _adversary_function(job.spec.adversary)

    # The stream does not depend on the role, so source and target tasks follow the same choice.
    @cache
    def concepts_of(replicate: int) -> tuple[int, Choice]:
        rng = job.rng("concepts", replicate)
        subject = environment.subject(rng)
        size = environment.size(subject)
        if size < 2:
            raise InputError(
                "The subject has one concept, and an adversary's target must differ from its "
                "sources. Give the bias a second concept, or use the factory random_concepts."
            )
        if choose is adversaries.benign:
            # It reads only the number of concepts, so the costly distances are not computed.
            return subject, choose(np.empty((size, 0)), rng)
        return subject, _checked(choose(environment.distances(subject).copy(), rng), size)

    def draw(replicate: int, task: int) -> Task:
        subject, (target, sources) = concepts_of(replicate)
        rng = job.rng(job.role, replicate, task)
        member = sources[rng.integers(len(sources))] if job.role == "source" else target
        x, y, latent = environment.draw(subject, member, job.size.support + job.size.queries, rng)
        return Task(x=x, y=y, latent=latent)

    return TaskSampler(draw, describe(environment))


def random_concepts(job: Job[specs.RandomConcepts]) -> TaskSampler:
    """Tasks that each draw their concept at random from one subject (Definition 4)."""
    environment = _environment(job.spec.family, job.rng("distributions"), job.spec.noise)

    @cache
    def subject_in(replicate: int) -> int:
        return environment.subject(job.rng("concepts", replicate))

    def draw(replicate: int, task: int) -> Task:
        subject, rng = subject_in(replicate), job.rng(job.role, replicate, task)
        member = int(rng.integers(environment.size(subject)))
        x, y, latent = environment.draw(subject, member, job.size.support + job.size.queries, rng)
        return Task(x=x, y=y, latent=latent)

    return TaskSampler(draw, describe(environment))


def sparse_sets(job: Job[specs.SparseSetsFactory]) -> TaskSampler:
    """Tasks whose labels are all −1, for the class of indicators of small sets."""
    environment = SparseSets(job.spec.points, job.spec.size, job.spec.point_masses)

    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        x, y = environment.draw(job.size.support + job.size.queries, rng)
        return Task(x=x, y=y)

    return TaskSampler(draw, describe(environment))


def _environment(
    spec: specs.AnyFamily, rng: np.random.Generator, noise: float = 0.0
) -> FiniteTasks | Disks | Sines:
    """The environment that a family's settings describe. `rng` draws its input distributions."""
    if isinstance(spec, specs.DiskFamily):
        return Disks(spec.planes, spec.plane_mass, spec.radii, spec.hole)
    if isinstance(spec, specs.SineFamily):
        return Sines(spec.points, spec.partner, spec.origin_mass)
    family = _finite_family(spec)
    distributions = input_distributions(
        family.points, spec.distributions, spec.concentration, spec.first_mass, rng
    )
    subject = None if spec.subject is None else family.index(spec.subject)
    return FiniteTasks(family, distributions, noise, subject)


def _finite_family(spec: specs.FiniteFamily) -> Family:
    """A built-in family from the catalogue, or the user's own from its table."""
    match spec:
        case specs.Boolean():
            return catalogue.boolean(spec.variables)
        case specs.Cube():
            return catalogue.cube(spec.shared, spec.free)
        case specs.ConstantFamily():
            return catalogue.constants(spec.points, spec.lone)
        case specs.Juntas():
            return catalogue.juntas(spec.variables, spec.relevant)
        case specs.Strips():
            return catalogue.strips(spec.count)
    assert isinstance(spec, specs.TabulatedFamily)
    return read_family(spec.path)


def _adversary_function(spec: specs.AnyAdversary) -> Adversary:
    """A built-in adversary, or the function `choose` from the user's file."""
    if isinstance(spec, specs.WorstTarget):
        return partial(adversaries.worst_target, evidence=spec.evidence)
    if isinstance(spec, specs.NamedAdversary):
        return adversaries.benign if spec.kind == "benign" else adversaries.pathological
    choose = runpy.run_path(str(spec.path)).get("choose")
    if not callable(choose):
        raise InputError(f"{spec.path} has no adversary. Define `choose(distances, rng)` in it.")
    return choose


def _checked(choice: Choice, size: int) -> Choice:
    """An adversary's answer, once it is known to name valid concepts of a subject of this size."""
    try:
        target, sources = choice[0], np.ravel(choice[1])
        valid = len(sources) > 0 and {target, *sources} <= set(range(size))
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
