"""Deals a table's tasks to the roles: source, validation and certificate."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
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
"""Training takes this share of the tasks in any case, and more to reach these counts."""
GROWTH = 1.5
TASKS_FOR_ALL_STATEMENTS = 50
"""The statement about 90% of new tasks needs about so many certificate tasks."""
_PLANNING_DELTA = 0.025
"""Not the user's δ, so that a new δ changes no model."""
_ERRORS_TO_A_LEVEL = 4.0
"""How far the limit for most tasks lies above the truth, in standard errors of the mean loss."""

Roles = dict[str, list[str]]


@dataclass(frozen=True)
class Outlook:
    """What a quick model shows on the tasks that train so far, in the units of the user's loss."""

    losses: np.ndarray
    """Its loss on those tasks, each unseen by the fit that scored it."""
    gain: float
    """How much lower the loss is expected to be with `GROWTH` times as many tasks."""
    largest: float | None
    """The largest possible loss, if there is one."""
    scored_share: float
    """The share of tasks on which the loss is defined. An AUC needs both classes."""

    def limit(self, tasks: int) -> float:
        """About how high the guarantee would be with so many certificate tasks."""
        mean, spread = float(self.losses.mean()), float(self.losses.std())
        scored = max(1.0, tasks * self.scored_share)
        if self.largest is None:
            return mean + _ERRORS_TO_A_LEVEL * spread / math.sqrt(scored)
        unit = self.largest
        return unit * gaffke_forecast(
            mean=mean / unit, spread=spread / unit, tasks=scored, delta=_PLANNING_DELTA
        )


Probe = Callable[[Sequence[str]], Outlook]
"""The outlook after training on the named tasks. It must look at no other task."""


@dataclass(frozen=True)
class SplitRule:
    """How tasks are dealt to the roles."""

    seed: int
    min_rows: int
    """Tasks with fewer rows cannot be scored, and join the source."""
    rule: Literal["fixed", "adaptive", "none"] = "fixed"
    holdout: Sequence[str] = ()
    """The names of the certificate tasks, if the user chose them."""
    fold: tuple[int, int] | None = None
    """Which fold, of how many, is to have the certificate role. All other tasks are the source."""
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


def split_tasks(sizes: pd.Series, split: SplitRule, probe: Probe | None) -> Roles:
    """Deals tasks to the roles, in an order that comes from the seed and their names alone.

    Args:
        sizes: The number of rows of each task, by its name.
        split: The rule.
        probe: Tells the adaptive rule whether more training tasks would pay. Without one, only
            those train that do so in any case.

    Returns:
        The names of each role's tasks.

    Raises:
        InputError: If too few tasks have enough rows, or a holdout cannot be used.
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
            training = _least_training(sizes[large].to_numpy())
            if probe is not None:
                training = _enough_training(large, training, small, probe)
            certificate = large[training:]
        named = set(certificate)
        taken = [name for name in large if name not in named]
        validation = taken[len(taken) - max(1, len(taken) // 3) :]
    held = {*certificate, *validation}
    source = [name for name in order if name not in held]
    return {"source": source, "validation": validation, "certificate": certificate}


def _refuse_too_few(sizes: pd.Series, large: int, min_rows: int) -> None:
    if large >= 3:
        return
    advice = "Check"
    if len(sizes) > 2:
        third = sizes.nlargest(3).iloc[-1]
        advice = f"Ask for fewer labels (the third largest has {third:,} rows), or check"
    raise InputError(
        f"The table has {len(sizes):,} tasks with labelled rows, and {large} with {min_rows:,} or "
        "more. That is too few for any statement: at least 3 are needed, and about 20 to say "
        f"something useful. {advice} that the task column is the right one."
    )


def _named(sizes: pd.Series, large: list[str], split: SplitRule) -> list[str]:
    wanted = set(split.holdout)
    if unknown := wanted.difference(sizes.index):
        name = min(unknown)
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


def _least_training(sizes: np.ndarray) -> int:
    """How many tasks train in any case: a fifth, or up to two fifths if that is too little."""
    filled = int(np.searchsorted(np.cumsum(sizes), FIRST_ROWS)) + 1
    fewest = min(max(FIRST_TASKS, filled), round(2 * FIRST_SHARE * len(sizes)))
    return max(2, fewest, round(FIRST_SHARE * len(sizes)))


def _enough_training(large: list[str], taken: int, small: list[str], probe: Probe) -> int:
    """Takes tasks, in order, while the loss would gain more than the guarantee would lose.

    Only the tasks taken so far decide. So their number is a stopping time, and the others are
    still independent draws.
    """
    most = most_by_choice = int(len(large) * (1 - CERTIFICATE_SHARE))
    if len(large) - taken >= TASKS_FOR_ALL_STATEMENTS:
        most_by_choice = min(most, len(large) - TASKS_FOR_ALL_STATEMENTS)

    def pays(outlook: Outlook, more: int) -> bool:
        gain = outlook.gain * math.log(more / taken, GROWTH)
        widening = outlook.limit(len(large) - more) - outlook.limit(len(large) - taken)
        # A gain counts twice, since it lowers both the estimate and its limit.
        return more > taken and 2 * gain > widening

    outlook = None
    while taken < most:
        more = min(most_by_choice, math.ceil(GROWTH * taken))
        # Gains fall at most as one over the tasks, so the last outlook serves while it pays.
        if outlook is None or (more > taken and not pays(outlook, more)):
            outlook = _usable_outlook(probe, [*small, *large[:taken]])
        if outlook is None:
            taken = min(most, math.ceil(GROWTH * taken))
        elif pays(outlook, more):
            outlook, taken = replace(outlook, gain=outlook.gain * taken / more), more
        else:
            break
    return taken


def _usable_outlook(probe: Probe, names: Sequence[str]) -> Outlook | None:
    """None if these tasks are too few to learn from.

    They may hold one class, or too few words to tell a column's kind, or no task with an AUC.
    """
    try:
        outlook = probe(names)
    except InputError:
        return None
    return outlook if len(outlook.losses) else None
