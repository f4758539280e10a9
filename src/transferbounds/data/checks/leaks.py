"""Finds features that give the target away: a copy of it, or a counter of rows sorted by it.

Such a feature will not be there, or will mean nothing, when a new task's target is still unknown.
Only the plainest leaks can be told from a feature that is simply very good.
"""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from transferbounds.data.checks.catalogue import Checks
from transferbounds.data.checks.coded_rows import CodedColumn, CodedRows, is_repeat

_SAMPLE_CELLS, _SAMPLE_ROWS, _SAMPLE_PER_TASK = 2_000_000, 20_000, 2_000
_CLASS_MISSES = 0.05
"""A copy of a class tells it wrongly at most this often, as a share of what chance does."""
_UNEXPLAINED = 0.002
"""A copy of a number leaves at most this share of its variance within tasks unexplained."""
_LEAST_ROWS = 20


def check_leaks(
    rows: CodedRows, has_classes: bool, order: np.ndarray | None, checks: Checks
) -> list[str]:
    """Stops at a copy of the target, and at a counter of rows that are sorted by it.

    Args:
        rows: The table, with only the features that a model will read as numbers or categories.
        has_classes: Whether the target holds classes, and not a quantity.
        order: Each row's place in the order that the user declared, if any.
        checks: What the user allows.

    Returns:
        The names of the copies that the user allows.
    """
    most = min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(len(rows.features), 1))
    # Random rows, since the first ones of a sorted table may all have one target.
    sample = rows.take(np.random.default_rng(0).permutation(len(rows))[:most])
    ranks = None if has_classes else _ranks(sample.target.cells)
    copies = []
    for column in sample.features:
        if _tells_class(sample, column) if ranks is None else _tells_number(sample, column, ranks):
            copies.append(column.name)
            first, second = sample.lines[np.lexsort((sample.lines, column.gaps))[:2]]
            checks.fail(
                "target_copy",
                f"Column {column.name!r} gives the target away: in {rows.lines.name or 'row'}s "
                f"{first}, {second} and nearly all others, it alone tells {rows.target.name!r}. If "
                "it is a copy of the target, or is known only once the target is, the guarantee "
                "would be false. Leave it out with --ignore.",
            )
    _check_counters(rows, has_classes, order, checks)
    return copies


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.asarray(pd.Series(values).rank())


def _tells_class(rows: CodedRows, column: CodedColumn) -> bool:
    """Whether the column's values tell the class, or its gaps do, as with a date of death."""
    y, task, gaps = rows.target.codes, rows.task.codes, column.gaps
    if gaps.any() and _neighbours_agree(gaps.astype(int), y, task):
        return True
    if (~gaps).sum() < max(_LEAST_ROWS, 0.1 * len(rows)):
        return False
    values = (column.cells if column.is_numeric else column.codes)[~gaps]
    return _neighbours_agree(values, y[~gaps], task[~gaps], column.is_numeric)


def _neighbours_agree(
    values: np.ndarray, y: np.ndarray, task: np.ndarray, is_numeric: bool = False
) -> bool:
    """Whether rows that are neighbours in `values` nearly always have the same class `y`."""
    order = np.argsort(values, kind="stable")
    y, task, same_value = y[order], task[order], np.diff(values[order]) == 0
    # Rows of one task are alike in any case, so only those of different tasks are compared.
    compared = np.diff(task) != 0
    boundaries = 0
    if is_numeric and same_value.mean() <= 0.8:
        # Sorted by a copy with many values, the class still changes between the classes.
        boundaries = len(np.unique(y)) - 1
    else:
        compared &= same_value
    changes = np.diff(y) != 0
    if boundaries and changes.sum() == boundaries:
        # Every class is one stretch, which counts even if tasks lie together within it.
        stretches = np.count_nonzero(changes | compared) + 1
        if stretches >= len(np.unique(task)) + _LEAST_ROWS:
            return True
    if compared.mean() < 0.25:
        return False
    chance = 1 - ((np.bincount(y[1:][compared]) / compared.sum()) ** 2).sum()
    expected = chance * compared.sum()
    allowed = max(_CLASS_MISSES * expected, boundaries)
    if expected < max(8, 4 * allowed) or changes[compared].sum() > allowed:
        return False
    # If the class hardly varies within tasks, each task is a single piece of evidence.
    return bool(chance * len(np.unique(task.astype(np.int64) * (y.max() + 1) + y)) >= 4)


def _tells_number(rows: CodedRows, column: CodedColumn, ranks: np.ndarray) -> bool:
    """Whether the column is the target in other units or on another scale, or in bands."""
    known = ~column.gaps
    if known.sum() < max(_LEAST_ROWS, 0.1 * len(rows)):
        return False
    y = ranks if known.all() else _ranks(rows.target.cells[known])
    task, codes = rows.task.codes[known], column.codes[known]
    if not y.var():
        return False
    # Tasks that differ greatly in size make any measure of size look like the target.
    within = _variance_within(y, task)
    if column.is_numeric and len(column.values) > 2:
        x = _ranks(column.cells[known])
        unexplained = y.var() * (1 - np.corrcoef(x, y)[0, 1] ** 2) if x.var() else np.inf
        if unexplained <= _UNEXPLAINED * within + 1e-9 * y.var():
            return True
    return _is_in_bands(y, codes, task)


def _variance_within(y: np.ndarray, groups: np.ndarray) -> float:
    means = np.bincount(groups, y) / np.maximum(np.bincount(groups), 1)
    return float(((y - means[groups]) ** 2).mean())


def _is_in_bands(y: np.ndarray, codes: np.ndarray, task: np.ndarray) -> bool:
    """Whether each value of the column stands for one stretch of the target, as a grade does."""
    order = np.argsort(y, kind="stable")
    counts = np.bincount(codes)
    bands = np.count_nonzero(counts)
    if bands < 2 or len(y) - counts.max() < _LEAST_ROWS or len(y) - bands < _LEAST_ROWS:
        return False
    if np.count_nonzero(np.diff(codes[order])) >= bands:
        return False
    # A growth curve has bands too, one at each age, but each task has each age equally often. And
    # a column that never changes within a task only tells the tasks apart.
    in_tasks = np.unique(task.astype(np.int64) * len(counts) + codes, return_counts=True)[1]
    return bool(len(in_tasks) > len(np.unique(task)) and in_tasks.min() < in_tasks.max())


def _check_counters(
    rows: CodedRows, has_classes: bool, order: np.ndarray | None, checks: Checks
) -> None:
    candidates = [column for column in rows.features if _may_count(column)]
    if not candidates:
        return
    if order is not None:
        candidates.append(CodedColumn.of("", order))
    sample = CodedRows(rows.lines, rows.task, rows.target, candidates)
    sample = sample.sample(5 * _SAMPLE_ROWS, per_task=len(rows))
    times = sample.features[-1].cells if order is not None else None
    for column in sample.features[: -1 if order is not None else None]:
        places = _counted_order(sample, column)
        if places is None:
            continue
        # A counter that follows the declared order is a measure of time, and a true feature.
        if times is not None:
            steps = np.diff(times[places])[np.diff(sample.task.codes[places]) == 0]
            if (steps >= 0).all():
                continue
        if (task := _task_sorted_by_target(sample, places, has_classes)) is not None:
            own = places[sample.task.codes[places] == task]
            checks.fail(
                "row_counter",
                f"Column {column.name!r} numbers the rows, and the rows are sorted by "
                f"{rows.target.name!r}, as between {sample.name_lines(own[0], own[-1])} of the "
                f"task {sample.name_task(own[0])}. So it gives the target away, and the guarantee "
                "would be false. Leave it out with --ignore, or name it in --order if it is time.",
            )


def _may_count(column: CodedColumn) -> bool:
    numbers = _counts_in(column.values[:100])
    if len(column.values) < 4 or np.isnan(numbers).all() or (numbers % 1 > 0).any():
        return False
    # Calendar years are time. A law, once passed, sorts the rows of a panel by itself.
    return not (len(column.values) < 100 and 1800 < np.nanmin(numbers) < np.nanmax(numbers) < 2100)


def _counts_in(values: np.ndarray) -> np.ndarray:
    """Numbers as they are, and of texts such as `P-017` the number at the end."""
    if values.dtype.kind == "f":
        return values
    digits = pd.Series(values, dtype="str").str.extract(r"([0-9]{1,15})$", expand=False)
    return np.asarray(digits.astype(float))


def _counted_order(rows: CodedRows, column: CodedColumn) -> np.ndarray | None:
    """The rows by task and then by this column, or None if the column does not count rows."""
    if is_repeat(rows.task_keys + column.hashes(salt=2)).mean() > 0.05:
        return None
    counts = _counts_in(column.values)[column.codes]
    places = np.lexsort((counts, rows.task.codes))
    same_task = np.diff(rows.task.codes[places]) == 0
    if not same_task.any():
        return None
    steps, moves = np.diff(counts[places])[same_task], np.diff(places)[same_task]
    step = np.median(steps)
    is_even = step > 0 and (steps == step).mean() > 0.5
    # With rows taken out, a counter still follows the file's order. So do the ages at which all
    # tasks were measured, but those are the same few values in every task.
    follows_file = (moves > 0).mean() > 0.99 and len(column.values) > rows.sizes.max()
    return places if (is_even or follows_file) and (steps > 0).mean() > 0.9 else None


def _task_sorted_by_target(rows: CodedRows, places: np.ndarray, has_classes: bool) -> int | None:
    """A task whose rows are sorted by the target in this order, if that is no accident."""
    task, tasks = rows.task.codes[places], len(rows.sizes)
    same_task = np.diff(task) == 0
    steps = np.diff(rows.target.codes[places] if has_classes else rows.target.cells[places])

    def in_each_task(happens: np.ndarray) -> np.ndarray:
        return np.bincount(task[1:], happens & same_task, tasks)

    # Each distinct target of each task, and how many rows have it.
    pairs, repeats = np.unique(
        task.astype(np.int64) * len(rows.target.values) + rows.target.codes[places],
        return_counts=True,
    )
    owner = pairs // len(rows.target.values)
    distinct = np.bincount(owner, minlength=tasks)
    if has_classes:
        is_sorted = in_each_task(steps != 0) == distinct - 1
        log_orders = gammaln(distinct + 1)
    else:
        is_sorted = (in_each_task(steps < 0) == 0) | (in_each_task(steps > 0) == 0)
        log_orders = np.log(2)
    # The log of the chance that a task's rows are sorted, were they in random order.
    log_chance = log_orders + np.bincount(owner, gammaln(repeats + 1)) - gammaln(rows.sizes + 1)
    telling, unmistakable = log_chance < np.log(0.5), log_chance < np.log(1e-4)
    nearly_all = is_sorted[telling].sum() >= 0.95 * telling.sum()
    many = (is_sorted & unmistakable).sum() >= max(2, 0.25 * telling.sum())
    if not (many or nearly_all) or log_chance[is_sorted & telling].sum() > np.log(1e-9):
        return None
    if not has_classes and _grows_steadily(steps, same_task & is_sorted[task[1:]]):
        return None
    return int(np.where(is_sorted, log_chance, 0).argmin())


def _grows_steadily(steps: np.ndarray, counted: np.ndarray) -> bool:
    """Whether each step is like the last, as in growth. The steps of sorted values are erratic.

    Two neighbouring steps a and b of sorted values are about independent and exponential, so that
    |a − b| / (a + b) is uniform, with mean 1/2. Ties make it larger.
    """
    first, second = np.abs(steps[:-1]), np.abs(steps[1:])
    usable = counted[:-1] & counted[1:] & (first + second > 0)
    unevenness = np.abs(first - second)[usable] / (first + second)[usable]
    return bool(usable.any() and unevenness.mean() < 0.4)
