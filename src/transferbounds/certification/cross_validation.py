"""What cross-validation over all tasks says of the chosen learner. It is no guarantee."""

from typing import Any

import numpy as np

from transferbounds.certification.folder import CROSS_VALIDATION, Folder
from transferbounds.certification.intake import Intake
from transferbounds.certification.results import measure_aside
from transferbounds.certification.study import curve_figure
from transferbounds.core.errors import InputError
from transferbounds.evaluation.choice import margin
from transferbounds.evaluation.losses import QUANTITY, loss_unit
from transferbounds.evaluation.scoring import TaskLosses

FOLDS = 3


def cross_validate(
    folder: Folder, intake: Intake, study: dict[str, Any], chosen: str, certified: TaskLosses
) -> dict[str, float] | None:
    """None if some fold's training tasks cannot be used, say because they hold one class."""
    outcome, o = intake.data.outcome, intake.options
    tasks, losses, trained = sum(map(len, intake.data.ids.values())), certified.mean, 0
    # Outside a holdout, a user's predictions are of tasks that their model may have seen.
    if intake.trains and not (intake.split.holdout and intake.column_of(chosen)):
        fixed = {"target_type": "classes"}
        factory = study["factory"] | {"tasks": tasks, "holdout": []}
        factory |= fixed if outcome.classes else {"target_range": [outcome.low, outcome.high]}
        folds = {key: value for key, value in study.items() if key != "bounds"} | {
            "factory": factory,
            "target": study["target"] | {"curve": False, "tasks": {"validation": 0}},
            "cases": {
                f"fold {i}": study["cases"][chosen] | {"factory.fold": [i, FOLDS]}
                for i in range(FOLDS)
            },
            "figure": curve_figure(0),
        }
        try:
            results = measure_aside(folder, CROSS_VALIDATION, folds, o.cores, o.progress)
        except InputError:
            return None
        scored = [results.losses(case, QUANTITY[intake.loss]).mean for case in results.cases]
        losses, trained = np.concatenate(scored), tasks - round(intake.scorable_tasks / FOLDS)
    if len(losses) < 2:
        return None
    losses = losses * loss_unit(intake.loss, outcome.high - outcome.low)
    mean, half = float(losses.mean()), margin(losses)
    interval = {"estimate": mean, "low": max(0.0, mean - half), "high": mean + half}
    return interval | {"tasks": len(losses), "trained_on": trained}
