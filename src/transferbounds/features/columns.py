"""Turns cells into numbers, by rules that are fitted to the training tasks alone.

The rules are stored with the model, so they hold no cell but for categories that tasks share.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data import limits
from transferbounds.data.cells import as_labels, has_decimal_commas, level_places, parse_numbers
from transferbounds.data.dates import date_columns

OUTLIER = 8.0
"""Standardised numbers hardly grow beyond this, so that one wild cell cannot decide a fit."""
SKEWED = 0.5
"""A column with no negative value and more skewness than this is taken for an amount."""
COMMON_LEVELS = 1_000
"""Of a column with many levels, those in a third of the tasks get an input, up to this many."""


@dataclass(frozen=True)
class NumberColumn:
    """(value − centre) / scale. A gap takes `fill`, and sets a second input if `flagged`."""

    name: str
    centre: float
    scale: float
    fill: float
    flagged: bool
    tapered: bool = False
    """Whether values beyond `OUTLIER` are tapered. Stored models that lack this cut them off."""
    amount: bool = False
    """Whether it is skewed and never negative, so that a learner may take its logarithm."""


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

    @property
    def amounts(self) -> list[tuple[int, float]]:
        """For each input that is an amount: its place, and the value that stands for 0."""
        places = np.cumsum([0, *(1 + number.flagged for number in self.numbers)]).tolist()
        return [
            (place, -number.centre / number.scale)
            for place, number in zip(places, self.numbers, strict=False)
            if number.amount
        ]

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
            cut = np.clip(standard, -OUTLIER, OUTLIER)
            x[:, place] = taper(standard) if number.tapered else cut
            if number.flagged:
                x[:, place + 1] = missing
            place += 1 + number.flagged
        for category, codes in zip(self.categories, compact.T[len(self.numbers) :], strict=True):
            known = np.flatnonzero(codes >= 0)
            x[known, place + codes[known].astype(int)] = 1
            place += len(category.levels)
        return x


def taper(values: np.ndarray) -> np.ndarray:
    """The same up to `OUTLIER`, and growing only as their logarithm beyond it."""
    excess = np.log(np.clip(np.abs(values) / OUTLIER, 1, 1e30))
    return np.asarray(np.clip(values, -OUTLIER, OUTLIER) + np.sign(values) * excess)


def untaper(values: np.ndarray) -> np.ndarray:
    """Undoes `taper`."""
    excess = np.maximum(np.abs(values) - OUTLIER, 0)
    return np.asarray(np.clip(values, -OUTLIER, OUTLIER) * np.exp(excess))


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
    mean = float(known.mean())
    if ((known == low) | (known == high)).all():
        # Standardising a rare indicator would make it outweigh every other column. The distance
        # between the values and their mean are rounded, since they would give both values away.
        scale = 2.0 ** round(np.log2(high - low or abs(low) or 1.0))
        centre = round(64 * mean / scale) * scale / 64
        return NumberColumn(name, centre, scale, fill=centre, flagged=gaps, tapered=True)
    scale = float(known.std())
    is_amount = bool(low >= 0 and (((known - mean) / scale) ** 3).mean() > SKEWED)
    # The mean of the middle half is about as robust as the median, and is no cell.
    middle = np.sort(known)[len(known) // 4 : len(known) - len(known) // 4]
    fill = float(middle.mean()) if middle[0] < middle[-1] else mean
    return NumberColumn(name, mean, scale, fill, flagged=gaps, tapered=True, amount=is_amount)


def _category(
    name: str, texts: pd.Series, tasks: np.ndarray, declared: bool, few: int
) -> CategoryColumn | str:
    codes, levels = pd.factorize(texts)
    if len(levels) == 1:
        return "constant in the training tasks"
    if not declared and date_columns(pd.DataFrame({name: levels[:200]})):
        return "dates (turn them into numbers, or declare them categorical)"
    tasks_with_level = np.bincount(np.unique(tasks * len(levels) + codes) % len(levels))
    shared = levels[tasks_with_level >= 2]
    if not len(shared):
        return "having no value that two training tasks share"
    if len(levels) <= few:
        return CategoryColumn(name, sorted(shared))
    commonest = np.argsort(-tasks_with_level, kind="stable")[:COMMON_LEVELS]
    common = commonest[tasks_with_level[commonest] >= max(2, len(np.unique(tasks)) / 3)]
    return CategoryColumn(name, sorted(levels[common]), many=True)
