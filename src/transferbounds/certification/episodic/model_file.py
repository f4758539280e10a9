"""The `model.parquet` of `fewshot`: all that `predict` needs, but for the encoder's own files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from transferbounds.core.artifacts.arrays import Arrays, read_model, write_arrays
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.errors import InputError

_KEY, VERSION = "fewshot_version", 1
"""Fixes the meaning of the arrays and of each learner's rule. A change needs a new version."""


def is_fewshot(path: Path) -> bool:
    return path.is_file() and _KEY in read_record(path).get("meta", {})


@dataclass(frozen=True)
class FewshotModel:
    arrays: Arrays
    certificate: dict[str, Any]
    encoder: dict[str, Any] | None
    """The fields of a `StoredEncoder`."""
    medium: str
    columns: list[str]
    """Those of the classes and of the examples; none if they came from no table."""
    image: list[int] | None
    """The shape of the pixels, where there is no encoder."""
    width: int | None
    """How many numbers an example has, if it is a row of them."""
    brightest: int | None
    """The brightest pixel, if the examples were arrays of pixels."""
    seen: list[str]
    """The classes that taught or chose the model."""

    def save(self, path: Path) -> None:
        facts = {name: value for name, value in vars(self).items() if name != "arrays"}
        write_arrays(path, [self.arrays], {"meta": {_KEY: VERSION, **facts}})

    @classmethod
    def load(cls, path: Path) -> "FewshotModel":
        stored = read_model(path)
        facts = dict(stored.meta)
        if facts.pop(_KEY) > VERSION:
            raise InputError(f"{path} is from a newer transferbounds. Upgrade to use it.")
        return cls(stored.arrays[0], **facts)
