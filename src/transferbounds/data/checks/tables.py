"""Runs the checks on a table of tasks: one to certify on, or one to predict for."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from transferbounds.core.errors import InputError
from transferbounds.core.words import counted, listed
from transferbounds.data.cells import as_labels, as_names, as_text, parse_numbers, plain_numbers
from transferbounds.data.checks import values
from transferbounds.data.checks.catalogue import Checks
from transferbounds.data.checks.coded_rows import CodedColumn, CodedRows
from transferbounds.data.checks.copied_tasks import check_copied_tasks
from transferbounds.data.checks.leaks import check_leaks
from transferbounds.data.checks.repeated_rows import check_repeated_rows
from transferbounds.data.media import image_endings
from transferbounds.data.names import UNNAMED, row_labels
from transferbounds.data.number_formats import choice_lists
from transferbounds.data.spellings import respell
from transferbounds.data.table_columns import TableColumns, row_times, task_names
from transferbounds.data.target import target_text

# What pandas and R call a nameless index when they make a column of it.
_INDEX = re.compile(r"index|level_\d|\.\.\.1")
# Thai, Japanese and Chinese put no spaces between words.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
_MANY_VALUES = 30
_SENTENCE_WORDS = 6
_USUAL_DEVIATIONS = 3
_FEW_TARGETS = 10


def check_table(frame: pd.DataFrame, columns: TableColumns, checks: Checks) -> pd.DataFrame:
    """Checks a table before it is split, and returns it as it is to be read.

    Only spellings change. Every other finding stops the run or leaves a note, so that nothing in
    the tasks that certify a model can shape that model.

    Args:
        frame: The table, with the user's codes for a gap already blanked.
        columns: What each column is for.
        checks: What the user allows. It collects the notes.

    Returns:
        The same rows and columns, with one spelling for each task, category and class.

    Raises:
        InputError: If a check fails that is not allowed.

    Example:
        >>> table = pd.DataFrame({"site": ["north", "North", "north"], "y": [1.5, 2.5, 2.0]})
        >>> check_table(table, TableColumns(["site"], "y"), Checks())["site"].tolist()
        ['north', 'north', 'north']
    """
    columns = columns.resolve(frame)
    _note_nameless_columns(frame, columns, checks)
    frame = _with_task_names_merged(frame, columns.task, checks)
    cells = {
        name: _checked_feature(frame, name, columns, checks) for name in columns.features or ()
    }
    target = _checked_target(frame, columns, checks)
    for name in [*columns.media, *columns.given]:
        cells[name] = CodedColumn.of(name, as_text(frame[name]))

    task = CodedColumn.of("task", task_names(frame, columns.task))
    rows = CodedRows(frame.index, task, target, list(cells.values()))
    usable = ~task.gaps & ~target.gaps
    if not usable.all():
        rows = rows.take(np.flatnonzero(usable))
    if len(rows.task.values) < 2:
        return frame  # The split refuses such a table, and says why.
    order = None if columns.order is None else row_times(frame[usable], columns.order)
    only_features = replace(rows, features=rows.features[: len(columns.features or ())])
    leaks = check_leaks(only_features, _has_classes(target, columns), order, checks)
    # Beside a copy of the target, rows with equal features would always seem to be copies.
    rows = replace(rows, features=[each for each in rows.features if each.name not in leaks])
    check_repeated_rows(rows, checks)
    check_copied_tasks(rows, checks)
    return frame


def check_new_table(
    frame: pd.DataFrame,
    checks: Checks,
    task: Sequence[str] = (),
    categories: Mapping[str, Sequence[str]] | None = None,
    numbers: Mapping[str, tuple[float, float]] | None = None,
) -> pd.DataFrame:
    """Checks a table of new tasks against a stored model, and returns it as it is to be read.

    Args:
        frame: The table, with the model's codes for a gap already blanked.
        checks: What the user allows. It collects the notes.
        task: The columns that name the task.
        categories: The values that the model knows, for each column of categories or classes.
        numbers: The centre and scale in training, for each numeric column to search for gap codes.

    Returns:
        The same rows and columns, with one spelling for each task, and the model's own spelling
        of each category.

    Raises:
        InputError: If a check fails that is not allowed.

    Example:
        >>> table = pd.DataFrame({"region": ["NORD"]})
        >>> check_new_table(table, Checks(), categories={"region": ["Nord"]})["region"].tolist()
        ['Nord']
    """
    frame = _with_task_names_merged(frame, task, checks)
    for name, known in (categories or {}).items():
        if name not in frame or checks.allows("spellings"):
            continue
        names = as_labels(frame[name])
        # The first models could hold the level `2.0`, which the cell `2` already finds.
        respelled = respell(names, as_names(pd.Series(known, dtype=object)).unique().tolist())
        if (changed := respelled != names).any():
            frame[name] = frame[name].astype(object).mask(changed, respelled)
            checks.note(
                f"Column {name!r} differs from the model's spelling only in capitals, spaces, a "
                f"final stop or final zeros in {counted(int(changed.sum()), 'cell')}. The model's "
                "spelling was used."
            )
    for name, (centre, scale) in (numbers or {}).items():
        if name in frame and (found := _numbers_in(frame, name)) is not None:
            reach = _USUAL_DEVIATIONS * scale
            values.check_gap_codes(frame[name], found, checks, (centre - reach, centre + reach))
    return frame


def _with_task_names_merged(
    frame: pd.DataFrame, task: Sequence[str], checks: Checks
) -> pd.DataFrame:
    """A copy of the table, which shares its cells until one of the two changes them."""
    frame = frame.copy(deep=False)
    for name in task:
        names = as_names(frame[name])
        values.check_rounded_names(names, checks)
        merged = values.merge_spellings(names, checks)
        if merged is not names:
            frame[name] = merged
    return frame


def _checked_feature(
    frame: pd.DataFrame, name: str, columns: TableColumns, checks: Checks
) -> CodedColumn:
    """Checks one feature's values, and merges their spellings in `frame`."""
    declared = name in columns.categorical
    if not declared and (numbers := _numbers_in(frame, name)) is not None:
        values.check_gap_codes(frame[name], numbers, checks)
        if _has_commas(frame[name]):
            values.check_choices(as_labels(frame[name]), checks, read_as_numbers=True)
        return CodedColumn.of(name, numbers + 0.0)
    names = as_labels(frame[name])
    merged = values.merge_spellings(names, checks)
    if merged is not names:
        frame[name] = merged
    if not declared and not _note_unread(merged, checks):
        _check_categories(frame, merged, checks)
    return CodedColumn.of(name, merged)


def _checked_target(frame: pd.DataFrame, columns: TableColumns, checks: Checks) -> CodedColumn:
    """Checks the target's values, and merges the spellings of its classes in `frame`."""
    name = columns.target
    numbers = _numbers_in(frame, name)
    if numbers is not None and not is_numeric_dtype(frame[name]):
        # A word such as `none` is a gap in a feature, but in the target it is a class.
        gaps = frame[name][np.isnan(numbers)]
        if (target_text(gaps) != "").any():
            numbers = None
    if numbers is not None:
        values.check_gap_codes(frame[name], numbers, checks)
        if columns.target_range is None:
            values.check_minus_one(frame[name], numbers, checks)
        if _has_commas(frame[name]):
            values.check_choices(as_labels(frame[name]), checks, read_as_numbers=True)
        return CodedColumn.of(name, numbers + 0.0)
    names = target_text(frame[name])
    merged = values.merge_spellings(names, checks, are_classes=True)
    if merged is not names:
        frame[name] = merged
    values.check_unknown_class(merged, checks)
    values.check_several_labels(merged, checks)
    return CodedColumn.of(name, merged)


def _has_classes(target: CodedColumn, columns: TableColumns) -> bool:
    """Whether to search for leaks as for classes. A number with few values is searched so too."""
    is_declared = columns.target_type == "classes"
    return is_declared or not target.is_numeric or len(target.values) <= _FEW_TARGETS


def _numbers_in(frame: pd.DataFrame, name: str) -> np.ndarray | None:
    """None for categories. Bad numbers are left for the encoding to refuse, with its advice."""
    with suppress(InputError):
        return parse_numbers(frame, only=[name]).get(name)
    return None


def _has_commas(column: pd.Series) -> bool:
    return column.dtype == "str" and bool(column.str.contains(",", regex=False).any())


def _check_categories(frame: pd.DataFrame, names: pd.Series, checks: Checks) -> None:
    if values.check_choices(names, checks):
        return
    try:
        parse_numbers(frame, only=[str(names.name)])
    except InputError:
        return  # The encoding refuses a stray word among numbers, with or without --allow.
    values.check_mixed_numbers(names, checks)


def _note_unread(names: pd.Series, checks: Checks) -> bool:
    """Whether the column has many values that are sentences, or the names of image files."""
    levels = [level for level in names.unique()[:1000].tolist() if level]
    if len(levels) < _MANY_VALUES or choice_lists(levels):
        return False
    words = [len(level.split()) + len(_UNSPACED.findall(level)) / 2 for level in levels]
    if all("." in level and level.lower().endswith(image_endings()) for level in levels):
        held, option = "the paths of images", "--image"
    elif np.median(words) >= _SENTENCE_WORDS:
        held, option = "free text", "--text"
    else:
        return False
    checks.note(
        f"Column {names.name!r} seems to hold {held}, whose content was not read: only cells that "
        f"are exactly alike count as related. To use it, name the column in {option}; if it holds "
        "categories, name it in --categorical."
    )
    return True


def _note_nameless_columns(frame: pd.DataFrame, columns: TableColumns, checks: Checks) -> None:
    features = columns.features or ()
    if nameless := [name for name in features if name.startswith(UNNAMED)]:
        checks.note(
            f"Used as features, though they have no heading: {listed(nameless, 5)}. The number is "
            "the column's place, from 0, and `predict` needs it at the same place. Give such "
            "columns a heading, or leave them out."
        )
    for name in filter(_INDEX.fullmatch, features):
        if _names_rows(frame[name]):
            checks.note(f"Column {name!r} seems only to number the rows. If so, leave it out.")
    for name in row_labels(frame):
        if name not in columns.used and not _names_rows(frame[name]):
            checks.note(
                f"Column {name!r} has no heading and was left out as the rows' labels, but it "
                "looks like data. Give it a heading to use it."
            )


def _names_rows(column: pd.Series) -> bool:
    """Whether the cells are names that never repeat, or a count that may start again."""
    found = plain_numbers(column)
    if found is None:
        return bool(column.astype(str).is_unique)
    counts_up = (np.abs(np.diff(found)) == 1).sum() > len(found) / 2 and np.ptp(found) > 2
    return not (found % 1).any() and bool(counts_up or column.is_unique)
