"""The options of `certify`, `predict` and `plan`. A field's description says what it must be."""

from collections.abc import Iterable, Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from transferbounds.core.errors import InputError, suggest
from transferbounds.data import limits
from transferbounds.data.target import TargetType
from transferbounds.evaluation.losses import LossName
from transferbounds.learners.protocols import Learner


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


class CertifyOptions(Options):
    task: Names
    target: Name
    labels: Whole = whole(0, limits.LABELS)
    out: Path | None = Field(description="the path of a folder")
    features: Names | None
    ignore: Names
    categorical: Names
    text: Names
    image: Names
    encoder: Names
    missing: Names
    target_type: TargetType
    target_range: tuple[RealNumber, RealNumber] | None = Field(
        description="two numbers, low and high"
    )
    loss: LossName | None
    bound: Literal["gaffke", "betting"]
    predictions: Name | None
    against: Name | None
    holdout: Any
    order: Name | None
    model: Any
    worst: Whole = whole(0, 1000)
    delta: Chance = Field(description=CHANCE)
    seed: Whole = whole(0, 2**32 - 1)
    cores: Whole | None = whole(1, 4096)
    progress: Annotated[bool, BeforeValidator(bool)]

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.target_range and self.target_range[0] >= self.target_range[1]:
            raise ValueError(f"The high end of the range must lie above {self.target_range[0]:g}.")
        if self.encoder and not (self.text or self.image):
            raise ValueError(
                "An encoder reads texts or images, but no column of those is named. Add --text "
                "COLS or --image COLS."
            )
        if self.model is not None and self.predictions is not None:
            raise ValueError(
                "Give `model` or `predictions`, not both. `against` compares with a column."
            )
        usable = self.is_estimator or isinstance(self.model, Learner | None)
        if isinstance(self.model, type) or not usable:
            raise ValueError(
                "model must be a scikit-learn estimator, such as Ridge(), or an object with the "
                f"method of transferbounds.Learner, not {self.model!r:.80}."
            )
        if not isinstance(self.holdout, Iterable | PathLike | None):
            raise ValueError(f"holdout must list tasks or name a file, not {self.holdout!r:.80}.")
        return self

    @property
    def is_estimator(self) -> bool:
        return all(hasattr(self.model, name) for name in ("fit", "predict", "get_params"))


class PredictOptions(Options):
    coverage: Chance | None = Field(description=f"{CHANCE}, such as 0.9")
