"""The features of examples: a row for each, in their order."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from transferbounds.core.artifacts.files import reading, writing

_GROUP_ROWS = 4096


def write_embedding(path: Path, x: np.ndarray, record: Mapping[str, Any]) -> None:
    rows = pa.FixedSizeListArray.from_arrays(x.astype(np.float32, copy=False).ravel(), x.shape[1])
    table = pa.table({"x": rows})
    with writing(path, table.schema, record, use_dictionary=False) as writer:
        writer.write_table(table, row_group_size=_GROUP_ROWS)


def read_embedding(path: Path) -> np.ndarray:
    with reading(path) as (table, _):
        values = np.concatenate([chunk.flatten().to_numpy() for chunk in table["x"].chunks])
        return values.reshape(len(table), -1)
