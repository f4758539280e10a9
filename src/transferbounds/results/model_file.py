"""`model.parquet`: named arrays and a JSON description, for every kind of certified model.

The version fixes the meaning of both. A change to either needs a new version, and models of the
old ones must still predict as they did.

| Version | Has |
|---|---|
| 1 | a ridge model for a table |
| 2 | any learner for a table, with intervals and sets |
| 3 | pretrained encoders |
| 4 | a `kind`; for a table, scaled intervals, a check of units, and a range only if declared |

Few-shot models had a version of their own, `fewshot_version` 1, which is read as version 3.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from transferbounds.core.artifacts.arrays import Arrays, read_model, write_arrays
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.errors import InputError

VERSION = 4
ModelKind = Literal["table", "fewshot", "network"]


@dataclass(frozen=True)
class ModelFile:
    """A stored model whose description has been read. Its arrays are read when they are needed."""

    path: Path
    kind: ModelKind
    version: int
    description: dict[str, Any]

    @classmethod
    def open(cls, path: Path) -> "ModelFile":
        advice = "Give the folder that `certify` or `fewshot` wrote."
        if not path.is_file():
            raise InputError(f"There is no {path}. {advice}")
        description = dict(read_record(path).get("meta", {}))
        if description.pop("fewshot_version", None) == 1:
            return cls(path, "fewshot", 3, description)
        if "model_version" not in description:
            raise InputError(f"{path} is no certified model. {advice}")
        version = description.pop("model_version")
        if version > VERSION:
            raise InputError(f"{path} is from a newer transferbounds. Upgrade to use it.")
        return cls(path, description.pop("kind", "table"), version, description)

    def arrays(self) -> Sequence[Arrays]:
        return read_model(self.path).arrays


def write_model(
    path: Path, kind: ModelKind, description: Mapping[str, Any], arrays: Sequence[Arrays]
) -> None:
    """Writes the newest version. Users share this file, so neither part may hold a private cell."""
    write_arrays(path, arrays, {"meta": {"model_version": VERSION, "kind": kind, **description}})
