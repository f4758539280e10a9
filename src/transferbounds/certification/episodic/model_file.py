"""Forwards to `results.fewshot_model`."""

from pathlib import Path

from transferbounds.results.fewshot_model import FewshotModel
from transferbounds.results.model_file import ModelFile

__all__ = ["FewshotModel", "is_fewshot"]


def is_fewshot(path: Path) -> bool:
    return ModelFile.open(path).kind == "fewshot"
