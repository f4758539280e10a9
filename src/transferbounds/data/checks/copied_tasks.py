"""Finds one task under two names, and rows that were copied from one task into others.

A guarantee counts each task that certifies it as a new, independent draw. A copy of a training
task is neither.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu
from scipy.special import gammainc

from transferbounds.core.words import counted
from transferbounds.data.checks.catalogue import Checks
from transferbounds.data.checks.coded_rows import CodedColumn, CodedRows, equal_pairs, is_repeat
from transferbounds.data.checks.repeated_rows import are_material

_MATERIAL_TASKS = 0.01
"""With a smaller share of its tasks copied, a table gets only a note."""
_MANY_TASKS, _ENOUGH_ROWS = 0.1, 8
"""Twins count if they are this share of the tasks, or if they share this many rows."""
_RARE = 5
"""A row that at most this many tasks hold can point to a copy."""
_FALSE_ALARM = 1e-4
_SIGNIFICANT_DIGITS = 4
_ROUNDED_COLUMNS = 12
_ROWS_FOR_PRECISION = 20


def check_copied_tasks(rows: CodedRows, checks: Checks) -> None:
    """Stops if tasks share their rows beyond chance, exactly or after rounding."""
    # A copy may differ in what describes the task itself, such as its region.
    varying = [column for column in rows.features if rows.varies_within_tasks(column)]
    rows = replace(rows, features=varying)
    keys = rows.keys(varying)
    pairs = [_identical_tasks(rows, keys), _overlapping_tasks(rows, keys)]
    if _report(rows, keys, np.concatenate(pairs), checks):
        return
    if (rounded := coarsely_rounded(rows)) is not None:
        rounded_keys = rounded.keys(rounded.features)
        if _report(rounded, rounded_keys, _overlapping_tasks(rounded, rounded_keys), checks):
            return
    _check_scattered_rows(rows, keys, checks)


def _identical_tasks(rows: CodedRows, keys: np.ndarray) -> np.ndarray:
    """Pairs of tasks (pairs, 2) that hold the very same rows, where chance does not explain it.

    Short questionnaires give many people the same answers. But then many more differ in just one
    answer, while a copy has a twin and no such neighbour.
    """
    task, whole = rows.task.codes, pd.util.hash_array(keys + rows.target_keys)
    content = np.zeros(len(rows.sizes), np.uint64)
    np.add.at(content, task, whole)
    twinned = np.asarray(pd.Series(content).duplicated(keep=False))
    if not twinned.any():
        return np.zeros((0, 2), int)
    # Each task once more for each of its rows, with that row's target blanked.
    blanked = content[task] - whole + pd.util.hash_array(keys)
    variants = pd.DataFrame({"blanked": blanked, "content": content[task]}).drop_duplicates()
    with_neighbours = variants["content"][variants["blanked"].duplicated(keep=False)]
    distinct_rows = np.bincount(task, ~is_repeat(whole + rows.task_keys))
    distinct_targets = np.bincount(task, ~is_repeat(rows.target_keys + rows.task_keys))
    lone = twinned & ~np.isin(content, with_neighbours) & (distinct_targets > 1)
    # Among short tasks a few lone twins are chance, but not a tenth of all tasks.
    short = lone & (distinct_rows >= _ENOUGH_ROWS)
    tasks = np.flatnonzero(short if short.mean() >= _MANY_TASKS else lone & (distinct_rows >= 50))
    first = pd.Series(tasks).groupby(content[tasks]).transform("first").to_numpy(int)
    return np.asarray(np.c_[first, tasks][first != tasks])


def _overlapping_tasks(rows: CodedRows, keys: np.ndarray) -> np.ndarray:
    """Pairs of tasks (pairs, 2) that share far more rows than other pairs do."""
    whole = keys + rows.target_keys
    if not equal_pairs(whole):
        return np.zeros((0, 2), int)
    holds = _holding(rows, whole)
    holders, sizes = holds.sum(axis=0), holds.sum(axis=1).astype(float)
    rare = holds[:, np.flatnonzero((holders > 1) & (holders <= _RARE))]
    overlaps = triu(rare @ rare.T, k=1, format="coo")
    smaller = np.minimum(sizes[overlaps.row], sizes[overlaps.col])
    likely = overlaps.data >= np.maximum(3, 0.1 * smaller)
    if not likely.any():
        return np.zeros((0, 2), int)
    first, second, smaller = overlaps.row[likely], overlaps.col[likely], smaller[likely]
    in_both = holds[first].multiply(holds[second])
    shared = in_both.sum(axis=1)
    # A copy holds all the rows of the smaller task; or a good part, if other tasks lack those.
    are_theirs_alone = in_both @ (holders <= 3).astype(int) >= 0.9 * shared
    found = (shared >= 0.95 * smaller) | ((shared >= 0.3 * smaller) & are_theirs_alone)
    # The Poisson chance of so many shared rows in any pair, at the rate of all pairs of tasks.
    pairs_of_rows = max((sizes.sum() ** 2 - (sizes**2).sum()) / 2, 1)
    rate = (holders * (holders - 1.0)).sum() / 2 / pairs_of_rows
    chance = gammainc(shared, rate * sizes[first] * sizes[second]) * len(sizes) ** 2 / 2
    found &= chance < _FALSE_ALARM
    # Tasks with one design share their features, but then their targets often differ.
    holds_features = _holding(rows, keys)
    same_features = holds_features[first].multiply(holds_features[second]).sum(axis=1)
    found &= shared >= 0.8 * same_features
    # Two tasks in which nothing happens are alike without being copies.
    target_of = np.zeros(holds.shape[1])
    target_of[pd.factorize(whole)[0]] = rows.target.codes
    mean = in_both @ target_of / shared
    found &= in_both @ target_of**2 / shared > mean**2 + 1e-6
    # Rows of one task depend on each other, so a few rows may match by chance in a few pairs.
    if 2 * found.sum() < _MANY_TASKS * len(sizes):
        found &= shared >= _ENOUGH_ROWS
    return np.asarray(np.c_[first, second][found])


def _holding(rows: CodedRows, keys: np.ndarray) -> csr_array:
    """A matrix (tasks, distinct keys) with 1 where the task has a row with that key."""
    holds = csr_array((np.ones(len(rows), np.int32), (rows.task.codes, pd.factorize(keys)[0])))
    holds.data[:] = 1
    return holds


def coarsely_rounded(rows: CodedRows) -> CodedRows | None:
    """The table with each column of fractions as coarse as any task has it, if it has such columns.

    Rounding twice may move a last digit, and each further column is a further chance of that. So
    only some of the columns of fractions are kept.
    """
    task = pd.Series(rows.task.codes)
    first_rows = np.flatnonzero(task.groupby(task).cumcount() < _ROWS_FOR_PRECISION)
    first_rows = first_rows[rows.sizes[rows.task.codes[first_rows]] >= 3]
    fractions = [column for column in rows.features if _has_fractions(column)]
    if not len(first_rows) or not (fractions or _has_fractions(rows.target)):
        return None

    def coarsened(column: CodedColumn) -> CodedColumn:
        if not _has_fractions(column):
            return column
        decimals = _fewest_decimals(column.values[column.codes[first_rows]], task[first_rows])
        merged = CodedColumn.of(column.name, column.values.round(decimals) + 0.0)
        return replace(merged, codes=merged.codes[column.codes])

    others = [column for column in rows.features if not _has_fractions(column)]
    features = [*others, *map(coarsened, fractions[:_ROUNDED_COLUMNS])]
    return replace(rows, target=coarsened(rows.target), features=features)


def _has_fractions(column: CodedColumn) -> bool:
    return column.is_numeric and bool((column.values[:1000] % 1 > 0).any())


def _fewest_decimals(values: np.ndarray, task: pd.Series) -> int:
    """The fewest decimals that hold all the values of some task, or else a few digits' worth."""
    known = ~np.isnan(values)
    values, tasks = values[known], task.to_numpy()[known]
    if not len(values):
        return 0
    most = max(0, _SIGNIFICANT_DIGITS - int(np.ceil(np.log10(values.std() or 1))))
    counts = np.bincount(tasks)
    for decimals in range(most):
        inexact = np.abs(values.round(decimals) - values) > 1e-7 * np.abs(values)
        if ((np.bincount(tasks, inexact) == 0) & (counts >= 3)).any():
            return decimals
    return most


def _report(rows: CodedRows, keys: np.ndarray, pairs: np.ndarray, checks: Checks) -> bool:
    """Fails the check and returns True, unless the copies are too few to matter."""
    count = len(np.unique(pairs))
    if count < _MATERIAL_TASKS * len(rows.sizes):
        if count:
            checks.note(f"Holding the same rows as another task, and kept: {count:,} tasks.")
        return False
    whole = keys + rows.target_keys
    one, other = (np.flatnonzero(rows.task.codes == task) for task in min(pairs.tolist()))
    original = one[np.isin(whole[one], whole[other]).argmax()]
    copy = other[(whole[other] == whole[original]).argmax()]
    checks.fail(
        "copied_tasks",
        f"The tasks {rows.name_task(original)} and {rows.name_task(copy)} hold the same rows, "
        f"exactly or up to rounding, such as {rows.name_lines(original, copy)}. In all, "
        f"{counted(count, 'task')} have such a twin. A copy of a training task is no new task, so "
        "the guarantee would be false. Keep each task once, under one name.",
    )
    return True


def _check_scattered_rows(rows: CodedRows, keys: np.ndarray, checks: Checks) -> None:
    """Stops at rows that stand in several tasks, though no two tasks are much alike."""
    task_keys, whole = rows.task_keys, keys + rows.target_keys
    if not (pairs := equal_pairs(keys)):
        return
    same_features = pairs - equal_pairs(keys + task_keys)
    same_rows = equal_pairs(whole) - equal_pairs(whole + task_keys)
    chance_to_differ = 1 - rows.target.chance_to_match
    expected = chance_to_differ * same_features
    if expected < 4 or same_features - same_rows > 0.02 * expected:
        return
    # Where features are often equal by chance, the target may simply be a function of them.
    by_chance = len(rows) ** 2 / 2 * np.prod([each.chance_to_match for each in rows.features])
    if same_features < 10 * by_chance:
        return
    copies = is_repeat(whole) & ~is_repeat(whole + task_keys)
    if not are_material(int(copies.sum()), copies.mean()):
        checks.note(f"Repeated in another task, and kept: {counted(int(copies.sum()), 'row')}.")
        return
    copy = int(copies.argmax())
    original = int((whole == whole[copy]).argmax())
    checks.fail(
        "repeated_rows",
        f"{copies.mean():.0%} of the rows repeat a row of another task, in the target and in the "
        f"features, as {rows.name_lines(original, copy)} do. A bad join makes such copies. They "
        "make new tasks look easier than they are, so the guarantee would be false. Keep each row "
        "in one task.",
    )
