"""A user's scikit-learn estimator, as a learner."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.words import listed
from transferbounds.data.target import Target
from transferbounds.features.given import CERTAIN
from transferbounds.features.own_columns import OwnColumns
from transferbounds.learners.corrected import Corrected, Unadapted
from transferbounds.learners.estimator_parts import fit_parameters, fitted_part, group_splitters
from transferbounds.learners.problem import TuningProblem, users_own
from transferbounds.learners.protocols import Learner
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Tasks

Model = TypeVar("Model")

_USE_PREDICTIONS = (
    "To certify a model that is already trained, put its predictions in a column and name that in "
    "`predictions`, with the tasks that it never saw in `holdout`."
)
_PROBE_ROWS = 8


@dataclass(frozen=True, eq=False)
class FittedEstimator(Unadapted):
    """An estimator may hold rows of the table, so it is not stored with the model's arrays.

    `restore` gives an empty one, and `with_estimator` puts the real one in its place.
    """

    estimator: Any = None
    target: Target | None = None
    own_columns: OwnColumns | None = None
    """The table that its rows refer to. Without one it gets the encoded features."""
    seen_classes: list[Any] | None = None
    """The order of its probabilities, if it has no `classes_`."""

    @property
    def gives_probabilities(self) -> bool:
        """False for a classifier that gives only a margin or a class."""
        return hasattr(self.estimator, "predict_proba")

    def embed(self, x: np.ndarray) -> np.ndarray:
        """The scores (rows, outputs), as `Fitted.adapt` defines them."""
        assert self.target is not None, "a restored model is given its estimator before it is used"
        classes = _classes_as_typed(self.target)
        if not len(x):
            return np.zeros((0, likelihood.outputs(len(classes))))
        with _explaining_failure(self.estimator, "predict", self.own_columns):
            inputs = _inputs(x, self.own_columns)
            if len(classes):
                return self._class_scores(inputs, classes)
            values = np.asarray(self.estimator.predict(inputs), float).reshape(len(x), 1)
        return (values - self.target.centre) / self.target.scale

    def _class_scores(self, inputs: Any, classes: pd.Index) -> np.ndarray:
        estimator = self.estimator
        order = getattr(estimator, "classes_", self.seen_classes)
        chances = np.zeros((len(inputs), len(classes)))
        if self.gives_probabilities:
            chances[:, _places(classes, order)] = estimator.predict_proba(inputs)
        elif len(classes) == 2 and hasattr(estimator, "decision_function"):
            sign = 1 if _places(classes, order)[1] == 1 else -1
            return sign * np.reshape(estimator.decision_function(inputs), (len(inputs), 1))
        else:
            chances[np.arange(len(inputs)), _places(classes, estimator.predict(inputs))] = 1
        scores = np.log(np.maximum(chances, np.exp(-CERTAIN)))
        return scores if len(classes) > 2 else scores[:, 1:] - scores[:, :1]

    def arrays(self) -> dict[str, np.ndarray]:
        return {}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls()


class CorrectedEstimator(Corrected):
    base_type = FittedEstimator


def corrected(problem: TuningProblem) -> Learner:
    return CorrectedEstimator.tune(problem, users_own(problem), calibrate=True)


def estimator_in(model: object) -> FittedEstimator | None:
    """The user's estimator, if the model is one or wraps one."""
    if isinstance(model, FittedEstimator):
        return model
    return next(filter(None, map(estimator_in, _fields_of(model).values())), None)


def with_estimator(model: Model, estimator: FittedEstimator) -> Model:
    """The model, with this estimator in place of the one that it is or wraps."""
    if isinstance(model, FittedEstimator):
        return estimator  # type: ignore[return-value]
    changed = {
        name: with_estimator(part, estimator)
        for name, part in _fields_of(model).items()
        if estimator_in(part)
    }
    return replace(model, **changed)  # type: ignore[type-var]


def _fields_of(model: object) -> dict[str, object]:
    if not is_dataclass(model) or isinstance(model, type):
        return {}
    return {each.name: getattr(model, each.name) for each in fields(model)}


def check_estimator(estimator: Any, target: Target) -> None:
    """Refuses an estimator that predicts another kind of target, or may have seen the tasks."""
    from sklearn.base import is_classifier, is_regressor

    name = type(estimator).__name__
    if (part := fitted_part(_clone(estimator))) is not None:
        raise InputError(
            f"A copy of this {name} still has a fitted {type(part).__name__}, which may have seen "
            "the tasks that would test it. Give an estimator whose parts are all unfitted. "
            f"{_USE_PREDICTIONS}"
        )
    is_other_kind = is_regressor if target.classes else is_classifier
    if hasattr(estimator, "__sklearn_tags__") and is_other_kind(estimator):
        read, other = ("classes", "number") if target.classes else ("a number", "classes")
        raise InputError(
            f"{target.name!r} was read as {read}, which {name} does not predict. Give another "
            f"estimator, or target_type={other!r}."
        )


@dataclass(frozen=True)
class EstimatorLearner:
    """Fits clones of the estimator to the target in its own units or classes."""

    estimator: Any
    target: Target
    own_columns: OwnColumns | None = None

    def fit(self, tasks: Tasks, rng: np.random.Generator) -> FittedEstimator:
        from sklearn.dummy import DummyClassifier

        _, known = likelihood.targets(tasks.y, tasks.classes)
        x, y = tasks.pool[tasks.rows[known]], self._decoded(tasks.y[known])
        seen = np.unique(y).tolist() if tasks.classes else None
        # A few tasks may lack a rare class, and most classifiers refuse a single one.
        has_one_class = seen is not None and len(seen) == 1
        estimator = DummyClassifier() if has_one_class else _seeded_clone(self.estimator, rng)
        fitted = FittedEstimator(estimator, self.target, self.own_columns, seen)

        probe = x[np.linspace(0, len(x) - 1, _PROBE_ROWS).astype(int)]
        before = _scores_before_fitting(fitted, probe)
        with _explaining_failure(estimator, "be fitted", self.own_columns):
            _fit_by_tasks(estimator, _inputs(x, self.own_columns), y, tasks.task[known])
        _check_scores(fitted, probe, before)
        return fitted

    def _decoded(self, y: np.ndarray) -> np.ndarray:
        if classes := self.target.classes:
            places = (y > 0 if len(classes) == 2 else y).astype(int)
            return np.asarray(_classes_as_typed(self.target).to_numpy()[places])
        values = self.target.decode(y)
        # Standardising can leave a count of 0 just below it, which a Poisson model refuses.
        return np.where(np.abs(values) < 1e-9 * self.target.scale, 0, values)


def _inputs(x: np.ndarray, own_columns: OwnColumns | None) -> np.ndarray | pd.DataFrame:
    return x if own_columns is None else own_columns.look_up(x)


def _clone(estimator: Any) -> Any:
    """A copy that shares nothing with the user's object, even where `clone` would return that."""
    from sklearn.base import clone

    try:
        return deepcopy(clone(estimator, safe=False))
    except Exception as error:
        raise InputError(
            f"{type(estimator).__name__} could not be cloned: {error} Its __init__ must store its "
            f"arguments as they are, as scikit-learn's estimators do. {_USE_PREDICTIONS}"
        ) from error


def _seeded_clone(estimator: Any, rng: np.random.Generator) -> Any:
    estimator = _clone(estimator)
    if hasattr(estimator, "get_params") and hasattr(estimator, "set_params"):
        settings = estimator.get_params()
        unseeded = [
            key for key, value in settings.items() if key.endswith("random_state") and value is None
        ]
        estimator.set_params(**{key: int(rng.integers(2**31)) for key in unseeded})
    return estimator


def _fit_by_tasks(estimator: Any, inputs: Any, y: np.ndarray, task: np.ndarray) -> None:
    """Fits it, and gives the tasks as groups to any inner search that takes groups."""
    from sklearn import config_context
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

    splitters = group_splitters(estimator)
    for splitter in splitters:
        # Some fits see only a part of the training tasks, and a fold needs at least one.
        if isinstance(splitter, GroupKFold | StratifiedGroupKFold):
            splitter.n_splits = min(splitter.n_splits, max(2, len(np.unique(task))))
    if "groups" in fit_parameters(estimator):
        estimator.fit(inputs, y, groups=task)
    elif splitters:
        with config_context(enable_metadata_routing=True):
            estimator.fit(inputs, y, groups=task)
    else:
        estimator.fit(inputs, y)


def _scores_before_fitting(unfitted: FittedEstimator, probe: np.ndarray) -> np.ndarray | None:
    """None for an estimator that cannot predict yet, as it should be."""
    try:
        return unfitted.embed(probe)
    except InputError:
        return None


def _check_scores(fitted: FittedEstimator, probe: np.ndarray, before: np.ndarray | None) -> None:
    """Refuses an estimator that knew its answers before the fit, or lets rows affect each other."""
    name, together = type(fitted.estimator).__name__, fitted.embed(probe)
    # Without get_params a clone is a plain copy, which keeps whatever was learned.
    is_plain_copy = not hasattr(fitted.estimator, "get_params")
    if before is not None and (is_plain_copy or np.array_equal(before, together)):
        raise InputError(
            f"This {name} predicts before it is fitted, so it may have seen the tasks that would "
            f"test it. Give one that learns only in `fit`. {_USE_PREDICTIONS}"
        )
    in_halves = np.concatenate([fitted.embed(half) for half in np.split(probe, 2)])
    if not np.allclose(together, in_halves, rtol=1e-3, atol=1e-3, equal_nan=True):
        raise InputError(
            f"This {name} gives a row another prediction when other rows come with it, so a "
            "certificate would not describe its later use. Each of its steps must learn in `fit` "
            "alone, and `predict` must draw no random numbers."
        )


@contextmanager
def _explaining_failure(
    estimator: object, action: str, own_columns: OwnColumns | None
) -> Iterator[None]:
    """An estimator runs the user's code, so any error in it is a fault of the input."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        if own_columns is None:
            given = (
                "It is given the encoded features, as an array of numbers. To get the table's own "
                "columns, put it in a Pipeline after a ColumnTransformer."
            )
        else:
            given = (
                f"It is given a DataFrame of the features {listed(own_columns.columns, 20)}, in "
                "that order, with their gaps. A new task may bring categories that training never "
                "saw, so an encoder needs `handle_unknown`."
            )
        cause = str(error).strip().rstrip(".")
        raise InputError(
            f"{type(estimator).__name__} could not {action}: {cause}. {given}"
        ) from error


def _places(classes: pd.Index, given: Any) -> np.ndarray:
    given = np.ravel(given)
    places = classes.get_indexer(given)
    if (places < 0).any():
        raise ValueError(f"{given.tolist()[places.argmin()]!r} is no class of the target")
    return np.asarray(places)


def _classes_as_typed(target: Target) -> pd.Index:
    """The classes as the user knows them, so that `class_weight` and the like apply."""
    names = target.classes
    if names == ["false", "true"]:
        return pd.Index([False, True])
    if all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names):
        return pd.Index([int(name) for name in names], dtype=int)
    return pd.Index(names, dtype=object)
