"""A table with one score for each task, read and checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.words import counted
from transferbounds.data.cells import as_text, cell_at, parse_numbers
from transferbounds.data.names import find_column, fold
from transferbounds.data.table_columns import task_columns, task_names

_SUMMARY = re.compile(
    r"((grand|macro|micro|weighted)[ _-]?)?(total|average|avg\.?|mean|median|overall|all|sd|std):?"
)
_SUMMARY_LINES = 3
"""A line is taken for a summary of the others only this near to the top or the bottom."""
_HIGHER_IS_USUAL = re.compile(
    r"(?<![a-z])(acc|accuracy|auc|auroc|f1|bleu|chrf|rouge|r2|precision|recall|dice|iou)(?![a-z])"
)


@dataclass(frozen=True)
class ScoreColumns:
    """What the user says about the table. The fields are the arguments of `certify_scores`."""

    score: str
    task: Sequence[str] | None = None
    rows: str | None = None
    against: str | None = None
    score_range: tuple[float, float] | None = None
    higher_is_better: bool = False

    @property
    def best(self) -> float:
        """The best possible score, or 0 if there is no range. Losses are measured from it."""
        low, high = self.score_range or (0.0, 0.0)
        return high if self.higher_is_better else low

    def loss_of(self, scores: np.ndarray) -> np.ndarray:
        """The scores as losses, of which less is better."""
        return self.best - scores if self.higher_is_better else scores - self.best

    def score_of(self, loss: float) -> float:
        """The score that has this loss."""
        return self.best - loss if self.higher_is_better else self.best + loss

    def spelled_as_in(self, frame: pd.DataFrame) -> "ScoreColumns":
        """The same columns, under the table's own spelling of their names."""
        score = find_column(self.score, frame)
        task = None if self.task is None else task_columns(self.task, frame)
        rows = None if self.rows is None else find_column(self.rows, frame)
        against = None if self.against is None else find_column(self.against, frame)
        named = [name for name in (score, rows, against, *(task or ())) if name is not None]
        if repeated := [name for name in named if named.count(name) > 1]:
            raise InputError(f"Column {repeated[0]!r} is named twice. Give each option its own.")
        return ScoreColumns(score, task, rows, against, self.score_range, self.higher_is_better)


@dataclass(frozen=True)
class Scores:
    """The tasks that have a score.

    Attributes:
        columns: As the table spells them.
        values: Each task's score.
        against: The other system's score on each task, if there is one.
        rows: The number of rows behind each score, if it is given.
        in_percent: Whether the cells carry a percent sign. A cell `85%` has the value 85.
        excluded: How many lines were left out, as a `summary`, with `no_task` or with `no_score`.
        warnings: What the user should know about how the table was read.
    """

    columns: ScoreColumns
    values: np.ndarray
    against: np.ndarray | None
    rows: np.ndarray | None
    in_percent: bool
    excluded: dict[str, int]
    warnings: list[str]


def read_scores(frame: pd.DataFrame, columns: ScoreColumns) -> Scores:
    """Take the scores from a table that `read_table` or `check_frame` gave.

    Args:
        frame: One row for each task.
        columns: Which column holds what.

    Raises:
        InputError: If a task has two rows, a cell is no number or lies outside the range, or fewer
            than two tasks have a score.
    """
    columns = columns.spelled_as_in(frame)
    scored = [name for name in (columns.score, columns.against) if name is not None]
    # Without a task column, the first one may still show that a line is a summary.
    names = task_names(frame, columns.task or [str(frame.columns[0])])
    summary = _summary_lines(frame[columns.task[0]] if columns.task else names)
    frame, names = frame[~summary], names[~summary]

    wanted = [*scored, *([columns.rows] if columns.rows else [])]
    numbers = parse_numbers(frame, wanted, wanted, advice="If it stands for a gap, empty it.")
    gaps = np.isnan([numbers[name] for name in scored])
    unnamed = (names == "").to_numpy() if columns.task else np.zeros(len(frame), bool)
    is_empty = gaps.all(axis=0) & (names == "").to_numpy()
    no_task, no_score = unnamed & ~is_empty, gaps.any(axis=0) & ~unnamed & ~is_empty
    kept = ~(is_empty | no_task | no_score)
    if kept.sum() < 2:
        raise InputError(
            f"The table has a number in {' and '.join(map(repr, scored))} for "
            f"{counted(int(kept.sum()), 'task')}. Give one row for each of two tasks or more."
        )

    warnings = [
        *_left_out(summary.index[summary], "named like a total or an average of the others"),
        *_left_out(frame.index[no_task], "with no task"),
        *_left_out(
            frame.index[no_score],
            f"with no number in {' or '.join(map(repr, scored))}",
            " The guarantees cover only tasks that would have a score. If a gap means that the "
            "system failed, enter the worst score there.",
        ),
    ]
    frame, numbers = frame[kept], {name: values[kept] for name, values in numbers.items()}
    if columns.task:
        _refuse_repeated_tasks(names[kept])
    in_percent = _in_percent(frame, {name: numbers[name] for name in scored}, columns.score_range)
    for name in scored:
        _check_range(frame[name], numbers[name], columns.score_range)
    return Scores(
        columns=columns,
        values=numbers[columns.score],
        against=numbers[columns.against] if columns.against else None,
        rows=_row_counts(frame[columns.rows], numbers[columns.rows]) if columns.rows else None,
        in_percent=in_percent,
        excluded={
            "summary": int(summary.sum()),
            "no_task": int(no_task.sum()),
            "no_score": int(no_score.sum()),
        },
        warnings=[*warnings, *_doubts(names[kept], numbers[columns.score], columns)],
    )


def _summary_lines(names: pd.Series) -> pd.Series:
    """Which lines hold a total or an average, as people put under a table of results."""
    place = np.arange(len(names))
    at_an_end = (place < _SUMMARY_LINES) | (place >= len(names) - _SUMMARY_LINES)
    found = pd.Series(False, names.index)
    found[at_an_end] = [bool(_SUMMARY.fullmatch(fold(name))) for name in as_text(names[at_an_end])]
    return found


def _left_out(lines: pd.Index, reason: str, advice: str = "") -> list[str]:
    if not len(lines):
        return []
    shown = ", ".join(map(str, lines[:5])) + (", …" if len(lines) > 5 else "")
    return [f"Left out {counted(len(lines), str(lines.name or 'row'))} {reason} ({shown}).{advice}"]


def _refuse_repeated_tasks(names: pd.Series) -> None:
    repeated = names[names.duplicated()]
    if len(repeated):
        lines = names.index[names == repeated.iloc[0]]
        raise InputError(
            f"The task {repeated.iloc[0][:60]!r} is on both {lines.name or 'row'} {lines[0]} and "
            f"{lines[1]}, and counting it twice would overstate the evidence. If these are "
            "repeated runs, average them into one row. If they are different systems, give each "
            "system a column. If they are a task's examples, use `certify`."
        )


def _in_percent(
    frame: pd.DataFrame, numbers: dict[str, np.ndarray], limits: tuple[float, float] | None
) -> bool:
    """Whether any score has a % sign. If so, refuses cells or a range that look like fractions."""
    has_percent = {name: _has_percent_sign(frame[name]) for name in numbers}
    if not any(each.any() for each in has_percent.values()):
        return False
    for name, values in numbers.items():
        doubtful = ~has_percent[name] & (values != 0) & (np.abs(values) <= 1)
        if doubtful.any():
            raise InputError(
                f"{cell_at(frame[name], frame.index[doubtful.argmax()])} has no percent sign, "
                "but other scores have one. Write all scores in the same way."
            )
    if limits is not None and limits[1] <= 1:
        raise InputError(
            "The scores carry percent signs, and 85% is read as 85. Give the range in percent "
            "too, as in --score-range 0 100."
        )
    return True


def _has_percent_sign(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        return np.zeros(len(column), bool)
    return np.asarray(as_text(column).str.contains("%", regex=False), bool)


def _check_range(column: pd.Series, values: np.ndarray, limits: tuple[float, float] | None) -> None:
    if limits is None:
        return
    outside = (values < limits[0]) | (values > limits[1])
    if outside.any():
        raise InputError(
            f"{cell_at(column, column.index[outside.argmax()])} lies outside the range "
            f"{limits[0]:g} to {limits[1]:g}. Correct the cell, or give the least and greatest "
            "score that any task could have, in the column's own units."
        )


def _row_counts(column: pd.Series, values: np.ndarray) -> np.ndarray:
    wrong = ~((values >= 1) & (values <= 1e15) & (values == np.round(values)))
    if wrong.any():
        raise InputError(
            f"{cell_at(column, column.index[wrong.argmax()])} is not a number of rows. Give a "
            "whole number from 1 up for every task, or leave out --rows."
        )
    return values.astype(np.intp)


def _doubts(names: pd.Series, values: np.ndarray, columns: ScoreColumns) -> list[str]:
    """Signs that the user's description of the table is not what they meant."""
    doubts = []
    could_be_tasks = names.name not in (columns.score, columns.against, columns.rows)
    if could_be_tasks and 1 < (distinct := names.str.casefold().nunique()) < len(names):
        doubts.append(
            f"Column {names.name!r} has only {distinct:,} different names on {len(names):,} rows, "
            "letter case aside. Each row is counted as an independent task, so the guarantees are "
            "too strong if some rows are of one task. In that case, average those into one row."
        )
    if not columns.higher_is_better and _HIGHER_IS_USUAL.search(fold(columns.score)):
        doubts.append(
            f"A lower {columns.score!r} is taken to be better. If a higher one is, add "
            "--higher-is-better."
        )
    seen = (values.min(), values.max())
    if columns.score_range == seen and not set(seen) <= {-1, 0, 1, 100}:
        doubts.append(
            "The range is just that of these scores. The limit on the mean holds only if no "
            "task, seen or not, can score outside it."
        )
    return doubts
