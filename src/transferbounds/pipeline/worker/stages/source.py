"""Stores what a source learned."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from transferbounds.core.artifacts.arrays import write_arrays
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Model
from transferbounds.core.specs import Spec


def _model(result: Any) -> Model:
    """A plugin's source returns plain values."""
    if isinstance(result, Model):
        return result
    values = result if isinstance(result, Mapping) else {"arrays": result}
    arrays = values.get("arrays")
    return Model(list(arrays) if isinstance(arrays, Iterable) else [], values.get("meta", {}))


def store(job: Job[Spec], result: Any, path: Path, record: dict[str, Any]) -> None:
    model, who = _model(result), f"The source {job.spec.kind}"
    if len(model.arrays) != job.replicates or not all(isinstance(a, Mapping) for a in model.arrays):
        raise InputError(f"{who} must return one dict of arrays for each replicate.")
    for arrays in model.arrays:
        for name, array in arrays.items():
            if not isinstance(name, str) or np.asarray(array).dtype.kind not in "biuf":
                raise InputError(f"{who} returned {name!r}. Give real numbers, named by text.")
    write_arrays(path, model.arrays, record | {"meta": model.meta})
