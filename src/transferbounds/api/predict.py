"""`predict`: a certified model applied to new tasks."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from transferbounds.api.options import Chance, Unchecked, validated
from transferbounds.certification.episodic.model_file import FewshotModel, is_fewshot
from transferbounds.certification.episodic.predicting import label_rows
from transferbounds.core.errors import InputError
from transferbounds.data.given import Location, folder_of, read_given
from transferbounds.results.folder import MODEL
from transferbounds.results.predicting import predictions, with_numbers
from transferbounds.results.result import RunResult
from transferbounds.results.table_model import CertifiedModel


@validated
def predict(
    run: Unchecked[RunResult | Location],
    table: Unchecked[pd.DataFrame | Location],
    *,
    coverage: Chance | None = None,
) -> pd.DataFrame:
    """Apply a certified model to new tasks.

    Args:
        run: What `certify` or `fewshot` returned, its folder, or its model.parquet.
        table: The rows of new tasks. The model adapts to each task's rows that have a target.
        coverage: Add intervals or sets that hold the truth with this chance, such as 0.9.
    """
    result, notes = predict_with_notes(run, table, coverage)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return result


def predict_with_notes(
    run: RunResult | Location,
    table: pd.DataFrame | Location,
    coverage: float | None = None,
    typed: bool = True,
) -> tuple[pd.DataFrame, list[str]]:
    """If `typed`, a file's numeric columns come back as numbers, and otherwise as written."""
    if is_fewshot(path := model_path(run)):
        if coverage is not None:
            raise InputError("A model of `fewshot` gives no sets of classes. Leave out `coverage`.")
        _check_current(run, (classes := FewshotModel.load(path)).certificate)
        return label_rows(classes, table)
    saved = CertifiedModel.load(path, getattr(run, "_model", None))
    _check_current(run, saved.facts.certificate)
    frame = read_given(table, [*saved.facts.task, *saved.facts.columns[:20]])
    added, notes = predictions(saved, frame, coverage, folder_of(table))
    if isinstance(table, pd.DataFrame):
        given = table
    else:
        given = (with_numbers(saved.facts, frame) if typed else frame).reset_index(drop=True)
    return given.assign(**{name: column.array for name, column in added.items()}), notes


def _check_current(run: RunResult | Location, certificate: dict[str, Any]) -> None:
    if isinstance(run, RunResult) and certificate != run.shared_fields():
        raise InputError(f"{run.out} holds a later run's model. Pass that folder or its result.")


def model_path(run: RunResult | Location) -> Path:
    if not isinstance(run, RunResult | str | PathLike):
        raise InputError(
            f"Give a run's folder or its certificate first, not a {type(run).__name__}."
        )
    path = run.out if isinstance(run, RunResult) else Path(run).expanduser()
    return path if path.is_file() else path / MODEL
