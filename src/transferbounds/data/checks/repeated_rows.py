"""Finds rows that are repeated within a task, as a bad join repeats them.

A copy of a labelled row is easy to predict, so repeats make the measured loss too low. But equal
rows also arise by chance, wherever features take few values. What tells the two apart is the
target: rows that are equal by chance often differ in it, and copies never do.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from transferbounds.core.words import counted, listed
from transferbounds.data.checks.catalogue import Checks
from transferbounds.data.checks.coded_rows import CodedColumn, CodedRows, equal_pairs, is_repeat

_BEYOND_CHANCE = 10
_SAMPLE_ROWS, _SAMPLE_PER_TASK = 30_000, 2_000
_MOST_COLUMNS_TO_DROP = 30
_SHARE_IF_JOINED = 0.15


def check_repeated_rows(rows: CodedRows, checks: Checks) -> None:
    """Stops if rows are repeated within their tasks, in all columns or in all but joined ones."""
    varying = [column for column in rows.features if rows.varies_within_tasks(column)]
    keys = rows.keys(varying)
    if _has_exact_copies(rows, keys) and _report(rows, keys, [], checks):
        return
    sample = rows.sample(_SAMPLE_ROWS, _SAMPLE_PER_TASK)
    for differing, keys in _without_joined_columns(sample):
        is_copied = _are_copies(sample, keys, tolerance=0.01, only_rare=True)
        # Rows that differ in something are more often alike by chance, so it takes more of them.
        are_many = is_copied and is_repeat(keys + sample.task_keys).mean() >= _SHARE_IF_JOINED
        if are_many and _report(sample, keys, differing, checks):
            return


def are_material(count: int, share: float) -> bool:
    """Whether so many repeated rows stop a run. Real tables have a few, which get only a note."""
    return share >= 0.05 or (share >= 0.02 and count >= 20)


def _has_exact_copies(rows: CodedRows, keys: np.ndarray) -> bool:
    if not is_repeat(keys + rows.task_keys + rows.target_keys).any():
        return False
    if _come_in_multiples(rows, keys):
        return True
    if _are_consistent_answers(rows, keys):
        return False
    return _are_copies(rows, keys, tolerance=0.2) or _agree_too_often(rows, keys)


def _are_consistent_answers(rows: CodedRows, keys: np.ndarray) -> bool:
    """Whether tasks meet an item again just as often as chance has it, and always answer alike.

    A rater who is shown random items does so, and the guarantee holds for such raters. Copies
    would make the repeats more common than that, or rarer if each item is meant to come once.
    """
    same_features = equal_pairs(keys + rows.task_keys)
    agreeing = equal_pairs(keys + rows.task_keys + rows.target_keys)
    by_chance = _pairs_by_chance(rows, equal_pairs(keys) - same_features)
    return agreeing >= 0.98 * same_features and 0.8 <= same_features / max(by_chance, 1) <= 1.25


def _without_joined_columns(rows: CodedRows) -> Iterator[tuple[list[str], np.ndarray]]:
    """Keys that leave out what a join may have added, which differs from one copy to the next."""
    varying = [column for column in rows.features if rows.varies_within_tasks(column)]
    if len(varying) < 2:
        return
    if len(varying) <= _MOST_COLUMNS_TO_DROP:
        for dropped in varying:
            yield [dropped.name], rows.keys(each for each in varying if each is not dropped)
    # A join may add many columns. The original ones repeat within tasks, and the new ones do not.
    original = [column for column in varying if _repeats_within_tasks(rows, column)]
    names = {column.name for column in original}
    if 0 < len(original) < len(varying):
        yield [column.name for column in varying if column.name not in names], rows.keys(original)


def _repeats_within_tasks(rows: CodedRows, column: CodedColumn) -> bool:
    keys = column.hashes(salt=2)
    within = equal_pairs(keys + rows.task_keys)
    return within > 3 * _pairs_by_chance(rows, equal_pairs(keys) - within) + 5


def _pairs_by_chance(rows: CodedRows, across_tasks: int) -> float:
    """How many equal pairs the tasks would hold if they were as common as `across_tasks`."""
    within = (rows.sizes * (rows.sizes - 1.0)).sum() / 2
    across = len(rows) * (len(rows) - 1) / 2 - within
    return float(across_tasks * within / max(across, 1))


def _are_copies(
    rows: CodedRows, keys: np.ndarray, tolerance: float, only_rare: bool = False
) -> bool:
    """Whether rows of one task with equal features have the same target too, beyond chance.

    Args:
        rows: The table.
        keys: Equal for rows with equal features.
        tolerance: Where equal features are rare by chance, the share of the expected differences
            in the target that may still be seen.
        only_rare: Whether to look no further where equal features are common by chance.
    """
    task_keys, target_keys = rows.task_keys, rows.target_keys
    same_features = equal_pairs(keys + task_keys)
    if not same_features:
        return False
    differing = same_features - equal_pairs(keys + task_keys + target_keys)
    if differing > tolerance * same_features:
        return False
    # How many of those pairs would differ in the target, were it shuffled within each task.
    pairs_in_task = np.maximum(rows.sizes * (rows.sizes - 1) / 2, 1)
    chance_to_differ = 1 - _pairs_by_task(rows, target_keys) / pairs_in_task
    expected = (_pairs_by_task(rows, keys) * chance_to_differ).sum()
    across_tasks = equal_pairs(keys) - same_features
    if same_features > _BEYOND_CHANCE * _pairs_by_chance(rows, across_tasks):
        return bool(expected >= 4 and differing <= tolerance * expected)
    if only_rare or expected < 20 or differing > 0.01 * expected:
        return False
    # A target that is simply a function of the features agrees across tasks as well.
    agreeing = equal_pairs(keys + target_keys) - (same_features - differing)
    # So may one that is each task's own function, if a few distinct rows fill the task.
    few_copies = is_repeat(keys + task_keys).mean() < 0.75
    return bool(agreeing < 0.98 * across_tasks and few_copies)


def _agree_too_often(rows: CodedRows, keys: np.ndarray) -> bool:
    """Whether copies hide among rows that are equal by chance.

    Sharing a task raises the odds that two rows share a target, and so does sharing features. Both
    effects can be measured on pairs that cannot be copies, and together they predict how many
    pairs with the same task and features agree. Copies add to that number.
    """
    anywhere = np.zeros(len(rows), np.uint64)
    # In each: the pairs with the same target, and those with different targets.
    pairs = []
    for shared in (anywhere, rows.task_keys, keys, keys + rows.task_keys):
        agreeing = equal_pairs(shared + rows.target_keys)
        pairs.append(np.array([agreeing, equal_pairs(shared) - agreeing], float))
    every, same_task, same_features, both = pairs
    only_task, only_features = same_task - both, same_features - both
    neither = every - only_task - only_features - both
    if min(only_task[1], only_features[1], neither[1]) < 20:
        return False

    def odds(counts: np.ndarray) -> float:
        return float((counts[0] + 1) / (counts[1] + 1))

    expected = (both[1] + 5) * odds(only_task) * odds(only_features) / odds(neither)
    excess = both[0] - expected
    # Tasks that each answer in a way of their own also agree more often. But only copies make
    # equal features more common within tasks than across them.
    extra_pairs = both.sum() - _pairs_by_chance(rows, int(only_features.sum()))
    return bool(excess > max(expected, 20, 0.1 * len(rows)) and extra_pairs > excess / 2)


def _pairs_by_task(rows: CodedRows, keys: np.ndarray) -> np.ndarray:
    """How many pairs of each task's rows have the same key."""
    groups = pd.factorize(keys + rows.task_keys)[0]
    return np.bincount(rows.task.codes, np.bincount(groups)[groups] - 1) / 2


def _come_in_multiples(rows: CodedRows, keys: np.ndarray) -> bool:
    """Whether many tasks hold each of their rows twice, or each three times, and so on.

    This finds copies even among rows that are often equal by chance.
    """
    groups = pd.factorize(keys + rows.task_keys + rows.target_keys)[0]
    copies = np.bincount(groups)
    if len(copies) == len(rows):
        return False
    task = np.zeros(len(copies), int)
    task[groups] = rows.task.codes
    factor = np.zeros(len(rows.sizes), int)
    np.gcd.at(factor, task, copies)
    distinct = np.bincount(task)
    # Chance gives a few rows a common factor now and then, but hardly ever thirty.
    multiples = (factor > 1)[distinct >= 4]
    nearly_all = len(multiples) >= 3 and multiples.mean() > 0.9
    return bool(nearly_all or ((factor > 1) & (distinct >= 30)).any())


def _report(rows: CodedRows, keys: np.ndarray, differing: Sequence[str], checks: Checks) -> bool:
    """Fails the check and returns True, unless the repeats are too few to matter."""
    whole = keys + rows.task_keys + rows.target_keys
    repeats = is_repeat(whole)
    # The guarantees count each task equally, so small tasks matter as much as large ones.
    share_of_a_task = (np.bincount(rows.task.codes, repeats) / rows.sizes).mean()
    count = int(repeats.sum())
    if not are_material(count, max(share_of_a_task, repeats.mean())):
        checks.note(f"Repeated within a task, and kept: {counted(count, 'row')}.")
        return False
    copy = int(repeats.argmax())
    original = int((whole == whole[copy]).argmax())
    but = f" but {listed(differing, 3)}" if differing else ""
    checks.fail(
        "repeated_rows",
        f"{repeats.mean():.0%} of the rows repeat another row of their task, in the target and in "
        f"every feature{but}, as {rows.name_lines(original, copy)} do. A bad join makes such "
        "copies. A copy of a labelled row is too easy to predict, so the guarantee would be "
        "false. Keep each row once.",
    )
    return True
