"""Runs a source, and stores what it learned."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from transferbounds.core.artifacts.arrays import read_model, write_arrays
from transferbounds.core.artifacts.files import Record
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Model
from transferbounds.core.specs import Spec
from transferbounds.pipeline.worker.replicates import continue_from_earlier


def run(job: Job[Spec], function: Callable[..., Any], destination: Path, record: Record) -> None:
    job, earlier = continue_from_earlier(job, destination.parent, record)
    arrays, meta = [], {}
    if earlier:
        arrays, meta = list(read_model(earlier.path).arrays[: earlier.replicates]), earlier.meta
    if job.new_replicates:
        learned = _as_model(function(job))
        _check(learned, job)
        if earlier:
            earlier.check_meta(learned.meta, f"The source {job.spec.kind}")
        arrays, meta = [*arrays, *learned.arrays], learned.meta
    write_arrays(destination, arrays, record | {"meta": meta})


def _as_model(result: Any) -> Model:
    """A plugin's source returns a list of dicts, or a dict of `arrays` and `meta`."""
    if isinstance(result, Model):
        return result
    values = result if isinstance(result, Mapping) else {"arrays": result}
    arrays = values.get("arrays")
    return Model(list(arrays) if isinstance(arrays, Iterable) else [], values.get("meta", {}))


def _check(model: Model, job: Job[Spec]) -> None:
    who = f"The source {job.spec.kind}"
    are_dicts = all(isinstance(arrays, Mapping) for arrays in model.arrays)
    if len(model.arrays) != len(job.new_replicates) or not are_dicts:
        which = " of `job.new_replicates`" if job.spec.separate_replicates else ""
        raise InputError(f"{who} must return one dict of arrays for each replicate{which}.")
    for arrays in model.arrays:
        for name, array in arrays.items():
            if not isinstance(name, str) or np.asarray(array).dtype.kind not in "biuf":
                raise InputError(f"{who} returned {name!r}. Give real numbers, named by text.")
