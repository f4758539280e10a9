"""`certify` and `predict`, for a DataFrame or a file."""

import atexit
import json
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal, get_args

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api.types import is_numeric_dtype

from transferbounds.certification import options
from transferbounds.certification.certificate import Certificate
from transferbounds.certification.findings import Findings, gather, task_table
from transferbounds.certification.folder import (
    CONFIG,
    MODEL,
    REPORT,
    STUDY,
    SUMMARY,
    TABLE,
    TASKS,
    Folder,
    digest,
)
from transferbounds.certification.model_file import CertifiedModel
from transferbounds.certification.predicting import predictions, with_numbers
from transferbounds.certification.study import SETTINGS, Results, certify_study, run_study
from transferbounds.certification.warnings import find_warnings
from transferbounds.core.artifacts.files import write_table
from transferbounds.core.errors import InputError
from transferbounds.kinds.table.factory import at_hand
from transferbounds.learning.prepare import Prepared, TableColumns, prepare
from transferbounds.tables import limits
from transferbounds.tables.cells import as_text
from transferbounds.tables.outcome import TargetType
from transferbounds.tables.read import check_frame, read_table

Location = str | PathLike[str]


def certify(
    table: pd.DataFrame | Location,
    *,
    task: str,
    target: str,
    labels: int,
    out: Location | None = None,
    features: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    target_type: TargetType = "auto",
    target_range: Sequence[float] | None = None,
    loss: Literal["absolute", "squared"] = "absolute",
    delta: float = 0.05,
    seed: int = 0,
    cores: int | None = None,
    progress: bool = True,
) -> Certificate:
    """Learn from a table of related tasks, and bound the loss on a new task with `labels` labels.

    `task` and `target` name columns. The model, the report and the study go to the folder `out`,
    where a second call reruns only what has changed; by default it is a temporary one, kept until
    Python exits. docs/certify.md describes the other arguments. Bad input raises a `ValueError`.
    """
    labels = options.whole("labels", labels, 1, limits.LABELS)
    delta = options.number("delta", delta, 0, 1, strict=True)
    seed = options.whole("seed", seed, 0, 2**32 - 1)
    cores = None if cores is None else options.whole("cores", cores, 1, 4096)
    options.one_of("target_type", target_type, get_args(TargetType))
    options.one_of("loss", loss, ("absolute", "squared"))
    layout = TableColumns(
        str(task),
        str(target),
        None if features is None else options.names(features),
        options.names(ignore),
        options.names(categorical),
        target_type,
        _range(target_range),
    )
    folder = Folder(_temporary() if out is None else Path(out).expanduser())
    folder.check_free()
    frame = _frame(table, [layout.task, layout.target])
    layout = layout.resolve(frame)
    frame = frame[[layout.task, *(layout.features or ()), layout.target]]
    data = prepare(frame, layout, seed, labels + 1)
    if data.outcome.classes and loss == "squared":
        raise InputError(
            f"{layout.target!r} was read as classes, which have no squared loss. If it is a "
            "quantity, set the target type to number."
        )
    if progress:
        count = sum(map(len, data.tasks.values()))
        print(f"Read {len(frame):,} rows in {count:,} tasks.", file=sys.stderr, flush=True)
    study = certify_study(
        layout, data, labels, "error" if data.outcome.classes else loss, delta, seed
    )
    with folder.locked(), at_hand(folder.path / TABLE, data):
        _copy_table(frame, folder)
        folder.write_text(CONFIG, SETTINGS)
        results = run_study(folder, "certify", study, cores, progress)
        notes = find_warnings(frame, layout.task, data)
        findings = gather(results, data, delta, notes, folder.path.absolute())
        _write_outputs(folder, results, findings, data, layout.task, seed)
    return findings.certificate


def predict(run: Certificate | Location, table: pd.DataFrame | Location) -> pd.DataFrame:
    """The table's rows, in order, with a `prediction` from the model that `certify` chose.

    Each task's head is fitted to its rows that have a target. Classes also get a column
    `probability_<class>` each, and `task_labels` counts the labels that were used. Where the
    guarantee does not apply, a warning says so.
    """
    result, notes = predict_with_notes(run, table)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return result


def predict_with_notes(
    run: Certificate | Location, table: pd.DataFrame | Location, typed: bool = True
) -> tuple[pd.DataFrame, list[str]]:
    """If `typed`, a file's numeric columns come back as numbers, and otherwise as written."""
    saved = CertifiedModel.load(model_path(run))
    if isinstance(run, Certificate) and saved.certificate != _stored(run):
        raise InputError(f"{run.out} holds a later run's model. Pass that folder or its result.")
    frame = _frame(table, [saved.task, *saved.encoding.columns[:20]])
    added, notes = predictions(saved, frame)
    if isinstance(table, pd.DataFrame):
        given = table
    else:
        given = (with_numbers(saved, frame) if typed else frame).reset_index(drop=True)
    return given.assign(**{name: column.array for name, column in added.items()}), notes


def model_path(run: Certificate | Location) -> Path:
    path = run.out if isinstance(run, Certificate) else Path(run).expanduser()
    return path if path.is_file() else path / MODEL


def _frame(table: pd.DataFrame | Location, expect: list[str]) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return check_frame(table, "The table")
    if not isinstance(table, str | PathLike):
        raise InputError(f"Give a DataFrame or a file's path, not a {type(table).__name__}.")
    return read_table(Path(table).expanduser(), expect)


def _range(given: Sequence[float] | None) -> tuple[float, float] | None:
    if given is None:
        return None
    if not hasattr(given, "__len__") or len(given) != 2:
        raise InputError(f"Give the target's range as two numbers, low and high, not {given!r}.")
    low = options.number("The low end of the range", given[0], -1e30)
    return low, options.number("The high end of the range", given[1], low, strict=True)


def _temporary() -> Path:
    path = Path(tempfile.mkdtemp(prefix="transferbounds-"))
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    return path


def _copy_table(frame: pd.DataFrame, folder: Folder) -> None:
    """The study reads this copy, whose digest changes only when a column in use does."""
    columns = {
        name: pa.array(column if is_numeric_dtype(column) else as_text(column))
        for name, column in frame.items()
    }
    with folder.writing(folder.path / TABLE) as temporary:
        pq.write_table(pa.table(columns).combine_chunks(), temporary, compression="zstd")


def _stored(certificate: Certificate) -> dict[str, object]:
    """Without its folder, which may be moved."""
    return {key: value for key, value in certificate.to_json().items() if key != "out"}


def _write_outputs(
    folder: Folder, results: Results, findings: Findings, data: Prepared, task: str, seed: int
) -> None:
    from transferbounds.certification.report import render

    summary = _stored(findings.certificate)
    inputs = {name: digest(folder.path / name) for name in (TABLE, STUDY)}
    model, pooled = results.model(findings.certificate.learner), results.model("pooled")
    fallback = None if model.mean.any() else pooled
    saved = CertifiedModel(model, data.encoding, data.outcome, task, summary, inputs, fallback)
    with folder.writing(folder.path / MODEL) as temporary:
        saved.save(temporary)
    with folder.writing(folder.path / TASKS) as temporary:
        write_table(temporary, task_table(data, findings), {})
    folder.write_text(SUMMARY, json.dumps(summary, indent=2) + "\n")
    folder.write_text(REPORT, render(findings, seed))
