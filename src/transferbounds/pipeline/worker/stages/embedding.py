"""Stores a pretrained model's features."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from transferbounds.core.artifacts.embeddings import write_embedding
from transferbounds.core.artifacts.files import Record
from transferbounds.core.job import Job
from transferbounds.core.specs import Spec


def run(job: Job[Spec], function: Callable[..., Any], destination: Path, record: Record) -> None:
    features, meta = function(job)
    write_embedding(destination, features, record | {"meta": meta})
