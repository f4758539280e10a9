"""Runs `class_splits` and `class_pairs` on a user's data: a table of features, texts or images.

This module reads and checks the data, and `classes.py` makes the tasks. They are apart so that a
change to the readers does not rerun the studies on the built-in digits.
"""

from dataclasses import replace

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, TaskSampler
from transferbounds.data.checks import Checks, check_examples
from transferbounds.data.checks.examples import cut_texts
from transferbounds.data.examples import read_examples, table_examples
from transferbounds.data.read import read_table
from transferbounds.pipeline.kinds.tasks.classes import tasks_from
from transferbounds.pipeline.kinds.tasks.datasets import Dataset
from transferbounds.pipeline.kinds.tasks.specs.binary import ClassFactory, ClassTable

# Image files that no encoder reads are resized to this many pixels on each side.
_IMAGE_SIDE = 32


def _read_table(table: ClassTable, checks: Checks) -> Dataset:
    """The feature vectors of a table, with the class of each row."""
    frame = read_table(table.path, expect=[table.label])
    examples = table_examples(frame, table.path.parent, table.label, features=table.features)
    unlabelled = examples.classes < 0
    if unlabelled.any():
        raise InputError(
            f"{table.path}: row {frame.index[unlabelled.argmax()]} has no value for "
            f"{table.label!r}. Fill it in, or remove the row."
        )
    width = examples.stored.shape[1]
    if table.image and table.image[0] * table.image[1] != width:
        raise InputError(
            f"image: {list(table.image)} does not fit {width} features. "
            "Change it, or list the pixels in `features`."
        )
    examples = check_examples(examples, checks)
    return Dataset(examples.stored, examples.classes, table.image)


def _read_examples(job: Job[ClassFactory], checks: Checks) -> Dataset:
    """The features of every example that has a class: its embedding, or else its own numbers."""
    spec = job.spec
    assert spec.examples is not None, "the spec has examples if it has no table"
    examples = read_examples(spec.examples)
    if not examples.names:
        raise InputError("No example has a class. Name their column in examples.label.")
    examples = check_examples(examples, checks)
    rows = np.flatnonzero(examples.classes >= 0)
    classes = examples.classes[rows]
    if spec.encoder:
        for note in cut_texts(job.texts_cut("examples"), spec.encoder.name):
            checks.note(note)
        return Dataset(job.embedding("examples")[rows], classes, image=None)
    if examples.medium == "text":
        raise InputError("Texts need a pretrained model. Name one in factory.encoder.")
    shape = examples.shape(_IMAGE_SIDE)
    if not shape:
        return Dataset(examples.numbers(rows, None), classes, image=None)
    _, height, width = shape
    grey_pixels = examples.numbers(rows, (1, height, width))
    return Dataset(grey_pixels, classes, image=(height, width))


def run(job: Job[ClassFactory]) -> TaskSampler:
    """Tasks on the user's classes. The notes of the data checks are kept as `warnings`."""
    checks = Checks(job.spec.allow)
    table = job.spec.table
    data = _read_table(table, checks) if table else _read_examples(job, checks)
    sampler = tasks_from(job, data)
    return replace(sampler, meta=sampler.meta | {"warnings": checks.notes})
