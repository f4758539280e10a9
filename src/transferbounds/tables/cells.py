"""What the cells of a column mean: text that names something, or a number."""

from collections.abc import Collection, Hashable

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from transferbounds.errors import InputError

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


def as_labels(column: pd.Series) -> pd.Series:
    """As `as_text`, with the usual marks for a missing label made "" and truth in one spelling."""
    texts = as_text(column)
    texts = texts.mask(texts.isin(NO_LABEL), "")
    lowered = texts.str.lower()
    return lowered if lowered.isin(("true", "false", "")).all() else texts


def parse_numbers(frame: pd.DataFrame, required: Collection[str] = ()) -> dict[str, np.ndarray]:
    """The numeric columns as floats, NaN where missing; columns of categories are left out.

    A stray word among numbers is refused, as is any word in a `required` column. Whether
    `1,234` is a thousand or a fraction is settled by the other cells of the table, or refused.
    """
    numbers: dict[str, np.ndarray] = {}
    undecided: dict[str, pd.Series] = {}
    marks: set[str] = set()
    for name, column in frame.items():
        if is_numeric_dtype(column) or is_bool_dtype(column):
            numbers[name] = column.to_numpy(dtype=float, na_value=np.nan)
            continue
        plain = _plain_numbers(column)
        if plain is not None:
            numbers[name] = plain
            marks |= {"."} if (plain % 1 > 0).any() else set()
            continue
        texts = _tidy(column)
        fits = _decimal_marks(texts, column, name in required)
        if len(fits) == 1:
            marks |= fits
            numbers[name] = _convert(texts, *fits)
        elif fits:
            undecided[name] = texts
    for name, texts in undecided.items():
        commas = texts.str.contains(",", regex=False)
        if commas.any() and len(marks) != 1:
            raise InputError(
                f"{cell_at(frame[name], commas.idxmax())} may hold a thousands comma or a decimal "
                "comma. Save the column without thousands separators and with a decimal point."
            )
        numbers[name] = _convert(texts, "," if marks == {","} else ".")
    for name, values in numbers.items():
        if (huge := np.abs(values) > 1e30).any():
            raise InputError(
                f"{cell_at(frame[name], frame.index[huge.argmax()])} is infinite or beyond 1e30. "
                "Leave the cell empty if the value is missing."
            )
    return {name: numbers[name] for name in frame if name in numbers}


def _plain_numbers(column: pd.Series) -> np.ndarray | None:
    """The fast path, for a column that a program wrote; None unless it is beyond doubt."""
    try:
        values = pa.array(column, pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False)
    except (pa.ArrowException, TypeError):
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
    filled = texts[texts != ""]
    fits = {".": filled.str.fullmatch(f"(?:{_POINT})"), ",": filled.str.fullmatch(f"(?:{_COMMA})")}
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
