"""Checks on the values of one column: spellings, codes for a gap, lists, and stray words."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from transferbounds.core.words import counted
from transferbounds.data.cells import cell_at, missing_option
from transferbounds.data.checks.catalogue import Checks
from transferbounds.data.number_formats import choice_lists
from transferbounds.data.spellings import case_may_matter, replace_names, spelling_groups

_DIGITS = [str(digit) * length for digit in (7, 8, 9) for length in range(2, 9)]
_DIGITS += ["9" * length + last for length in range(1, 8) for last in ("7", "8", ".9", ".99")]
_CODES = np.array([-9.0, *(sign * float(digits) for digits in _DIGITS for sign in (1, -1))])
GAP_CODES = np.unique([_CODES, _CODES.astype(np.float32)])
"""What statistics packages and clinical databases put for a gap, also in single precision."""

_NUMBER = re.compile(r"-?\d+([.,]\d+)?", re.ASCII)
_ROUNDED = r"-?\d([.,]\d+)?[eE]\+\d\d"
_UNKNOWN = re.compile(r"unk|unknown|missing|refused|dk|nk|not (known|recorded)", re.IGNORECASE)
_FEW_WORDS = 20


def first_cell(column: pd.Series, chosen: pd.Series | np.ndarray) -> str:
    """The line, column and content of the first chosen row, for an error."""
    return cell_at(column, column.index[np.asarray(chosen).argmax()])


def merge_spellings(names: pd.Series, checks: Checks, are_classes: bool = False) -> pd.Series:
    """The names with each in its most common spelling, or the same object if none has two.

    Args:
        names: Trimmed cells.
        checks: If these allow `spellings`, the names stay as they are written.
        are_classes: Whether the names are classes of the target. Their order decides which class a
            model calls positive, so it must not depend on which spelling is the most common.
    """
    counts = names.value_counts().to_dict()
    groups = spelling_groups(counts)
    if not groups:
        return names
    doubtful = groups if checks.allows("spellings") else list(filter(case_may_matter, groups))
    if doubtful:
        usual, other = doubtful[0][:2]
        checks.fail(
            "spellings",
            f"{first_cell(names, names == other)} differs from {usual[:60]!r} only in capitals, "
            "and such codes may or may not mean the same. If they do, spell them alike.",
        )
        return names
    replacements = {other: group[0] for group in groups for other in group[1:]}
    changed = sum(counts[other] for other in replacements)
    checks.note(
        f"Column {names.name!r} spells some values in several ways, which differ only in capitals, "
        f"spaces, a final stop or final zeros. Each was read as one value, which "
        f"changed {counted(changed, 'cell')}."
    )
    if are_classes:
        kept = sorted(counts.keys() - replacements.keys())
        differ_in_lower_case = len({name.lower() for name in kept}) == len(kept)
        if differ_in_lower_case and kept != sorted(kept, key=str.lower):
            replacements = {name: replacements.get(name, name).lower() for name in counts}
    return replace_names(names, replacements)


def check_rounded_names(names: pd.Series, checks: Checks) -> None:
    """Stops at task names such as `1.23457E+18`, which a spreadsheet makes of long ids."""
    distinct = names.drop_duplicates()
    if (rounded := distinct.str.fullmatch(_ROUNDED)).any():
        checks.fail(
            "rounded_names",
            f"{first_cell(distinct, rounded)} is a long id that was stored as a rounded number, so "
            "several tasks may have become one. Save the ids as text, from their source.",
        )


def check_gap_codes(
    column: pd.Series, values: np.ndarray, checks: Checks, usual: Sequence[float] = ()
) -> None:
    """Stops at a usual code for a gap that lies far from every other value, or alone below zero.

    Args:
        column: The cells, for the message.
        values: The cells as numbers.
        checks: What the user allows.
        usual: Values that the column is known to take elsewhere.
    """
    coded = pd.Series(values).isin(GAP_CODES).to_numpy()
    if not coded.any():
        return
    others = np.r_[values[~coded & ~np.isnan(values)], usual]
    if not len(others):
        return
    low, high = others.min(), others.max()
    codes, counts = np.unique(values[coded], return_counts=True)
    far = np.maximum(low - codes, codes - high) > high - low
    alone_below_zero = (codes <= -9) & (low >= 0)
    # One 99 may be a true outlier, and so may any one value of a column with a long tail.
    striking = (counts > 1) | (codes < 0) | (np.abs(codes) > 100)
    likely = (far | alone_below_zero) & striking & ((low < high) | (np.abs(codes) > 100))
    likely |= _piled_up(codes, counts, others)
    if likely.any():
        _fail_codes(column, np.isin(values, codes[likely]), codes[likely], checks)


def _piled_up(codes: np.ndarray, counts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Codes such as -999 or 9999 that fill far more cells than all the values around them do."""
    piled = np.zeros(len(codes), bool)
    for place in np.flatnonzero((counts >= 5) & (np.abs(codes) > 900)):
        around = np.abs(others - codes[place]) < 0.2 * abs(codes[place])
        outside = not np.quantile(others, 0.01) < codes[place] < np.quantile(others, 0.99)
        piled[place] = outside and counts[place] > 5 * (around.sum() + 1)
    return piled


def check_minus_one(column: pd.Series, values: np.ndarray, checks: Checks) -> None:
    """Stops at a target of -1 beside three or more values, none of which is negative."""
    coded = values == -1
    if coded.sum() < 2 or ((values < 0) & ~coded).any():
        return
    others = np.unique(values[values >= 0])
    # On a scale of many steps that just reaches -1, that value is rarer than 0.
    if len(others) >= 3 and (len(others) <= 10 or coded.sum() > (values == 0).sum()):
        _fail_codes(column, coded, np.array([-1]), checks)


def _fail_codes(column: pd.Series, coded: np.ndarray, codes: np.ndarray, checks: Checks) -> None:
    typed = ",".join(f"{code:.6g}" if code % 1 else f"{code:.0f}" for code in codes)
    checks.fail(
        "gap_codes",
        f"{first_cell(column, coded)} looks like a code for a gap: it lies apart from the column's "
        f"other values, in {counted(int(coded.sum()), 'cell')}. If it is one, empty those cells or "
        f"certify with {missing_option(typed)}.",
    )


def check_unknown_class(names: pd.Series, checks: Checks) -> None:
    """Stops at a class of the target that is called `Unknown` or the like."""
    if words := list(filter(_UNKNOWN.fullmatch, names.unique())):
        checks.fail(
            "gap_codes",
            f"{first_cell(names, names.isin(words))} may be a class, or may stand for a gap. If it "
            f"is a gap, empty those cells or certify with {missing_option(','.join(words))}.",
        )


def check_several_labels(names: pd.Series, checks: Checks) -> None:
    """Stops at labels that list several classes, such as `cat;dog` beside `cat` and `dog`."""
    levels = set(names.unique()) - {""}
    lists = choice_lists(sorted(levels))
    for level in levels:
        parts = {part.strip(" '\"") for part in re.split(r"[,;|]", level.strip("[](){}"))}
        is_decimal = _NUMBER.fullmatch(level)
        if len(parts) > 1 and not is_decimal and (parts <= levels or level.startswith("[")):
            lists.append(level)
    if lists:
        chosen = names.isin(lists)
        checks.fail(
            "several_values",
            f"{first_cell(names, chosen)} lists several labels, as in "
            f"{counted(int(chosen.sum()), 'row')} in all, and each list would become a class of "
            "its own. Give each row one label.",
        )


def check_choices(names: pd.Series, checks: Checks, read_as_numbers: bool = False) -> bool:
    """Whether a feature lists several choices in a cell. Stops if they may be decimal numbers."""
    lists = choice_lists([level for level in names.unique().tolist() if level])
    if lists and read_as_numbers:
        checks.fail(
            "several_values",
            f"{first_cell(names, names.isin(lists))} may be a number with a decimal comma, or a "
            "list of choices. If it is a list, name the column in --categorical.",
        )
    elif lists:
        checks.note(
            f"Column {names.name!r} seems to list several choices in a cell, and each list was "
            "read as one category. To use the choices one by one, give each a column of its own."
        )
    return bool(lists)


def check_mixed_numbers(names: pd.Series, checks: Checks) -> None:
    """Stops at a column of many different numbers in which a few words fill many cells."""
    levels = pd.Series(names.unique())
    levels = levels[levels != ""]
    words = levels[~levels.str.fullmatch(_NUMBER.pattern)]
    # Many different words, as in `E11` beside `250`, make a column of ids or of codes.
    if 0 < len(words) <= _FEW_WORDS and len(levels) - len(words) > max(10, len(words)):
        checks.fail(
            "mixed_numbers",
            f"{first_cell(names, names.isin(words))} is not a number, though most of the column's "
            "values are. If the column is a quantity, correct such cells, or name those that stand "
            "for a gap in --missing. If it holds categories, name it in --categorical.",
        )
