"""Every learner of `certify`, by name. Of equally good ones, the first is chosen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from transferbounds.learners import baselines, estimator, predictions
from transferbounds.learners.boosted_trees import CorrectedTrees, boosted_trees
from transferbounds.learners.last_label import LastLabel, last_label
from transferbounds.learners.numbers.model import NumberModel
from transferbounds.learners.own import OwnFitted
from transferbounds.learners.problem import TuningProblem, users_own
from transferbounds.learners.protocols import Fitted, Learner
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.self_taught import self_taught
from transferbounds.learners.shared_features import UNITS, shared_features
from transferbounds.learners.weighted_source import weighted_source


@dataclass(frozen=True)
class CatalogueEntry:
    description: str
    """It completes the sentence "The model is ..."."""
    tune: Callable[[TuningProblem], Learner]
    model: type[Fitted] = RidgeModel
    """What restores its stored arrays."""
    as_given: bool = False
    """Whether its answers stand as they are, and are not rebalanced between the classes."""
    scaled: bool = True
    """Whether it sees a numeric target on the scale that was chosen for the run."""
    uses_labels: bool = True
    needs_labels: bool = False
    """Whether it has nothing to say with no labels, or then only repeats `pooled`."""
    silent_without_labels: bool = False
    """Whether it gives every row of a task with no labels the same answer."""
    tried_after: str | None = None
    """For a learner that shares no mean between tasks, a close relative that is usually better.

    In a long list it is tried only if that relative leads, and the tasks disagree.
    """


OURS = {
    "guess": CatalogueEntry(
        "one fixed answer for every row", baselines.guess, scaled=False, uses_labels=False
    ),
    "guess_median": CatalogueEntry(
        "one fixed answer for every row", baselines.guess_median, scaled=False, uses_labels=False
    ),
    "last_label": CatalogueEntry(
        "each task's last label, repeated for all its later rows",
        last_label,
        LastLabel,
        scaled=False,
        needs_labels=True,
        silent_without_labels=True,
    ),
    "target_only": CatalogueEntry(
        "a linear model fitted to each task's own labels alone",
        baselines.target_only,
        needs_labels=True,
        silent_without_labels=True,
    ),
    "pooled": CatalogueEntry(
        "a single linear model for all tasks", baselines.pooled, uses_labels=False
    ),
    "pooled_intercept": CatalogueEntry(
        "a linear model with shared slopes and an intercept for each task",
        baselines.pooled_intercept,
        needs_labels=True,
    ),
    "gaussian_prior": CatalogueEntry(
        "a linear model for each task, drawn towards what the training tasks have in common",
        partial(shared_features, units=0, marginal=True),
    ),
    "weighted_source": CatalogueEntry(
        "a linear model fitted to each task's labels and, with less weight, to the training rows",
        weighted_source,
        needs_labels=True,
    ),
    "self_taught": CatalogueEntry(
        "a linear model for each task, on features that were learned without labels",
        self_taught,
        needs_labels=True,
        silent_without_labels=True,
        tried_after="target_only",
    ),
    "dictionary": CatalogueEntry(
        "a mix, fitted to each task, of a few linear models that were learned in training",
        partial(shared_features, units=0, marginal=False),
        needs_labels=True,
        silent_without_labels=True,
        tried_after="gaussian_prior",
    ),
    "joint_erm": CatalogueEntry(
        "a small shared neural network whose last layer is fitted anew to each task",
        partial(shared_features, units=UNITS, marginal=False),
        needs_labels=True,
        silent_without_labels=True,
        tried_after="shared_network",
    ),
    "shared_network": CatalogueEntry(
        "a small shared neural network whose last layer is adjusted to each task",
        partial(shared_features, units=UNITS, marginal=True),
    ),
    "boosted_trees": CatalogueEntry(
        "a set of boosted trees with a correction for each task", boosted_trees, CorrectedTrees
    ),
}
USERS = {
    "predictions": CatalogueEntry(
        "your predictions, as they are",
        predictions.as_given,
        predictions.Predictions,
        as_given=True,
        scaled=False,
    ),
    "predictions_corrected": CatalogueEntry(
        "your predictions, with a correction for each task",
        predictions.corrected,
        predictions.CorrectedPredictions,
        scaled=False,
    ),
    "against": CatalogueEntry(
        "the other model's predictions",
        predictions.as_given,
        predictions.Predictions,
        as_given=True,
        scaled=False,
    ),
    "estimator": CatalogueEntry(
        "your estimator, as it is",
        users_own,
        estimator.FittedEstimator,
        as_given=True,
        scaled=False,
    ),
    "estimator_corrected": CatalogueEntry(
        "your estimator, with a correction for each task",
        estimator.corrected,
        estimator.CorrectedEstimator,
        scaled=False,
    ),
    "own_learner": CatalogueEntry(
        "your learner", users_own, OwnFitted, as_given=True, scaled=False
    ),
}
LEARNERS = OURS | USERS


def restore_model(name: str, arrays: Mapping[str, np.ndarray]) -> Fitted:
    """The model that the learner of this name fitted, from its `arrays()`."""
    of_base = {key: each for key, each in arrays.items() if not key.startswith("numbers.")}
    base = LEARNERS[name].model.restore(of_base)
    return NumberModel.around(base, arrays) if len(of_base) < len(arrays) else base
