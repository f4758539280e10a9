"""`model.parquet`: all that `predict` needs, with no reference to any other file."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from transferbounds.core.artifacts.arrays import read_model, write_arrays
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.errors import InputError
from transferbounds.learning.encoders.columns import Encoding
from transferbounds.learning.ridge.model import RidgeModel
from transferbounds.tables.outcome import Outcome

VERSION = 1
"""Fixes the meaning of the arrays, the encoding and the head's objective. A change to any of them
needs a new version, and the old ones must still predict as they did."""


@dataclass(frozen=True)
class CertifiedModel:
    model: RidgeModel
    encoding: Encoding
    outcome: Outcome
    task: str
    certificate: dict[str, Any]
    inputs: dict[str, str]
    """The digests of the table and the study that it came from."""
    fallback: RidgeModel | None = None
    """The pooled model, for tasks with no labels, if `model` has nothing to say without them."""

    def save(self, path: Path) -> None:
        meta = {
            "model_version": VERSION,
            "encoding": self.encoding.to_json(),
            "outcome": asdict(self.outcome),
            "task": self.task,
            "certificate": self.certificate,
            "inputs": self.inputs,
        }
        write_arrays(
            path, [each.arrays() for each in (self.model, self.fallback) if each], {"meta": meta}
        )

    @classmethod
    def load(cls, path: Path) -> "CertifiedModel":
        if not path.is_file():
            raise InputError(f"There is no {path}. Give the folder that `certify` wrote.")
        meta = read_record(path).get("meta", {})
        if "model_version" not in meta:
            raise InputError(f"{path} is no certified model. Give the folder that `certify` wrote.")
        if meta["model_version"] > VERSION:
            raise InputError(f"{path} is from a newer transferbounds. Upgrade to use it.")
        model, *fallback = (
            RidgeModel.restore({"classes": np.array(len(meta["outcome"]["classes"])), **arrays})
            for arrays in read_model(path).arrays
        )
        return cls(
            model,
            Encoding.from_json(meta["encoding"]),
            Outcome(**meta["outcome"]),
            meta["task"],
            meta["certificate"],
            meta["inputs"],
            *fallback,
        )
