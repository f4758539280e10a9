"""Checks a public function's arguments against its annotations, so that each is declared once.

A bad value raises `InputError`, worded from the annotation's `description` or its choices.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, wraps
from inspect import signature
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, Literal, ParamSpec, TypeVar, get_args, get_origin

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, TypeAdapter
from pydantic import ValidationError as PydanticError
from pydantic.fields import FieldInfo

from transferbounds.core.errors import InputError, suggest

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")
_UNCHECKED = object()
_LARGEST = 1e30
_CONFIG = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)


def _real(value: Any) -> Any:
    """Refuses True and "3", which pydantic would take for numbers."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and abs(value) <= _LARGEST):
        raise ValueError("not a number of a usable size")
    return int(value) if float(value).is_integer() else float(value)


def _names(value: Any) -> list[str]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(each) for each in (value if several else [value])]


def _ascending(ends: Sequence[float]) -> tuple[float, float]:
    low, high = ends
    if low >= high:
        raise ValueError("not ascending")
    return low, high


def whole(low: int, high: int) -> Any:
    """An inclusive range of integers, for use as `Annotated[Whole, whole(low, high)]`."""
    return Field(ge=low, le=high, description=f"a whole number from {low} to {high:,}")


Number = Annotated[float, BeforeValidator(_real)]
Whole = Annotated[int, BeforeValidator(_real)]
Name = Annotated[str, BeforeValidator(str)]
Names = Annotated[Sequence[str], BeforeValidator(_names)]
"""One name or several. The function gets a list."""
Switch = Annotated[bool, Field(description="True or False")]
Chance = Annotated[Number, Field(gt=0, lt=1, description="a number above 0 and below 1")]
Range = Annotated[
    tuple[Number, Number],
    AfterValidator(_ascending),
    Field(description="two numbers, with the high end above the low end"),
]
Seed = Annotated[Whole, whole(0, 2**32 - 1)]
Cores = Annotated[Whole, whole(1, 4096)]
OutFolder = Annotated[Path | str, Field(description="the path of a folder")]
Unchecked = Annotated[T, _UNCHECKED]
"""`Unchecked[T]` is for a value that the function checks itself, such as a table."""


def validated(function: Callable[P, R]) -> Callable[P, R]:
    """The function, with each argument converted as its annotation says, or refused."""
    parameters = signature(function)

    @cache
    def adapter(name: str) -> TypeAdapter[Any]:
        annotation = parameters.parameters[name].annotation
        is_unchecked = any(part is _UNCHECKED for part in _parts(annotation))
        return TypeAdapter(Any if is_unchecked else annotation, config=_CONFIG)

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        given = parameters.bind(*args, **kwargs)
        for name, value in given.arguments.items():
            try:
                given.arguments[name] = adapter(name).validate_python(value)
            except PydanticError:
                raise _refusal(name, value, parameters.parameters[name].annotation) from None
        return function(*given.args, **given.kwargs)

    return call


def _refusal(name: str, value: object, annotation: Any) -> InputError:
    parts = _parts(annotation)
    choices = [choice for part in parts if get_origin(part) is Literal for choice in get_args(part)]
    if choices:
        return InputError(f"{name} cannot be {value!r:.80}. {suggest(value, choices)}")
    rules = [part.description for part in parts if isinstance(part, FieldInfo) and part.description]
    if not rules:
        return InputError(f"{name} cannot be {value!r:.80}. Its documentation says what it takes.")
    return InputError(f"{name} must be {rules[-1]}, not {value!r:.80}.")


def _parts(annotation: Any) -> list[Any]:
    """The annotation and all that is nested in it, in the order in which they are written."""
    return [annotation, *(part for inner in get_args(annotation) for part in _parts(inner))]
