"""Describes kinds and their settings in words, for `transferbounds kinds` and the manual."""

import ast
import inspect
import json
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from transferbounds.pipeline.planner.documents import models_in
from transferbounds.pipeline.planner.kinds import all_kinds

_LIMITS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_LIMITS |= {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
_TYPES = {"string": "text", "object": "mapping", "boolean": "true or false"}


@cache
def _docstrings(model: type) -> dict[str, str]:
    if str(getattr(model, "run", "")).rpartition(":")[0].endswith(".py"):
        # A plugin's kind is made from a function, and has no class statement to read.
        return {}
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(model))).body
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(str(text.value.value).split())
        for field, text in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign)
        and isinstance(text, ast.Expr)
        and isinstance(text.value, ast.Constant)
    }


def meaning(model: type, name: str) -> str:
    """The docstring under a field, in the class or in one of its bases."""
    owners = (base for base in model.__mro__ if name in vars(base).get("__annotations__", {}))
    return next((_docstrings(base)[name] for base in owners if name in _docstrings(base)), "")


def _takes(schema: dict[str, Any]) -> str:
    """The values that a JSON schema allows, in words."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(_takes(option) for option in options if option.get("type") != "null")
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{value}`" for value in schema.get("enum") or [schema["const"]])
    if "prefixItems" in schema:
        return f"[{', '.join(map(_takes, schema['prefixItems']))}]"
    if schema.get("type") == "array":
        return f"list of {_takes(schema.get('items', {}))}"
    limits = " and ".join(
        f"{sign} {schema[key]:g}" for key, sign in _LIMITS.items() if key in schema
    )
    word = "file" if schema.get("format") == "path" else schema.get("type", "anything")
    return f"{_TYPES.get(word, word)} {limits}".strip()


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_defaults=True)
    value = to_jsonable_python(value)
    if value in (None, "", [], {}):
        return ""
    as_in_yaml = json.dumps(value).replace('"', "")
    return f"`{as_in_yaml}`"


def settings_of(
    model: type[BaseModel], skipped: Iterable[type[BaseModel]] = ()
) -> list[tuple[str, str, str, str]]:
    """The key, values, default and meaning of each field that no model of `skipped` has too."""
    schema = model.model_json_schema()
    fields = schema.get("properties") or schema.get("$defs", {}).get(model.__name__, {}).get(
        "properties"
    )
    return [
        (f"`{name}`", _takes(fields[name]), _default(field), meaning(model, name))
        for name, field in model.model_fields.items()
        if not any(
            issubclass(model, base)
            and name in base.model_fields
            and (_default(base.model_fields[name]), meaning(base, name))
            == (_default(field), meaning(model, name))
            for base in skipped
        )
    ]


def notes(model: type[BaseModel]) -> Iterator[str]:
    """How a kind fits with those of other stages."""
    needs, gives = getattr(model, "needs", ()), getattr(model, "gives", ())
    capabilities = {"Needs": needs, "Gives": gives}
    if needs or gives:
        yield " ".join(
            f"{verb}: {', '.join(names)}." for verb, names in capabilities.items() if names
        )
    for capability, quantities in getattr(model, "needed_quantities", {}).items():
        yield f"Of a target that gives {capability}, it reads: `{'`, `'.join(quantities)}`."
    if getattr(model, "separate_replicates", False):
        yield "Adding a replicate computes only the new one."
    if columns := getattr(model, "extra_columns", ()):
        yield f"Its further columns: `{'`, `'.join(columns)}`."


def nested(models: Iterable[type[BaseModel]]) -> list[type[BaseModel]]:
    """The models that are values of these models' fields, at any depth."""
    found: dict[type[BaseModel], None] = {}
    waiting = list(models)
    while waiting:
        model = waiting.pop()
        model.model_rebuild()
        for field in model.model_fields.values():
            new = [inner for inner in models_in(field.annotation) if inner not in found]
            found |= dict.fromkeys(new)
            waiting += new
    return sorted(found, key=lambda model: model.__name__)


def own_kinds() -> list[Any]:
    """The built-in kinds of all stages."""
    kinds = (kind for stage in all_kinds().values() for _, kind in sorted(stage.items()))
    return [kind for kind in kinds if kind.__module__.startswith("transferbounds.")]
