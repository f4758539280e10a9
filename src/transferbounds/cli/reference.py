"""Writes docs/reference.md from the code: `python -m transferbounds.cli.reference`."""

import inspect
import re
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import transferbounds
from transferbounds.cli.main import COMMANDS
from transferbounds.learners.protocols import Support
from transferbounds.pipeline.planner.reference import meaning, rewritten
from transferbounds.tasks.rows import Tasks
from transferbounds.theory.catalogue import FORMULAS
from transferbounds.theory.inputs import INPUTS

PAGE = "docs/reference.md"


def _table(*heads: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in line) + " |"
        for line in lines
    )


def _options(parser: ArgumentParser) -> Iterator[tuple[str, str]]:
    for action in parser._actions:
        if action.help != SUPPRESS:
            takes = action.metavar or "|".join(action.choices or ())
            words = [*action.option_strings, *([takes] if isinstance(takes, str) else takes)]
            yield f"`{' '.join(words).strip()}`", (action.help or "").replace("%%", "%")


def _commands() -> Iterator[str]:
    yield "## Commands"
    for name, summary in COMMANDS.items():
        yield f"### transferbounds {name}"
        yield f"{summary[0].upper()}{summary[1:]}."
        parser = ArgumentParser(add_help=False)
        if configure := getattr(import_module(f"transferbounds.cli.{name}"), "configure", None):
            configure(parser)
            yield _table("Argument", "Meaning", rows=_options(parser))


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


def _formulas() -> Iterator[str]:
    yield "## Formulas"
    rows = [
        (f"`{name}`", variant, ", ".join(inspect.signature(each).parameters), each.__doc__ or "")
        for name, known in FORMULAS.items()
        for variant, each in known.items()
    ]
    yield _table("Name", "Variant", "Inputs", "Bounds", rows=rows)
    yield "### Inputs"
    yield "Lists are written as JSON. Each entry of a per-task list is an equal share of the tasks."
    inputs = [(f"`{name}`", text) for name, (_, text) in sorted(INPUTS.items())]
    yield _table("Input", "Meaning", rows=inputs)


def page(root: Path) -> str:
    return rewritten(root / PAGE, [*_commands(), *_python(), *_formulas()])


if __name__ == "__main__":
    Path(PAGE).write_text(page(Path()), "utf-8")
