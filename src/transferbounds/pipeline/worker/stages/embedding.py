"""Stores a pretrained model's features."""

from pathlib import Path
from typing import Any

import numpy as np

from transferbounds.core.artifacts.embeddings import write_embedding
from transferbounds.core.job import Job
from transferbounds.core.specs import Spec


def store(
    job: Job[Spec], result: tuple[np.ndarray, dict[str, Any]], path: Path, record: dict[str, Any]
) -> None:
    write_embedding(path, result[0], record | {"meta": result[1]})
