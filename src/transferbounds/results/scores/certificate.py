"""What `certify_scores` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from transferbounds.data.scores import Scores
from transferbounds.evaluation.differences import margin
from transferbounds.evaluation.estimates.spread_scores import (
    Luck,
    can_show_spread,
    scores_spread,
)
from transferbounds.evaluation.guarantees import Guarantee, StatementPlan
from transferbounds.results.result import RunResult

PRECISION = 1e-12
"""Two scores are tied if their losses differ by less than this share, as 0.1 + 0.2 and 0.3 do."""


class Gain(TypedDict):
    """By how much the score is better than the other system's, on average."""

    estimate: float
    lower: float | None
    low: float | None
    high: float | None


class Wins(TypedDict):
    """The shares of tasks on which the score is better than, equal to and worse than the other."""

    estimate: float
    lower: float | None
    tied: float
    lost: float


@dataclass(frozen=True)
class ScoresCertificate(RunResult):
    """What can be said of new tasks from one score for each task.

    Every number is in the score's own units. A limit lies on the bad side: it is a lower limit if
    higher scores are better, and an upper limit otherwise. With probability 1 − `delta`, `limit`,
    `typical`, `most_tasks` and each `lower` hold together. A statement that cannot be made is
    None. `print` gives it all in sentences.
    """

    score: str
    """The column of the scores."""
    tasks: int
    """The number of tasks that were used."""
    estimate: float
    """Their mean score. Each task counts once, whatever its number of rows."""
    limit: float | None
    """The limit on the mean score over new tasks. It needs `score_range`."""
    typical: float | None
    """The limit on the median task's score."""
    most_tasks: float | None
    """A level that 90% of new tasks reach."""
    next_task: dict[str, float]
    """A `level`, and the `probability` that one new task reaches it."""
    spread: dict[str, float] | None
    """A random-effects estimate, and no guarantee: the typical task's `estimate`, its 95% interval
    `low` to `high`, and the 95% prediction interval `new_task_low` to `new_task_high`."""
    luck: Luck | None
    """How `spread` treats sampling noise within a task: as binomial (`counts`), as estimated from
    the extra scatter of small tasks (`scatter`), or not separated out (`included`)."""
    baselines: dict[str, float]
    """Under `against`, the other system's mean score."""
    gains: dict[str, Gain]
    """Under `against`, by how much the score is better on average: its `estimate`, the limit
    `lower`, and a paired 95% t interval from `low` to `high`, which is no guarantee."""
    wins: dict[str, Wins]
    """Under `against`, the chance of being strictly better on a new task, as `estimate` and
    `lower`; and the shares of these tasks that were `tied` and `lost`."""
    higher_is_better: bool
    """As given."""
    score_range: list[float] | None
    """As given."""
    bound: str
    """As given."""
    delta: float
    """As given."""
    delta_spent: dict[str, float]
    """The part of δ that each statement took."""
    excluded: dict[str, int]
    """How many rows were left out: as a `summary` of the others, with `no_task`, or `no_score`."""
    warnings: list[str]
    """Rows that were left out, and signs that the table was not read as it was meant."""
    out: Path | None
    """The folder of the report, if one was written."""

    @classmethod
    def of(
        cls, scores: Scores, plan: StatementPlan, found: Mapping[str, Guarantee], out: Path | None
    ) -> "ScoresCertificate":
        """From guarantees on the scores as losses, which this turns back into scores."""
        columns, mean, next_task = scores.columns, found["mean"], found["next_task"]
        spread = scores_spread(scores.values, scores.rows, columns.score_range)
        baselines, gains, wins = {}, {}, {}
        if scores.against is not None:
            ours, theirs = columns.loss_of(scores.values), columns.loss_of(scores.against)
            tied = np.abs(theirs - ours) <= PRECISION * np.abs(theirs)
            differences = np.where(tied, 0, theirs - ours)
            baselines["against"] = float(scores.against.mean())
            gains["against"] = _gain(found["gain_over_against"], differences)
            wins["against"] = _wins(found["wins_over_against"], differences)
        typical, most_tasks = found["typical"].limit, found["most_tasks"].limit
        assert next_task.limit is not None
        return cls(
            score=columns.score,
            tasks=len(scores.values),
            estimate=float(scores.values.mean()),
            limit=None if mean.limit is None else columns.score_of(mean.limit),
            typical=None if typical is None else _own_score(scores, typical),
            most_tasks=None if most_tasks is None else _own_score(scores, most_tasks),
            next_task={
                "level": _own_score(scores, next_task.limit),
                "probability": next_task.terms["probability"],
            },
            spread=spread.spread.as_dict() if spread else None,
            luck=spread.luck if spread else None,
            baselines=baselines,
            gains=gains,
            wins=wins,
            higher_is_better=columns.higher_is_better,
            score_range=list(columns.score_range) if columns.score_range else None,
            bound=plan.method,
            delta=plan.delta,
            delta_spent=plan.spending(len(scores.values)),
            excluded=scores.excluded,
            warnings=scores.warnings,
            out=out,
        )


def _own_score(scores: Scores, level: float) -> float:
    """A level is one of the tasks' losses. Its score is looked up, since 1 − (1 − x) is not x."""
    matching = scores.values[scores.columns.loss_of(scores.values) == level]
    return float(matching.min() if scores.columns.higher_is_better else matching.max())


def _gain(guarantee: Guarantee, differences: np.ndarray) -> Gain:
    gain = Gain(estimate=float(differences.mean()), lower=guarantee.limit, low=None, high=None)
    if can_show_spread(differences):
        half_width = margin(differences)
        gain["low"], gain["high"] = gain["estimate"] - half_width, gain["estimate"] + half_width
    return gain


def _wins(guarantee: Guarantee, differences: np.ndarray) -> Wins:
    tied, lost = float(np.mean(differences == 0)), float(np.mean(differences < 0))
    return Wins(estimate=guarantee.estimate, lower=guarantee.limit, tied=tied, lost=lost)
