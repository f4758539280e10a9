"""Reads a YAML document, and explains what is wrong in it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from transferbounds.core.errors import InputError, suggest
from transferbounds.pipeline.planner.yaml_text import parse_yaml

MOST_BYTES = 2_000_000
M = TypeVar("M", bound=BaseModel)


class KeyProblem(InputError):
    """A fault at one key of a document."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")
        self.key, self.problem = key, problem


@contextmanager
def inside(place: object) -> Iterator[None]:
    """Puts the name of a file or a case before the errors of a block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        what = "a folder" if path.is_dir() else "no file, but perhaps a broken link"
        raise InputError(f"this is {what}. Put a YAML file in its place, or rename it.")
    try:
        with path.open("rb") as file:
            text = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}.") from None
    if len(text) > MOST_BYTES:
        raise InputError(f"it passes the limit of {MOST_BYTES:,} bytes. Put data in a data file.")
    document = parse_yaml(text)
    if not isinstance(document, dict | None):
        raise InputError("expected lines of the form `key: value`.")
    return document or {}


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The pydantic models that an annotation names, at any depth."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)


def _keys_at(model: type[BaseModel], place: tuple[int | str, ...]) -> list[str]:
    for part in place:
        if part in model.model_fields:
            model = next(models_in(model.model_fields[str(part)].annotation), model)
    return list(model.model_fields)


def validate(model: type[M], values: object, key: str = "") -> M:
    """`values` as a `model`, or a KeyProblem at the first fault below `key`."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A mistyped key is also a missing one, and the first has the better message.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    place = fault["loc"]
    keys = [part for part in place if isinstance(part, str) and "[" not in part]
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if fault["type"] == "extra_forbidden":
        problem = f"unknown key. {suggest(place[-1], _keys_at(model, place[:-1]))}"
    elif fault["type"] == "missing":
        problem = "this key is required. Add it."
    elif fault["type"] in ("model_type", "dict_type"):
        problem = f"got {fault['input']!r:.60}. Write `key: value` pairs here."
    elif isinstance(fault["input"], Mapping) and fault["type"] == "value_error":
        problem = f"{message}."
    else:
        wanted = message.replace("Input should be", "It must be").replace("valid tuple", "list")
        wanted = re.sub(r", unable to parse .*| after validation.*", "", wanted)
        problem = f"got {fault['input']!r:.60}. {wanted}."
    raise KeyProblem(".".join(filter(None, [key, *keys])), problem)
