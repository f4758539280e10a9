"""Every candidate of `certify`, by name. Of equally good ones, the first is chosen."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from transferbounds.learners import baselines, estimator, predictions
from transferbounds.learners.boosted_trees import CorrectedTrees, boosted_trees
from transferbounds.learners.own import OwnFitted
from transferbounds.learners.problem import TuningProblem, users_own
from transferbounds.learners.protocols import Fitted, Learner
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.self_taught import self_taught
from transferbounds.learners.shared_features import UNITS, shared_features
from transferbounds.learners.weighted_source import weighted_source


class CatalogueEntry(NamedTuple):
    description: str
    tune: Callable[[TuningProblem], Learner]
    model: type[Fitted] = RidgeModel
    """What restores its stored arrays."""
    as_given: bool = False
    """Whether its answers stand as they are, and are not rebalanced between the classes."""


OURS = {
    "guess": CatalogueEntry("the same answer for every row", baselines.guess),
    "guess_median": CatalogueEntry(
        "the same answer for every row", partial(baselines.guess, median=True)
    ),
    "target_only": CatalogueEntry(
        "a linear model of the new task's own labels", baselines.target_only
    ),
    "pooled": CatalogueEntry("one linear model for all tasks", baselines.pooled),
    "pooled_intercept": CatalogueEntry(
        "the pooled model with its intercept refitted", baselines.pooled_intercept
    ),
    "gaussian_prior": CatalogueEntry(
        "a learned Gaussian prior over linear models",
        partial(shared_features, units=0, marginal=True),
    ),
    "weighted_source": CatalogueEntry(
        "a weighted sum of source and target risk (Liu, Yang and Tao)", weighted_source
    ),
    "self_taught": CatalogueEntry(
        "a head on sparse codes learned without labels (Liu, Yang and Tao)", self_taught
    ),
    "dictionary": CatalogueEntry(
        "a mix of learned linear models (Liu, Yang and Tao)",
        partial(shared_features, units=0, marginal=False),
    ),
    "joint_erm": CatalogueEntry(
        "a head on a jointly trained network (Galanti, Wolf and Hazan)",
        partial(shared_features, units=UNITS, marginal=False),
    ),
    "shared_network": CatalogueEntry(
        "a shared network with a learned prior over its last layer",
        partial(shared_features, units=UNITS, marginal=True),
    ),
    "boosted_trees": CatalogueEntry(
        "boosted trees with a correction for each task", boosted_trees, CorrectedTrees
    ),
}
USERS = {
    "predictions": CatalogueEntry(
        "your predictions, as they are", predictions.as_given, predictions.Predictions, True
    ),
    "predictions_corrected": CatalogueEntry(
        "your predictions, with a correction for each task",
        predictions.corrected,
        predictions.CorrectedPredictions,
    ),
    "against": CatalogueEntry(
        "the other model's predictions", predictions.as_given, predictions.Predictions, True
    ),
    "estimator": CatalogueEntry(
        "your estimator, as it is", users_own, estimator.FittedEstimator, True
    ),
    "estimator_corrected": CatalogueEntry(
        "your estimator, with a correction for each task",
        estimator.corrected,
        estimator.CorrectedEstimator,
    ),
    "own_learner": CatalogueEntry("your learner", users_own, OwnFitted, True),
}
LEARNERS = OURS | USERS
