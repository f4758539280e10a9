"""The options of `certify`, `predict` and `plan`. A field's description says what it must be."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from transferbounds.core.errors import InputError, suggest


def _real(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ValueError("not a number")
    return int(value) if float(value).is_integer() else float(value)  # type: ignore[call-overload]


def _names(value: Any) -> list[str]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(each) for each in (value if several else [value])]


RealNumber = Annotated[float, BeforeValidator(_real), Field(ge=-1e30, le=1e30)]
Whole = Annotated[int, BeforeValidator(_real)]
Name = Annotated[str, BeforeValidator(str)]
Names = Annotated[list[str], BeforeValidator(_names)]
Chance = Annotated[RealNumber, Field(gt=0, lt=1)]
CHANCE = "a number above 0 and below 1"


def whole(low: int, high: int) -> Any:
    return Field(ge=low, le=high, description=f"a whole number from {low} to {high:,}")


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def read(cls, arguments: Mapping[str, Any]) -> Self:
        """From a function's arguments, of which those that are no options are ignored."""
        try:
            return cls.model_validate(dict(arguments))
        except ValidationError as error:
            fault = error.errors()[0]
        if not fault["loc"]:
            raise InputError(str(fault["ctx"]["error"]))
        name = str(fault["loc"][0])
        field, value = cls.model_fields[name], arguments[name]
        if fault["type"] == "literal_error":
            raise InputError(
                f"{name} cannot be {value!r}. {suggest(value, _choices(field.annotation))}"
            )
        raise InputError(f"{name} must be {field.description}, not {value!r:.80}.")


def _choices(annotation: Any) -> list[str]:
    if isinstance(annotation, str):
        return [annotation]
    return [choice for each in get_args(annotation) for choice in _choices(each)]
