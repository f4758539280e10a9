"""What the target column holds: classes or a number, as the training tasks show it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from transferbounds.core.errors import InputError
from transferbounds.data import limits
from transferbounds.data.cells import OR_A_GAP, as_labels, not_a_number, parse_numbers
from transferbounds.data.number_formats import NO_VALUE, matching

TargetType = Literal["auto", "classes", "number"]
Sign = Literal["positive", "not_negative", "any"]

FEW_VALUES = 10
"""Unless told otherwise, at most this many distinct whole numbers are classes."""


@dataclass(frozen=True)
class Target:
    """Either `classes`, or a number that learners see as (y − centre) / scale."""

    name: str
    classes: list[str]
    centre: float = 0.0
    scale: float = 1.0
    range: tuple[float, float] | None = None
    """The least and greatest possible value, if the user declared them. It is never estimated."""
    sign: Sign = "any"
    """What the training targets show: that all are positive, that none is negative, or neither."""

    @property
    def zero(self) -> float:
        """The standardised value of 0."""
        return -self.centre / self.scale

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        """Labels as `Tasks` holds them, and NaN where there is none."""
        if not self.classes:
            return (_numbers(frame, self.name, required=True) - self.centre) / self.scale
        names = target_text(frame[self.name])
        codes = pd.Index(self.classes).get_indexer(names)
        # An unknown class has the code -1, which picks the last of these three.
        y = np.array([-1.0, 1.0, 0.0])[codes] if len(self.classes) == 2 else codes
        return np.where(names == "", np.nan, y)

    def decode(self, encoded: np.ndarray) -> np.ndarray:
        """Standardised numbers in the target's own units."""
        return encoded * self.scale + self.centre

    def within_range(self, predicted: np.ndarray) -> np.ndarray:
        """Standardised predictions, moved into the declared range if there is one."""
        if self.range is None:
            return predicted
        low, high = ((end - self.centre) / self.scale for end in self.range)
        return np.clip(predicted, low, high)

    def outside(self, y: np.ndarray) -> np.ndarray:
        """Whether each encoded label lies outside the declared range, by more than rounding."""
        return np.abs(y - self.within_range(y)) > 1e-6


def target_text(column: pd.Series) -> pd.Series:
    """Labels as text: "" for any mark of a gap, and 1.0 the same class as 1."""
    return as_labels(column, _as_classes)


def _as_classes(texts: pa.Array) -> pa.Array:
    texts = pc.if_else(matching(texts, f"(?i:{NO_VALUE})"), "", texts)
    return pc.replace_substring_regex(texts, r"^(-?\d+)[.,]0+$", r"\1")


def _numbers(frame: pd.DataFrame, name: str, required: bool) -> np.ndarray:
    """The target as numbers, with NaN for a gap.

    If it holds words, that is an error where numbers are `required` or it has many values.
    Otherwise the words are classes, and the result is empty.
    """
    column = frame[name]
    advice = OR_A_GAP if required else f"{OR_A_GAP} If it is a class, give --target-type classes."
    parsed = parse_numbers(frame, [name] if required else [], [name], advice=advice)
    if name not in parsed:
        return np.zeros(0)
    values = parsed[name]
    words = np.isnan(values) & (target_text(column) != "").to_numpy()
    if not words.any():
        return values
    if required or len(np.unique(values)) > FEW_VALUES:
        raise not_a_number(column, column.index[words.argmax()], advice)
    return np.zeros(0)


def fit_target(
    training: pd.DataFrame, name: str, kind: TargetType, declared: tuple[float, float] | None
) -> Target:
    """The target in these labelled rows of training tasks, with its range if one is declared."""
    if kind == "classes" and declared:
        raise InputError("A range belongs to a numeric target. Give a range or classes, not both.")
    numeric = kind == "number" or declared is not None
    names = sorted(set(target_text(training[name]).unique()) - {""})
    values = np.zeros(0) if kind == "classes" else _numbers(training, name, numeric)
    distinct = np.unique(values)
    if len(names) < 2 or len(distinct) == 1:
        raise InputError(
            f"The target {name!r} takes one value in all the training tasks, so there is nothing "
            "to learn. Check the column, or add tasks."
        )
    has_fractions = len(distinct) > 2 and (distinct % 1).any()
    if numeric or has_fractions or len(distinct) > FEW_VALUES:
        least = values.min()
        sign: Sign = "positive" if least > 0 else "not_negative" if least == 0 else "any"
        return Target(name, [], float(values.mean()), float(values.std()), declared, sign)
    if len(names) > limits.CLASSES:
        raise InputError(
            f"The target {name!r} has more than {limits.CLASSES} classes, the limit. Merge the "
            "rare ones; or, if it is a number, remove the words from the column."
        )
    return Target(name, names)
