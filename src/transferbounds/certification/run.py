"""`certify` and `predict`, for a DataFrame or a file."""

import sys
import warnings
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from transferbounds.certification import sentences
from transferbounds.certification.certificate import Certificate, RunOutcome
from transferbounds.certification.cross_validation import cross_validate
from transferbounds.certification.embedding import embed
from transferbounds.certification.episodic.model_file import FewshotModel, is_fewshot
from transferbounds.certification.episodic.predicting import label_rows
from transferbounds.certification.findings import gather, statement_rows
from transferbounds.certification.folder import CONFIG, MODEL, TABLE, Folder
from transferbounds.certification.intake import Location, folder_of, read_given, take_in
from transferbounds.certification.model_file import CertifiedModel
from transferbounds.certification.options import CertifyOptions, PredictOptions
from transferbounds.certification.outputs import stored, write_outputs
from transferbounds.certification.predicting import predictions, with_numbers
from transferbounds.certification.results import run_study
from transferbounds.certification.study import SETTINGS, certify_study
from transferbounds.certification.warnings import result_warnings, table_warnings
from transferbounds.core.errors import InputError
from transferbounds.core.lock import locked
from transferbounds.data.frames import write_copy
from transferbounds.data.target import TargetType
from transferbounds.evaluation.losses import QUANTITY, LossName
from transferbounds.pipeline.kinds.table.at_hand import lending


def certify(
    table: pd.DataFrame | Location,
    *,
    task: str | Sequence[str],
    target: str,
    labels: int,
    out: Location | None = None,
    features: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    text: str | Iterable[str] = (),
    image: str | Iterable[str] = (),
    encoder: Location | Iterable[Location] = (),
    missing: Iterable[object] = (),
    target_type: TargetType = "auto",
    target_range: Sequence[float] | None = None,
    loss: LossName | None = None,
    bound: Literal["gaffke", "betting"] = "gaffke",
    predictions: str | None = None,
    against: str | None = None,
    holdout: Iterable[object] | Location | None = None,
    order: str | None = None,
    model: Any = None,
    worst: int = 0,
    delta: float = 0.05,
    seed: int = 0,
    cores: int | None = None,
    progress: bool = True,
) -> Certificate:
    """Learn from a table of related tasks, and bound the loss on a new task with `labels` labels.

    `task` and `target` name columns, as do `text` and `image`, which are read by the best of the
    pretrained models in `encoder`. To certify a model of your own, name its `predictions`, or
    give a scikit-learn estimator or a `Learner` as `model`. The model, the report and the study go
    to the folder `out`, where a second call reruns only what has changed; by default it is a
    temporary one, kept until Python exits. The other arguments are the command's options, and
    `progress` reports on standard error. Bad input raises a `ValueError`.
    """
    options = CertifyOptions.read(locals())
    folder = Folder.for_run(options.out, "certify")
    intake = take_in(table, options)
    if progress:
        count = sum(map(len, intake.data.ids.values()))
        print(f"Read {len(intake.frame):,} rows in {count:,} tasks.", file=sys.stderr, flush=True)
    with locked(folder.path), ExitStack() as lent:
        intake = embed(folder, intake)
        study, name = certify_study(intake)
        models = {name: intake.own} if name and intake.own else {}
        lent.enter_context(lending(folder.path / TABLE, intake.data, models))
        with folder.writing(folder.path / TABLE) as temporary:
            write_copy(intake.frame, temporary)
        folder.write_text(CONFIG, SETTINGS)
        results = run_study(folder, "certify", study, options.cores, progress)
        chosen = statement_rows(results)["mean"]["learner"]
        losses = results.losses(chosen, QUANTITY[intake.loss])
        folds = cross_validate(folder, intake, study, chosen, losses)
        notes = [*intake.doubts, *table_warnings(intake.data)]
        found = gather(results, intake, folds, notes, folder.path.absolute())
        notes += result_warnings(found)
        saved = write_outputs(folder, found)
    held = saved.fit.model if saved.facts.held else None
    return replace(found.certificate, _text=sentences.as_text(found), _model=held)


def predict(
    run: RunOutcome | Location, table: pd.DataFrame | Location, *, coverage: float | None = None
) -> pd.DataFrame:
    """The table's rows, in order, with a `prediction` from the model that `certify` chose.

    The model adapts to each task's rows that have a target. Classes also get a column
    `probability_<class>` each, and `task_labels` counts the labels that were used. With
    `coverage`, `lower` and `upper`, or `prediction_set`, hold the truth with that chance. Where
    the guarantee does not apply, or a task is unlike the certified ones, a warning says so.

    A model of `fewshot` takes the table as one task, and predicts the rows that have no class.
    """
    result, notes = predict_with_notes(run, table, coverage)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return result


def predict_with_notes(
    run: RunOutcome | Location,
    table: pd.DataFrame | Location,
    coverage: float | None = None,
    typed: bool = True,
) -> tuple[pd.DataFrame, list[str]]:
    """If `typed`, a file's numeric columns come back as numbers, and otherwise as written."""
    options = PredictOptions.read(locals())
    if is_fewshot(path := model_path(run)):
        if coverage is not None:
            raise InputError("A model of `fewshot` gives no sets of classes. Leave out `coverage`.")
        _check_current(run, (classes := FewshotModel.load(path)).certificate)
        return label_rows(classes, table)
    saved = CertifiedModel.load(path, getattr(run, "_model", None))
    _check_current(run, saved.facts.certificate)
    frame = read_given(table, [*saved.facts.task, *saved.facts.columns[:20]])
    added, notes = predictions(saved, frame, options.coverage, folder_of(table))
    if isinstance(table, pd.DataFrame):
        given = table
    else:
        given = (with_numbers(saved.facts, frame) if typed else frame).reset_index(drop=True)
    return given.assign(**{name: column.array for name, column in added.items()}), notes


def _check_current(run: RunOutcome | Location, certificate: dict[str, Any]) -> None:
    if isinstance(run, RunOutcome) and certificate != stored(run):
        raise InputError(f"{run.out} holds a later run's model. Pass that folder or its result.")


def model_path(run: RunOutcome | Location) -> Path:
    if not isinstance(run, RunOutcome | str | PathLike):
        raise InputError(
            f"Give a run's folder or its certificate first, not a {type(run).__name__}."
        )
    path = run.out if isinstance(run, RunOutcome) else Path(run).expanduser()
    return path if path.is_file() else path / MODEL
