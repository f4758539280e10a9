"""Applies a certified model to a table of new tasks."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from transferbounds.certification.model_file import CertifiedModel
from transferbounds.certification.sentences import counted, listed
from transferbounds.core.errors import InputError
from transferbounds.learning.prediction import predict_rows
from transferbounds.tables.cells import as_labels, as_text, parse_numbers
from transferbounds.tables.names import find_column, match_column
from transferbounds.tables.outcome import target_text


def predictions(saved: CertifiedModel, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The columns to add to `frame`, and what the user should know about them."""
    encoding, outcome = saved.encoding, saved.outcome
    names = as_text(frame[find_column(saved.task, frame)])
    task, ids = pd.factorize(names)
    try:
        known = {find_column(name, frame): name for name in encoding.columns}
    except InputError as error:
        raise InputError(f"{error} The model needs that column: add it, or rename yours.") from None
    if target := match_column(outcome.name, frame):
        known[target] = outcome.name
    cells = frame[list(known)].rename(columns=known)
    compact, given = encoding.compact(cells), cells.get(outcome.name)
    y = np.full(len(frame), np.nan) if given is None else outcome.encode(cells)
    classes = len(outcome.classes)
    unseen = (y == (0 if classes == 2 else -1)) & (classes > 0)
    unnamed = (names == "").to_numpy()
    y = np.where(unseen | unnamed, np.nan, y)

    counts = np.bincount(task[~np.isnan(y)], minlength=len(ids))

    def inputs(rows: np.ndarray) -> np.ndarray:
        return encoding.expand(compact[rows])

    found = predict_rows(saved.model, inputs, task, y, classes)
    if saved.fallback and not counts.all():
        pooled = predict_rows(saved.fallback, inputs, task, y, classes)
        found = np.where(counts[task, None] > 0, found, pooled)
    if classes:
        found = np.c_[1 - found, found] if classes == 2 else found
        added = {"prediction": _spelled(outcome.classes, given)[found.argmax(1)]}
        added |= {f"probability_{name}": found[:, i] for i, name in enumerate(outcome.classes)}
    else:
        values = found[:, 0] * outcome.scale + outcome.centre
        added = {"prediction": np.clip(values, outcome.low, outcome.high)}
    added["task_labels"] = counts[task]
    for name in added.keys() & set(frame):
        raise InputError(f"The table already has a column {name!r}. Rename or remove it.")

    notes = list(_label_notes(pd.Series(counts, ids).drop("", errors="ignore"), saved))
    if given is None:
        notes.insert(0, f"The table has no column {outcome.name!r}, so no row has a label.")
    if unseen.any():
        notes.append(
            f"Ignored: {counted(unseen.sum(), 'label')} of a class that training never saw."
        )
    if count := outcome.outside(y):
        notes.append(
            f"Outside the certified range, {outcome.low:,.9g} to {outcome.high:,.9g}: "
            f"{counted(count, 'label')}. Predictions stay inside it."
        )
    if unnamed.any():
        notes.append(f"Predicted without labels: {counted(unnamed.sum(), 'row')} with no task.")
    for category, codes in zip(
        encoding.categories, compact.T[len(encoding.numbers) :], strict=True
    ):
        if count := (codes < 0).sum():
            notes.append(
                f"Column {category.name!r} has an unseen category in {counted(count, 'row')}; "
                "there the other columns decide."
            )
    return pd.DataFrame(added, index=frame.index), notes


def with_numbers(saved: CertifiedModel, frame: pd.DataFrame) -> pd.DataFrame:
    """The table, with numbers for the text that the model read as numbers."""
    numeric = [number.name for number in saved.encoding.numbers]
    numeric += [] if saved.outcome.classes else [saved.outcome.name]
    found = (match_column(name, frame) for name in numeric)
    names = [name for name in found if name and not is_numeric_dtype(frame[name])]
    typed = frame.copy()
    for name, values in parse_numbers(frame, only=names).items():
        if not as_labels(frame[name]).isin(("true", "false")).any():
            typed[name] = values
    return typed


def _spelled(classes: list[str], given: pd.Series | None) -> np.ndarray:
    """The classes in the type and spelling of the table's own target column."""
    names = pd.Series(classes, dtype=object)
    cells = pd.Series([], dtype=float) if given is None else given.dropna().drop_duplicates()
    cells = cells.astype(object).infer_objects() if len(cells) else cells.astype(float)
    if not is_numeric_dtype(cells):
        spelling = dict(zip(target_text(cells)[::-1], as_text(cells)[::-1], strict=True))
        return np.array([spelling.get(name, name) for name in classes], object)
    if classes == ["false", "true"] and (is_bool_dtype(cells) or cells.empty):
        return np.array([False, True])
    with suppress(ValueError):
        if as_text(numbers := pd.to_numeric(names)).tolist() == classes:
            return np.asarray(numbers)
    return np.asarray(names)


def _label_notes(counts: pd.Series, saved: CertifiedModel) -> Iterator[str]:
    certified = saved.certificate["labels"]

    def which(chosen: pd.Series) -> str:
        names = listed(list(chosen.index), 5)
        return f"{counted(len(chosen), 'task')} ({names}) {'has' if len(chosen) == 1 else 'have'}"

    if len(none := counts[counts == 0]):
        yield (
            f"{which(none)} no labels, fewer than the {certified} that were certified. "
            f"The {'pooled' if saved.fallback else 'shared'} model alone predicts there, "
            "with no guarantee."
        )
    if len(few := counts[(counts > 0) & (counts < certified)]):
        yield (
            f"{which(few)} fewer labels than the {certified} that were certified, "
            "so the guarantee does not apply there."
        )
    if len(more := counts[counts > certified]):
        yield (
            f"{which(more)} more labels than the {certified} that were certified. All are used; "
            f"that usually helps, but the guarantee is for {certified}."
        )
