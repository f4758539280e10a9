"""What a user's estimator is made of, which decides what it is given and whether it is refused."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from inspect import signature
from types import FunctionType, MethodType, ModuleType
from typing import Any

_MOST_DEPTH = 12


def is_estimator(model: object) -> bool:
    """Whether it has scikit-learn's `fit(X, y)` and `predict`, and is no `Learner`."""
    if not (hasattr(model, "fit") and hasattr(model, "predict")):
        return False
    is_learner = hasattr(model, "adapt") or "rng" in fit_parameters(model)
    return hasattr(model, "get_params") or not is_learner


def fit_parameters(estimator: Any) -> list[str]:
    with suppress(TypeError, ValueError):
        return list(signature(estimator.fit).parameters)
    return []


def parts(estimator: object) -> Iterator[Any]:
    """The estimator and all that it holds: steps, settings, and what its functions use."""
    seen, level = {}, [estimator]
    for _ in range(_MOST_DEPTH):
        fresh = {id(each): each for each in level if id(each) not in seen}
        seen.update(fresh)
        yield from fresh.values()
        level = [inner for each in fresh.values() for inner in _held_by(each)]


def _held_by(value: Any) -> list[Any]:
    if isinstance(value, type | ModuleType):
        return []
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, list | tuple | set):
        return list(value)
    if isinstance(value, MethodType):
        return [value.__self__]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, FunctionType):
        return _used_by(value)
    return list(getattr(value, "__dict__", {}).values())


def _used_by(function: FunctionType) -> list[Any]:
    """The estimators that a function names, and the values that it was defined with."""
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    used = [each for each in named if hasattr(each, "fit")]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The cell is empty.
            used.append(cell.cell_contents)
    return [*used, *(function.__defaults__ or ())]


def fitted_part(estimator: object) -> object | None:
    """The first part that has been fitted, if any has."""
    return next(filter(_is_fitted, parts(estimator)), None)


def _is_fitted(part: Any) -> bool:
    if isinstance(part, type | ModuleType) or not hasattr(part, "fit"):
        return False
    # scikit-learn's own steps that learn nothing call themselves fitted from the start.
    if not _is_from_sklearn(part) and "__sklearn_is_fitted__" in vars(type(part)):
        return bool(part.__sklearn_is_fitted__()) and not hasattr(part, "transform")
    learned = [
        value
        for name, value in getattr(part, "__dict__", {}).items()
        if name.endswith("_") and not name.startswith("_")
    ]
    return any(not _is_placeholder(value) for value in learned)


def _is_placeholder(value: object) -> bool:
    return value is None or (isinstance(value, list | dict | int | float) and not value)


def _is_from_sklearn(part: object) -> bool:
    return type(part).__module__.startswith("sklearn.")


def wants_own_columns(estimator: object) -> bool:
    """Whether some part selects or encodes columns, and so was written for the user's table."""
    from sklearn.compose import ColumnTransformer
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

    for part in parts(estimator):
        if isinstance(part, ColumnTransformer | OneHotEncoder | OrdinalEncoder | TargetEncoder):
            return True
        if isinstance(part, Pipeline) and part.steps and _is_custom_step(part.steps[0][1]):
            return True
        if _is_from_sklearn(part) and _names_columns(part):
            return True
    return False


def _is_custom_step(step: Any) -> bool:
    """Whether it runs the user's own code, or that of a library of encoders."""
    from sklearn.pipeline import FeatureUnion
    from sklearn.preprocessing import FunctionTransformer

    if isinstance(step, FeatureUnion):
        return any(_is_custom_step(each) for _, each in step.transformer_list)
    is_foreign = hasattr(step, "transform") and not _is_from_sklearn(step)
    return is_foreign or isinstance(step, FunctionTransformer)


def _names_columns(part: object) -> bool:
    """Whether it is boosted trees that were told about particular columns."""
    categorical = getattr(part, "categorical_features", None)
    lists_categories = categorical is not None and not isinstance(categorical, str)
    return lists_categories or isinstance(getattr(part, "monotonic_cst", None), dict)


def group_splitters(estimator: object) -> list[Any]:
    """The splitters of its inner searches that need groups, such as `GroupKFold`."""
    return [
        part
        for part in parts(estimator)
        if not isinstance(part, type)
        and hasattr(part, "get_n_splits")
        and hasattr(part, "get_metadata_routing")
        and part.get_metadata_routing().consumes("split", ["groups"])
    ]
