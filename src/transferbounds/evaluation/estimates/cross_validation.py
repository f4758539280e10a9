"""What the chosen learner would reach if it could train on certificate tasks too. No guarantee.

The certificate tasks are cut into folds. Each fold is scored by a fit to the training tasks and
the other folds. The learner and its settings stay those that the training tasks chose, so nothing
is tuned again, and no scored task has had a say in its own model.
"""

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.evaluation.differences import margin
from transferbounds.evaluation.parallel import side_by_side
from transferbounds.evaluation.tables.evaluate_input import EvaluatedInput

FOLDS = 3


def cross_validate(evaluated: EvaluatedInput, cores: int | None) -> dict[str, float] | None:
    """The mean loss with a 95% t interval, the tasks scored, and the tasks of one fit.

    It is None if fewer than two tasks can be scored, or a user's model refuses some fold.
    """
    rule, chosen = evaluated.checked.rule, evaluated.chosen
    # Outside a holdout, a user's predictions are of tasks that their model may have seen.
    if rule.rule == "none" or (rule.holdout and chosen.predictions is not None):
        losses, trained_on = evaluated.evaluation.test_losses[chosen.name].mean, 0
    else:
        try:
            losses, trained_on = _over_folds(evaluated, cores)
        except InputError:
            return None
    if len(losses) < 2:
        return None
    mean, half = float(losses.mean()), margin(losses)
    interval = {"estimate": mean, "low": max(0.0, mean - half), "high": mean + half}
    return interval | {"tasks": len(losses), "trained_on": trained_on}


def _over_folds(evaluated: EvaluatedInput, cores: int | None) -> tuple[np.ndarray, int]:
    """The loss on each certificate task, and the mean number of tasks that a fit had."""
    chosen, trainer = evaluated.chosen, evaluated.evaluation.trainer
    assert trainer is not None, "a table's evaluation keeps its trainer"
    labels, seed = trainer.labels, trainer.seed
    folds = np.arange(len(evaluated.split.certificate)) % FOLDS

    def one_fold(fold: int) -> tuple[np.ndarray, int]:
        split = chosen.view_of(evaluated.split.with_more_training(folds != fold))
        fit = trainer.fit(chosen, split.training)
        (losses,) = fit.losses(
            split.certificate, [evaluated.loss], labels=labels, seed=seed, role="folds"
        )
        return losses.mean, len(split.training)

    threads = trainer.cores_for([chosen], cores)
    found = side_by_side(one_fold, np.unique(folds).tolist(), "Cross-validating", threads)
    trained_on = round(float(np.mean([count for _, count in found])))
    return np.concatenate([losses for losses, _ in found]), trained_on
