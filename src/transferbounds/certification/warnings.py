"""Signs that a table would give a misleading certificate. None of them changes the model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from transferbounds.learning.prepare import Prepared, distinct_rows
from transferbounds.tables.cells import as_labels, as_text
from transferbounds.tables.names import fold

SAMPLE = 20_000
LEAK = 0.05


def find_warnings(frame: pd.DataFrame, task: str, data: Prepared) -> list[str]:
    rng = np.random.default_rng(0)
    return [
        *_leaks(data, rng),
        *_outside(data),
        *_duplicates(data, rng),
        *_spellings(frame, task, data),
        *_mixed(frame, data),
    ]


def _leaks(data: Prepared, rng: np.random.Generator) -> Iterator[str]:
    """Columns on which neighbouring source rows agree about the target far beyond chance."""
    source = data.tasks["source"]
    entries = rng.permutation(len(source.y))[:SAMPLE]

    def disagreement(y: np.ndarray) -> np.ndarray:
        return np.diff(y) != 0 if source.classes else np.diff(y) ** 2

    y, values = source.y[entries], data.compact[source.rows[entries]]
    chance = disagreement(y).sum()
    for name, column in zip(data.encoding.columns, values.T, strict=True):
        order = np.argsort(column, kind="stable")
        misses = disagreement(y[order])
        # Between the values of a column that has few, the target is free to change.
        alike = np.diff(column[order]) == 0
        misses = misses[alike] if alike.mean() > 0.8 else misses
        if chance >= 8 and misses.sum() <= max(LEAK * chance, source.classes and 1):
            yield (
                f"Column {name!r} gives the target away: it alone predicts {data.outcome.name!r} "
                "almost perfectly. Leave it out unless you will know it before the target."
            )


def _outside(data: Prepared) -> Iterator[str]:
    y, outcome = np.concatenate([tasks.y for tasks in data.tasks.values()]), data.outcome
    if (count := outcome.outside(y)) > 0.01 * len(y):
        yield (
            f"{count:,} of {len(y):,} targets lie outside the range {outcome.low:,.9g} to "
            f"{outcome.high:,.9g}. Misses are capped at its width, so the real error may be far "
            "above the bound. Declare a range that holds them."
        )


def _duplicates(data: Prepared, rng: np.random.Generator) -> Iterator[str]:
    """Rows found in two tasks, beyond what columns with few values give by chance."""
    roles = data.tasks.values()
    sizes = np.concatenate([tasks.sizes for tasks in roles])
    task = np.repeat(np.arange(len(sizes)), sizes)
    rows, y = (np.concatenate([getattr(tasks, key) for tasks in roles]) for key in ("rows", "y"))

    def shared(kinds: np.ndarray) -> int:
        return int((pd.Series(task).groupby(kinds).transform("nunique") > 1).sum())

    kinds = distinct_rows(np.c_[rows, y])[0]
    found = shared(kinds)
    if not found:
        return
    shuffled = [rng.permutation(column[rows]) for column in data.compact.T[:64]]
    chance = shared(distinct_rows(np.stack([*shuffled, rng.permutation(y)], axis=1))[0])
    contents = pd.Series(pd.util.hash_array(kinds)).groupby(task).sum()[sizes >= 30]
    copies = int(contents.duplicated(keep=False).sum())
    advice = "Copies make new tasks look easier than they are; remove any that are not real."
    if chance <= 0.02 * len(task) and found > 4 * chance + 4 * chance**0.5:
        yield f"{found:,} rows are duplicated across tasks, features and target alike. {advice}"
    elif copies >= 0.05 * len(sizes):
        yield f"{copies:,} tasks hold exactly the same rows as another task. {advice}"


def _spellings(frame: pd.DataFrame, task: str, data: Prepared) -> Iterator[str]:
    """Values that are kept apart though they differ only in case, width or a final stop."""
    names = [category.name for category in data.encoding.categories]
    for name in (task, *names, *([data.outcome.name] if data.outcome.classes else [])):
        column = frame[name].drop_duplicates()
        alike: dict[str, list[str]] = {}
        for level in (as_text if name == task else as_labels)(column).unique():
            alike.setdefault(fold(level).rstrip("."), []).append(level)
        if len(pair := max(alike.values(), key=len, default=[])) > 1:
            # Warnings reach the report, which names no task.
            example = "" if name == task else f", such as {pair[0]!r} and {pair[1]!r}"
            yield (
                f"Column {name!r} has values that differ only in capitals, width or a final stop"
                f"{example}. They are kept apart; spell them alike if they mean the same."
            )


def _mixed(frame: pd.DataFrame, data: Prepared) -> Iterator[str]:
    """Columns with too many words to be numbers, and too many numbers to be categories."""
    for name in (
        *(category.name for category in data.encoding.categories),
        *data.encoding.left_out,
    ):
        values = as_labels(frame[name].drop_duplicates())
        numeric = values.str.fullmatch(r"-?\d+([.,]\d+)?").sum()
        if numeric > max(10, len(values) / 2) and numeric < (values != "").sum():
            yield (
                f"Column {name!r} mixes numbers with other text, so it was not read as numbers. "
                "If it is a quantity, empty or correct the other cells."
            )
