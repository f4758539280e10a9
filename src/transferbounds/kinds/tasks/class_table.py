"""The class factories on a user's table of labelled feature vectors."""

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, World
from transferbounds.kinds.tasks.classes import tasks_from
from transferbounds.kinds.tasks.datasets import Dataset
from transferbounds.kinds.tasks.specs.binary import ClassFactory, ClassTable
from transferbounds.tables.cells import as_names, parse_numbers
from transferbounds.tables.names import find_column, row_labels
from transferbounds.tables.read import read_table


def read_classes(table: ClassTable) -> Dataset:
    frame = read_table(table.path, expect=[table.label])
    label = find_column(table.label, frame)
    other = {label, *row_labels(frame)}
    names = [find_column(name, frame) for name in table.features or ()] or [
        name for name in frame if name not in other
    ]
    if not names or label in names:
        raise InputError(f"{table.path} needs columns of features other than {label!r}.")
    try:
        numbers = parse_numbers(frame[names], required=names, advice="")
    except InputError as error:
        raise InputError(f"{error} To leave a column out, list the others in `features`.") from None
    x, classes = np.column_stack([numbers[name] for name in names]), as_names(frame[label])
    gaps = np.column_stack([~np.isfinite(x), classes == ""])
    if gaps.any():
        row, column = np.argwhere(gaps)[0]
        raise InputError(
            f"{table.path}: row {frame.index[row]} has no value for {[*names, label][column]!r}. "
            "Fill it in, or remove the row."
        )
    if table.image and table.image[0] * table.image[1] != len(names):
        raise InputError(
            f"image: {list(table.image)} does not fit {len(names)} features. "
            "Change it, or list the pixels in `features`."
        )
    return Dataset(x, pd.factorize(classes, sort=True)[0], table.image)


def run(job: Job[ClassFactory]) -> World:
    assert job.spec.table is not None, "the spec chooses this function for a table"
    return tasks_from(job, read_classes(job.spec.table))
