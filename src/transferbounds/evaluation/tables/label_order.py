"""Checks on which rows of a task are its labels: random ones, or with `order` its first ones."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.streams import stream
from transferbounds.data.checks import Checks
from transferbounds.evaluation.choice import criteria
from transferbounds.evaluation.differences import clearly_above
from transferbounds.evaluation.loss_names import LOSS_WORDS
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.quick_model import quick_model
from transferbounds.evaluation.scoring import embedded_once, score
from transferbounds.evaluation.table_split import TableSplit
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.tasks.rows import Tasks
from transferbounds.tasks.splitting import ROLES

DRIFT_RATIO = 1.1
"""First rows as labels must clearly raise the loss by this factor or more to count as drift. A
questionnaire's fixed order can cost about that much, and one seed's luck must not stop it."""
FALSE_ALARMS = 0.005
"""About this share of tables without drift seem to show a clear rise, over all orders together."""
_MOST_TASKS, _QUERIES, _RANDOM_SETS = 400, 128, 6


def refuse_ties(split: TableSplit, order: str, labels: int) -> None:
    """Only a tie between a task's last label and its next row leaves the labels in doubt."""
    for role in ROLES:
        tasks, places = split.of_role(role), split.places[role]
        first_queries = tasks.starts[:-1][tasks.sizes > labels] + labels
        last, following = places[first_queries - 1], places[first_queries]
        tied = np.flatnonzero(split.rows.times[last] == split.rows.times[following])
        if tied.size:
            rows = split.rows.frame.index[sorted([last[tied[0]], following[tied[0]]])]
            raise InputError(
                f"Column {order!r} has a tie: {rows.name or 'row'}s {rows[0]} and {rows[1]} of the "
                f"task {split.rows.ids[rows[0]]!r} have the same value, so it does not say which "
                f"{labels:,} rows come first. Order by a column without ties, such as a finer "
                "time or a running number."
            )


def check_drift(
    split: TableSplit,
    dates: Mapping[str, pd.Series],
    checks: Checks,
    *,
    labels: int,
    loss: Loss,
    seed: int,
) -> None:
    """Stops if a task's first rows, by a date or in the file, are worse labels than random ones.

    A guarantee for random labels would then be false for someone who labels rows as they come.
    Only training tasks are looked at.
    """
    training = split.training
    places = np.r_[split.places["source"], split.places["validation"]]
    index = split.rows.frame.index[places]
    orders: dict[str | None, np.ndarray] = {
        name: times.loc[index].to_numpy() for name, times in dates.items()
    }
    if not _sorted_by_class(training.in_order_of(places)):
        orders[None] = places
    tested = np.flatnonzero(training.sizes > labels)[:_MOST_TASKS]
    if not orders or len(tested) < 3:
        return
    some = training.select(tested).alone()
    fitted, _ = quick_model(some, labels, stream(seed, "drift"))
    model, pool = embedded_once(fitted, some.pool)

    def measure(tasks: Tasks) -> list[TaskLosses]:
        tasks = replace(tasks.select(tested).alone(), pool=pool)
        episodes = tasks.episodes(labels, _RANDOM_SETS, stream(seed, "drift"), _QUERIES)
        return score(model, tasks, episodes, criteria(loss))

    with_random = measure(training)
    level = 1 - FALSE_ALARMS / (len(orders) * len(with_random))
    for column, keys in orders.items():
        with_first = measure(training.in_order_of(keys))
        pairs = [_on_same_tasks(*pair) for pair in zip(with_first, with_random, strict=True)]
        first, random = pairs[0]
        clear = any(len(pair[0]) > 1 and clearly_above(*pair, level) for pair in pairs)
        if clear and len(first) > 1 and clearly_above(first, DRIFT_RATIO * random):
            checks.fail("drift", _drift_message(column, labels, loss, first, random))


def _sorted_by_class(tasks: Tasks) -> bool:
    """Whether nearly every task lists its rows class by class, which is no order in time."""
    if not tasks.classes:
        return False
    rows = pd.DataFrame({"task": tasks.task, "y": tasks.y})
    starts_run = (rows != rows.shift()).any(axis=1)
    runs, classes = starts_run.groupby(rows["task"]).sum(), rows.groupby("task")["y"].nunique()
    mixed = classes > 1
    return bool(mixed.any() and (runs == classes)[mixed].mean() >= 0.9)


def _on_same_tasks(first: TaskLosses, second: TaskLosses) -> tuple[np.ndarray, np.ndarray]:
    _, in_first, in_second = np.intersect1d(first.task, second.task, return_indices=True)
    return first.mean[in_first], second.mean[in_second]


def _drift_message(
    column: str | None, labels: int, loss: Loss, first: np.ndarray, random: np.ndarray
) -> str:
    where = "in the table" if column is None else f"by {column!r}"
    order = "--order and a column of times or running numbers"
    if column is not None:
        order = f"--order {column}"
    name = "1 − AUC" if loss.name == "auc" else LOSS_WORDS[loss.name]
    return (
        f"Rows drift within tasks. On {len(first):,} training tasks, a quick model's mean "
        f"{name} is {first.mean():.3g} if a task's labels are its first {labels:,} rows {where}, "
        f"and {random.mean():.3g} if they are drawn at random. A guarantee for random labels would "
        f"not hold for a new task whose labels are its earliest rows. For such tasks, give {order}."
    )
