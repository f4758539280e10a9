"""Finds the subcommand, and turns bad input into a message and the exit status 2."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from cyclopts import App, CycloptsError, Parameter

import transferbounds
from transferbounds.cli.signatures import with_options_of
from transferbounds.core.device import NO_JIT_VARIABLE
from transferbounds.core.errors import InputError
from transferbounds.core.paths import MANUAL


class Command(NamedTuple):
    """A subcommand. Its function has its name, and is imported only when it is run."""

    module: str
    summary: str
    wraps_library: bool = False
    """Whether it takes the options of the public function of the same name."""


COMMANDS = {
    "certify": Command(
        "library", "Turn a table of related tasks into a model and a guarantee.", True
    ),
    "certify-scores": Command(
        "library", "Make guarantees from scores that you already have, one for each task.", True
    ),
    "fewshot": Command(
        "library", "Learn to tell new classes apart from a few examples, with a guarantee.", True
    ),
    "predict": Command("predict", "Apply a certified model to new tasks.", True),
    "plan": Command("library", "Find the cheapest sizes that reach a wanted error.", True),
    "bound": Command("bound", "Evaluate one formula."),
    "init": Command("workflow", "Write an editable config and studies."),
    "run": Command("workflow", "Run the studies here. All options are passed on to Snakemake."),
    "kinds": Command("kinds", "List the kinds that a study can use, or show one's settings."),
    "ls": Command("artifacts", "List stored artifacts by their parameters."),
    "show": Command("artifacts", "Show an artifact and what it was made from."),
    "gc": Command("artifacts", "Remove the artifacts that no study needs."),
}


def function_of(name: str) -> Callable[..., Any]:
    """The function behind a subcommand, with all its options in its signature."""
    command, python_name = COMMANDS[name], name.replace("-", "_")
    function: Callable[..., Any] = getattr(
        import_module(f"transferbounds.cli.{command.module}"), python_name
    )
    if command.wraps_library:
        return with_options_of(getattr(transferbounds, python_name), function)
    return function


def build_app(chosen: str | None) -> App:
    """The parser. Only the chosen subcommand is imported, since some take seconds to load."""
    app = App(
        name="transferbounds",
        help="Transfer learning with guarantees, and its theory set against the truth.",
        version=transferbounds.__version__,
        help_format="plaintext",
        # A repeated option keeps its last value, and a flag has no --no- form unless it asks.
        default_parameter=Parameter(negative=(), allow_repeating=True, json_list=False),
        result_action="return_value",
    )
    for place, (name, command) in enumerate(COMMANDS.items()):
        if name == chosen:
            app.command(function_of(name), name=name, version_flags=[])
        else:
            location = f"transferbounds.cli.{command.module}:{name.replace('-', '_')}"
            app.command(location, name=name, help=command.summary, sort_key=place)
    return app


def _dispatch(name: str | None, words: list[str]) -> int:
    if name == "run":
        # Not parsed here, so that even --help reaches Snakemake.
        function_of(name)(*words[1:])
    status = build_app(name)(words, exit_on_error=False, print_error=False)
    if name is None and words != ["--version"]:
        print(f"The manual is in {MANUAL}")
    return int(status or 0) if words else 2


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    name = words[0] if words and words[0] in COMMANDS else None
    program = f"transferbounds {name}" if name else "transferbounds"
    os.environ.setdefault(NO_JIT_VARIABLE, "1")
    try:
        return _dispatch(name, words)
    except CycloptsError as error:
        print(f"{program}: {error}\nSee `{program} --help`.", file=sys.stderr)
        return 2
    except (InputError, OSError) as error:
        print(f"{program}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
