"""Deals a table's tasks to the roles: source, validation and certificate."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError, suggest
from transferbounds.data.target import Target
from transferbounds.numerics.bound_forecast import gaffke_forecast
from transferbounds.tasks.rows import Tasks

ROLES = ("source", "validation", "certificate")
VALIDATION_SHARE = 0.2
CERTIFICATE_SHARE = 0.3
"""Of the fixed split. An adaptive one leaves at least as much to certify."""
FIRST_SHARE, FIRST_TASKS, FIRST_ROWS = 0.2, 8, 300
GROWTH = 1.5
# The share of the loss that a further batch of tasks is taken to save, whatever the probe shows. A
# prior over the hundreds of features of a pretrained model needs more tasks than one over columns.
_UNSEEN_GAIN = {False: 0.005, True: 0.02}
_PLANNING_DELTA = 0.025
"""Not the user's δ, so that a new δ changes no model."""

Roles = dict[str, list[str]]
Probe = Callable[[Sequence[str], Sequence[str]], tuple[np.ndarray, float]]
"""A quick learner's loss on each of the second tasks after training on the first, and its unit."""


@dataclass(frozen=True)
class SplitRule:
    """How tasks are dealt to the roles."""

    seed: int
    min_rows: int
    """Tasks with fewer rows cannot be scored, and join the source."""
    rule: Literal["fixed", "adaptive", "none"] = "fixed"
    holdout: Sequence[str] = ()
    fold: tuple[int, int] | None = None
    source_share: float | None = None
    """In place of the rule's shares: this much is the source, and all else the certificate role."""
    train_share: float | None = None
    """In place of the adaptive rule: this much trains, as source and validation tasks."""
    loss: str | None = None
    """The loss by which the adaptive rule weighs more training against a tighter bound."""


@dataclass(frozen=True)
class Split:
    """Tasks by their role. Only the first two may shape a model, and the third certifies it."""

    source: Tasks
    validation: Tasks
    certificate: Tasks
    target: Target

    @property
    def training(self) -> Tasks:
        """The source tasks, and then the validation tasks."""
        return self.source.plus(self.validation)

    def of_role(self, role: str) -> Tasks:
        tasks: Tasks = getattr(self, role)
        return tasks


def split_tasks(
    sizes: pd.Series, split: SplitRule, probe: Probe | None, embedded: bool = False
) -> Roles:
    """The order of the tasks comes from the seed and their names alone.

    Without a `probe`, no more tasks train than would with any. `embedded` says that a pretrained
    model gives some of the features.
    """
    order = sorted(
        sizes.index, key=lambda name: hashlib.sha256(f"{split.seed}/{name}".encode()).digest()
    )
    large = [name for name, size in sizes[order].items() if size >= split.min_rows]
    _refuse_too_few(sizes, len(large), split.min_rows)
    validation: list[str] = []
    if split.fold:
        certificate = large[split.fold[0] :: split.fold[1]]
    elif split.source_share:
        certificate = large[min(math.ceil(len(large) * split.source_share), len(large) - 1) :]
    elif split.rule == "none":
        certificate = _named(sizes, large, split) if split.holdout else large
    elif split.rule == "fixed" and not split.holdout:
        count = math.ceil(round(len(large) * CERTIFICATE_SHARE, 6))
        certificate = large[:count]
        validation = large[count : count + max(1, int(len(large) * VALIDATION_SHARE))]
    else:
        if split.holdout:
            certificate = _named(sizes, large, split)
        elif split.train_share:
            training = round(len(large) * split.train_share)
            certificate = large[min(max(2, training), len(large) - 1) :]
        else:
            small = [name for name, size in sizes[order].items() if size < split.min_rows]
            first = _first(sizes[large].to_numpy())
            floor = _UNSEEN_GAIN[embedded]
            certificate = large[_enough(large, first, small, probe, floor) if probe else first :]
        named = set(certificate)
        taken = [name for name in large if name not in named]
        validation = taken[len(taken) - max(1, len(taken) // 3) :]
    held = {*certificate, *validation}
    source = [name for name in order if name not in held]
    return {"source": source, "validation": validation, "certificate": certificate}


def _refuse_too_few(sizes: pd.Series, large: int, min_rows: int) -> None:
    if len(sizes) > 2 and sizes.max() == 1 < min_rows:
        raise InputError(
            f"Each of the table's {len(sizes):,} tasks has one row, so there is nothing to learn "
            "within a task. If a row is one task's score, use `transferbounds certify-scores`. "
            "Otherwise check that the task column is the right one."
        )
    if large < 3:
        third = f"the third largest has {sizes.nlargest(3).iloc[-1]:,}" if len(sizes) > 2 else ""
        raise InputError(
            f"The table has {len(sizes):,} tasks with labelled rows, and {large} with "
            f"{min_rows:,} or more. That is too few for any statement: at least 3 are needed, and "
            "about 20 to say something useful. "
            + (f"Ask for fewer labels ({third} rows), or check" if third else "Check")
            + " that the task column is the right one."
        )


def _named(sizes: pd.Series, large: list[str], split: SplitRule) -> list[str]:
    wanted = set(split.holdout)
    for name in sorted(wanted.difference(sizes.index)):
        raise InputError(
            f"holdout: no labelled row has the task {name!r}. {suggest(name, sizes.index)}"
        )
    certificate = [name for name in large if name in wanted]
    if len(certificate) < len(wanted):
        name = min(wanted.difference(certificate))
        raise InputError(
            f"holdout: the task {name!r} has too few rows ({sizes[name]}) to leave any to score "
            "beyond its labels. Take it out of the list, or ask for fewer labels."
        )
    if len(large) - len(certificate) < 2 and split.rule != "none":
        raise InputError(
            "holdout leaves fewer than 2 tasks with enough rows to train and choose on. List "
            "fewer tasks."
        )
    return certificate


def _first(sizes: np.ndarray) -> int:
    """How many tasks go to training in any case: a fifth, or up to two if that is too little."""
    filled = int(np.searchsorted(np.cumsum(sizes), FIRST_ROWS)) + 1
    fewest = min(max(FIRST_TASKS, filled), round(2 * FIRST_SHARE * len(sizes)))
    return max(2, fewest, round(FIRST_SHARE * len(sizes)))


def _enough(large: list[str], taken: int, small: list[str], probe: Probe, floor: float) -> int:
    """Takes tasks, in order, while the loss would gain more than the bound on it would lose.

    Only the tasks taken so far decide. So their number is a stopping time, and the others are
    still independent draws.
    """
    most = int(len(large) * (1 - CERTIFICATE_SHARE))
    while taken < most:
        more, third = min(most, math.ceil(GROWTH * taken)), max(1, taken // 3)
        try:
            (before, narrower), (after, unit) = (
                probe([*small, *large[:count]], large[taken - third : taken])
                for count in (third, taken - third)
            )
        except InputError:
            # So few tasks may hold one class, or too few words to tell a column's kind.
            taken = more
            continue
        gains = before * narrower / unit - after
        mean, spread = float(after.mean()), float(after.std())
        # If the excess loss falls as 1/√k or 1/k, the next batch gives about 0.3 of the gain that
        # was seen. The quick learner misses gains that richer ones make, hence the floor.
        seen = gains.mean() - gains.std() / math.sqrt(max(1, third - 1)) if third > 2 else 0
        gain = max(0.3 * seen, floor * mean) * math.log(more / taken, GROWTH)
        now, then = (
            gaffke_forecast(mean=mean, spread=spread, tasks=len(large) - k, delta=_PLANNING_DELTA)
            for k in (taken, more)
        )
        # A gain lowers both the estimate and its bound.
        if 2 * gain <= then - now:
            break
        taken = more
    return taken
