"""What `fewshot` returns."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from transferbounds.data.checks.examples import cut_texts
from transferbounds.evaluation.classes.checked_input import ClassInput
from transferbounds.evaluation.classes.evaluate import ClassEvaluation, Trial
from transferbounds.evaluation.classes.guarantees import class_guarantees
from transferbounds.evaluation.differences import margin
from transferbounds.evaluation.guarantees import Guarantee
from transferbounds.results.result import RunResult


@dataclass(frozen=True)
class FewshotCertificate(RunResult):
    """A few-shot model's guarantees. Errors are rates, and `print` gives them in sentences.

    With probability 1 − `delta`, `new_classes_upper`, `added_class_upper` and `upper` hold
    together. For classes that you have not met yet, read `new_classes_upper`.
    """

    encoder: str
    """The chosen encoder; `none` for raw pixels or features."""
    learner: str
    """The chosen learner."""
    estimate: float
    """Its mean error on tasks from the held-out classes."""
    new_classes_upper: float
    """The limit on the mean error on a task whose classes are all new."""
    added_class_upper: float | None
    """The limit on the mean error on the examples of one new class, in a task whose other classes
    are known ones. It is null if all classes were held out."""
    added_class_estimate: float | None
    """That error, as measured with each held-out class as the new one."""
    upper: float
    """The limit on the mean error on tasks from the very examples of the held-out classes."""
    next_task: dict[str, float]
    """`level`, and the `probability` that the error on one task of new classes is at most that."""
    status: str
    """Of `upper`: `informative`, or `vacuous` if it is no better than `trivial`."""
    new_classes_status: str
    """The same of `new_classes_upper`."""
    trivial: float
    """The error of guessing."""
    baselines: dict[str, float]
    """Each learner's error on the chosen encoder."""
    encoders: dict[str, float]
    """Each encoder's error, with the learner that validation prefers for it."""
    gains: dict[str, dict[str, float]]
    """Over each of those, on the same tasks: `estimate`, and a 95% interval `low` to `high`."""
    ways: int
    """Classes of a task."""
    shots: int
    """Labelled examples of each."""
    delta: float
    """The chance that any of the three limits fails."""
    delta_spent: dict[str, float]
    """The part of δ for `new_classes`, `added_class` and `mean`, which is that of `upper`."""
    bound: str
    """`gaffke` or `betting`."""
    classes: dict[str, int]
    """How many were `source`, `validation` and `certificate` classes."""
    allowed: list[str]
    """The checks of the data that the run was allowed to go on past."""
    warnings: list[str]
    """What was left out, or looks wrong."""
    out: Path
    """The run's folder."""

    @classmethod
    def of(
        cls, checked: ClassInput, found: ClassEvaluation, *, delta: float, bound: str, out: Path
    ) -> "FewshotCertificate":
        """Makes the guarantees from what was measured."""
        chosen, trivial = found.chosen, 1 - 1 / checked.size.ways
        guarantees = class_guarantees(chosen.losses, delta=delta, method=bound)
        upper, new_upper = _limit(guarantees["mean"]), _limit(guarantees["new_classes"])
        added, next_task = guarantees.get("added_class"), guarantees["next_task"]
        same_encoder = [each for each in found.trials if each.encoder == chosen.encoder]
        return cls(
            encoder=chosen.encoder,
            learner=chosen.learner,
            estimate=_error(chosen),
            new_classes_upper=new_upper,
            added_class_upper=_limit(added) if added else None,
            added_class_estimate=added.estimate if added else None,
            upper=upper,
            next_task={"level": _limit(next_task), "probability": next_task.terms["probability"]},
            status="informative" if upper < trivial else "vacuous",
            new_classes_status="informative" if new_upper < trivial else "vacuous",
            trivial=trivial,
            baselines={each.learner: _error(each) for each in same_encoder},
            encoders={name: _error(found.best_with(name)) for name in checked.encoders},
            gains={
                name: _gain(rival.losses.tasks - chosen.losses.tasks)
                for name, rival in rivals(found).items()
            },
            ways=checked.size.ways,
            shots=checked.size.shots,
            delta=delta,
            delta_spent={name: each.delta for name, each in guarantees.items() if each.delta},
            bound=bound,
            classes={role: len(classes) for role, classes in checked.roles.items()},
            allowed=checked.checks.allowed,
            warnings=[*checked.checks.notes, *cut_texts(found.texts_cut, chosen.encoder)],
            out=out,
        )


def rivals(found: ClassEvaluation) -> dict[str, Trial]:
    """The other learners on the chosen encoder, and the best on each other encoder, by name."""
    chosen, others = found.chosen, {}
    for each in found.trials:
        if each.encoder != chosen.encoder:
            others[each.encoder] = found.best_with(each.encoder)
        elif each is not chosen:
            others[each.learner] = each
    return others


def _limit(guarantee: Guarantee) -> float:
    assert guarantee.limit is not None, "an error lies between 0 and 1, so it always has a limit"
    return float(guarantee.limit)


def _error(trial: Trial) -> float:
    return float(trial.losses.tasks.mean())


def _gain(differences: np.ndarray) -> dict[str, float]:
    """Their mean, with a 95% t interval. It is no guarantee."""
    mean, half = float(differences.mean()), margin(differences)
    return {"estimate": mean, "low": mean - half, "high": mean + half}
