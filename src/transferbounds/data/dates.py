"""Reads columns of dates, in any one format that pandas can recognise."""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype
from pandas.tseries.api import guess_datetime_format

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_labels, cell_at

_SAMPLE = 24
"""How many cells suggest the formats to try."""
_MOSTLY = 0.9
_TWO_DIGIT_YEARS = [
    mark.join([*parts, "%y"]) + time
    for parts in (("%m", "%d"), ("%d", "%m"), ("%d", "%b"))
    for mark in "/.- "
    for time in ("", " %H:%M", " %H:%M:%S", " %I:%M %p")
]
"""pandas reads these formats, but does not guess them."""


def date_columns(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """The columns that hold dates, each as seconds since 1970, with NaN where a row has none.

    If day and month could be either way round, the reading that follows the file's order more
    closely is given.

    Args:
        frame: Any table. Columns of numbers are never taken for dates.

    Example:
        >>> date_columns(pd.DataFrame({"seen": ["2 Jan 1970"], "age": ["61"]}))
        {'seen': array([86400.])}
    """
    found = {}
    for name, column in frame.items():
        # A column of lists, say, is refused only where it is used.
        with suppress(InputError):
            if _readings(column.iloc[:: max(1, len(column) // 200)]) and (
                readings := _readings(column)
            ):
                found[name] = max(readings, key=lambda times: (np.diff(times) >= 0).sum())
    return found


def read_dates(column: pd.Series) -> np.ndarray:
    """A column's dates as seconds since 1970, with NaN where a cell is no date.

    Args:
        column: Stored dates, or text in one format.

    Raises:
        InputError: If day and month could be either way round, and that changes the order.
    """
    readings = _readings(column, least_share=0)
    if not readings:
        return np.full(len(column), np.nan)
    times, *others = readings
    ranks = pd.Series(times).rank().fillna(0)
    for other in others:
        if (differs := ranks != pd.Series(other).rank().fillna(0)).any():
            line = column.index[(differs & (times != other)).argmax()]
            raise InputError(
                f"{cell_at(column, line)} may have the day or the month first, and no other cell "
                "settles which. Write the dates as 2024-12-31."
            )
    return times


def _readings(column: pd.Series, least_share: float = _MOSTLY) -> list[np.ndarray]:
    """Each row's time, under each of the formats that fit the most cells."""
    if is_datetime64_any_dtype(column):
        return [_seconds(pd.to_datetime(column, utc=True))]
    if is_numeric_dtype(column):
        return []
    labels = as_labels(column)
    codes, texts = pd.factorize(labels.mask(labels == ""))
    sample = texts[:: max(1, len(texts) // _SAMPLE)]
    # A number alone, such as 2024 or 10.2024, is left to be read as a number.
    sample = sample[sample.str.contains(r"\d") & ~sample.str.fullmatch(r"[+-]?\d*[.,]?\d*")]
    sample = sample[sample.str.len() < 60]
    if not len(sample):
        return []
    fitting = {form: np.isfinite(_parsed(sample, form)).sum() for form in _formats(sample)}
    most = max(fitting.values())
    if not most:
        return []
    best = [form for form, count in fitting.items() if count == most]
    readings = [_parsed(texts, form) for form in (best[:1] if best[0] == "ISO8601" else best)]
    most = max(np.isfinite(times).sum() for times in readings)
    if most < least_share * len(texts):
        return []
    return [
        np.append(times, np.nan)[codes] for times in readings if np.isfinite(times).sum() == most
    ]


def _formats(sample: pd.Index) -> list[str]:
    """The formats that any of these cells may have."""
    # pandas guesses no format for a 12-hour clock, so it is shown the date alone.
    days = sample.str.replace(r"(?i)\s\d\d?:[\d:]+\s[ap]m$", "", regex=True)
    clocks = ("",) if days.equals(sample) else (" %I:%M %p", " %I:%M:%S %p")
    # It warns when a cell contradicts `dayfirst`, and here both ways are tried on purpose.
    with warnings.catch_warnings(action="ignore"):
        guessed = {
            form + clock
            for text in days
            for day_first in (False, True)
            if (form := guess_datetime_format(text, dayfirst=day_first))
            for clock in clocks
        }
    # Nobody writes the year, then the day, then the month.
    formats = sorted(form for form in guessed if not form.startswith(f"%Y{form[2:3]}%d"))
    if sample.str.match(r"\d\d?[/. -]\w{1,3}[/. -]\d\d\b").any():
        formats += _TWO_DIGIT_YEARS
    if sample.str.contains(r"(?i)[a-z]{3}.*\d{4}").all() and formats:
        # The name of a month leaves no doubt, so each cell may have a format of its own.
        formats.append("mixed")
    return ["ISO8601", *formats]


def _parsed(texts: pd.Index, form: str) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        return _seconds(pd.to_datetime(texts, format=form, errors="coerce", utc=True))


def _seconds(dates: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    stamps = pd.DatetimeIndex(dates).tz_localize(None).to_numpy()
    return np.asarray((stamps - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
