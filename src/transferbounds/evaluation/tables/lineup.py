"""Which learners a run of `certify` tries, which of them may win, and which are baselines."""

from collections.abc import Callable, Sequence
from functools import partial

from transferbounds.core.errors import InputError, suggest
from transferbounds.data.table_columns import TableColumns
from transferbounds.data.target import Target
from transferbounds.evaluation.candidate import Candidate
from transferbounds.learners.catalogue import OURS
from transferbounds.learners.estimator import EstimatorLearner, check_estimator
from transferbounds.learners.estimator_parts import is_estimator
from transferbounds.learners.own import OwnLearner
from transferbounds.learners.protocols import Learner
from transferbounds.tasks.splitting import SplitRule

BASELINES = ("guess", "target_only", "pooled")
"""The chosen model is compared with these, and with `last_label` if the rows are in order."""


def lineup(
    columns: TableColumns, rule: SplitRule, labels: int, wanted: Sequence[str], model: object
) -> list[Candidate]:
    """The candidates. If the user brings a model, only its forms may be chosen.

    Args:
        columns: They may name columns of predictions.
        rule: The split. If it trains on no task, the only learner of ours is guessing.
        labels: Of a new task.
        wanted: The only learners to try, or none for all. Baselines are measured in any case.
        model: The user's estimator or `Learner`, or None.

    Returns:
        Our learners in the order of the catalogue, and then the user's.

    Raises:
        InputError: If a wanted learner is unknown or cannot be used, or the model is of no
            known kind.
    """
    users = _users(columns, rule, labels, model)
    # `guess` stands for the median where the loss asks for it.
    ours = [name for name in OURS if name != "guess_median"]
    if columns.order is None:
        ours.remove("last_label")
    if rule.rule == "none":
        ours = ["guess"]
    elif not labels:
        ours = [name for name in ours if not OURS[name].needs_labels]
    names = _known(wanted, [*ours, *(each.name for each in users)], labels)
    users = [each for each in users if each.name in names] or users
    tried = [name for name in ours if not names or name in names]

    baselines = [*BASELINES, "last_label"]
    candidates = [
        Candidate(name, eligible=name in tried and not users, baseline=name in baselines)
        for name in ours
        if name in tried or name in baselines
    ]
    if columns.against is not None:
        rival = Candidate(
            "against",
            eligible=False,
            baseline=True,
            predictions=columns.against,
            certificate_only=True,
        )
        users = [*users, rival]
    return [*candidates, *users]


def _known(wanted: Sequence[str], available: Sequence[str], labels: int) -> list[str]:
    names = [name.strip().casefold().replace("-", "_") for name in wanted]
    names = ["guess" if name == "guess_median" else name for name in names]
    for name in names:
        if name in OURS and OURS[name].needs_labels and not labels:
            raise InputError(f"learners: {name} needs labels. Leave it out, or raise --labels.")
        if name == "last_label" and name not in available:
            raise InputError("learners: last_label needs rows in order. Add --order COL.")
        if name not in available:
            raise InputError(
                f"learners: this run has no learner {name!r}. {suggest(name, available)}"
            )
    return names


def _users(columns: TableColumns, rule: SplitRule, labels: int, model: object) -> list[Candidate]:
    """The forms of the user's model: as it is, and with a correction from each task's labels."""
    forms = ["", "_corrected"] if labels else [""]
    if model is None and columns.predictions is None:
        return []
    if model is None:
        # Outside a holdout, predictions are needed only to tune the correction.
        certificate_only = bool(rule.holdout) and not labels
        return [
            Candidate(
                f"predictions{form}",
                predictions=columns.predictions,
                certificate_only=certificate_only,
            )
            for form in forms
        ]
    if columns.predictions is not None:
        raise InputError(
            "Give `model` or `predictions`, not both. `against` compares with a column."
        )
    own = _as_learner(model)
    if not is_estimator(model):
        return [Candidate("own_learner", own=own)]
    return [Candidate(f"estimator{form}", own=own) for form in forms]


def _as_learner(model: object) -> Callable[[Target], Learner]:
    if not isinstance(model, type) and is_estimator(model):
        return partial(_estimator_learner, model)
    if not isinstance(model, type) and isinstance(model, Learner):
        return lambda target: OwnLearner(model)
    raise InputError(
        "model must be a scikit-learn estimator, such as Ridge(), or an object with the "
        f"method of transferbounds.Learner, not {model!r:.80}."
    )


def _estimator_learner(estimator: object, target: Target) -> Learner:
    check_estimator(estimator, target)
    return EstimatorLearner(estimator, target)
