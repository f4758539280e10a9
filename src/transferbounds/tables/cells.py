"""What the cells of a column mean: text that names something, or a number."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_float_dtype, is_numeric_dtype

from transferbounds.core.errors import InputError

NO_LABEL = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "#N/A")
# A column with this share of numbers is numeric, and its other cells are mistakes.
MOSTLY = 0.9

NO_VALUE = r"na|n/a|n\.a\.|nan|null|[?.]|#(div/0|value|ref|name|num|null|n/a)[!?]?"
_NO_NUMBER = rf"|{NO_VALUE}|none|missing|[-–—]"
_EXPONENT = r"(e[+-]?\d+)?"
_POINT = rf"[+-]?((\d+|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d*)?|\.\d+){_EXPONENT}|[+-]?inf(inity)?"
_COMMA = rf"[+-]?(\d+|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d+)?{_EXPONENT}"
_UNIT = r"^(-?)[$€£¥] ?| ?[%$€£¥]$"


def as_text(column: pd.Series) -> pd.Series:
    """Cells as names: trimmed, with accents composed, and "" where there is nothing.

    `007` and `NA` stay as they are. A stored number reads as it would be typed, 7.0 as `7`.
    """
    try:
        codes, values = pd.factorize(column)
    except TypeError:
        raise InputError(
            f"Column {column.name!r} holds lists or records. Give each part a column of its own."
        ) from None
    texts = pd.Series([*map(str, values), ""], dtype="str")
    if is_float_dtype(column):
        texts = texts.str.removesuffix(".0")
    texts = texts.str.strip(" \t\r\n\0\xa0\u200b\ufeff").str.normalize("NFC")
    # `write_table` puts an apostrophe before text that a spreadsheet would run.
    texts = texts.str.replace(r"^'([=+@-])", r"\1", regex=True)
    return texts.iloc[codes].set_axis(column.index).rename(column.name)


def as_names(column: pd.Series) -> pd.Series:
    """As `as_text`, and `7.0` is `7`, as pandas writes it after a gap. `007` and `1.10` stay."""
    return as_text(column).str.replace(r"^(0|-?[1-9]\d*)\.0$", r"\1", regex=True)


def as_labels(column: pd.Series) -> pd.Series:
    """As `as_names`, with the usual marks for a missing label made "" and truth in one spelling."""
    texts = as_names(column)
    texts = texts.mask(texts.isin(NO_LABEL), "")
    lowered = texts.str.lower()
    return lowered if lowered.isin(("true", "false", "")).all() else texts


def level_places(levels: Sequence[str], column: pd.Series) -> np.ndarray:
    """Each cell's place among levels that `as_labels` gave, or -1.

    A model of format 1 may hold the level `2.0`, even beside `2`, so the exact spelling wins.
    """
    known = pd.Series(levels, dtype="str")
    plain = as_names(known).drop_duplicates()
    places = np.append(plain.index, -1)[pd.Index(plain).get_indexer(as_labels(column))]
    if plain.equals(known):
        return places
    exact = pd.Index(known).get_indexer(as_text(column))
    return np.where(exact >= 0, exact, places)


def parse_numbers(
    frame: pd.DataFrame,
    required: Collection[str] = (),
    only: Iterable[str] | None = None,
    wary: bool = False,
) -> dict[str, np.ndarray]:
    """The numeric columns (of those in `only`) as floats, NaN where missing.

    Columns of categories are left out. A stray word among numbers is refused, as is any word in
    a `required` column. Whether `1,234` is a thousand or a fraction is settled by the other cells
    of the table, or refused. So is `1.234`, beside whole numbers or if `wary`; a column of
    nothing else has decimal points.
    """
    numbers: dict[str, np.ndarray] = {}
    table_marks = cache(lambda: _table_marks(frame))
    for name in frame if only is None else only:
        column = frame[name]
        if (values := plain_numbers(column)) is None:
            texts = _tidy(column)
            marks = _decimal_marks(texts, column, name in required)
            if not marks:
                continue
            if len(marks) > 1 and texts.str.contains("[.,]").any():
                marks = table_marks()
            if len(marks) != 1:
                _refuse_doubtful_marks(texts, column, wary)
            values = _convert(texts, "," if marks == {","} else ".")
        if (huge := np.abs(values) > 1e30).any():
            raise InputError(
                f"{cell_at(column, frame.index[huge.argmax()])} is infinite or beyond 1e30. "
                "Leave the cell empty if the value is missing."
            )
        numbers[name] = values
    return numbers


def _refuse_doubtful_marks(texts: pd.Series, column: pd.Series, wary: bool) -> None:
    """For a column whose decimal mark neither it nor the rest of the table settles."""
    commas, points = (texts.str.contains(mark, regex=False) for mark in ",.")
    if commas.any():
        raise InputError(
            f"{cell_at(column, commas.idxmax())} may hold a thousands comma or a decimal "
            "comma. Save the column without thousands separators and with a decimal point."
        )
    whole = ~points & ~texts.isin(("", "0"))
    if points.any() and (wary or whole.any()):
        raise InputError(
            f"{cell_at(column, points.idxmax())} may hold a thousands point or a decimal "
            "point. Save the column without thousands separators; if it has none, add a 0 "
            "to the end of this cell."
        )


def has_decimal_commas(frame: pd.DataFrame) -> bool:
    return _table_marks(frame) == {","}


def _table_marks(frame: pd.DataFrame) -> set[str]:
    """The decimal marks of those columns that can be read in one way only."""
    marks: set[str] = set()
    for _, column in frame.head(1000).iloc[:, :50].items():
        if not is_numeric_dtype(column):
            fits = {mark for mark, fit in _fits(_tidy(column)).items() if fit.all()}
            marks |= fits if len(fits) == 1 else set()
    return marks


def _fits(texts: pd.Series) -> dict[str, pd.Series]:
    filled = texts[texts != ""]
    return {".": filled.str.fullmatch(f"(?:{_POINT})"), ",": filled.str.fullmatch(f"(?:{_COMMA})")}


def plain_numbers(column: pd.Series) -> np.ndarray | None:
    """The fast path, for a column that a program wrote; None unless it is beyond doubt."""
    if is_numeric_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    try:
        values = pa.array(column, pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowException:
        return None
    if not np.isfinite(values).all():
        return None
    pointed = column[column.str.contains(".", regex=False)]
    # The point in 1.200 may separate thousands.
    return None if len(pointed) and pointed.str.fullmatch(_COMMA).all() else values


def _tidy(column: pd.Series) -> pd.Series:
    """Each cell in the plainest spelling of its number, and "" if it is missing."""
    codes, values = pd.factorize(as_text(column))
    texts = pd.Series(values, dtype="str").str.normalize("NFKC").str.lower()
    texts = texts.mask(texts.str.fullmatch(f"(?:{_NO_NUMBER})"), "")
    if texts.isin(("true", "false", "")).all():
        texts = texts.replace({"true": "1", "false": "0"})
    texts = texts.str.replace("−", "-").str.replace(r"^\((.*\d.*)\)$", r"-\1", regex=True)
    if (texts.str.replace(_UNIT, r"\1", regex=True) != texts)[texts != ""].all():
        texts = texts.str.replace(_UNIT, r"\1", regex=True)
    texts = texts.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)
    grouped = texts.str.fullmatch(r"[+-]?\d{1,3}([ '’]\d{3})+([.,]\d+)?")
    texts = texts.mask(grouped, texts.str.replace(r"[ '’]", "", regex=True))
    return texts.iloc[codes].set_axis(column.index)


def _decimal_marks(texts: pd.Series, column: pd.Series, required: bool) -> set[str]:
    """The decimal marks under which every cell is a number; none for a column of categories."""
    fits = _fits(texts)
    marks = {mark for mark, fit in fits.items() if fit.all()}
    if not marks and (required or (fits["."] | fits[","]).mean() >= MOSTLY):
        odd = max(fits.values(), key=lambda fit: fit.sum()).idxmin()
        fix = "" if required else " If the column holds categories, declare it categorical."
        raise InputError(
            f"{cell_at(column, odd)} is not a number like the rest. Correct the cell or leave it "
            f"empty; remove the line if it holds units or notes.{fix}"
        )
    return marks


def _convert(texts: pd.Series, mark: str) -> np.ndarray:
    plain = texts.str.replace("," if mark == "." else ".", "").str.replace(",", ".")
    return plain.replace("", "nan").to_numpy(dtype=object).astype(float)


def cell_at(column: pd.Series, line: Hashable) -> str:
    place = str(column.index.name or "row").capitalize()
    return f"{place} {line}, column {column.name!r}: {str(column.loc[line])[:60]!r}"
