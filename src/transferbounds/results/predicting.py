"""Applies a certified model to a table of new tasks."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from transferbounds.core.errors import InputError
from transferbounds.core.streams import stream
from transferbounds.core.words import counted, listed
from transferbounds.data.cells import as_labels, as_text, level_places, parse_numbers
from transferbounds.data.identity import task_names
from transferbounds.data.missing import blank_codes
from transferbounds.data.names import find_column, match_column
from transferbounds.data.target import target_text
from transferbounds.evaluation.likeness import FEWEST_TASKS, judge
from transferbounds.evaluation.media import checked_values, embed_column
from transferbounds.evaluation.prediction import predict_rows
from transferbounds.evaluation.prediction_sets import allowed_misfit
from transferbounds.results.table_model import CertifiedModel, ModelFacts

Inputs = Callable[[np.ndarray], np.ndarray]


def predictions(
    saved: CertifiedModel, frame: pd.DataFrame, coverage: float | None, folder: Path
) -> tuple[pd.DataFrame, list[str]]:
    """The columns to add to `frame`, and what the user should know about them.

    The paths of images start at `folder`.
    """
    facts, outcome = saved.facts, saved.facts.outcome
    reach = None if coverage is None else _reach(facts, coverage)
    names = task_names(frame, [find_column(name, frame) for name in facts.task])
    task, ids = pd.factorize(names)
    cells = _cells(facts, frame, folder)
    embedded, cut = [], []
    for each in facts.embedded:
        values, notes = embed_column(cells[each.column], each.encoder(), "auto", cache=False)
        embedded.append(values)
        cut += notes
    encoder = facts.encoder(
        [to(each) for to, each in zip(saved.projections, embedded, strict=True)]
    )
    compact, given = encoder.compact(cells), cells.get(outcome.name)
    y = np.full(len(frame), np.nan) if given is None else outcome.encode(cells)
    classes = len(outcome.classes)
    unseen = (y == (0 if classes == 2 else -1)) & (classes > 0)
    unnamed = (names == "").to_numpy()
    # A model that was certified without labels is applied without them.
    y = np.where(unseen | unnamed | (not facts.certificate["labels"]), np.nan, y)
    counts = np.bincount(task[~np.isnan(y)], minlength=len(ids))

    def inputs(rows: np.ndarray) -> np.ndarray:
        return encoder.expand(compact[rows])

    found = predict_rows(saved.fit.model, inputs, task, y, classes)
    if saved.fallback and not counts.all():
        pooled = predict_rows(saved.fallback, inputs, task, y, classes)
        found = np.where(counts[task, None] > 0, found, pooled)
    added = _classes(saved, found, given, reach) if classes else _values(saved, found, reach)
    added["task_labels"] = counts[task]
    read = {*facts.task, *encoder.columns, outcome.name}
    moved = {name: f"given_{name}" for name in added if name in frame and name in read}
    added |= {new: frame[name].array for name, new in moved.items()}
    for name in added.keys() & set(frame) - moved.keys():
        raise InputError(f"The table already has a column {name!r}. Rename or remove it.")

    notes = list(_label_notes(pd.Series(counts, ids).drop("", errors="ignore"), saved))
    notes += [f"Your column {name!r} is kept as {new!r}." for name, new in moved.items()]
    if given is None and facts.certificate["labels"]:
        notes.insert(0, f"The table has no column {outcome.name!r}, so no row has a label.")
    if unseen.any():
        notes.append(
            f"Ignored: {counted(unseen.sum(), 'label')} of a class that training never saw."
        )
    if outcome.range and (count := int(outcome.outside(y).sum())):
        notes.append(
            f"Outside the certified range, {outcome.range[0]:,.9g} to {outcome.range[1]:,.9g}: "
            f"{counted(count, 'label')}. Predictions stay inside it."
        )
    if unnamed.any():
        notes.append(f"Predicted without labels: {counted(unnamed.sum(), 'row')} with no task.")
    if reach is not None and any("|" in name for name in outcome.classes):
        notes.append("A class has | in its name, which also joins the classes of a set.")
    notes += [*cut, *_category_notes(facts, cells)]
    notes += _likeness_notes(facts, encoder.feature_columns, inputs, task, ids)
    return pd.DataFrame(added, index=frame.index), notes


def _cells(facts: ModelFacts, frame: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """The columns that the model reads, under the names that it knows."""
    try:
        known = {find_column(name, frame): name for name in facts.columns}
    except InputError as error:
        raise InputError(f"{error} The model needs that column: add it, or rename yours.") from None
    if target := match_column(facts.outcome.name, frame):
        known[target] = facts.outcome.name
    cells = frame[list(known)].rename(columns=known)
    media = {e.column: checked_values(cells[e.column], e.medium, folder) for e in facts.embedded}
    return blank_codes(cells.assign(**media), facts.missing, media)


def _reach(facts: ModelFacts, coverage: float) -> float:
    if facts.sets is None:
        raise InputError("This model was stored without what a coverage needs. Run certify again.")
    return allowed_misfit(facts.sets, coverage)


def _values(saved: CertifiedModel, found: np.ndarray, reach: float | None) -> dict[str, Any]:
    outcome = saved.facts.outcome
    values = outcome.decode(found[:, 0])
    if outcome.range:
        values = np.clip(values, *outcome.range)
    if reach is None:
        return {"prediction": values}
    half = reach * outcome.scale
    return {"prediction": values, "lower": values - half, "upper": values + half}


def _classes(
    saved: CertifiedModel, found: np.ndarray, given: pd.Series | None, reach: float | None
) -> dict[str, Any]:
    classes = saved.facts.outcome.classes
    found = np.c_[1 - found, found] if len(classes) == 2 else found
    balanced = saved.facts.certificate.get("loss") == "balanced"
    best = (found / saved.fit.shares if balanced else found).argmax(1)
    spelled = _spelled(classes, given)
    added = {"prediction": spelled[best]}
    added |= {f"probability_{name}": found[:, i] for i, name in enumerate(classes)}
    if reach is not None:
        # The prediction is always in its set, which can only add to the coverage.
        inside = (1 - found <= reach) | np.eye(len(classes), dtype=bool)[best]
        sets, places = np.unique(inside, axis=0, return_inverse=True)
        texts = ["|".join(map(str, spelled[members])) for members in sets]
        added["prediction_set"] = np.array(texts, object)[places]
    return added


def with_numbers(facts: ModelFacts, frame: pd.DataFrame) -> pd.DataFrame:
    """The table, with numbers for the text that the model read as numbers."""
    numeric = [number.name for number in facts.encoding.numbers]
    numeric += [] if facts.outcome.classes else [facts.outcome.name]
    found = (match_column(name, frame) for name in numeric)
    names = [name for name in found if name and not is_numeric_dtype(frame[name])]
    typed = frame.copy()
    for name, values in parse_numbers(blank_codes(frame, facts.missing, ()), only=names).items():
        if not as_labels(frame[name]).isin(("true", "false")).any():
            typed[name] = values
    return typed


def _category_notes(facts: ModelFacts, cells: pd.DataFrame) -> Iterator[str]:
    levels = {each.name: each.levels for each in facts.encoding.categories}
    levels |= {each.name: each.levels for each in facts.effects}
    for name, known in levels.items():
        if count := (level_places(known, cells[name]) < 0).sum():
            yield (
                f"Column {name!r} has an unseen category in {counted(count, 'row')}; "
                "there the other columns decide."
            )


def _likeness_notes(
    facts: ModelFacts, columns: list[str], inputs: Inputs, task: np.ndarray, ids: pd.Index
) -> Iterator[str]:
    if facts.likeness is None:
        return
    if not facts.likeness:
        yield (
            "Whether these tasks are like the certified ones was not tested: that takes a run with "
            f"tasks to train on and at least {FEWEST_TASKS} to certify on."
        )
    judged = [each for each in judge(facts.likeness, inputs, task, stream(0)) if ids[each[0]]]
    if unlike := [
        f"{ids[i]!r} (most in {columns[far]!r})" for i, far, _ in judged if far is not None
    ]:
        other = "texts or images of another sort, or " * bool(facts.embedded)
        yield (
            f"Unlike the certified tasks, so the guarantee may not hold there: "
            f"{', '.join(unlike)}. Check for {other}other units or codes. Of "
            f"{counted(len(judged), 'task')} like the certified ones, "
            f"chance alone would name about {sum(each[2] for each in judged):.2g}."
        )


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
    certified = saved.facts.certificate["labels"]

    def which(chosen: pd.Series) -> str:
        names = listed(list(chosen.index), 5)
        return f"{counted(len(chosen), 'task')} ({names}) {'has' if len(chosen) == 1 else 'have'}"

    if certified and len(none := counts[counts == 0]):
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
    if certified and len(more := counts[counts > certified]):
        yield (
            f"{which(more)} more labels than the {certified} that were certified. All are used; "
            f"that usually helps, but the guarantee is for {certified}."
        )
