"""What `certify` returns."""

from dataclasses import dataclass, field
from itertools import count
from math import ceil
from pathlib import Path
from typing import Any, TypedDict

from transferbounds.evaluation.differences import clearly_above
from transferbounds.evaluation.guarantees import Guarantee, MeanBound, StatementPlan, guarantees
from transferbounds.evaluation.loss_names import LossName
from transferbounds.evaluation.sizing.heldout import tasks_to_show
from transferbounds.evaluation.tables.checked_input import CheckedInput
from transferbounds.evaluation.tables.findings import Findings
from transferbounds.learners.protocols import Fitted
from transferbounds.results.result import RunResult


class Comparison(TypedDict):
    estimate: float
    lower: float | None


@dataclass(frozen=True)
class Certificate(RunResult):
    """A model's guarantees. `print` gives them in sentences, and `to_json` as a dictionary.

    With probability 1 − `delta`, `upper`, `most_tasks`, `typical` and each `lower` hold together.
    A statement that cannot be made is None. Losses are rates or in the target's units, and less is
    always better. So with the loss `auc` they are 1 − AUC, and the field `auc` has the AUC itself.
    """

    loss: LossName
    """What was measured on each task."""
    learner: str
    """The learner that was chosen."""
    estimate: float
    """The certified model's mean loss on the certificate tasks."""
    upper: float | None
    """The limit on its mean loss over new tasks. A numeric target needs a `target_range` for it."""
    most_tasks: float | None
    """A limit that the loss stays within on 90% of new tasks."""
    typical: float | None
    """A limit that it stays within on half of them."""
    next_task: dict[str, float]
    """A `level`, and the `probability` that the loss on one new task is at most that."""
    status: str
    """`informative` if `upper` is below `trivial`, else `vacuous`; `inapplicable` without it."""
    trivial: float
    """The mean loss of guessing, which gives every row the same answer."""
    auc: dict[str, Any] | None
    """With the loss `auc`, the figures as AUCs: `estimate`, its limit `lower`, `most_tasks`,
    `typical`, `next_task`, `spread` and `baselines`."""
    spread: dict[str, float] | None
    """A random-effects estimate of the tasks' true loss, apart from the luck of their rows. It has
    `estimate` for the typical task, its 95% interval `low` to `high`, and the 95% prediction
    interval `new_task_low` to `new_task_high`. It is no guarantee."""
    calibration: dict[str, dict[str, float] | None] | None
    """For probabilities of two classes, `observed_over_expected` and `slope`. Each is a spread."""
    event: str | None
    """The class whose probability `calibration` is about: the second, unless the first is rare."""
    gains: dict[str, Comparison]
    """How far the mean loss is below that of each baseline but `guess`: an `estimate`,
    and a limit `lower`, which for a numeric target needs a `target_range`."""
    wins: dict[str, Comparison]
    """The chance of beating each baseline on a new task: an `estimate`, and a limit `lower`. The
    baselines are `guess`, `target_only`, `pooled`, `against`, and with an order `last_label`."""
    baselines: dict[str, float | None]
    """Each learner's mean loss on the certificate tasks, or None if it was dropped before then."""
    cross_validated: dict[str, float] | None
    """What more training would give: `estimate`, `low` and `high` from three folds of the
    certificate `tasks`, each `trained_on` all other tasks. It is no guarantee."""
    reliance: dict[str, float]
    """The columns that the predictions lean on, with each one's share, largest first."""
    labels: int
    """The labelled rows of a new task, as given."""
    order: str | None
    """The column by which those are a task's first rows, or None if they are random ones."""
    bound: str
    """The inequality behind `upper`, `gains` and `wins`, as given."""
    delta: float
    """The chance that any guarantee fails, as given."""
    delta_spent: dict[str, float]
    """The part of δ that each statement took."""
    tasks: dict[str, int]
    """The numbers of `source`, `validation` and `certificate` tasks."""
    tasks_needed: dict[str, int | None]
    """For each statement that could not be shown, a size of table that would show it about half
    the time. It is None if the effect is within the noise."""
    excluded: dict[str, Any]
    """Counts of small tasks, of tasks with no defined loss, and of rows with no task or target;
    and the columns that were left out, with reasons."""
    target: dict[str, Any]
    """The target's `column`, with its `classes` or its declared `range`."""
    features: dict[str, list[str]]
    """How the other columns were read, and by which pretrained `encoders`, if any."""
    allowed: list[str]
    """The checks of the data that the run was told to go on past."""
    warnings: list[str]
    """What the reader should know about the data or the model. None quotes a cell."""
    out: Path
    """The run's folder."""
    _input: CheckedInput | None = field(default=None, repr=False, compare=False)
    """The table, for `plan`. It is kept in memory only."""
    _model: Fitted | None = field(default=None, repr=False, compare=False)
    """The certified model, if it is an estimator. `predict` then needs no file and no trust."""

    @classmethod
    def of(cls, findings: Findings, *, delta: float, bound: MeanBound, out: Path) -> "Certificate":
        plan = findings.statement_plan(delta, bound)
        found = guarantees(plan, findings.chosen, findings.test_losses)
        mean, following, trivial = found["mean"], found["next_task"], findings.mean("guess")
        details, event = findings.details, findings.details.event
        calibration = event.calibration if event else None
        spread = details.spread
        if spread and findings.loss == "auc":
            spread = spread.converted(lambda auc: 1 - auc)
        baselines = {
            name: findings.mean(name) if name in findings.test_losses else None
            for name in findings.learners
        }
        return cls(
            loss=findings.loss,
            learner=findings.learner,
            estimate=mean.estimate,
            upper=mean.limit,
            most_tasks=found["most_tasks"].limit,
            typical=found["typical"].limit,
            next_task=_next_task(following, following.limit),
            status=_status(mean.limit, trivial),
            trivial=trivial,
            auc=_as_aucs(findings, found, baselines) if findings.loss == "auc" else None,
            spread=spread.as_dict() if spread else None,
            calibration=calibration.as_dict() if calibration else None,
            event=event.name if event and calibration else None,
            gains=_comparisons(found, "gain"),
            wins=_comparisons(found, "wins"),
            baselines=baselines,
            cross_validated=details.cross_validated,
            reliance={name: float(share) for name, share in details.reliance.items()},
            labels=findings.settings.labels,
            order=findings.settings.columns.order,
            bound=bound,
            delta=delta,
            delta_spent={name: found[name].delta for name in plan.statements},
            tasks={role: len(names) for role, names in findings.names.items()},
            tasks_needed=_tasks_needed(findings, plan, found),
            excluded=_excluded(findings),
            target=_target(findings),
            features=_features(findings),
            allowed=findings.allowed,
            warnings=list(findings.warnings),
            out=out,
        )


def _status(limit: float | None, trivial: float) -> str:
    if limit is None:
        return "inapplicable"
    return "informative" if limit < trivial else "vacuous"


def _next_task(guarantee: Guarantee, level: float | None) -> dict[str, float]:
    assert level is not None, "the next task always has a level"
    return {"probability": guarantee.terms["probability"], "level": level}


def _comparisons(found: dict[str, Guarantee], kind: str) -> dict[str, Comparison]:
    return {
        each.baseline: Comparison(estimate=each.estimate, lower=each.limit)
        for each in found.values()
        if each.kind == kind
    }


def _as_aucs(
    findings: Findings, found: dict[str, Guarantee], baselines: dict[str, float | None]
) -> dict[str, Any]:
    def auc(loss: float | None) -> float | None:
        return None if loss is None else 1 - loss

    spread = findings.details.spread
    return {
        "estimate": auc(found["mean"].estimate),
        "lower": auc(found["mean"].limit),
        "most_tasks": auc(found["most_tasks"].limit),
        "typical": auc(found["typical"].limit),
        "next_task": _next_task(found["next_task"], auc(found["next_task"].limit)),
        "spread": spread.as_dict() if spread else None,
        "baselines": {name: auc(loss) for name, loss in baselines.items()},
    }


def _excluded(findings: Findings) -> dict[str, Any]:
    return {
        "small_tasks": int((findings.sizes["source"] <= findings.settings.labels).sum()),
        "undefined_tasks": len(findings.names["certificate"]) - len(findings.chosen.task),
        "rows_without_target": findings.reading.rows_without_target,
        "rows_without_task": findings.reading.rows_without_task,
        "columns": findings.reading.left_out,
    }


def _target(findings: Findings) -> dict[str, Any]:
    columns, classes = findings.settings.columns, findings.reading.classes
    if classes:
        return {"column": columns.target, "classes": classes}
    return {"column": columns.target, "range": columns.target_range and [*columns.target_range]}


def _features(findings: Findings) -> dict[str, list[str]]:
    columns, reading = findings.settings.columns, findings.reading
    pretrained = {
        "texts": list(columns.text),
        "images": list(columns.image),
        "encoders": [encoder.name for encoder in reading.encoders.values()],
    }
    plain = {"numbers": reading.numbers, "categories": reading.categories}
    return plain | {kind: names for kind, names in pretrained.items() if names}


def _tasks_needed(
    findings: Findings, plan: StatementPlan, found: dict[str, Guarantee]
) -> dict[str, int | None]:
    """For each statement that was not shown, the size of table that would, about half the time.

    It is None where the tasks at hand do not show, beyond their noise, that any size would.
    """
    model, largest = findings.chosen.mean, findings.largest_loss
    with_plenty = plan.spending(10**9)
    needed: dict[str, int | None] = {}
    for name, each in found.items():
        if each.limit is None or largest is None or each.kind not in ("mean", "gain"):
            continue
        other = findings.test_losses[each.baseline or "guess"].mean
        if each.kind == "mean":
            shown = each.limit < other.mean()
            shares, level = model / largest, other.mean() / largest
        else:
            shown = each.limit > 0
            shares, level = (1 + (model - other) / largest) / 2, 0.5
        if not shown and clearly_above(other, model):
            needed[name] = tasks_to_show(shares.clip(0, 1), level, with_plenty[name], plan.method)
        elif not shown:
            needed[name] = None
    if found["most_tasks"].limit is None:
        needed["most_tasks"] = next(t for t in count(1) if plan.spending(t)["most_tasks"])
    # So far these are certificate tasks, which are only a part of a table.
    now = findings.scorable_tasks
    return {
        name: None if tasks is None else max(now + 1, ceil(tasks * now / len(model)))
        for name, tasks in needed.items()
    }
