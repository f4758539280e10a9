"""Turns cells into numbers, by rules that are fitted to the training tasks alone."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data import limits
from transferbounds.data.cells import as_labels, has_decimal_commas, level_places, parse_numbers

OUTLIER = 8.0
"""Standardised numbers are clipped here, so that one wild cell cannot decide a fit."""
COMMON_LEVELS = 1_000
"""Of a column with many levels, those in a third of the tasks get an input, up to this many."""

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[ -][a-z]{3,9}\.?[ -]\d{2,4}"
    r"|[a-z]{3,9}\.? \d\d?,? \d{4})([ t]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class NumberColumn:
    """(value − centre) / scale. A gap takes `fill`, and sets a second input if `flagged`."""

    name: str
    centre: float
    scale: float
    fill: float
    flagged: bool


@dataclass(frozen=True)
class CategoryColumn:
    """An input for each level, "" among them for a gap. Any other level sets none."""

    name: str
    levels: list[str]
    many: bool = False
    """Whether it has so many levels that only the common ones are listed; see `effects`."""


@dataclass(frozen=True)
class Encoding:
    numbers: list[NumberColumn]
    categories: list[CategoryColumn]
    left_out: dict[str, str]
    """Columns that give no input, each with the reason."""
    decimal_commas: bool = False
    """Whether the source had them, so that a later `4.800` cannot be taken for 4.8 unasked."""

    @property
    def columns(self) -> list[str]:
        return [each.name for each in self.numbers] + [each.name for each in self.categories]

    @property
    def feature_columns(self) -> list[str]:
        """A table with no usable column gets one input, always 0."""
        names = [number.name for number in self.numbers for _ in range(1 + number.flagged)]
        return names + [each.name for each in self.categories for _ in each.levels] or [""]

    @property
    def compact_width(self) -> int:
        return len(self.numbers) + len(self.categories)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Encoding":
        numbers = [NumberColumn(**number) for number in stored["numbers"]]
        categories = [CategoryColumn(**category) for category in stored["categories"]]
        return cls(numbers, categories, stored["left_out"], stored.get("decimal_commas", False))

    def compact(self, frame: pd.DataFrame) -> np.ndarray:
        """(rows, columns): each number, NaN if missing, and each level's place, -1 if unknown."""
        names = [number.name for number in self.numbers]
        values = list(parse_numbers(frame, names, names, self.decimal_commas).values())
        for category in self.categories:
            values.append(level_places(category.levels, frame[category.name]))
        return np.stack(values, axis=1, dtype=float) if values else np.zeros((len(frame), 0))

    def expand(self, compact: np.ndarray) -> np.ndarray:
        x = np.zeros((len(compact), len(self.feature_columns)), np.float32)
        place = 0
        for number, values in zip(self.numbers, compact.T, strict=False):
            missing = np.isnan(values)
            standard = (np.where(missing, number.fill, values) - number.centre) / number.scale
            x[:, place] = np.clip(standard, -OUTLIER, OUTLIER)
            if number.flagged:
                x[:, place + 1] = missing
            place += 1 + number.flagged
        for category, codes in zip(self.categories, compact.T[len(self.numbers) :], strict=True):
            known = np.flatnonzero(codes >= 0)
            x[known, place + codes[known].astype(int)] = 1
            place += len(category.levels)
        return x


def fit_encoding(
    source: pd.DataFrame,
    tasks: np.ndarray,
    features: Sequence[str],
    categorical: Collection[str],
    few: int,
) -> Encoding:
    """The encoding for these rows of training tasks; `tasks` numbers each row's task.

    Of a column with at most `few` levels, each that two tasks share gets an input.
    """
    parsed = parse_numbers(source, only=[name for name in features if name not in categorical])
    numbers, categories, left_out = [], [], {}
    for name in features:
        if name in parsed:
            fitted: NumberColumn | CategoryColumn | str = _number(name, parsed[name])
        else:
            fitted = _category(name, as_labels(source[name]), tasks, name in categorical, few)
        if isinstance(fitted, NumberColumn):
            numbers.append(fitted)
        elif isinstance(fitted, CategoryColumn):
            categories.append(fitted)
        else:
            left_out[name] = fitted
    encoding = Encoding(numbers, categories, left_out, has_decimal_commas(source))
    if (width := len(encoding.feature_columns)) > limits.INPUTS:
        raise InputError(
            f"The features come to {width:,} inputs, with one for each category; "
            f"the limit is {limits.INPUTS:,}. Leave out some columns."
        )
    return encoding


def _number(name: str, values: np.ndarray) -> NumberColumn | str:
    known = values[~np.isnan(values)]
    if not len(known):
        return "empty in the training tasks"
    low, high, gaps = float(known.min()), float(known.max()), len(known) < len(values)
    if low == high and not gaps:
        return "constant in the training tasks"
    if ((known == low) | (known == high)).all():
        # Standardising a rare indicator would make it outweigh every other column.
        return NumberColumn(name, float(known.mean()), high - low or 1.0, float(known.mean()), gaps)
    return NumberColumn(
        name, float(known.mean()), float(known.std()), float(np.median(known)), gaps
    )


def _category(
    name: str, texts: pd.Series, tasks: np.ndarray, declared: bool, few: int
) -> CategoryColumn | str:
    codes, levels = pd.factorize(texts)
    if len(levels) == 1:
        return "constant in the training tasks"
    if not declared and all(_DATE.fullmatch(level) for level in levels[:200] if level):
        return "dates (turn them into numbers, or declare them categorical)"
    spread = np.bincount(np.unique(tasks * len(levels) + codes) % len(levels))
    count = len(np.unique(tasks))
    shared = levels[spread >= min(2, count)]
    if not len(shared):
        return "having no value that two training tasks share"
    if len(levels) <= few:
        return CategoryColumn(name, sorted(shared))
    common = np.argsort(-spread, kind="stable")[:COMMON_LEVELS]
    return CategoryColumn(name, sorted(levels[common[spread[common] >= max(2, count / 3)]]), True)
