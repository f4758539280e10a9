"""Named arrays for each replicate: what a source learned, and checkpoints on the way there."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from transferbounds.core.artifacts.files import Damaged, reading, write_table
from transferbounds.core.metadata import maker_of, meta_of, metadata

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Model:
    """Named arrays for each replicate, and `meta`, JSON values that describe them all."""

    arrays: Sequence[Arrays]
    meta: dict[str, Any] = field(default_factory=dict)


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Arrays renamed, so that those of several models can be stored together."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part_of(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Undoes `prefixed`."""
    start = f"{prefix}."
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}


def write_arrays(path: Path, replicates: Sequence[Arrays], record: Mapping[str, Any]) -> None:
    """Values are stored as float64, which holds float32 and integers up to 2**53 exactly."""
    rows = [
        (replicate, name, np.asarray(array))
        for replicate, arrays in enumerate(replicates)
        for name, array in arrays.items()
    ]
    values = np.concatenate([np.empty(0), *(array.ravel() for _, _, array in rows)])
    offsets = np.cumsum([0, *(array.size for _, _, array in rows)])
    table = pa.table(
        {
            "replicate": pa.array([replicate for replicate, _, _ in rows], pa.int32()),
            "name": pa.array([name for _, name, _ in rows], pa.string()),
            "dtype": pa.array([array.dtype.name for _, _, array in rows], pa.string()),
            "shape": pa.array([array.shape for _, _, array in rows], pa.list_(pa.int64())),
            "values": pa.LargeListArray.from_arrays(offsets, values),
        }
    )
    write_table(path, table, {**record, "replicates": len(replicates)})


def read_model(path: Path) -> Model:
    with reading(path) as (table, record):
        replicates = [metadata({}, maker_of(record), "array") for _ in range(record["replicates"])]
        rows = table.drop_columns("values").to_pylist()
        for row, values in zip(rows, table["values"], strict=True):
            array = values.values.to_numpy().astype(row["dtype"]).reshape(row["shape"])
            replicates[row["replicate"]][row["name"]] = array
    return Model(replicates, meta_of(record))


class Checkpoint:
    """The state of a long job, saved now and then. It is deleted when the job succeeds."""

    def __init__(self, path: Path, seconds: float) -> None:
        self.path = path
        self._seconds = seconds
        self._saved = time.monotonic()

    def load(self) -> Arrays:
        """What an interrupted attempt saved last; empty if there was none."""
        if not self.path.exists():
            return {}
        try:
            state = read_model(self.path).arrays[0]
        except Damaged:
            print("starting afresh, since the checkpoint is damaged", flush=True)
            return {}
        print("resuming from a checkpoint", flush=True)
        return state

    def variant(self, name: str) -> "Checkpoint":
        """Another checkpoint of the same job, in a file of its own."""
        return Checkpoint(self.path.with_suffix(f".{name}.checkpoint"), self._seconds)

    def due(self) -> bool:
        return time.monotonic() - self._saved >= self._seconds

    def save(self, state: Arrays) -> None:
        write_arrays(self.path, [state], {})
        self._saved = time.monotonic()
