"""Writes the reference of commands, kinds and settings: `python -m tools.reference`."""

import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

import transferbounds
from transferbounds.cli.main import COMMANDS, build_app
from transferbounds.core.specs import BoundsSpec, FactorySpec, SourceSpec, TargetSpec
from transferbounds.learners.protocols import Support
from transferbounds.pipeline.figures.specs.checks import CheckSpec
from transferbounds.pipeline.figures.specs.figures import PanelSpec
from transferbounds.pipeline.figures.specs.numbers import NamedNumber
from transferbounds.pipeline.figures.specs.selection import Selection
from transferbounds.pipeline.planner.capabilities import CAPABILITIES, promise_lines
from transferbounds.pipeline.planner.describe import meaning, nested, notes, own_kinds, settings_of
from transferbounds.pipeline.planner.presentation import ClaimLayout, FigureLayout, FindingLayout
from transferbounds.pipeline.planner.settings import Limits, RunSettings
from transferbounds.pipeline.planner.studies import StudyFile
from transferbounds.tasks.rows import Tasks
from transferbounds.theory.catalogue import FORMULAS
from transferbounds.theory.inputs import INPUTS

MARK = "<!-- `make docs` writes everything below from the specs. -->\n"
_STAGES = (FactorySpec, SourceSpec, TargetSpec, BoundsSpec, PanelSpec, CheckSpec)


def _table(*heads: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in line) + " |"
        for line in lines
    )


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
    yield "## Commands"
    for name, command in COMMANDS.items():
        yield f"### transferbounds {name}"
        yield command.summary
        yield _table("Argument", "Meaning", rows=_argument_rows(name))


def _call(function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return f"`{function.__name__}{bare}`"


def _python() -> Iterator[str]:
    yield "## Python"
    public = [getattr(transferbounds, name) for name in transferbounds.__all__]
    for function in filter(inspect.isfunction, public):
        yield from (f"### {function.__name__}", _call(function))
        yield re.sub(r"(?ms)^>>> .*", r"```pycon\n\g<0>\n```", str(inspect.getdoc(function)))
        result = inspect.signature(function).return_annotation
        if isinstance(result, type) and is_dataclass(result):
            yield f"#### {result.__name__}"
            yield str(inspect.getdoc(result))
            rows = [(f"`{f.name}`", meaning(result, f.name)) for f in fields(result) if f.repr]
            if any(text for _, text in rows):
                yield _table("Field", "Holds", rows=rows)
    for cls in (*filter(inspect.isclass, public), Tasks, Support):
        yield from (f"### {cls.__name__}", str(inspect.getdoc(cls)))
        if cls in public and not issubclass(cls, Exception):
            methods = [each for name, each in inspect.getmembers(cls) if not name.startswith("_")]
            rows = [(_call(each), str(inspect.getdoc(each))) for each in methods]
            yield _table("Method", "Meaning", rows=rows)


def _summary(function: Any) -> str:
    return (function.__doc__ or "").partition("Args:")[0]


def _formulas() -> Iterator[str]:
    yield "## Formulas"
    rows = [
        (f"`{name}`", variant, ", ".join(inspect.signature(each).parameters), _summary(each))
        for name, known in FORMULAS.items()
        for variant, each in known.items()
    ]
    yield _table("Name", "Variant", "Inputs", "Bounds", rows=rows)
    yield "### Inputs"
    yield "Lists are written as JSON. Each entry of a per-task list is an equal share of the tasks."
    inputs = [(f"`{name}`", text) for name, (_, text) in sorted(INPUTS.items())]
    yield _table("Input", "Meaning", rows=inputs)


def _settings_table(
    model: type[BaseModel], skipped: Iterable[type[BaseModel]] = ()
) -> Iterator[str]:
    if rows := settings_of(model, skipped):
        yield _table("Key", "Takes", "Default", "Meaning", rows=rows)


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
        yield block.replace("(#selection)", "(../docs/kinds.md#selection)")
    yield from _entry("### Its finding", FindingLayout)


def rewritten(path: Path, blocks: Iterable[str]) -> str:
    """The page as it should be: what stands above the mark, and then the generated part."""
    return path.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + "\n\n".join(blocks) + "\n"


def pages(root: Path) -> dict[Path, str]:
    """The text that each generated page should have."""
    parts = {
        root / "config/README.md": _config(),
        root / "docs/kinds.md": _kinds(),
        root / "docs/reference.md": [*_commands(), *_python(), *_formulas()],
    }
    return {path: rewritten(path, blocks) for path, blocks in parts.items()}


if __name__ == "__main__":
    for page, text in pages(Path()).items():
        page.write_text(text, "utf-8")
