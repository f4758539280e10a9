"""All that is said of one model from its certificate tasks, and how δ is spent on it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, log, log1p
from typing import Any

import numpy as np

from transferbounds.evaluation.scoring import TaskLosses
from transferbounds.theory.heldout import MEAN_BOUNDS, gain_by, next_task_level, quantile_level

TAIL = 0.1
TAILS = {"most_tasks": TAIL, "typical": 0.5}
_WEIGHTS = {"mean": 50, "most_tasks": 15, "typical": 7, "wins_over_target_only": 12}
_WEIGHTS |= {"wins_over_against": 15, "gain_over_against": 10}
_OTHER_WEIGHT = 4


@dataclass(frozen=True)
class Agenda:
    """What is to be said. It is fixed before any loss is seen."""

    delta: float
    method: str
    gains: Sequence[str]
    """The baselines over which the gain is bounded."""
    wins: Sequence[str] = ()
    few_tasks: bool = True
    """Whether to add `typical` and `next_task`, and to spend δ by the number of tasks."""
    bounded: bool = True
    """Whether the losses lie in [0, 1], without which no mean has a bound."""
    seen: Sequence[str] = ()
    """Baselines that were fitted to the certificate tasks, and so get no bound."""

    def spending(self, tasks: int) -> dict[str, float]:
        """Each statement's δ. One that so few tasks could not show gets none."""
        gains = [f"gain_over_{name}" for name in self.gains]
        if not self.few_tasks:
            each = {name: self.delta / 4 / len(gains) for name in gains}
            return {"mean": self.delta / 2, "most_tasks": self.delta / 4} | each
        names = ["mean", *TAILS, *gains, *(f"wins_over_{name}" for name in self.wins)]
        weights = {
            name: _WEIGHTS.get(name, _OTHER_WEIGHT)
            for name in names
            if name.partition("_over_")[2] not in self.seen
            and (self.bounded or name not in ("mean", *gains))
        }
        while True:
            total = sum(weights.values())
            spent = {name: self.delta * weight / total for name, weight in weights.items()}
            needs = {name: _fewest_tasks(name, delta) for name, delta in spent.items()}
            if max(needs.values(), default=0) <= tasks:
                return dict.fromkeys(names, 0.0) | spent
            del weights[max(needs, key=needs.__getitem__)]


def _fewest_tasks(statement: str, delta: float) -> int:
    """Below this many certificate tasks, the statement says nothing whatever their losses."""
    return 1 if statement == "mean" else ceil(log(delta) / log1p(-TAILS.get(statement, 0.5)))


def statements(
    agenda: Agenda, model: TaskLosses, baselines: Mapping[str, TaskLosses], unit: float
) -> Iterator[dict[str, Any]]:
    """Rows of bounds, each named by `statement`. `baselines` holds `guess` among the others."""
    guess, tasks = baselines["guess"], len(model.task)
    for name, delta in agenda.spending(tasks).items():
        kind, _, other = name.partition("_over_")
        if kind == "mean":
            row = _mean(model, guess, agenda.method, delta, unit)
        elif kind == "gain":
            row = _gain(model, baselines[other], agenda.method, delta, unit)
        elif kind == "wins":
            row = _wins(model, baselines[other], agenda.method, delta)
        else:
            row = _level(model, guess, TAILS[name], delta, unit)
        reason = "" if np.isfinite(row["value"]) else "too few certificate tasks"
        if other in agenda.seen:
            reason = "the baseline was fitted to the certificate tasks"
        elif kind in ("mean", "gain") and not agenda.bounded:
            reason = "the target has no declared range"
        row |= {"value": None, "reason": reason} if reason else {}
        yield row | {"statement": name, "delta": delta} | ({"baseline": other} if other else {})
    if agenda.few_tasks:
        bound = next_task_level(model.once, TAIL)
        yield {
            "statement": "next_task",
            "bound": "heldout_next_task",
            "quantity": "next_task_risk",
            "delta": 1 - bound.terms["probability"],
            "value": unit * bound.value,
            "terms": bound.terms,
            "trivial": unit * next_task_level(guess.once, TAIL).value,
        }


def won(model: TaskLosses, baseline: TaskLosses) -> np.ndarray:
    """For each task, the share of its support sets on which the model's loss is strictly lower."""
    return np.asarray((model.draws < baseline.draws).sum(1) / np.isfinite(model.draws).sum(1))


def _mean(
    model: TaskLosses, guess: TaskLosses, method: str, delta: float, unit: float
) -> dict[str, Any]:
    value = MEAN_BOUNDS[method](losses=model.mean, delta=delta).value if delta else np.inf
    return {
        "bound": f"heldout_mean_{method}",
        "quantity": "risk",
        "value": unit * value,
        "terms": {"T": len(model.task), "emp": unit * model.mean.mean()},
        "trivial": unit * guess.mean.mean(),
    }


def _level(
    model: TaskLosses, guess: TaskLosses, tail: float, delta: float, unit: float
) -> dict[str, Any]:
    # A user has one set of labels, and an average over several would hide its luck.
    bound = quantile_level(model.once, tail, delta)
    return {
        "bound": "heldout_measured_quantile",
        "quantity": "measured_risk_quantile" if tail == TAIL else "measured_risk_median",
        "value": unit * bound.value,
        "terms": bound.terms,
        "trivial": unit * np.quantile(guess.once, 1 - tail),
    }


def _gain(
    model: TaskLosses, baseline: TaskLosses, method: str, delta: float, unit: float
) -> dict[str, Any]:
    """With no δ, the bound is the least that a gain can be."""
    value = gain_by(method, baseline.mean, model.mean, delta).value if delta else -1.0
    return {
        "bound": "paired_gain",
        "side": "lower",
        "quantity": "gain",
        "value": unit * value,
        "terms": {"T": len(model.task), "emp": unit * (baseline.mean - model.mean).mean()},
        "trivial": 0.0,
    }


def _wins(model: TaskLosses, baseline: TaskLosses, method: str, delta: float) -> dict[str, Any]:
    shares = won(model, baseline)
    return {
        "bound": "heldout_wins",
        "side": "lower",
        "quantity": "wins",
        "value": 1 - MEAN_BOUNDS[method](losses=1 - shares, delta=delta).value if delta else 0.0,
        "terms": {"T": len(shares), "emp": shares.mean()},
        "trivial": 0.5,
    }
