"""The class factories on a user's examples: a table of features, or texts and images."""

from dataclasses import replace

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, TaskSampler
from transferbounds.data.example_doubts import class_doubts, cut_texts
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.examples import read_examples, table_examples
from transferbounds.data.read import read_table
from transferbounds.pipeline.kinds.tasks.classes import tasks_from
from transferbounds.pipeline.kinds.tasks.datasets import Dataset
from transferbounds.pipeline.kinds.tasks.specs.binary import ClassFactory, ClassTable

_SIDE = 32


def read_classes(table: ClassTable) -> Dataset:
    frame = read_table(table.path, expect=[table.label])
    examples = table_examples(frame, table.path.parent, table.label, features=table.features)
    if (gaps := examples.classes < 0).any():
        raise InputError(
            f"{table.path}: row {frame.index[gaps.argmax()]} has no value for {table.label!r}. "
            "Fill it in, or remove the row."
        )
    width = examples.stored.shape[1]
    if table.image and table.image[0] * table.image[1] != width:
        raise InputError(
            f"image: {list(table.image)} does not fit {width} features. "
            "Change it, or list the pixels in `features`."
        )
    return Dataset(examples.stored, examples.classes, table.image)


def _of_examples(job: Job[ClassFactory], examples: ExampleSet) -> Dataset:
    if not examples.names:
        raise InputError("No example has a class. Name their column in examples.label.")
    rows = np.flatnonzero(examples.classes >= 0)
    classes = examples.classes[rows]
    if job.spec.encoder:
        return Dataset(job.embedding("examples")[rows], classes, None)
    if examples.medium == "text":
        raise InputError("Texts need a pretrained model. Name one in factory.encoder.")
    image = shape[1:] if (shape := examples.shape(_SIDE)) else None
    return Dataset(examples.numbers(rows, image and (1, *image)), classes, image)


def run(job: Job[ClassFactory]) -> TaskSampler:
    spec = job.spec
    if spec.table:
        return tasks_from(job, read_classes(spec.table))
    assert spec.examples is not None, "the spec has examples if it has no table"
    examples = read_examples(spec.examples)
    world, warnings = tasks_from(job, _of_examples(job, examples)), list(class_doubts(examples))
    warnings += cut_texts(job.texts_cut("examples"), spec.encoder.name) if spec.encoder else ()
    return replace(world, meta=world.meta | {"warnings": warnings})
