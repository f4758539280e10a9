"""Finds the subcommand, and turns bad input into a message and exit status 2.

A subcommand is a module of this package with `configure(parser)` and `run(args)`.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from transferbounds import __version__
from transferbounds.core.errors import InputError
from transferbounds.core.paths import MANUAL
from transferbounds.pipeline.worker import NO_JIT

COMMANDS = {
    "init": "write an editable config and studies",
    "run": "run the workflow here; options pass through to Snakemake",
    "kinds": "list the kinds that a study can use, or show one's settings",
    "bound": "evaluate one formula",
    "ls": "list stored artifacts by their parameters",
    "show": "show an artifact and what it was made from",
    "gc": "remove the artifacts that no study needs",
    "certify": "turn a table of related tasks into a model and a guarantee",
    "fewshot": "learn to tell new classes apart from a few examples, with a guarantee",
    "predict": "apply a certified model to new tasks",
    "plan": "find the cheapest sizes that reach a wanted error",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="transferbounds",
        description="Transfer-learning bounds, set against the truth.",
        epilog=f"The manual is in {MANUAL}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=summary, description=summary)
        for name, summary in COMMANDS.items()
    }
    name = parser.parse_args(words[:1]).command
    os.environ.setdefault(NO_JIT, "1")
    command = import_module(f"transferbounds.cli.{name}")
    try:
        if name == "run":
            return int(command.run(words[1:]))
        command.configure(parsers[name])
        return int(command.run(parsers[name].parse_intermixed_args(words[1:])) or 0)
    except (InputError, OSError) as error:
        print(f"transferbounds {name}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
