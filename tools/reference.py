"""Writes the reference of commands, functions, formulas, kinds and settings from the code.

Run it as `python -m tools.reference`.
"""

import inspect
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

import transferbounds
from tools.generated import rewritten, table
from transferbounds.cli.main import COMMANDS, build_app
from transferbounds.core.specs import BoundsSpec, FactorySpec, SourceSpec, TargetSpec
from transferbounds.pipeline.figures.specs.checks import CheckSpec
from transferbounds.pipeline.figures.specs.figures import PanelSpec
from transferbounds.pipeline.figures.specs.selection import NamedNumber, Selection
from transferbounds.pipeline.planner.capabilities import CAPABILITIES, promise_lines
from transferbounds.pipeline.planner.describe import meaning, nested, notes, own_kinds, settings_of
from transferbounds.pipeline.planner.presentation import ClaimLayout, FigureLayout, FindingLayout
from transferbounds.pipeline.planner.settings import Limits, RunSettings
from transferbounds.pipeline.planner.studies import StudyFile
from transferbounds.theory.catalogue import FORMULAS
from transferbounds.theory.inputs import INPUTS

_STAGES = (FactorySpec, SourceSpec, TargetSpec, BoundsSpec, PanelSpec, CheckSpec)
# The methods of the public classes that are meant for users.
_METHODS = ("fit", "adapt", "arrays", "restore", "predict", "certify_task", "load", "to_json")


def _argument_rows(name: str) -> Iterator[tuple[str, str]]:
    for argument in build_app(name)[name].assemble_argument_collection(parse_docstring=True):
        field, help_text = argument.field_info, argument.parameter.help or ""
        shown = argument.name if field.kind is field.KEYWORD_ONLY else field.name.upper()
        if choices := argument.get_choices():
            shown += " " + "|".join(choices)
        if argument.required and field.kind is field.KEYWORD_ONLY:
            help_text += " Required."
        elif field.default not in (None, (), "", False, field.empty):
            help_text += f" Default: `{field.default}`."
        yield f"`{shown}`", help_text


def _commands() -> Iterator[str]:
    for name, command in COMMANDS.items():
        yield f"## transferbounds {name}"
        yield command.summary
        if rows := list(_argument_rows(name)):
            yield table("Argument", "Meaning", rows=rows)


def _call(function: Any) -> str:
    """A function's parameters with their defaults."""
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    call = f"{function.__name__}{inspect.Signature(bare)}"
    return f"```text\n{textwrap.fill(call, 80, subsequent_indent='    ')}\n```"


def _docstring(function: Any) -> list[str]:
    return [f"```text\n{inspect.getdoc(function)}\n```"] if function.__doc__ else []


def _fields(cls: type) -> list[str]:
    """Those with a docstring. A class may describe the others in its own."""
    names = [each.name for each in fields(cls) if each.repr] if is_dataclass(cls) else []
    return [name for name in names if meaning(cls, name)]


def _methods(cls: type) -> list[str]:
    return [name for name in _METHODS if hasattr(cls, name)]


def _python() -> Iterator[str]:
    """Each entry stands between two comments, where the site has mkdocstrings typeset it."""
    public = [getattr(transferbounds, name) for name in transferbounds.__all__]
    for function in filter(inspect.isfunction, public):
        yield f"## {function.__name__}"
        yield _call(function)
        yield f"<!-- ::: {function.__module__}.{function.__name__} [] -->"
        yield from _docstring(function)
        yield "<!-- end -->"
    for cls in filter(inspect.isclass, public):
        members = ", ".join([*_fields(cls), *_methods(cls)])
        yield f"## Class {cls.__name__}"
        yield f"<!-- ::: {cls.__module__}.{cls.__name__} [{members}] -->"
        yield str(inspect.getdoc(cls))
        if rows := [(f"`{name}`", meaning(cls, name)) for name in _fields(cls)]:
            yield table("Field", "Holds", rows=rows)
        for name in _methods(cls):
            yield _call(getattr(cls, name))
            yield from _docstring(getattr(cls, name))
        yield "<!-- end -->"


def _summary(function: Any) -> str:
    return (function.__doc__ or "").partition("Args:")[0]


def _formulas() -> Iterator[str]:
    rows = [
        (f"`{name}`", variant, ", ".join(inspect.signature(each).parameters), _summary(each))
        for name, known in FORMULAS.items()
        for variant, each in known.items()
    ]
    yield table("Name", "Variant", "Inputs", "Bounds", rows=rows)
    yield "## Inputs"
    yield "Lists are written as JSON. Each entry of a per-task list is an equal share of the tasks."
    inputs = [(f"`{name}`", text) for name, (_, text) in sorted(INPUTS.items())]
    yield table("Input", "Meaning", rows=inputs)


def _settings_table(
    model: type[BaseModel], skipped: Iterable[type[BaseModel]] = ()
) -> Iterator[str]:
    if rows := settings_of(model, skipped):
        yield table("Key", "Takes", "Default", "Meaning", rows=rows)


def _entry(title: str, model: type[BaseModel], *skipped: type[BaseModel]) -> Iterator[str]:
    yield title
    if model.__doc__:
        yield inspect.cleandoc(model.__doc__)
    yield from notes(model)
    if issubclass(model, Selection) and Selection in skipped:
        yield "It takes the keys of a [Selection](#selection)."
    yield from _settings_table(model, skipped)


def _kinds() -> Iterator[str]:
    for base in _STAGES:
        kinds = [kind for kind in own_kinds() if kind.stage == base.stage]
        yield f"## Stage `{base.stage}`"
        yield "Kinds: " + ", ".join(f"[{k.kind}](#{k.stage}-{k.kind})" for k in kinds) + "."
        if base.model_fields:
            yield "All of them take:"
            yield from _settings_table(base)
        for kind in kinds:
            yield from _entry(f"### {kind.stage} `{kind.kind}`", kind, base, Selection)
    yield "## Capabilities"
    yield "What a kind promises by listing one of these in `gives`."
    for name in CAPABILITIES:
        first, *details = promise_lines(name)
        yield f"### Capability `{name}`"
        yield first
        if details:
            yield "\n".join(f"- {line}" for line in details)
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
        yield block.replace("(#selection)", "(../docs/reference/kinds.md#selection)")
    yield from _entry("### Its finding", FindingLayout)


def pages(root: Path) -> dict[Path, str]:
    """The text that each generated page should have."""
    parts = {
        root / "config/README.md": _config(),
        root / "docs/reference/kinds.md": _kinds(),
        root / "docs/reference/commands.md": _commands(),
        root / "docs/reference/python.md": _python(),
        root / "docs/reference/formulas.md": _formulas(),
    }
    return {path: rewritten(path, blocks) for path, blocks in parts.items()}


if __name__ == "__main__":
    for page, text in pages(Path()).items():
        page.write_text(text, "utf-8")
