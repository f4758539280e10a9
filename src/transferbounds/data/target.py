"""What the target column holds: classes or a number, as the source tasks show it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from transferbounds.core.errors import InputError
from transferbounds.data import limits
from transferbounds.data.cells import OR_A_GAP, as_labels, not_a_number, parse_numbers
from transferbounds.data.spelling import NO_VALUE, matching

TargetType = Literal["auto", "classes", "number"]

FEW_VALUES = 10
"""Unless told otherwise, at most this many distinct whole numbers are classes."""


@dataclass(frozen=True)
class Target:
    """Either `classes`, or a number in [low, high] that learners see as (y − centre) / scale."""

    name: str
    classes: list[str]
    centre: float = 0.0
    scale: float = 1.0
    low: float = 0.0
    high: float = 1.0

    @property
    def limits(self) -> tuple[float, float]:
        return (self.low - self.centre) / self.scale, (self.high - self.centre) / self.scale

    def outside(self, y: np.ndarray) -> int:
        """How many of these encoded labels lie outside a numeric target's range."""
        low, high = self.limits
        slack = 1e-6 * (high - low)
        return 0 if self.classes else int(((y < low - slack) | (y > high + slack)).sum())

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        """Labels as `learning.tasks.Tasks` holds them, and NaN where there is none."""
        if not self.classes:
            return (_numbers(frame, self.name, True) - self.centre) / self.scale
        names = target_text(frame[self.name])
        codes = pd.Index(self.classes).get_indexer(names)
        y = np.array([-1.0, 1.0, 0.0])[codes] if len(self.classes) == 2 else codes
        return np.where(names == "", np.nan, y)


def target_text(column: pd.Series) -> pd.Series:
    """Labels as text: "" for any mark of a gap, and 1.0 the same class as 1."""
    return as_labels(column, _as_classes)


def _as_classes(texts: pa.Array) -> pa.Array:
    texts = pc.if_else(matching(texts, f"(?i:{NO_VALUE})"), "", texts)
    return pc.replace_substring_regex(texts, r"^(-?\d+)[.,]0+$", r"\1")


def _numbers(frame: pd.DataFrame, name: str, required: bool) -> np.ndarray:
    """The target as numbers, NaN only where `target_text` is empty; no values if it is words."""
    column = frame[name]
    labelled = (target_text(column) != "").to_numpy()
    advice = OR_A_GAP + ("" if required else " If it is a class, give --target-type classes.")
    values = parse_numbers(frame, [name] * required, [name], advice=advice).get(name, np.zeros(0))
    if len(values) and (words := np.isnan(values) & labelled).any():
        if required or len(np.unique(values)) > FEW_VALUES:
            raise not_a_number(column, column.index[words.argmax()], advice)
        return np.zeros(0)
    return values


def fit_outcome(
    source: pd.DataFrame, name: str, kind: TargetType, declared: tuple[float, float] | None
) -> Target:
    """The outcome for these labelled rows of source tasks, with its range if one is declared."""
    if kind == "classes" and declared:
        raise InputError("A range belongs to a numeric target. Give a range or classes, not both.")
    numeric = kind == "number" or declared is not None
    names = sorted(set(target_text(source[name]).unique()) - {""})
    values = np.zeros(0) if kind == "classes" else _numbers(source, name, numeric)
    distinct = np.unique(values)
    if len(names) < 2 or len(distinct) == 1:
        raise InputError(
            f"The target {name!r} takes one value in all the source tasks, so there is nothing to "
            "learn. Check the column, or add tasks."
        )
    if numeric or len(distinct) > FEW_VALUES or (len(distinct) > 2 and (distinct % 1).any()):
        low, high = declared or (distinct[0], distinct[-1])
        return Target(name, [], *map(float, (values.mean(), values.std(), low, high)))
    if len(names) > limits.CLASSES:
        raise InputError(
            f"The target {name!r} has more than {limits.CLASSES} classes, the limit. Merge the "
            "rare ones; or, if it is a number, remove the words from the column."
        )
    return Target(name, names)
