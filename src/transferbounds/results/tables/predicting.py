"""Applies a certified model to a table of new tasks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from transferbounds.core.device import DeviceSetting
from transferbounds.core.errors import InputError
from transferbounds.core.streams import stream
from transferbounds.data.cells import as_text
from transferbounds.data.checks import Checks
from transferbounds.data.target import target_text
from transferbounds.evaluation.new_tasks.prediction import predict_rows
from transferbounds.evaluation.new_tasks.prediction_rules import in_own_units, predicted_rows
from transferbounds.evaluation.new_tasks.prediction_sets import allowed_nonconformity
from transferbounds.evaluation.new_tasks.shift import detect_shifts
from transferbounds.evaluation.tables.media import embed_column
from transferbounds.features.joined import Joined
from transferbounds.features.own_columns import OwnColumns
from transferbounds.learners.estimator import estimator_in, with_estimator
from transferbounds.learners.protocols import Fitted
from transferbounds.results.tables.model import CertifiedModel, ModelFacts
from transferbounds.results.tables.new_table import NewTable, read_new_table
from transferbounds.results.tables.predict_notes import Notes


def predictions(
    saved: CertifiedModel,
    frame: pd.DataFrame,
    coverage: float | None,
    folder: Path,
    *,
    allow: Sequence[str] = (),
    device: DeviceSetting = "auto",
) -> tuple[pd.DataFrame, list[str]]:
    """The columns to add to a table, and what the user should know about them.

    Args:
        saved: The certified model.
        frame: The rows of new tasks.
        coverage: If given, intervals or sets are added. They are empty (NaN or None) in a task
            whose columns seem to have other units or codes.
        folder: Where the paths of images start.
        allow: Checks to go on past.
        device: Where a pretrained encoder runs.
    """
    facts, target, allowed = saved.facts, saved.facts.outcome, Checks(allow)
    level = None if coverage is None else _level(facts, coverage)
    table = read_new_table(facts, frame, folder, allowed.allowed)
    model, encoder, encoder_notes = _applied_to(saved, table.cells, device)
    compact = encoder.compact(table.cells)

    def inputs(rows: np.ndarray) -> np.ndarray:
        return encoder.expand(compact[rows])

    def predict(fitted: Fitted) -> np.ndarray:
        return predict_rows(fitted, inputs, table.task, table.y, len(target.classes), table.times)

    predicted, counts = predict(model), table.label_counts
    if saved.fallback and not counts.all():
        predicted = np.where(counts[table.task, None] > 0, predicted, predict(saved.fallback))

    cells = facts.read_columns.cells(table.cells, table.task, in_own_units(target, table.y))
    mismatches = list(facts.units.mismatches(cells)) if facts.units else []
    withheld = np.zeros(len(table.names), bool)
    for mismatch in mismatches:
        if not allowed.allows(mismatch.check):
            withheld |= mismatch.tasks
    columns = _class_columns if target.classes else _number_columns
    added = columns(saved, table, predicted, level, withheld[table.task])
    added["task_labels"] = counts[table.task]
    kept, kept_notes = _columns_in_the_way(facts, frame, list(added))

    notes = Notes(saved, table, cells, has_coverage=level is not None)
    verdicts = detect_shifts(facts.shift_detectors or [], inputs, table.task, stream(0))
    verdicts_left = [each for each in verdicts if not withheld[each.task]]
    sentences = [
        *notes.of_mismatches(mismatches, allowed),
        *table.notes,
        *notes.of_labels(),
        *kept_notes,
        *encoder_notes,
        *notes.of_categories(),
        *notes.of_shifts(verdicts_left, encoder.feature_columns),
    ]
    return pd.DataFrame(added | kept, index=frame.index), sentences


def _level(facts: ModelFacts, coverage: float) -> float:
    if facts.sets is None:
        raise InputError("This model was stored without what a coverage needs. Run certify again.")
    return allowed_nonconformity(facts.sets, coverage)


def _applied_to(
    saved: CertifiedModel, cells: pd.DataFrame, device: DeviceSetting
) -> tuple[Fitted, Joined, list[str]]:
    """The model and its encoder for this table, and the pretrained encoders' notes."""
    embedded, notes = [], []
    for each, project in zip(saved.facts.embedded, saved.projections, strict=True):
        # Nothing is cached, so that new rows leave no trace on this machine.
        values, own_notes = embed_column(cells[each.column], each.encoder(), device, cache=False)
        embedded.append(project(values))
        notes += own_notes
    model, own_columns = saved.fit.model, None
    estimator = estimator_in(model)
    if estimator is not None and estimator.own_columns is not None:
        own_columns = OwnColumns.of(cells, estimator.own_columns.types)
        model = with_estimator(model, replace(estimator, own_columns=own_columns))
    return model, saved.facts.encoder(embedded, own_columns), notes


def _number_columns(
    saved: CertifiedModel,
    table: NewTable,
    predicted: np.ndarray,
    level: float | None,
    withheld: np.ndarray,
) -> dict[str, Any]:
    target, rule = saved.facts.outcome, saved.facts.intervals
    rows = predicted_rows(target, table.task, table.y, predicted)
    if level is None or rule is None:
        return {"prediction": rows.predicted}
    ends = np.array(rule.ends(rows, level))
    if target.range is not None and rule.within_range:
        ends = np.clip(ends, *target.range)
    lower, upper = np.where(withheld, np.nan, ends)
    return {"prediction": rows.predicted, "lower": lower, "upper": upper}


def _class_columns(
    saved: CertifiedModel,
    table: NewTable,
    predicted: np.ndarray,
    level: float | None,
    withheld: np.ndarray,
) -> dict[str, Any]:
    target, classes = saved.facts.outcome, saved.facts.outcome.classes
    chances = np.c_[1 - predicted, predicted] if len(classes) == 2 else predicted
    is_balanced = saved.facts.certificate.get("loss") == "balanced"
    best = (chances / saved.fit.shares if is_balanced else chances).argmax(1)
    spelled = _as_the_table_spells(classes, table.cells.get(target.name))
    added = {"prediction": spelled[best]}
    added |= {f"probability_{name}": chances[:, place] for place, name in enumerate(classes)}
    if level is not None:
        # The prediction is always in its set, which can only add to the coverage.
        inside = (1 - chances <= level) | np.eye(len(classes), dtype=bool)[best]
        sets, places = np.unique(inside, axis=0, return_inverse=True)
        texts = np.array(["|".join(map(str, spelled[members])) for members in sets], object)
        added["prediction_set"] = np.where(withheld, None, texts[places])  # type: ignore[call-overload]
    return added


def _as_the_table_spells(classes: list[str], given: pd.Series | None) -> np.ndarray:
    """The classes in the type and spelling of the table's own target column."""
    cells = pd.Series([], dtype=float)
    if given is not None and given.notna().any():
        cells = given.dropna().drop_duplicates().astype(object).infer_objects()
    if not is_numeric_dtype(cells):
        # Reversed, so that the first of several spellings wins.
        spelling = dict(zip(target_text(cells)[::-1], as_text(cells)[::-1], strict=True))
        return np.array([spelling.get(name, name) for name in classes], object)
    if classes == ["false", "true"] and (is_bool_dtype(cells) or cells.empty):
        return np.array([False, True])
    with suppress(ValueError):
        numbers = pd.to_numeric(pd.Series(classes, dtype=object))
        if as_text(numbers).tolist() == classes:
            return np.asarray(numbers)
    return np.array(classes, object)


def _columns_in_the_way(
    facts: ModelFacts, frame: pd.DataFrame, added: Sequence[str]
) -> tuple[dict[str, Any], list[str]]:
    """A column that the model reads gets a new name if an added one takes its own."""
    read = {*facts.task, *facts.columns, facts.outcome.name}
    moved = {name: f"given_{name}" for name in added if name in frame and name in read}
    for name in [*added, *moved.values()]:
        if name in frame and name not in moved:
            raise InputError(f"The table already has a column {name!r}. Rename or remove it.")
    kept = {new: frame[name].array for name, new in moved.items()}
    return kept, [f"Your column {name!r} is kept as {new!r}." for name, new in moved.items()]
