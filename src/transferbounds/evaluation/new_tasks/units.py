"""Finds new tasks with a column in other units or codes than in training.

The check is fixed on training tasks, and reads only a task's features and labels. Certificate tasks
that fail it are left out of the calibration, so the coverage holds among the tasks that pass.

A change of units multiplies a column, so a column's size in a task is the mean logarithm of its
values' magnitudes, zeros aside.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import log
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit

from transferbounds.data.checks.values import GAP_CODES
from transferbounds.evaluation.tables.privacy import rounded_up

LEAST_FACTOR = 1.6
"""A column must differ by at least this factor, however alike the training tasks are."""
CHANCE = 0.0005
"""If tasks' sizes were normal, this share of them would lie beyond `UsualSize.reach`."""
NOISE_DEVIATIONS = 4.5
_MOST_DEVIATIONS = 8.0
_FEWEST_TASKS, _FEWEST_ROWS = 3, 3
_MANY_TASKS = 10
"""The median of this many tasks is held to half the reach. A few may be just the largest."""
_CODES = np.r_[GAP_CODES, -1, 0]


@dataclass(frozen=True)
class TaskCells:
    """What the check reads of some tasks. Each array has an entry for every row."""

    task: np.ndarray
    """Counted from 0."""
    numbers: Mapping[str, np.ndarray]
    """Each numeric column, with NaN for a gap."""
    unseen: Mapping[str, np.ndarray]
    """For each column of categories, whether the model does not know the row's."""
    labels: np.ndarray
    """A numeric target where it is a label, and otherwise NaN."""

    def count(self, rows: np.ndarray) -> np.ndarray:
        """How many of these rows each task has."""
        return np.bincount(self.task, rows)

    def share(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.count(rows) / np.bincount(self.task))


class Mismatch(NamedTuple):
    """One way in which a column differs from training."""

    cause: Literal["size", "gap_code", "empty", "unseen"]
    column: str
    tasks: np.ndarray
    """Whether each task has it."""
    row: int
    """A row that shows it."""
    factor: float = 1.0
    """For a size, how many times larger than in training that row's task is."""
    beside_labels: bool = False
    """Whether that is in proportion to the task's labels."""

    @property
    def check(self) -> str:
        """The name by which a user allows it."""
        return "gap_codes" if self.cause == "gap_code" else "units"


class Sizes(NamedTuple):
    """Each task's size, NaN if it has none, and the standard error that its few rows leave."""

    values: np.ndarray
    errors: np.ndarray

    @classmethod
    def of(cls, task: np.ndarray, values: np.ndarray, row_spread: float) -> "Sizes":
        logs = _logarithms(values)
        counts = np.bincount(task, ~np.isnan(logs))
        with np.errstate(invalid="ignore"):
            means = np.bincount(task, np.nan_to_num(logs)) / counts
        # One value, repeated down a task's rows, is still one value.
        varies = np.bincount(task, np.abs(logs - means[task]) > 1e-9) > 0
        return cls(means, row_spread / np.sqrt(np.where(varies, counts, 1)))

    def relative_to(self, other: "Sizes") -> "Sizes":
        return Sizes(self.values - other.values, np.hypot(self.errors, other.errors))


def _logarithms(values: np.ndarray) -> np.ndarray:
    """NaN for a gap, and for zero and what rounding leaves of it."""
    return np.log(np.where(np.abs(values) > 1e-12, np.abs(values), np.nan))


def _row_spread(task: np.ndarray, values: np.ndarray) -> float:
    """The standard deviation of the logarithms within a task."""
    residuals = _logarithms(values) - Sizes.of(task, values, 0).values[task]
    known = ~np.isnan(residuals)
    freedom = known.sum() - len(np.unique(task[known]))
    spread = np.sqrt((residuals[known] ** 2).sum() / freedom) if freedom else 0.0
    cells = values[known]
    if (cells < 0).any() and (cells > 0).any():
        # Any one value may lie near zero. This is the spread of a normal variable's logarithm.
        spread = max(spread, 1.1)
    elif len(cells) and not (cells % 1).any() and np.median(np.abs(cells)) <= 3:
        # A count that was nearly always 1 may well be 2 or 3.
        spread = max(spread, 0.35)
    return round(float(spread), 2)


@dataclass(frozen=True)
class UsualSize:
    """The training tasks' mean size, and how far a task's true size may be from it."""

    centre: float
    reach: float

    @classmethod
    def of(cls, sizes: Sizes, columns: int) -> "UsualSize | None":
        """`columns` is how many are checked, since each can raise a false alarm."""
        known = ~np.isnan(sizes.values)
        values, errors = sizes.values[known], sizes.errors[known]
        if len(values) < _FEWEST_TASKS:
            return None
        seen = values.var(ddof=1)
        variance = max(seen - (errors**2).mean(), seen / 4)
        deviations = min(-stdtrit(len(values) - 1, CHANCE / columns / 2), _MOST_DEVIATIONS)
        predicted = deviations * np.sqrt(variance * (1 + 1 / len(values)))
        furthest = (np.abs(values - values.mean()) - 2 * errors).max()
        return cls(round(float(values.mean()), 2), round(float(max(predicted, 1.5 * furthest)), 2))

    def limits(self, errors: np.ndarray | float) -> np.ndarray:
        return np.sqrt(log(LEAST_FACTOR) ** 2 + self.reach**2 + (NOISE_DEVIATIONS * errors) ** 2)

    def is_far(self, sizes: Sizes) -> np.ndarray:
        """Whether each task is far off, by itself or together with most of the table."""
        offsets = sizes.values - self.centre
        is_far, known = np.abs(offsets) > self.limits(sizes.errors), ~np.isnan(offsets)
        if known.sum() >= _FEWEST_TASKS:
            # Tasks of a few rows each may together show what none of them shows alone.
            typical = np.median(offsets[known])
            error = 1.25 * np.linalg.norm(sizes.errors[known]) / known.sum()
            of_table = replace(self, reach=self.reach / 2) if known.sum() >= _MANY_TASKS else self
            if abs(typical) > of_table.limits(error):
                is_far |= offsets / typical > 0.5
        return np.asarray(is_far)


@dataclass(frozen=True)
class UsualNumbers:
    """What a numeric column was like in training. Every figure is rounded, so none is a cell."""

    name: str
    row_spread: float
    size: UsualSize | None
    relative_size: UsualSize | None
    """Its size beside that of the task's labels, if the two grow together."""
    low: float
    high: float
    """Well beyond the least and the greatest value."""
    was_never_negative: bool

    def gap_codes(self, task: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Whether each cell is a usual code for a gap, far from training and its task's others."""
        is_code = np.isin(values, _CODES)
        if not is_code.any():
            return is_code
        low, high = np.full((2, task.max() + 1), np.nan)
        np.fmin.at(low, task[~is_code], values[~is_code])
        np.fmax.at(high, task[~is_code], values[~is_code])
        margin = high - low
        is_below = values < np.fmin(self.low, low - margin)[task]
        is_above = values > np.fmax(self.high, high + margin)[task]
        is_alone_below_zero = self.was_never_negative & (values < 0) & ~(low < 0)[task]
        return np.asarray(is_code & (is_below | is_above | is_alone_below_zero))


@dataclass(frozen=True)
class UnitsCheck:
    numbers: list[UsualNumbers]
    label_spread: float
    label_size: UsualSize | None
    always_filled: list[str]
    """The numeric columns that were nearly full in every training task."""
    always_known: list[str]
    """The columns whose categories vary within a task, and were nearly all shared by tasks."""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "UnitsCheck":
        def size(fields: dict[str, float] | None) -> UsualSize | None:
            return None if fields is None else UsualSize(**fields)

        numbers = [
            UsualNumbers(**each | {key: size(each[key]) for key in ("size", "relative_size")})
            for each in stored["numbers"]
        ]
        parts: dict[str, Any] = {"numbers": numbers, "label_size": size(stored["label_size"])}
        return cls(**stored | parts)

    def without(self, columns: set[str]) -> "UnitsCheck":
        return replace(
            self,
            numbers=[each for each in self.numbers if each.name not in columns],
            always_filled=[name for name in self.always_filled if name not in columns],
            always_known=[name for name in self.always_known if name not in columns],
        )

    def label_offsets(self, cells: TaskCells, share_of_limit: float = 1.0) -> np.ndarray:
        """How much larger than usual each task's labels are, as a logarithm, or 0 unless far."""
        sizes = Sizes.of(cells.task, cells.labels, self.label_spread)
        if self.label_size is None:
            return np.zeros(len(sizes.values))
        offsets = sizes.values - self.label_size.centre
        limits = share_of_limit * self.label_size.limits(sizes.errors)
        return np.where(np.abs(offsets) > limits, offsets, 0)

    def mismatches(self, cells: TaskCells) -> Iterator[Mismatch]:
        label_sizes = Sizes.of(cells.task, cells.labels, self.label_spread)
        label_offsets = self.label_offsets(cells, share_of_limit=0.5)
        for usual in self.numbers:
            values = cells.numbers[usual.name]
            is_code = usual.gap_codes(cells.task, values)
            if is_code.any():
                tasks = cells.count(is_code) > 0
                yield Mismatch("gap_code", usual.name, tasks, int(is_code.argmax()))
            values = np.where(is_code, np.nan, values)
            sizes = Sizes.of(cells.task, values, usual.row_spread)
            alone = _far_offsets(usual.size, sizes, label_offsets)
            relative = _far_offsets(usual.relative_size, sizes.relative_to(label_sizes))
            offsets = np.where(alone != 0, alone, relative)
            if offsets.any():
                row = int(((offsets != 0)[cells.task] & (np.abs(values) > 0)).argmax())
                task = cells.task[row]
                factor = float(np.exp(offsets[task]))
                yield Mismatch("size", usual.name, offsets != 0, row, factor, alone[task] == 0)
        for name in self.always_filled:
            yield from _in_most_rows("empty", name, cells, np.isnan(cells.numbers[name]))
        for name in self.always_known:
            yield from _in_most_rows("unseen", name, cells, cells.unseen[name])


def _far_offsets(
    usual: UsualSize | None, sizes: Sizes, label_offsets: np.ndarray | float = 0.0
) -> np.ndarray:
    """How far off each task's size is, as a logarithm, or 0 where that needs no other units."""
    if usual is None:
        return np.zeros(len(sizes.values))
    offsets = sizes.values - usual.centre
    # If the labels have grown or shrunk along with the column, the task is just large or small.
    is_far = usual.is_far(sizes)
    unexplained = is_far & ~(label_offsets * offsets > offsets**2 / 2)
    # Where most of the table has changed, that is chance.
    has_changed = unexplained.sum() >= max(_MANY_TASKS, len(offsets) / 2)
    return np.where(is_far if has_changed else unexplained, offsets, 0)


def _in_most_rows(
    cause: Literal["empty", "unseen"], column: str, cells: TaskCells, is_odd: np.ndarray
) -> Iterator[Mismatch]:
    in_most_of_table = is_odd.mean() > 0.5 and is_odd.sum() >= _FEWEST_ROWS
    tasks = (cells.share(is_odd) > 0.5) & ((cells.count(is_odd) >= _FEWEST_ROWS) | in_most_of_table)
    if tasks.any():
        yield Mismatch(cause, column, tasks, int((is_odd & tasks[cells.task]).argmax()))


def fit_units_check(cells: TaskCells, truth: np.ndarray, varying: set[str]) -> UnitsCheck:
    """The check that these training tasks, and nearly all like them, pass.

    Args:
        cells: Of the training tasks, each with as many labels as a new task will have.
        truth: Every row's target, or NaN throughout if it holds classes.
        varying: The columns of categories that describe a row, and not its whole task.
    """
    columns = max(1, len(cells.numbers))
    label_spread = _row_spread(cells.task, truth)
    label_sizes = Sizes.of(cells.task, cells.labels, label_spread)
    numbers = [
        _usual_numbers(name, cells.task, values, label_sizes, columns)
        for name, values in cells.numbers.items()
        if not np.isnan(values).all()
    ]

    gaps = {name: np.isnan(values) for name, values in cells.numbers.items()}

    def is_rare(rows: np.ndarray) -> bool:
        return bool(((cells.share(rows) <= 0.25) | (cells.count(rows) < 2)).all())

    return UnitsCheck(
        numbers,
        label_spread,
        UsualSize.of(label_sizes, columns=1),
        always_filled=[name for name, rows in gaps.items() if is_rare(rows) and rows.mean() < 0.01],
        always_known=[
            name for name, rows in cells.unseen.items() if name in varying and is_rare(rows)
        ],
    )


def _usual_numbers(
    name: str, task: np.ndarray, values: np.ndarray, label_sizes: Sizes, columns: int
) -> UsualNumbers:
    row_spread = _row_spread(task, values)
    sizes = Sizes.of(task, values, row_spread)
    size = UsualSize.of(sizes, columns)
    relative = UsualSize.of(sizes.relative_to(label_sizes), columns)
    if size is None or relative is None or relative.reach >= 0.6 * size.reach:
        relative = None
    low, high = np.nanmin(values), np.nanmax(values)
    margin = high - low
    return UsualNumbers(
        name,
        row_spread,
        size,
        relative,
        low=-rounded_up(margin / 2 - low, 2),
        high=rounded_up(high + margin, 2),
        was_never_negative=bool(low >= 0),
    )
