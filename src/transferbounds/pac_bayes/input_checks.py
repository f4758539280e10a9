"""Reads a user's tasks, and refuses those on which a certificate would mean nothing."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from transferbounds.core.errors import InputError
from transferbounds.core.words import counted
from transferbounds.pac_bayes.recipe import Recipe
from transferbounds.pac_bayes.task_data import UNKNOWN, TaskData

# A row is known by its values in any order if so many of them differ, or if so many are fractions
# and all differ.
_VARIED_VALUES, _CONTINUOUS_VALUES = 16, 4


def _array(values: Any, name: str) -> np.ndarray:
    try:
        return np.asarray(values.detach().cpu() if isinstance(values, Tensor) else values)
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot read {name} as an array: {error}") from None


def read_inputs(x: Any, name: str, tokens: bool) -> np.ndarray:
    """Inputs as float32, or as int64 if they are whole numbers and the network takes `tokens`."""
    array = _array(x, name)
    if array.dtype.kind not in "biuf" or array.ndim < 2:
        raise InputError(
            f"{name} must be numbers of shape (rows, ...) with two axes or more, but is "
            f"{array.dtype} of shape {array.shape}. Give an array or a tensor."
        )
    array = array.astype(np.int64 if tokens and array.dtype.kind != "f" else np.float32, copy=False)
    if not np.isfinite(array).all():
        raise InputError(f"{name} has values that are missing or infinite. Fill or drop them.")
    return array


def read_classes(y: Any, name: str, rows: int) -> np.ndarray:
    """One class for each row: whole numbers or text."""
    array = _array(y, name)
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"{name} has the shape {array.shape}. Give a class for each of {rows} rows."
        )
    array = array.reshape(rows)
    if array.dtype.kind == "O":
        if len({type(value) for value in array}) > 1 or array[0] is None:
            raise InputError(f"{name} has missing classes, or classes of several types. Mend them.")
        array = np.array(array.tolist())
    if array.dtype.kind == "f" and not (np.isfinite(array) & (array == array.round())).all():
        raise InputError(f"{name} has missing or fractional values. Give whole numbers or text.")
    return array


def read_tasks(tasks: Iterable[Any], labels: int, tokens: bool = False) -> TaskData:
    """A list of (x, y), one pair for each task, whose first `labels` rows are its support."""
    inputs: list[np.ndarray] = []
    classes = []
    for number, task in enumerate(tasks if isinstance(tasks, Iterable) else [tasks]):
        if not isinstance(task, tuple | list) or len(task) != 2:
            raise InputError(
                f"Task {number} is not a pair (x, y). Give a list of pairs, even for one task."
            )
        x = read_inputs(task[0], f"x of task {number}", tokens)
        if len(x) <= labels:
            raise InputError(
                f"Task {number} has {counted(len(x), 'row')}, and its first {labels} build its "
                "head, so none is left to score. Lower `labels`, or leave the task out."
            )
        if inputs and x.shape[1:] != inputs[0].shape[1:]:
            raise InputError(
                f"The rows of task {number} have the shape {x.shape[1:]}, but those of task 0 "
                f"have {inputs[0].shape[1:]}. Give all tasks rows of one shape."
            )
        inputs.append(x)
        classes.append(read_classes(task[1], f"y of task {number}", len(x)))
    if not inputs:
        raise InputError("There is no task. Give a list of (x, y), one pair for each task.")
    return TaskData.of(torch.from_numpy(np.concatenate(inputs)), classes, labels)


def checksum(array: np.ndarray) -> int:
    """52 bits that stand for an array's values. A stored float64 holds them exactly."""
    return int.from_bytes(hashlib.blake2b(array.tobytes(), digest_size=8).digest()) >> 12


def row_checksums(x: Tensor) -> np.ndarray:
    """A number for each row, which its copies share.

    So do copies with shuffled pixels, where a row's values are too varied for another row to have
    the same ones by chance.
    """

    def of_row(row: np.ndarray) -> int:
        ordered = np.sort(row)
        distinct = 1 + np.count_nonzero(ordered[1:] != ordered[:-1])
        is_continuous = distinct == len(row) >= _CONTINUOUS_VALUES and (row != row.round()).all()
        return checksum(ordered if distinct >= _VARIED_VALUES or is_continuous else row)

    return np.array([of_row(row) for row in x.flatten(1).cpu().numpy()], dtype=np.int64)


def support_checksums(data: TaskData) -> list[int]:
    """A number for each task that stands for its support, by which a seen task is recognised."""
    block = data.block(torch.arange(len(data)), torch.arange(data.labels).expand(len(data), -1))
    return [
        checksum(data.x[rows].cpu().numpy()) ^ checksum(y.numpy())
        for rows, y in zip(block.rows, block.y, strict=True)
    ]


def refuse_repeats(data: TaskData, checksums: np.ndarray) -> None:
    """Every bound counts each row as fresh evidence, which a copy of another row is not.

    Rows with few possible values also repeat by chance. The data cannot tell that from copying,
    so only the user can allow it.
    """
    _, first, kind = np.unique(checksums, return_index=True, return_inverse=True)
    copies = np.flatnonzero(first[kind] != np.arange(len(checksums)))
    if not copies.size:
        return
    ends = data.sizes.cumsum(0).numpy()

    def place(row: int) -> str:
        task = int(np.searchsorted(ends, row, side="right"))
        return f"row {row - ends[task] + int(data.sizes[task])} of task {task}"

    raise InputError(
        f"The tasks have {counted(len(copies), 'repeated row')}: {place(copies[0])} is a copy of "
        f"{place(first[kind[copies[0]]])}, perhaps with its values in another order. A bound that "
        "counted a row twice would be too low, so give each row to one task only. If these are "
        "separate draws that happen to be equal, as rows with few possible values can be, pass "
        "allow_repeats=True."
    )


def check_tasks(data: TaskData, recipe: Recipe) -> None:
    """Refuses tasks that do not fit the statement."""
    unknown = int((data.y[data.rows] == UNKNOWN).sum())
    if data.classes < 2 or 2 * unknown > int(data.scored.sum()):
        raise InputError(
            f"The first {counted(data.labels, 'row')} of a task build its head, but they hold only "
            "one class or miss the classes of most other rows. If the rows are sorted by class, "
            "shuffle them. Otherwise raise `labels`."
        )
    has_own_heads = (recipe.covers, recipe.head) == ("seen", "learned")
    if has_own_heads and len(set(support_checksums(data))) < len(data):
        raise InputError(
            "A task's learned head is found by its first rows, but two tasks begin with the same "
            f"{counted(data.labels, 'row')}. Raise `labels`, or use head='means'."
        )
    if (recipe.covers, recipe.head) == ("new", "learned") and len(data.sizes.unique()) > 1:
        raise InputError(
            "For a new task's learned head, the bound is about learning from a fixed number of "
            f"rows, but the tasks have {int(data.sizes.min()):,} to {int(data.sizes.max()):,}. "
            "Cut them to one size, or use head='means'."
        )
