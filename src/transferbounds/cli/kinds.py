"""`transferbounds kinds`: the reference of kinds, a user's included, for the terminal."""

import inspect
import os
import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from cyclopts import Parameter
from pydantic import BaseModel

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.paths import MANUAL, STAGES
from transferbounds.core.specs import Spec
from transferbounds.pipeline.planner.capabilities import CAPABILITIES, promise_lines
from transferbounds.pipeline.planner.describe import nested, notes, settings_of
from transferbounds.pipeline.planner.kinds import all_kinds
from transferbounds.pipeline.planner.plugins import load_plugins
from transferbounds.pipeline.planner.settings import read_settings
from transferbounds.pipeline.planner.yaml_text import parse_yaml

KeyValues = Annotated[
    tuple[str, ...], Parameter(consume_multiple=True, metavar="KEY=VALUE", show_default=False)
]


def parse_pairs(pairs: Sequence[str]) -> dict[str, Any]:
    """Reads `key=value` words, as Snakemake's `--config` takes them."""
    values = {}
    for pair in pairs:
        unreadable = InputError(f"Cannot read {pair!r}. Write key=value, such as scale=smoke.")
        key, equals, text = pair.partition("=")
        if not equals:
            raise unreadable
        try:
            values[key] = parse_yaml(os.fsencode(text))
        except InputError:
            raise unreadable from None
    return values


def kinds(name: str | None = None, /, *, config: KeyValues = ()) -> None:
    """List the kinds that a study can use, your own included, or show one's settings.

    Args:
        name: A kind such as frozen, a stage such as target, or a capability such as posterior.
        config: As in `run`, such as plugins=mine.py.
    """
    stages = all_kinds()
    load_plugins(read_settings(parse_pairs(config)).plugins)
    named_kinds = [of_stage[name] for of_stage in stages.values() if name in of_stage]
    in_order = dict.fromkeys([*(stage for stage in STAGES if stage in stages), *stages])
    named_stages = [stage for stage in in_order if name in (None, stage)]
    if not named_kinds and not named_stages and name not in CAPABILITIES:
        known = {
            *stages,
            *CAPABILITIES,
            *(kind for of_stage in stages.values() for kind in of_stage),
        }
        raise InputError(f"There is no kind, stage or capability {name!r}. {suggest(name, known)}")
    blocks = ["\n".join(_listing(stage, stages[stage])) for stage in named_stages]
    if named_stages:
        blocks.append("`transferbounds kinds NAME` shows a kind's settings or a capability.")
    blocks += ["\n".join(_entry(f"{kind.stage} {kind.kind}", kind)) for kind in named_kinds]
    blocks += ["\n".join(_entry(group.__name__, group)) for group in nested(named_kinds)]
    if name in CAPABILITIES:
        lines = (_wrapped(line, 2) for line in promise_lines(name))
        blocks.append("\n".join([f"capability {name}", *lines]))
    print("\n\n".join(blocks))


def _listing(stage: str, of_stage: dict[str, type[Spec]]) -> Iterator[str]:
    yield stage
    for name, kind in sorted(of_stage.items()):
        capabilities = {"needs": kind.needs, "gives": kind.gives}
        parts = [f"{verb} {', '.join(names)}" for verb, names in capabilities.items() if names]
        yield f"  {name:27} {'; '.join(parts)}".rstrip()


def _entry(title: str, model: type[BaseModel]) -> Iterator[str]:
    yield title
    for line in inspect.cleandoc(model.__doc__ or "").splitlines():
        if not line.startswith("```"):
            yield f"  {_plain(line)}".rstrip()
    yield from (_wrapped(note, 2) for note in notes(model))
    for name, takes, default, meaning in settings_of(model):
        if default == "required":
            takes += "; required"
        elif default:
            takes += f"; default {default}"
        yield "\n" + _wrapped(f"{name}: {takes}", 2)
        if meaning:
            yield _wrapped(meaning, 6)


def _plain(markdown: str) -> str:
    text = re.sub(r"\[(\w+)\]\(#\w+\)", r"\1", markdown).replace("`", "")
    return re.sub(r"\bdocs/([\w/-]+\.md)", lambda page: str(MANUAL / page[1]), text)


def _wrapped(markdown: str, indent: int) -> str:
    width, margin = min(shutil.get_terminal_size().columns, 100), " " * indent
    return textwrap.fill(
        _plain(markdown),
        width,
        initial_indent=margin,
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
