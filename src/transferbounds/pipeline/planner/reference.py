"""Writes the config reference from the specs. `make docs` runs it."""

import ast
import inspect
import json
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from transferbounds.core.specs import BoundsSpec, FactorySpec, SourceSpec, TargetSpec
from transferbounds.pipeline.figures.specs.checks import CheckSpec
from transferbounds.pipeline.figures.specs.figures import PanelSpec
from transferbounds.pipeline.figures.specs.numbers import NamedNumber
from transferbounds.pipeline.figures.specs.selection import Selection
from transferbounds.pipeline.planner.documents import models_in
from transferbounds.pipeline.planner.kinds import all_kinds
from transferbounds.pipeline.planner.presentation import ClaimLayout, FigureLayout, FindingLayout
from transferbounds.pipeline.planner.settings import Limits, RunSettings
from transferbounds.pipeline.planner.studies import StudyFile

MARK = "<!-- `make docs` writes everything below from the specs. -->\n"
_STAGES = (FactorySpec, SourceSpec, TargetSpec, BoundsSpec, PanelSpec, CheckSpec)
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
    owners = (base for base in model.__mro__ if name in vars(base).get("__annotations__", {}))
    return next((_docstrings(base)[name] for base in owners if name in _docstrings(base)), "")


def _takes(schema: dict[str, Any]) -> str:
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
    return "" if value in (None, "", [], {}) else f"`{json.dumps(value).replace(chr(34), '')}`"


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


def _table(model: type[BaseModel], skipped: Iterable[type[BaseModel]] = ()) -> Iterator[str]:
    if rows := settings_of(model, skipped):
        lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
        yield "\n".join(["| Key | Takes | Default | Meaning |", "|---|---|---|---|", *lines])


def notes(model: type[BaseModel]) -> Iterator[str]:
    """How a kind fits with those of other stages."""
    words = {word: getattr(model, word, ()) for word in ("needs", "gives")}
    if any(words.values()):
        yield " ".join(f"{k.capitalize()}: {', '.join(v)}." for k, v in words.items() if v)
    for word, quantities in getattr(model, "needed_quantities", {}).items():
        yield f"Of a target that gives {word}, it reads: `{'`, `'.join(quantities)}`."
    if columns := getattr(model, "extra_columns", ()):
        yield f"Its further columns: `{'`, `'.join(columns)}`."


def _entry(title: str, model: type[BaseModel], *skipped: type[BaseModel]) -> Iterator[str]:
    yield title
    if model.__doc__:
        yield inspect.cleandoc(model.__doc__)
    yield from notes(model)
    if issubclass(model, Selection) and Selection in skipped:
        yield "It takes the keys of a [Selection](#selection)."
    yield from _table(model, skipped)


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
    kinds = (kind for stage in all_kinds().values() for _, kind in sorted(stage.items()))
    return [kind for kind in kinds if kind.__module__.startswith("transferbounds.")]


def _kinds() -> Iterator[str]:
    for base in _STAGES:
        kinds = [kind for kind in own_kinds() if kind.stage == base.stage]
        yield f"## Stage `{base.stage}`"
        yield "Kinds: " + ", ".join(f"[{k.kind}](#{k.stage}-{k.kind})" for k in kinds) + "."
        if base.model_fields:
            yield "All of them take:"
            yield from _table(base)
        for kind in kinds:
            yield from _entry(f"### {kind.stage} `{kind.kind}`", kind, base, Selection)
    yield "## Groups of settings"
    for model in nested(own_kinds()):
        yield from _entry(f"### {model.__name__}", model, *{Selection} - {model})


def _config() -> Iterator[str]:
    yield from _entry("## Settings of a run", RunSettings)
    yield from _entry("### Limits", Limits)
    yield from _entry("## A study", StudyFile)
    yield from _entry("### Its figure", FigureLayout)
    yield from _entry("### Its claims", ClaimLayout)
    for block in _entry("### Its numbers", NamedNumber, Selection):
        yield block.replace("(#selection)", "(../docs/kinds.md#selection)")
    yield from _entry("### Its finding", FindingLayout)


def rewritten(path: Path, blocks: Iterable[str]) -> str:
    """The page as it should be: what stands above the mark, and then the generated part."""
    return path.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + "\n\n".join(blocks) + "\n"


def pages(root: Path) -> dict[Path, str]:
    parts = {root / "config/README.md": _config(), root / "docs/kinds.md": _kinds()}
    return {path: rewritten(path, blocks) for path, blocks in parts.items()}


if __name__ == "__main__":
    for page, text in pages(Path()).items():
        page.write_text(text, "utf-8")
