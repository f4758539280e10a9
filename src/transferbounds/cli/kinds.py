"""`transferbounds kinds`: the reference of kinds, a user's included, for the terminal."""

import argparse
import inspect
import re
import shutil
import textwrap
from collections.abc import Iterator

from pydantic import BaseModel

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.paths import MANUAL, STAGES
from transferbounds.core.specs import Spec
from transferbounds.pipeline.planner.kinds import all_kinds
from transferbounds.pipeline.planner.plugins import load_plugins
from transferbounds.pipeline.planner.reference import nested, notes, settings_of
from transferbounds.pipeline.planner.settings import read_settings
from transferbounds.pipeline.snakemake.inventory import config_pairs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="a kind, such as frozen, or a stage, such as target"
    )
    parser.add_argument(
        "--config",
        nargs="+",
        default=[],
        metavar="key=value",
        help="as in `run`, such as plugins=mine.py",
    )


def run(args: argparse.Namespace) -> None:
    stages = all_kinds()
    load_plugins(read_settings(config_pairs(args.config)).plugins)
    named = [kinds[args.name] for kinds in stages.values() if args.name in kinds]
    in_order = dict.fromkeys([*(stage for stage in STAGES if stage in stages), *stages])
    listed = [stage for stage in in_order if args.name in (None, stage)]
    if not named and not listed:
        known = {*stages, *(name for kinds in stages.values() for name in kinds)}
        raise InputError(f"There is no kind or stage {args.name!r}. {suggest(args.name, known)}")
    blocks = ["\n".join(_listing(stage, stages[stage])) for stage in listed]
    if listed:
        blocks.append("`transferbounds kinds NAME` shows a kind's settings.")
    blocks += ["\n".join(_entry(f"{kind.stage} {kind.kind}", kind)) for kind in named]
    blocks += ["\n".join(_entry(group.__name__, group)) for group in nested(named)]
    print("\n\n".join(blocks))


def _listing(stage: str, kinds: dict[str, type[Spec]]) -> Iterator[str]:
    yield stage
    for name, kind in sorted(kinds.items()):
        words = [f"{k} {', '.join(v)}" for k in ("needs", "gives") if (v := getattr(kind, k))]
        yield f"  {name:27} {'; '.join(words)}".rstrip()


def _entry(title: str, model: type[BaseModel]) -> Iterator[str]:
    yield title
    for line in inspect.cleandoc(model.__doc__ or "").splitlines():
        if not line.startswith("```"):
            yield f"  {_plain(line)}".rstrip()
    yield from (_filled(note, 2) for note in notes(model))
    for name, takes, default, meaning in settings_of(model):
        unless = default if default in ("", "required") else f"default {default}"
        yield "\n" + _filled(f"{name}: {'; '.join(filter(None, [takes, unless]))}", 2)
        if meaning:
            yield _filled(meaning, 6)


def _plain(markdown: str) -> str:
    text = re.sub(r"\[(\w+)\]\(#\w+\)", r"\1", markdown).replace("`", "")
    return re.sub(r"\bdocs/([\w-]+\.md)", lambda page: str(MANUAL / page[1]), text)


def _filled(markdown: str, indent: int) -> str:
    width, margin = min(shutil.get_terminal_size().columns, 100), " " * indent
    return textwrap.fill(
        _plain(markdown),
        width,
        initial_indent=margin,
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
