"""The factory of N-way K-shot tasks. It stores one role's pool, and episodes as rows of that."""

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskFile, TaskSampler
from transferbounds.data.checks import Checks, check_examples
from transferbounds.data.checks.examples import cut_texts
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.examples import read_examples
from transferbounds.pipeline.kinds.episodes.specs.base import NWay
from transferbounds.tasks.class_split import rows_of, split_classes
from transferbounds.tasks.episodes import Classes, EpisodeSize, draw_task, members_of


def run(job: Job[NWay]) -> TaskSampler:
    spec, checks = job.spec, Checks(job.spec.allow or ())
    examples = read_examples(spec.examples)
    if not examples.names:
        raise InputError("No example has a class. Name their column in examples.label.")
    if spec.encoder is None and examples.medium == "text":
        raise InputError("Texts need a pretrained model. Name one in factory.encoder.")
    examples = check_examples(examples, checks, least=spec.min_examples)
    length = job.size.support + job.size.queries
    shots = 1 if job.role == "source" else job.size.support // spec.ways
    size = EpisodeSize(spec.ways, shots, length - shots * spec.ways)
    classes = _classes_of_role(job, examples, shots)
    rows, y = rows_of(examples.classes, classes)
    members = members_of(y)

    def draw(replicate: int, task: int) -> Task:
        episode = draw_task(members, size, job.rng(job.role, replicate, task))
        return Task(y=np.arange(length) % spec.ways, row=episode)

    warnings = list(checks.notes)
    if spec.encoder:
        image, x = None, job.embedding("examples")[rows]
        warnings += cut_texts(job.texts_cut("examples"), spec.encoder.name)
    else:
        image = examples.shape(spec.side)
        x = examples.numbers(rows, image)
    meta = {
        "inputs": x.shape[1],
        "trivial": 1 - 1 / spec.ways,
        "ways": spec.ways,
        "image": image,
        "classes": [examples.names[each] for each in classes],
        "rows": rows,
        "warnings": warnings,
    }
    return TaskSampler(draw, meta, x, y)


def pool_of(tasks: TaskFile) -> Classes:
    """The pool that `run` stored with these tasks."""
    assert tasks.pool is not None and tasks.pool_y is not None, "episodes come from a pool"
    image = tasks.meta["image"]
    return Classes(tasks.pool, tasks.pool_y.astype(np.int64), image and tuple(image))


def _classes_of_role(job: Job[NWay], examples: ExampleSet, shots: int) -> np.ndarray:
    spec, sizes = job.spec, examples.sizes
    usable = np.flatnonzero(sizes >= spec.min_examples)
    roles = split_classes(usable, spec.ways, job.seed, spec.held_out, spec.validation)
    own = roles["certificate" if job.role == "truth" else job.role]
    if not len(own):
        raise InputError(
            "All classes are held out, so none is left to learn from or to add a class to. Use a "
            "frozen learner without `added_class`, or set factory.held_out below 1."
        )
    smallest = own[sizes[own].argmin()]
    if sizes[smallest] <= shots:
        raise InputError(
            f"The class {examples.names[smallest]!r} has {sizes[smallest]} examples, and {shots} "
            f"shots need {shots + 1}. Lower `shots`, or set factory.min_examples to {shots + 1}."
        )
    return own
