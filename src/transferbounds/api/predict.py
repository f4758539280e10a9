"""`predict`: a certified model applied to new tasks."""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from transferbounds.api.options import Chance, Names, Unchecked, validated
from transferbounds.core.device import DeviceSetting
from transferbounds.core.errors import InputError
from transferbounds.data.given import Location, folder_of, read_given
from transferbounds.data.write import table_format, write_table
from transferbounds.results.fewshot.model import FewshotModel
from transferbounds.results.fewshot.predicting import label_rows
from transferbounds.results.folder import MODEL, Folder
from transferbounds.results.model_file import ModelFile
from transferbounds.results.result import RunResult
from transferbounds.results.tables.model import CertifiedModel
from transferbounds.results.tables.new_table import with_numbers
from transferbounds.results.tables.predicting import predictions


class PredictionWarning(UserWarning):
    """Something that the user of `predict` should know about a table or its predictions."""


@validated
def predict(
    run: Unchecked[RunResult | Location],
    table: Unchecked[pd.DataFrame | Location],
    *,
    coverage: Chance | None = None,
    out: Path | str | None = None,
    allow: Names = (),
    trust: Names = (),
    device: DeviceSetting = "auto",
) -> pd.DataFrame:
    """Apply a certified model to new tasks.

    The model adapts to each task's labelled rows, and nothing else is trained. Whatever departs
    from what was certified, such as fewer labels or an unseen category, comes as a warning.

    Args:
        run: What `certify` or `fewshot` returned, its folder, or its model.parquet.
        table: The rows of new tasks, as a DataFrame or a file. Leave the target empty where it is
            unknown. A model of `fewshot` takes the whole table as one task.
        coverage: Add intervals or sets that hold the truth with this chance, such as 0.9. A task
            with a column in other units or codes than in training gets none.
        out: A file to write the result to: a .csv, .tsv, .parquet or .xlsx.
        allow: Names of data checks to override. A failed check's message gives its name.
        trust: The types in a stored scikit-learn estimator that skops may load beyond its own
            list. Loading a type can run its code, so name them only for a model that you trust.
        device: Where a pretrained encoder or a network runs.

    Returns:
        The table, with a `prediction` for every row. A model of `certify` adds `task_labels`, the
        number of labels that the row's task had, and for classes a `probability_<class>` each. A
        model of `fewshot` adds the prediction's `probability`. With `coverage`, a number gets
        `lower` and `upper`, and classes get a `prediction_set`, such as `cat|dog`.

    Raises:
        InputError: If the model or the table cannot be used. The message names the fix.

    Example:
        >>> import numpy as np
        >>> from transferbounds import certify
        >>> rng = np.random.default_rng(0)
        >>> visits = pd.DataFrame({"site": np.arange(600) // 20, "dose": rng.normal(size=600)})
        >>> visits["stay"] = 9 + 2 * visits["dose"] + rng.normal(size=600)
        >>> certificate = certify(
        ...     visits, task="site", target="stay", labels=2, learners="pooled", progress=False
        ... )
        >>> new = pd.DataFrame({"site": "new", "dose": [-1, 1, 0.5], "stay": [7, 11, None]})
        >>> row = predict(certificate, new, coverage=0.9).iloc[-1]
        >>> round(row["prediction"]), bool(row["lower"] < 10 < row["upper"])
        (10, True)
    """
    file = ModelFile.open(_model_path(run))
    _check_current(run, file.description.get("certificate"))
    destination = None if out is None else Path(out).expanduser()
    ending = None if destination is None else table_format(destination)
    if file.kind == "network":
        raise InputError(
            f"{file.path} holds a network, which takes arrays and no table. Call the method "
            "`predict` of its certificate, which `NetworkCertificate.load` reads from the folder."
        )
    if file.kind == "fewshot":
        saved = FewshotModel.load(file.path)
        result, notes = label_rows(saved, table, coverage=coverage, allow=allow, device=device)
        as_written = result
    else:
        model = CertifiedModel.load(file.path, getattr(run, "_model", None), _split(trust))
        result, as_written, notes = _predict_table(model, table, coverage, allow, device)
    if destination is not None and ending is not None:
        has_types = ending in (".parquet", ".xlsx")
        notes += _write(result if has_types else as_written, destination, ending, file.path.parent)
    for note in notes:
        warnings.warn(note, PredictionWarning, stacklevel=3)
    return result


def _predict_table(
    model: CertifiedModel,
    table: pd.DataFrame | Location,
    coverage: float | None,
    allow: Sequence[str],
    device: DeviceSetting,
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Returns the result with numeric columns parsed, the same with the cells as read, and notes.

    The second is for text files, so that they keep the input's own spelling of numbers.
    """
    frame = read_given(table, [*model.facts.task, *model.facts.columns[:20]])
    added, notes = predictions(model, frame, coverage, folder_of(table), allow=allow, device=device)
    columns = {name: column.array for name, column in added.items()}
    if isinstance(table, pd.DataFrame):
        result = table.assign(**columns)
        return result, result, notes
    frame = frame.reset_index(drop=True)
    return with_numbers(model.facts, frame).assign(**columns), frame.assign(**columns), notes


def _write(result: pd.DataFrame, path: Path, ending: str, run_folder: Path) -> list[str]:
    """Writes the result, but never over a file that `predict` did not write. Returns notes."""
    if any(name is not None and name not in result for name in result.index.names):
        result = result.reset_index()  # The tasks may be named there.
    with Folder(run_folder, "predict").writing(path) as temporary:
        guarded = write_table(result, temporary, ending)
    note = (
        "An apostrophe was put before text that a spreadsheet would run as a formula "
        f"({guarded:,} cells). Parquet and xlsx need none."
    )
    return [note] if guarded else []


def _split(names: Sequence[str]) -> list[str]:
    """Messages list the types with commas, so they are taken that way from Python too."""
    return [part.strip() for name in names for part in name.split(",")]


def _check_current(run: RunResult | Location, certificate: dict[str, Any] | None) -> None:
    if isinstance(run, RunResult) and certificate != run.shared_fields():
        raise InputError(f"{run.out} holds a later run's model. Pass that folder or its result.")


def _model_path(run: RunResult | Location) -> Path:
    if isinstance(run, RunResult) and run.out is not None:
        return run.out / MODEL
    if not isinstance(run, str | PathLike):
        raise InputError(
            "Give what `certify` or `fewshot` returned, or its folder, first. This is a "
            f"{type(run).__name__}."
        )
    path = Path(run).expanduser()
    return path if path.is_file() else path / MODEL
