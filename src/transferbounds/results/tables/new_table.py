"""Reads a table of new tasks as a certified model knows its columns, and checks it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from transferbounds.core.errors import InputError
from transferbounds.core.words import counted
from transferbounds.data.cells import as_labels, parse_numbers
from transferbounds.data.checks import Checks, check_new_table
from transferbounds.data.missing import blank_codes
from transferbounds.data.names import find_column, match_column
from transferbounds.data.table_columns import row_times, task_names
from transferbounds.evaluation.tables.media import checked_values
from transferbounds.results.tables.model import ModelFacts

# Allowing one of these checks says how cells are to be read, so it carries over to `predict`.
_READINGS = ("spellings", "gap_codes", "rounded_names")


@dataclass(frozen=True)
class NewTable:
    """Each array has an entry for every row."""

    cells: pd.DataFrame
    """The columns that the model reads, under its own names, and the target if there is one."""
    task: np.ndarray
    """The row's place in `names`."""
    names: pd.Index
    """Of the tasks. Rows with no task share the name ""."""
    y: np.ndarray
    """The encoded labels that the model is to use, and NaN elsewhere."""
    has_unseen_class: np.ndarray
    times: np.ndarray | None
    """The row's place in its task's order, if the model was certified with one."""
    notes: list[str]

    @property
    def label_counts(self) -> np.ndarray:
        """For each task."""
        return np.bincount(self.task[~np.isnan(self.y)], minlength=len(self.names))


def read_new_table(
    facts: ModelFacts, frame: pd.DataFrame, folder: Path, allow: Sequence[str]
) -> NewTable:
    """The paths of images start at `folder`, and `allow` names checks to go on past."""
    target, certificate = facts.outcome, facts.certificate
    inherited = [name for name in certificate.get("allowed", ()) if name in _READINGS]
    checks = Checks([*allow, *inherited])
    cells = _checked_cells(facts, _model_columns(facts, frame, folder), checks)
    task, names = pd.factorize(task_names(cells, facts.task))

    y = target.encode(cells) if target.name in cells else np.full(len(cells), np.nan)
    # A model that was certified without labels is applied without them.
    is_label = ~np.isnan(y) & (names != "")[task] & (certificate["labels"] > 0)
    has_unseen_class = np.zeros(len(y), bool)
    if target.classes:
        has_unseen_class = is_label & (y == (0 if len(target.classes) == 2 else -1))

    times = None
    if certificate.get("order") is not None and is_label.any():
        order = match_column(certificate["order"], frame)
        times = np.arange(len(frame)) if order is None else row_times(frame, order)
        rows = pd.DataFrame({"task": names[task], "time": times, "label": is_label}, frame.index)
        _check_labels_come_first(rows, certificate["order"], order is not None, checks)
    y = np.where(is_label & ~has_unseen_class, y, np.nan)
    return NewTable(cells, task, names, y, has_unseen_class, times, checks.notes)


def _model_columns(facts: ModelFacts, frame: pd.DataFrame, folder: Path) -> pd.DataFrame:
    known = {find_column(name, frame): name for name in facts.task}
    try:
        known |= {find_column(name, frame): name for name in facts.columns}
    except InputError as error:
        raise InputError(f"{error} The model needs that column: add it, or rename yours.") from None
    if target := match_column(facts.outcome.name, frame):
        known[target] = facts.outcome.name
    cells = frame[list(known)].rename(columns=known)
    media = {
        each.column: checked_values(cells[each.column], each.medium, folder)
        for each in facts.embedded
    }
    return blank_codes(cells.assign(**media), facts.missing, keep=[*facts.task, *media])


def _checked_cells(facts: ModelFacts, cells: pd.DataFrame, checks: Checks) -> pd.DataFrame:
    """With the model's spellings. A gap code among the labels stops it, as it would mislead."""
    target, categories, numbers = facts.outcome, dict(facts.read_columns.levels), {}
    if facts.certificate["labels"] and target.classes:
        categories[target.name] = target.classes
    elif facts.certificate["labels"]:
        numbers[target.name] = (target.centre, target.scale)
    if facts.units is None:
        # Otherwise the check of units finds a feature's gap codes, task by task.
        numbers |= {each.name: (each.centre, each.scale) for each in facts.encoding.numbers}
    return check_new_table(cells, checks, task=facts.task, categories=categories, numbers=numbers)


def _check_labels_come_first(
    rows: pd.DataFrame, order: str, has_order: bool, checks: Checks
) -> None:
    """`rows` has each row's `task`, its `time`, and whether it has a `label`."""
    first_unlabelled = rows["time"].mask(rows["label"]).groupby(rows["task"]).transform("min")
    late = rows[rows["label"] & (rows["time"] > first_unlabelled)]
    if late.empty:
        return
    line, task = late.index[0], late["task"].iloc[0]
    earlier = rows["time"][(rows["task"] == task) & ~rows["label"]].idxmin()
    word = rows.index.name or "row"
    fix = "Label each task's earliest rows, and remove any earlier rows whose target is unknown."
    if not has_order:
        fix = f"The table has no column {order!r}, so its own order was used. Add it. {fix}"
    checks.fail(
        "label_order",
        f"The model was certified with each task's first rows by {order!r} as its labels. But in "
        f"the task {task!r}, {word} {line} has a label and the earlier {word} {earlier} has none; "
        f"this is so in {counted(late['task'].nunique(), 'task')}. The guarantee would not apply "
        f"there. {fix}",
    )


def with_numbers(facts: ModelFacts, frame: pd.DataFrame) -> pd.DataFrame:
    """The table, with numbers in place of the text that the model read as numbers."""
    numeric = [*facts.read_columns.numbers]
    if not facts.outcome.classes:
        numeric.append(facts.outcome.name)
    found = (match_column(name, frame) for name in numeric)
    texts = [name for name in found if name and not is_numeric_dtype(frame[name])]
    typed, blanked = frame.copy(), blank_codes(frame[texts], facts.missing, keep=())
    for name, values in parse_numbers(frame.assign(**blanked), only=texts).items():
        if not as_labels(frame[name]).isin(("true", "false")).any():
            typed[name] = values
    return typed
