"""`evaluation.parquet`: what a run measured, so that a rerun with another δ fits nothing."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import ConfigDict, TypeAdapter

import transferbounds
from transferbounds.core.artifacts.arrays import read_model, write_arrays
from transferbounds.core.artifacts.files import plain, read_record
from transferbounds.core.errors import InputError

T = TypeVar("T")
_ARRAY = "array named"


def run_key(*parts: object) -> str:
    """Stands for all that decides a run's findings: these JSON values, and the library's code."""
    text = json.dumps([_code_digest(), *parts], default=plain, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@cache
def _code_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(transferbounds.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class EvaluationFile:
    """Its `record` is kept from one release to the next. Its findings serve only the same code."""

    path: Path

    def write(self, key: str, findings: Any, record: Mapping[str, Any]) -> None:
        """`findings` is a dataclass of JSON values, arrays and further such dataclasses."""
        arrays: dict[str, np.ndarray] = {}

        def set_aside(value: object) -> object:
            if not isinstance(value, np.ndarray):
                return plain(value)
            name = str(len(arrays))
            arrays[name] = value
            return {_ARRAY: name}

        text = json.dumps(asdict(findings), default=set_aside)
        write_arrays(self.path, [arrays], {**record, "key": key, "findings": text})

    def record(self) -> dict[str, Any]:
        return read_record(self.path)

    def findings(self, key: str, kind: type[T]) -> T | None:
        """The stored findings, unless the file is absent, damaged or of another run."""
        try:
            record = self.record()
            if record.get("key") != key:
                return None
            (arrays,) = read_model(self.path).arrays
        except InputError:
            return None

        def put_back(value: dict[str, Any]) -> object:
            return arrays[value[_ARRAY]] if list(value) == [_ARRAY] else value

        tree = json.loads(record["findings"], object_hook=put_back)
        # A dataclass cannot be given a configuration, but a list of them can.
        config = ConfigDict(arbitrary_types_allowed=True)
        (findings,) = TypeAdapter(list[kind], config=config).validate_python([tree])  # type: ignore[valid-type]
        return findings
