"""What can be promised of one model from its losses on the certificate tasks, and how δ is spent.

docs/background/proofs.md proves each statement.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil, isfinite, log, log1p
from typing import Literal

import numpy as np

from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.theory.heldout import MEAN_BOUNDS, gain_by, next_task_level, quantile_level

MeanBound = Literal["gaffke", "betting"]

TAILS = {"most_tasks": 0.1, "typical": 0.5}
"""For each level, the share of new tasks whose loss may lie above it."""
NEXT_TASK_TAIL = 0.1
WEIGHTS = {
    "mean": 50,
    "most_tasks": 15,
    "typical": 7,
    "wins_over_target_only": 12,
    "wins_over_against": 15,
    "gain_over_against": 10,
}
"""δ is shared in proportion to these. Any other statement has `OTHER_WEIGHT`."""
OTHER_WEIGHT = 4
NO_RANGE = "the target has no declared range"
TOO_FEW = "too few certificate tasks"
SEEN = "the baseline was fitted to the certificate tasks"
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Guarantee:
    """One statement about new tasks. Gains and wins are bounded from below, all else from above."""

    name: str
    """`mean`, `most_tasks`, `typical`, `next_task`, `gain_over_<baseline>` or `wins_over_<…>`."""
    estimate: float
    """The same quantity, as measured on the certificate tasks."""
    limit: float | None
    delta: float
    """Its share of δ. `next_task` has none: it holds with `terms["probability"]` by itself."""
    reason: str = ""
    """Why there is no limit."""
    terms: Mapping[str, float] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return self.name.partition("_over_")[0]

    @property
    def baseline(self) -> str:
        return self.name.partition("_over_")[2]


@dataclass(frozen=True)
class StatementPlan:
    """Which statements are to be made. It is fixed before any loss is seen."""

    delta: float
    method: MeanBound
    largest_loss: float | None
    """Losses lie between 0 and this. Without it no mean has a bound, and no gain."""
    gains: Sequence[str] = ()
    """The baselines over which the mean gain is bounded."""
    wins: Sequence[str] = ()
    """The baselines against which the share of tasks won is bounded."""
    levels: Sequence[str] = tuple(TAILS)
    seen: Sequence[str] = ()
    """Baselines that were fitted to the certificate tasks, and so get no bound."""

    @property
    def statements(self) -> list[str]:
        gains = [f"gain_over_{name}" for name in self.gains]
        return ["mean", *self.levels, *gains, *(f"wins_over_{name}" for name in self.wins)]

    def obstacle(self, statement: str) -> str:
        """Why the statement cannot be made on any number of tasks; empty if it can."""
        kind, _, baseline = statement.partition("_over_")
        if baseline in self.seen:
            return SEEN
        return NO_RANGE if kind in ("mean", "gain") and self.largest_loss is None else ""

    def spending(self, tasks: int) -> dict[str, float]:
        """Each statement's δ. One that so few tasks could not show leaves its share to the rest."""
        possible = [name for name in self.statements if not self.obstacle(name)]
        weights = {name: WEIGHTS.get(name, OTHER_WEIGHT) for name in possible}
        while True:
            total = sum(weights.values())
            spent = {name: self.delta * weight / total for name, weight in weights.items()}
            needs = {name: _fewest_tasks(name, delta) for name, delta in spent.items()}
            if max(needs.values(), default=0) <= tasks:
                return dict.fromkeys(self.statements, 0.0) | spent
            del weights[max(needs, key=needs.__getitem__)]


def _fewest_tasks(statement: str, delta: float) -> int:
    """Below this many certificate tasks, the statement says nothing whatever their losses."""
    return 1 if statement == "mean" else ceil(log(delta) / log1p(-TAILS.get(statement, 0.5)))


def guarantees(
    plan: StatementPlan, model: TaskLosses, baselines: Mapping[str, TaskLosses]
) -> dict[str, Guarantee]:
    """Every statement of the plan by name, and `next_task`.

    All but that one hold together with probability 1 − δ, if the tasks are independent draws
    that neither the model nor the baselines have seen.
    """
    found = {}
    for name, delta in plan.spending(len(model.task)).items():
        kind, _, baseline = name.partition("_over_")
        if kind == "mean":
            found[name] = mean_guarantee(name, model.mean, plan.largest_loss, plan.method, delta)
        elif kind == "gain":
            found[name] = _gain(name, plan, model, baselines[baseline], delta)
        elif kind == "wins":
            found[name] = _wins(name, plan, model, baselines[baseline], delta)
        else:
            found[name] = _level(name, model, delta)
    return found | {"next_task": next_task_guarantee(model.once)}


def mean_guarantee(
    name: str, losses: np.ndarray, largest: float | None, method: str, delta: float
) -> Guarantee:
    """A limit on the mean of independent losses that lie between 0 and `largest`."""
    estimate = float(losses.mean())
    if largest is None:
        return Guarantee(name, estimate, None, delta, NO_RANGE)
    bound = MEAN_BOUNDS[method](losses=_as_shares(losses, largest), delta=delta)
    return Guarantee(name, estimate, largest * bound.value, delta)


def next_task_guarantee(losses: np.ndarray) -> Guarantee:
    """A level that one more such loss stays within, with the chance `terms["probability"]`."""
    bound = next_task_level(losses, NEXT_TASK_TAIL)
    measured = float(np.quantile(losses, 1 - NEXT_TASK_TAIL))
    return Guarantee("next_task", measured, bound.value, 0.0, terms=bound.terms)


def won(model: TaskLosses, baseline: TaskLosses) -> np.ndarray:
    """For each task, the share of its support sets on which the model's loss is clearly lower."""
    lower = model.draws < baseline.draws - model.precision * np.abs(baseline.draws)
    return np.asarray(lower.sum(1) / np.isfinite(model.draws).sum(1))


def _as_shares(losses: np.ndarray, largest: float) -> np.ndarray:
    """Rounding may take a share just past 1. More than that is a fault, which the bound refuses."""
    shares = losses / largest
    return np.where(shares < 1 + _ROUNDING, np.minimum(shares, 1), shares)


def _level(name: str, model: TaskLosses, delta: float) -> Guarantee:
    # A user has one set of labels, and an average over several would hide its luck.
    bound = quantile_level(model.once, TAILS[name], delta)
    estimate = float(np.quantile(model.once, 1 - TAILS[name]))
    if not isfinite(bound.value):
        return Guarantee(name, estimate, None, delta, TOO_FEW, bound.terms)
    return Guarantee(name, estimate, bound.value, delta, terms=bound.terms)


def _gain(
    name: str, plan: StatementPlan, model: TaskLosses, baseline: TaskLosses, delta: float
) -> Guarantee:
    """With no share of δ, the limit is the least that a gain can be."""
    estimate, largest = float((baseline.mean - model.mean).mean()), plan.largest_loss
    if largest is None or plan.obstacle(name):
        return Guarantee(name, estimate, None, delta, plan.obstacle(name))
    theirs, ours = _as_shares(baseline.mean, largest), _as_shares(model.mean, largest)
    least = gain_by(plan.method, theirs, ours, delta).value if delta else -1.0
    return Guarantee(name, estimate, largest * least, delta)


def _wins(
    name: str, plan: StatementPlan, model: TaskLosses, baseline: TaskLosses, delta: float
) -> Guarantee:
    """With no share of δ, the limit is 0."""
    shares = won(model, baseline)
    if reason := plan.obstacle(name):
        return Guarantee(name, float(shares.mean()), None, delta, reason)
    most_lost = MEAN_BOUNDS[plan.method](losses=1 - shares, delta=delta).value if delta else 1.0
    return Guarantee(name, float(shares.mean()), 1 - most_lost, delta)
