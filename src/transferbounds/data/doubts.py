"""Signs in the cells alone that a table does not mean what it was read as."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data.cells import (
    as_labels,
    as_names,
    missing_option,
    parse_numbers,
    plain_numbers,
)
from transferbounds.data.names import UNNAMED, fold, row_labels
from transferbounds.data.spelling import choice_lists

_DIGITS = [str(digit) * length for digit in (7, 8, 9) for length in range(2, 9)]
_DIGITS += ["9" * length + last for length in range(1, 8) for last in ("7", "8", ".9", ".99")]
CODES = np.array([-9.0, *(sign * float(digits) for digits in _DIGITS for sign in (1, -1))])
"""What statistics packages and clinical databases put for a gap."""

_NUMBER = re.compile(r"-?\d+([.,]\d+)?", re.ASCII)
# What pandas and R call a nameless index when they make a column of it.
_INDEX = re.compile(r"index|level_\d|\.\.\.1")
_ROUNDED = re.compile(r"-?\d([.,]\d+)?[eE]\+\d\d")
_UNKNOWN = re.compile(r"unk|unknown|missing|refused|dk|nk|not (known|recorded)", re.IGNORECASE)
_IMAGE = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|webp)$", re.IGNORECASE)
# Thai, Japanese and Chinese put no spaces between words.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
_MANY_VALUES = 30
_SENTENCE_WORDS = 6


def doubts(
    frame: pd.DataFrame,
    task_columns: Sequence[str],
    target: str,
    features: Sequence[str],
    categorical: Collection[str] = (),
) -> list[str]:
    """Warnings about the columns in use. They reach the report, so they name no task."""
    found = list(_headless(frame, {*task_columns, target}, features))
    for name in task_columns:
        names = as_names(frame[name]).unique().tolist()
        found += [*spellings(name, names, example=False), *_rounded(name, names)]
    for name in (*features, target):
        if (values := plain_numbers(frame[name])) is not None:
            found += _codes(name, values)
        elif name not in (target, *categorical) and (unread := _media(name, frame[name])):
            found.append(unread)
        else:
            found += _of_text(name, frame[name], name == target)
    return found


def _media(name: str, column: pd.Series) -> str | None:
    """Many values that are sentences, or the names of image files."""
    levels = [level for level in as_labels(column).unique()[:1000].tolist() if level]
    if len(levels) < _MANY_VALUES or choice_lists(levels):
        return None
    if all(map(_IMAGE.search, levels)):
        held, option = "the paths of images", "--image"
    elif (
        np.median([len(level.split()) + len(_UNSPACED.findall(level)) / 2 for level in levels])
        >= _SENTENCE_WORDS
    ):
        held, option = "free text", "--text"
    else:
        return None
    return (
        f"Column {name!r} seems to hold {held}, whose content was not read: only cells that are "
        f"exactly alike count as related. To use it, name the column in {option}; if it holds "
        "categories, name it in --categorical."
    )


def _of_text(name: str, column: pd.Series, is_target: bool) -> Iterator[str]:
    levels = [level for level in as_labels(column).unique().tolist() if level]
    yield from (choices := list(_choices(name, levels)))
    if is_target:
        yield from _unknown_classes(name, levels)
    # Refusals are left to the encoder, which knows the columns that are declared categories.
    with suppress(InputError):
        if (values := parse_numbers(column.to_frame()).get(name)) is not None:
            yield from _codes(name, values)
        elif not choices:
            yield from _mixed(name, levels)
    yield from spellings(name, levels)


def _headless(frame: pd.DataFrame, roles: set[str], features: Sequence[str]) -> Iterator[str]:
    if used := [name for name in features if name.startswith(UNNAMED)]:
        more = f" and {len(used) - 5:,} more" if len(used) > 5 else ""
        yield (
            f"Used as features, though they have no heading: {', '.join(map(repr, used[:5]))}"
            f"{more}. The number is the column's place, from 0, and `predict` needs it at the "
            "same place. Give such columns a heading, or leave them out."
        )
    for name in filter(_INDEX.fullmatch, features):
        if names_rows(frame[name]):
            yield f"Column {name!r} seems only to number the rows. If so, leave it out."
    for name in row_labels(frame):
        if name not in roles and name not in features and not names_rows(frame[name]):
            yield (
                f"Column {name!r} has no heading and was left out as the rows' labels, but it "
                "looks like data. Give it a heading to use it."
            )


def names_rows(column: pd.Series) -> bool:
    """Whether the cells are names that never repeat, or a count that may start again."""
    values = plain_numbers(column)
    if values is None:
        return bool(column.astype(str).is_unique)
    counts = (np.abs(np.diff(values)) == 1).sum() > len(values) / 2 and np.ptp(values) > 2
    return not (values % 1).any() and bool(counts or column.is_unique)


def _codes(name: str, values: np.ndarray) -> Iterator[str]:
    """Usual codes for a gap that lie far from every other value, or alone below zero."""
    coded = np.isin(values, CODES)
    others = values[~coded & ~np.isnan(values)]
    if not coded.any() or not len(others) or (low := others.min()) == (high := others.max()):
        return
    codes, counts = np.unique(values[coded], return_counts=True)
    far = np.maximum(low - codes, codes - high) > high - low
    likely = (far | (codes < -9) & (low >= 0)) & ((counts > 1) | (np.abs(codes) > 100))
    if likely.any():
        listed = ",".join(f"{code:.12g}" for code in codes[likely])
        yield (
            f"Column {name!r} holds {listed} in {counts[likely].sum():,} of its cells, far from "
            f"its other values, and that was taken as a value. If it stands for a gap, give "
            f"{missing_option(listed)}."
        )


def _unknown_classes(name: str, levels: list[str]) -> Iterator[str]:
    if words := list(filter(_UNKNOWN.fullmatch, levels)):
        yield (
            f"The target {name!r} holds {words[0]!r}, which was taken as a class. If it stands for "
            f"a gap, give {missing_option(','.join(words))}."
        )


def _choices(name: str, levels: list[str]) -> Iterator[str]:
    if lists := choice_lists(levels):
        yield (
            f"Column {name!r} seems to list several choices in a cell, such as "
            f"{lists[0][:60]!r}, and each list was read as one value. If so, give each "
            "choice a column of its own."
        )


def spellings(name: str, levels: list[str], example: bool = True) -> Iterator[str]:
    """Values that are kept apart though they differ only in case, width or a final stop."""
    alike: dict[str, list[str]] = {}
    for level in levels:
        alike.setdefault(fold(level).rstrip("."), []).append(level)
    if len(pair := max(alike.values(), key=len, default=[])) > 1:
        such = f", such as {pair[0]!r} and {pair[1]!r}" if example else ""
        yield (
            f"Column {name!r} has values that differ only in capitals, width or a final "
            f"stop{such}. They are kept apart; spell them alike if they mean the same."
        )


def _rounded(name: str, names: list[str]) -> Iterator[str]:
    if any(map(_ROUNDED.fullmatch, names)):
        yield (
            f"Column {name!r} holds long ids that were stored as rounded numbers, so "
            "several tasks may have become one. Save the ids as text, from their source."
        )


def _mixed(name: str, levels: list[str]) -> Iterator[str]:
    """Columns with too many words to be numbers, and too many numbers to be categories."""
    numeric = len(list(filter(_NUMBER.fullmatch, levels)))
    if max(10, len(levels) / 2) < numeric < len(levels):
        yield (
            f"Column {name!r} mixes numbers with other text, so it was not read as numbers. "
            "If it is a quantity, correct the other cells, or name those that stand for a gap "
            "in --missing."
        )
