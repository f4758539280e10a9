"""N-way K-shot tasks. A task's rows take turns by class, so its first N·k rows are k shots."""

import math

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.data.example_doubts import class_doubts, cut_texts
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.examples import read_examples
from transferbounds.pipeline.kinds.episodes.specs.base import NWay
from transferbounds.tasks.class_split import split_classes
from transferbounds.tasks.episodes import draw_episode, members_of


def _classes(job: Job[NWay], examples: ExampleSet, shots: int) -> np.ndarray:
    spec = job.spec
    if not examples.names:
        raise InputError("No example has a class. Name their column in examples.label.")
    sizes = examples.sizes
    usable = np.flatnonzero(sizes >= spec.min_examples)
    own = split_classes(usable, spec.ways, job.seed, spec.held_out, spec.validation)[job.role]
    if sizes[smallest := own[sizes[own].argmin()]] <= shots:
        raise InputError(
            f"The class {examples.names[smallest]!r} has {sizes[smallest]} examples, and {shots} "
            f"shots need {shots + 1}. Lower `shots`, or set factory.min_examples to {shots + 1}."
        )
    return np.sort(own)


def run(job: Job[NWay]) -> TaskSampler:
    spec, examples = job.spec, read_examples(job.spec.examples)
    shots = 1 if job.role == "source" else job.size.support // spec.ways
    classes = _classes(job, examples, shots)
    rows = np.flatnonzero(np.isin(examples.classes, classes))
    y = np.searchsorted(classes, examples.classes[rows])
    if spec.encoder is None and examples.medium == "text":
        raise InputError("Texts need a pretrained model. Name one in factory.encoder.")
    image = None if spec.encoder else examples.shape(spec.side)
    x = job.embedding("examples")[rows] if spec.encoder else examples.numbers(rows, image)
    members, size = members_of(y), job.size.support + job.size.queries

    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        row = draw_episode(members, spec.ways, math.ceil(size / spec.ways), rng, shots)
        return Task(y=np.arange(size) % spec.ways, row=row[:size])

    warnings = list(class_doubts(examples, spec.min_examples))
    warnings += cut_texts(job.texts_cut("examples"), spec.encoder.name) if spec.encoder else ()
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
