"""What the cells of a column mean: text that names something, or a number.

Each function works on a column's distinct values, which are often few. It does so in Arrow, since
on a short column the overhead of a pandas call is greater than the work itself.
"""

import re
import shlex
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_complex_dtype, is_float_dtype, is_numeric_dtype

from transferbounds.core.errors import InputError
from transferbounds.data.number_formats import (
    DOUBTFUL_POINT,
    choice_lists,
    fits_by_mark,
    matching,
    normalized,
    plain_spelling,
    to_floats,
)

NO_LABEL = pa.array(["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "#N/A"], pa.large_string())
"""The texts that stand for a gap in a column of categories."""
UNSAVED_FORMULA = "#NO SAVED VALUE!"
"""Stands in a workbook's cell whose formula was never calculated. Reading it is refused."""
# A column with this share of numbers is numeric, and its other cells are mistakes.
MOSTLY = 0.9
OR_A_GAP = "If it stands for a gap, empty it or certify with {missing}."
"""Advice on a word among numbers, with a place for the option that declares it."""
OR_CATEGORIES = f"{OR_A_GAP} If the column holds categories, declare it categorical."


class _Distinct(NamedTuple):
    """A column as its distinct texts, the last of which is "" for a gap."""

    texts: pa.Array
    codes: np.ndarray
    """Each row's place in `texts`."""
    typed: np.ndarray
    """Which of `texts` were stored as numbers that can have a fraction."""

    def as_column(self, texts: pa.Array, column: pd.Series) -> pd.Series:
        """The column with each row's text taken from `texts`, which match `self.texts`."""
        return pd.Series(texts.take(self.codes), column.index, "str", column.name)

    def first_line(self, chosen: np.ndarray, column: pd.Series) -> Hashable:
        """The first line that holds one of the chosen texts."""
        line: Hashable = column.index[chosen[self.codes].argmax()]
        return line


def is_real(column: pd.Series) -> bool:
    """Whether the column's type is numeric or Boolean. Complex numbers are refused."""
    if is_complex_dtype(column):
        raise InputError(f"Column {column.name!r} holds complex numbers. Give each part a column.")
    return bool(is_numeric_dtype(column))


def _distinct(column: pd.Series) -> _Distinct:
    try:
        codes, values = pd.factorize(column.array)
    except (TypeError, NotImplementedError):
        raise InputError(
            f"Column {column.name!r} holds lists or records. Give each part a column of its own."
        ) from None
    typed = np.zeros(len(values) + 1, bool)
    if isinstance(column.dtype, pd.StringDtype):
        # Arrow gives one array or several chunks, by how pandas stores the column.
        stored = pa.array(values, pa.large_string())
        texts = pa.concat_arrays([*getattr(stored, "chunks", [stored]), NO_LABEL[:1]])
    else:
        try:
            stored = pd.Index(values, tupleize_cols=False)
            texts = pa.array([*map(str, stored), ""], pa.large_string())
        except UnicodeEncodeError as error:
            raise InputError(
                f"Column {column.name!r} has half a character, as in a cut emoji, in "
                f"{error.object[: error.end][-60:]!r}. Remove it."
            ) from None
        typed[:-1] = [isinstance(cell, float | np.floating | Decimal) for cell in stored]
    if is_float_dtype(column):
        texts = pc.replace_substring_regex(texts, r"\.0$", "")
    texts = normalized(pc.utf8_trim(texts, " \t\r\n\0\xa0\u200b\ufeff"), "NFC")
    if pc.any(pc.starts_with(texts, "'")).as_py():
        # `write_table` puts an apostrophe before text that a spreadsheet would run.
        texts = pc.replace_substring_regex(texts, r"^'([=+@-])", r"\1")
    cells = _Distinct(texts, codes % len(texts), typed)
    if (unsaved := np.asarray(pc.equal(texts, UNSAVED_FORMULA))).any():
        raise InputError(
            f"Line {cells.first_line(unsaved, column)}, column {column.name!r} holds a formula "
            "with no saved value, as a script writes it. Open the workbook in a spreadsheet "
            "program and save it again, so that its formulas are calculated."
        )
    return cells


def _names(texts: pa.Array) -> pa.Array:
    """The texts with `7.0` as `7`."""
    if not pc.any(pc.ends_with(texts, ".0")).as_py():
        return texts
    return pc.replace_substring_regex(texts, r"^(0|-?[1-9]\d*)\.0$", r"\1")


def as_text(column: pd.Series) -> pd.Series:
    """Cells as written: trimmed, with accents composed, and "" where there is nothing.

    `007` and `NA` stay as they are. A stored number reads as it would be typed, 7.0 as `7`.
    """
    cells = _distinct(column)
    return cells.as_column(cells.texts, column)


def as_names(column: pd.Series) -> pd.Series:
    """As `as_text`, and `7.0` is `7`, as pandas writes it after a gap. `007` and `1.10` stay."""
    cells = _distinct(column)
    return cells.as_column(_names(cells.texts), column)


def as_labels(column: pd.Series, tidy: Callable[[pa.Array], pa.Array] = lambda t: t) -> pd.Series:
    """As `as_names`, with "" for the usual marks of a gap, and `TRUE` and `False` in lower case.

    Args:
        column: The cells.
        tidy: A further change, which is given each distinct text once.
    """
    cells = _distinct(column)
    texts = pc.if_else(pc.is_in(cells.texts, NO_LABEL), "", _names(cells.texts))
    lowered = pc.utf8_lower(texts)
    return cells.as_column(
        tidy(lowered if matching(lowered, "true|false|").all() else texts), column
    )


def level_places(levels: Sequence[str], column: pd.Series) -> np.ndarray:
    """Each cell's place among levels that `as_labels` gave, or -1.

    A model of format 1 may hold the level `2.0`, even beside `2`, so the exact spelling wins.
    """
    known = pa.array(levels, pa.large_string())
    places = pc.index_in(pa.array(as_labels(column)), _names(known))
    if not _names(known).equals(known):
        places = pc.coalesce(pc.index_in(pa.array(as_text(column)), known), places)
    return np.asarray(places.fill_null(-1), int)


def stores_doubtful_points(column: pd.Series) -> bool:
    """Whether some cell is a stored number whose text alone, such as 2.375, would be doubtful."""
    cells = _distinct(column)
    return bool(cells.typed.any() and matching(cells.texts, DOUBTFUL_POINT)[cells.typed].any())


def with_stored_points(column: pd.Series) -> pd.Series:
    """A column of text, with each point that would be doubtful stored as a decimal point."""
    cells = column.astype(object)
    doubtful = column.str.fullmatch(DOUBTFUL_POINT) & (column.str.count(r"\.") == 1)
    return cells.mask(doubtful, cells[doubtful].map(Decimal))


def parse_numbers(
    frame: pd.DataFrame,
    required: Collection[str] = (),
    only: Iterable[str] | None = None,
    wary: bool = False,
    advice: str | None = None,
) -> dict[str, np.ndarray]:
    """The numeric columns of a table as floats, with NaN for a gap.

    Whether the text `1,234` is a thousand or a fraction is settled by the other cells of the table.
    So is `1.234`, except that a column in which every number looks so has decimal points.

    Args:
        frame: The table.
        required: Columns that must be numeric. Other columns of words are left out as categories.
        only: The columns to read; by default all.
        wary: Whether to doubt `1.234` even where every number of its column looks so.
        advice: How to mend a word among numbers, in place of the usual advice.

    Raises:
        InputError: At a stray word among numbers, an infinite number, or a decimal mark that no
            cell settles.

    Example:
        >>> parse_numbers(pd.DataFrame({"dose": ["1,5", "NA"], "ward": ["north", "south"]}))
        {'dose': array([1.5, nan])}
    """
    numbers: dict[str, np.ndarray] = {}
    required, table_marks = set(required), cache(lambda: _table_marks(frame))
    for name in frame if only is None else only:
        column = frame[name]
        if (values := plain_numbers(column)) is None:
            usual = OR_A_GAP if name in required else OR_CATEGORIES
            fix = usual if advice is None else advice
            if (
                values := _written_numbers(column, name in required, wary, table_marks, fix)
            ) is None:
                continue
        if (huge := np.abs(values) > 1e30).any():
            raise InputError(
                f"{cell_at(column, frame.index[huge.argmax()])} is infinite or beyond 1e30. "
                "Leave the cell empty if the value is missing."
            )
        numbers[name] = values
    return numbers


def plain_numbers(column: pd.Series) -> np.ndarray | None:
    """A column of numbers as a program writes them, read quickly; None for any other column."""
    if is_real(column):
        return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    texts = pa.array(column.array)
    if pc.any(gaps := pc.is_in(texts, NO_LABEL)).as_py():
        texts = pc.if_else(gaps, None, texts)
    try:
        # Casting a long column of words is slow, so its first cells are tried alone.
        texts[:20].cast(pa.float64())
        values = np.asarray(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    pointed = texts.filter(pc.match_substring(texts, "."))
    if len(pointed) and re.fullmatch(DOUBTFUL_POINT, pointed[0].as_py()):
        return None if matching(pointed, DOUBTFUL_POINT).all() else values
    return values


def _written_numbers(
    column: pd.Series, required: bool, wary: bool, table_marks: Callable[[], set[str]], advice: str
) -> np.ndarray | None:
    """Numbers as people write them; None for a column of categories."""
    cells = _distinct(column)
    texts = plain_spelling(cells.texts)
    fits = fits_by_mark(texts)
    if cells.typed.any():
        fits[","] &= ~(cells.typed & matching(texts, r".*\..*"))
    marks = {mark for mark, fit in fits.items() if fit.all()}
    if not marks:
        counts = np.bincount(cells.codes, minlength=len(texts)) * matching(texts, ".+")
        if required or counts[fits["."] | fits[","]].sum() >= MOSTLY * counts.sum():
            best_fit = max(fits.values(), key=lambda fit: counts[fit].sum())
            raise not_a_number(column, cells.first_line(~best_fit, column), advice)
        return None
    if marks == {","} and not required and "." in table_marks() and choice_lists(texts.to_pylist()):
        return None
    if len(marks) > 1 and matching(texts, ".*[.,].*").any():
        marks = table_marks()
        if len(marks) != 1:
            _refuse_doubtful_marks(texts, cells, column, wary)
    return np.asarray(to_floats(texts, "," if marks == {","} else ".")[cells.codes])


def _refuse_doubtful_marks(
    texts: pa.Array, cells: _Distinct, column: pd.Series, wary: bool
) -> None:
    """For a column whose decimal mark neither it nor the rest of the table settles."""
    commas, points = matching(texts, ".*,.*"), matching(texts, r".*\..*")
    if commas.any():
        raise InputError(
            f"{cell_at(column, cells.first_line(commas, column))} may hold a thousands comma or a "
            "decimal comma. Save the column without thousands separators and with a decimal point."
        )
    if wary or (~points & ~matching(texts, "0?")).any():
        raise InputError(
            f"{cell_at(column, cells.first_line(points, column))} may hold a thousands point or a "
            "decimal point. Save the column without thousands separators; if it has none, add a 0 "
            "to the end of this cell."
        )


def has_decimal_commas(frame: pd.DataFrame) -> bool:
    """Whether the table's numbers show decimal commas, and none show a decimal point."""
    return _table_marks(frame) == {","}


def _table_marks(frame: pd.DataFrame) -> set[str]:
    """The decimal marks of those columns of text that can be read in one way only."""
    marks: set[str] = set()
    for _, column in frame.iloc[:1000, :50].items():
        if is_numeric_dtype(column):
            continue
        try:
            cells = _distinct(column)
        except InputError:
            continue  # Lists are refused only in a column that is used.
        if not cells.typed.any() and matching(cells.texts, ".*[.,].*").any():
            fits = {
                mark for mark, fit in fits_by_mark(plain_spelling(cells.texts)).items() if fit.all()
            }
            marks |= fits if len(fits) == 1 else set()
    return marks


def missing_option(codes: str) -> str:
    """The option `--missing` with these `codes`, as it can be typed in a shell."""
    # After a space, `-9,-8` would be taken for another option.
    joint = "=" if codes.startswith("-") else " "
    return f"--missing{joint}{shlex.quote(codes)}"


def not_a_number(column: pd.Series, line: Hashable, advice: str) -> InputError:
    """The error for a word among numbers. `advice` may have a place for the option {missing}."""
    fix = advice.format(missing=missing_option(str(column.loc[line]).strip()[:60]))
    return InputError(
        f"{cell_at(column, line)} is not a number like the rest. Correct the cell, or remove the "
        f"line if it holds units or notes. {fix}".rstrip()
    )


def cell_at(column: pd.Series, line: Hashable) -> str:
    """The start of an error about one cell, as in `Line 7, column 'dose': 'none'`."""
    place = str(column.index.name or "row").capitalize()
    return f"{place} {line}, column {column.name!r}: {str(column.loc[line])[:60]!r}"
