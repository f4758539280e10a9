"""Reads YAML, and words what is wrong in it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from transferbounds.core.errors import InputError, suggest

M = TypeVar("M", bound=BaseModel)


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise InputError(f"line {line}: the key {key.value!r} appears twice. Keep one.")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


# YAML 1.1 reads 1e-3 as text, and a date as an object that no setting takes.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), "-+.0123456789"
)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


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
    try:
        document = yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        line = f" at line {mark.line + 1}" if mark else ""
        raise InputError(
            f"broken YAML{line}: {error.problem}. Check the brackets, quotes and indentation there."
        ) from None
    except yaml.YAMLError:
        raise InputError("this is not UTF-8 text. Save the file as UTF-8.") from None
    if not isinstance(document, dict | None):
        raise InputError("expected lines of the form `key: value`.")
    return document or {}


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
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
    words = [part for part in place if isinstance(part, str) and "[" not in part]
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
    raise KeyProblem(".".join(filter(None, [key, *words])), problem)
