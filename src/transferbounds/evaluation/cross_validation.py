"""What cross-validation over all tasks says of the chosen learner. It is no guarantee."""

from dataclasses import replace

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.progress import track
from transferbounds.evaluation.differences import margin
from transferbounds.evaluation.evaluate import evaluate
from transferbounds.evaluation.evaluate_input import EvaluatedInput
from transferbounds.evaluation.table_split import split_table

FOLDS = 3


def cross_validate(evaluated: EvaluatedInput, cores: int | None) -> dict[str, float] | None:
    """The mean loss with a 95% t interval, the tasks scored, and the tasks of one fit.

    It is None if some fold's training tasks cannot be used, say because they hold one class.
    """
    rule, chosen = evaluated.checked.rule, evaluated.chosen
    # Outside a holdout, a user's predictions are of tasks that their model may have seen.
    if rule.rule == "none" or (rule.holdout and chosen.predictions is not None):
        losses, trained_on = evaluated.evaluation.test_losses[chosen.name].mean, 0
    else:
        try:
            folds = [
                _fold(evaluated, fold, cores) for fold in track(range(FOLDS), "Cross-validating")
            ]
        except InputError:
            return None
        losses = np.concatenate([fold_losses for fold_losses, _ in folds])
        trained_on = round(float(np.mean([count for _, count in folds])))
    if len(losses) < 2:
        return None
    mean, half = float(losses.mean()), margin(losses)
    interval = {"estimate": mean, "low": max(0.0, mean - half), "high": mean + half}
    return interval | {"tasks": len(losses), "trained_on": trained_on}


def _fold(evaluated: EvaluatedInput, fold: int, cores: int | None) -> tuple[np.ndarray, int]:
    """The loss on each task of one fold, and the number of other tasks, which train."""
    checked, settings = evaluated.checked, evaluated.checked.settings
    # Every fold must read the target as the certified run did.
    target_type = "classes" if evaluated.split.target.classes else "number"
    columns = replace(checked.columns, target_type=target_type)  # type: ignore[arg-type]
    rule = replace(checked.rule, holdout=(), fold=(fold, FOLDS))
    split = split_table(checked.frame, columns, rule, evaluated.embedded.values)
    loss = evaluated.loss.for_target(evaluated.loss.name, split.target)
    learners = [evaluated.chosen]
    found = evaluate(
        learners, split, labels=settings.labels, loss=loss, seed=settings.seed, cores=cores
    )
    return found.test_losses[found.learner].mean, len(split.source)
