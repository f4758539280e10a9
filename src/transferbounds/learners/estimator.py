"""A user's scikit-learn estimator. It is never pickled, so only this process can apply it."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data.target import Target
from transferbounds.features.given import CERTAIN
from transferbounds.learners.corrected import Corrected, Unadapted
from transferbounds.learners.problem import TuningProblem, users_own
from transferbounds.learners.protocols import Learner
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Tasks

_ALIVE: "WeakValueDictionary[int, FittedEstimator]" = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class FittedEstimator(Unadapted):
    """Its stored form is only a number, by which it is found while something holds it."""

    estimator: Any
    outcome: Target
    number: int = field(default_factory=lambda: secrets.randbits(52))

    def embed(self, x: np.ndarray) -> np.ndarray:
        outcome, classes = self.outcome, _spelled(self.outcome)
        if not len(x):
            return np.zeros((0, likelihood.outputs(len(classes))))
        if not len(classes):
            return np.reshape((self.estimator.predict(x) - outcome.centre) / outcome.scale, (-1, 1))
        if len(classes) == 2 and _has_margins_only(self.estimator):
            sign = 1 if self.estimator.classes_[1] == classes[1] else -1
            return np.reshape(sign * self.estimator.decision_function(x), (-1, 1))
        if hasattr(self.estimator, "predict_proba"):
            chances = np.zeros((len(x), len(classes)))
            chances[:, classes.get_indexer(self.estimator.classes_)] = self.estimator.predict_proba(
                x
            )
        else:
            chances = np.eye(len(classes))[classes.get_indexer(self.estimator.predict(x))]
        scores = np.log(np.maximum(chances, np.exp(-CERTAIN)))
        return scores if len(classes) > 2 else scores[:, 1:] - scores[:, :1]

    def arrays(self) -> dict[str, np.ndarray]:
        _ALIVE[self.number] = self
        return {"number": np.array(self.number)}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        if not isinstance(found := _ALIVE.get(int(arrays["number"])), cls):
            raise InputError(NOT_STORED)
        return found


NOT_STORED = (
    "This run certified a scikit-learn estimator, which is never pickled, so its folder does not "
    "hold the model. Pass the certificate that `certify` returned, or call `certify` again."
)


class CorrectedEstimator(Corrected):
    base_type = FittedEstimator


def _has_margins_only(estimator: Any) -> bool:
    return hasattr(estimator, "decision_function") and not hasattr(estimator, "predict_proba")


def _spelled(outcome: Target) -> pd.Index:
    """The classes as the user knows them, so that `class_weight` and the like apply."""
    names = outcome.classes
    if names == ["false", "true"]:
        return pd.Index([False, True])
    whole = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names)
    return pd.Index([*map(int, names)] if whole else names, dtype=int if whole else object)


def check_estimator(estimator: Any, outcome: Target) -> None:
    from sklearn.base import is_classifier, is_regressor

    if (is_regressor if outcome.classes else is_classifier)(estimator):
        read, other = ("classes", "number") if outcome.classes else ("a number", "classes")
        raise InputError(
            f"{outcome.name!r} was read as {read}, which {type(estimator).__name__} does not "
            f"predict. Give another estimator, or target_type={other!r}."
        )


@dataclass
class EstimatorLearner:
    """Fits clones to the encoded features and the target in its own units, and keeps them alive."""

    estimator: Any
    outcome: Target
    fits: list[FittedEstimator] = field(default_factory=list)

    def fit(self, tasks: Tasks, rng: np.random.Generator) -> FittedEstimator:
        from sklearn.base import clone
        from sklearn.dummy import DummyClassifier

        estimator, outcome = clone(self.estimator), self.outcome
        settings = estimator.get_params()
        unseeded = (
            key for key in settings if key.endswith("random_state") and settings[key] is None
        )
        estimator.set_params(**{key: int(rng.integers(2**31)) for key in unseeded})
        known = likelihood.targets(tasks.y, tasks.classes)[1]
        y = tasks.y[known]
        if tasks.classes:
            y = _spelled(outcome).to_numpy()[(y > 0 if tasks.classes == 2 else y).astype(int)]
            # A part of a few tasks may lack a rare class, which most classifiers refuse.
            estimator = estimator if len(np.unique(y)) > 1 else DummyClassifier()
        else:
            # Standardising can leave a count of 0 just below it, which a Poisson model refuses.
            y = outcome.decode(y)
            y[np.abs(y) < 1e-9 * outcome.scale] = 0
        try:
            estimator.fit(tasks.pool[tasks.rows[known]], y)
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(
                f"{type(estimator).__name__} could not be fitted: {error} It is given the encoded "
                "features, as an array of numbers. If it needs the table's own columns, predict "
                "with it yourself and name that column in `predictions`."
            ) from error
        self.fits.append(fitted := FittedEstimator(estimator, outcome))
        return fitted


def corrected(problem: TuningProblem) -> Learner:
    return CorrectedEstimator.tune(problem, users_own(problem), calibrate=True)
