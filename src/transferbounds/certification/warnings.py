"""Signs that a table would give a misleading certificate. None of them changes the model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from transferbounds.certification.findings import Findings
from transferbounds.certification.wording import amount
from transferbounds.core.words import counted
from transferbounds.evaluation.prepare import Prepared, distinct_rows
from transferbounds.numerics import likelihood

SAMPLE = 20_000
LEAK = 0.05


def table_warnings(data: Prepared) -> list[str]:
    rng = np.random.default_rng(0)
    return [*_leaks(data, rng), *_outside(data), *_unseen(data), *_duplicates(data, rng)]


def result_warnings(found: Findings) -> Iterator[str]:
    c, intake = found.certificate, found.intake
    if found.uncapped > 1.02 * c.estimate:
        yield (
            f"Some misses are larger than the target's range, and count as only that much. Counted "
            f"in full, the mean on the tasks tested is {amount(found.uncapped, c.loss)}, not "
            f"{amount(c.estimate, c.loss)}, and no limit covers it. Declare a range that "
            "holds them."
        )
    for case in ("predictions", "against") * (len(intake.data.outcome.classes) == 2):
        if (column := intake.column_of(case)) is not None:
            tasks = intake.data_of(case).tasks["certificate"]
            ranks = pd.Series(tasks.pool[tasks.rows, -1]).rank(pct=True).to_numpy() - 0.5
            agreement = ranks * (tasks.y - tasks.y.mean())
            if agreement.mean() < -4 * agreement.std() / np.sqrt(len(agreement)):
                first, second = c.target["classes"]
                yield (
                    f"Column {column!r} is higher where the target is {first!r}, but it was read "
                    f"as speaking for {second!r}. If it is the probability of {first!r}, give 1 "
                    "minus it."
                )


def _leaks(data: Prepared, rng: np.random.Generator) -> Iterator[str]:
    """Columns on which neighbouring source rows agree about the target far beyond chance."""
    source = data.tasks["source"].plus(data.tasks["validation"])
    entries = rng.permutation(len(source.y))[:SAMPLE]

    def disagreement(y: np.ndarray) -> np.ndarray:
        return np.diff(y) != 0 if source.classes else np.diff(y) ** 2

    y, values = source.y[entries], data.compact[source.rows[entries]]
    chance = disagreement(y).sum()
    for name, column in zip(data.encoding.columns, values.T, strict=False):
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


def _unseen(data: Prepared) -> Iterator[str]:
    tasks = data.tasks["certificate"]
    if count := int((~likelihood.targets(tasks.y, tasks.classes)[1]).sum()):
        yield (
            f"{counted(count, 'row')} of the tasks tested have a class that no training task has. "
            "The model cannot give it, so they count as mistakes; an AUC leaves them out."
        )


def _duplicates(data: Prepared, rng: np.random.Generator) -> Iterator[str]:
    """Rows found in two tasks, beyond what columns with few values give by chance."""
    roles = data.tasks.values()
    sizes = np.concatenate([tasks.sizes for tasks in roles])
    task = np.repeat(np.arange(len(sizes)), sizes)
    rows, y = (np.concatenate([getattr(tasks, key) for tasks in roles]) for key in ("rows", "y"))

    def shared(kinds: np.ndarray) -> int:
        return int((pd.Series(task).groupby(kinds).transform("nunique") > 1).sum())

    def alike(kinds: np.ndarray) -> int:
        contents = pd.Series(pd.util.hash_array(kinds)).groupby(task).sum()[sizes >= 30]
        return int(contents.duplicated(keep=False).sum())

    kinds = distinct_rows(np.c_[rows, y])[0]
    found = shared(kinds)
    if not found:
        return
    shuffled = [rng.permutation(column[rows]) for column in data.compact.T[:64]]
    chance = shared(distinct_rows(np.stack([*shuffled, rng.permutation(y)], axis=1))[0])
    pairs = distinct_rows(np.c_[rows, task])[1]
    mixed = distinct_rows(np.c_[rows, rng.permutation(y)])[0]
    if len(pairs) < 0.98 * len(task):
        # Features repeat even within a task, so only the targets' agreement can tell of copies.
        chance = max(chance, shared(mixed))
    copies = alike(kinds)
    advice = "Copies make new tasks look easier than they are; remove any that are not real."
    if chance <= 0.02 * len(task) and found > 4 * (chance + 2) + 4 * chance**0.5:
        yield f"{found:,} rows are duplicated across tasks, features and target alike. {advice}"
    elif copies >= 0.05 * len(sizes) + 3 * alike(mixed):
        yield f"{copies:,} tasks hold exactly the same rows as another task. {advice}"
