"""Parses YAML within limits. Names stay as they were written.

ruamel.yaml would read 1e-3 and refuse repeated keys by itself. But it still reads the names 1.10
and 2024_01 as numbers, it sets no limit on aliases, and it takes seven times as long, which every
run would pay.
"""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from transferbounds.core.errors import InputError

MOST_DEPTH = 50
MOST_ALIASED = 100_000
_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = ("null", "bool", "int", "float", "str", "seq", "map", "merge", "set", "timestamp")
# Keys whose values are names, such as 1.10 and 2024_01.
_NAME_KEYS = ("studies", "case")


def _line(place: Any) -> str:
    return f"line {place.start_mark.line + 1}"


def _as_text(node: yaml.Node) -> yaml.Node:
    """A copy that will be read as text. An alias may use the original as a number."""
    if isinstance(node, yaml.SequenceNode):
        return yaml.SequenceNode(node.tag, [*map(_as_text, node.value)], node.start_mark)
    if isinstance(node, yaml.ScalarNode) and node.tag != f"{_TAG}null":
        return yaml.ScalarNode(f"{_TAG}str", node.value, node.start_mark)
    return node


class _Loader(yaml.CSafeLoader):
    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Is called for a mapping before it is built, and whenever it is merged into another."""
        if getattr(node, "is_flat", False):
            return
        seen, pairs = set(), []
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{_line(key)}: a key must be a word. Check the brackets there.")
            if key.value in seen:
                raise InputError(f"{_line(key)}: the key {key.value!r} appears twice. Keep one.")
            seen.add(key.value)
            if key.tag != f"{_TAG}merge":
                key = yaml.ScalarNode(f"{_TAG}str", key.value, key.start_mark)
            pairs.append((key, _as_text(value) if key.value in _NAME_KEYS else value))
        node.value = pairs
        super().flatten_mapping(node)
        vars(node)["is_flat"] = True

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if node.tag.removeprefix(_TAG) not in _PLAIN_TAGS:
            raise InputError(f"{_line(node)}: cannot read a {node.tag}. Put the value in quotes.")
        try:
            return super().construct_object(node, deep)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError):
            raise InputError(
                f"{_line(node)}: cannot read {node.value!r:.60} as {node.tag.removeprefix(_TAG)}. "
                "Mend it, or put it in quotes."
            ) from None


# YAML 1.1 reads 1e-3 as text, and a date as an object that no setting takes.
_Loader.add_implicit_resolver(
    f"{_TAG}float", re.compile(r"^[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), "-+.0123456789"
)
_Loader.add_constructor(f"{_TAG}timestamp", lambda _, node: str(node.value))


@dataclass
class _OpenCollection:
    anchor: str | None
    values_before: int
    depth_below: int = 0


def _check_size(text: bytes) -> None:
    """Checks the limits before anything is built, since a few aliases can stand for billions."""
    # For each anchor: how many values it holds, and how deep they go.
    sizes: dict[str | None, tuple[int, int]] = {}
    stack = [_OpenCollection(None, 0)]
    values = aliased = 0
    for event in yaml.parse(text, _Loader):
        size, depth = 0, 0
        if isinstance(event, yaml.ScalarEvent):
            size = 1
            sizes[event.anchor] = 1, 0
        elif isinstance(event, yaml.CollectionStartEvent):
            size = 1
            stack.append(_OpenCollection(event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = stack.pop()
            depth = closed.depth_below + 1
            sizes[closed.anchor] = values - closed.values_before, depth
        elif isinstance(event, yaml.AliasEvent):
            if any(event.anchor == collection.anchor for collection in stack):
                raise InputError(f"{_line(event)}: *{event.anchor} lies inside itself. Remove it.")
            size, depth = sizes.get(event.anchor, (0, 0))
            aliased += size
        values += size
        stack[-1].depth_below = max(stack[-1].depth_below, depth)
        if aliased > MOST_ALIASED:
            raise InputError(
                f"{_line(event)}: aliases stand for more than the limit of {MOST_ALIASED:,} "
                "values. Use fewer, or `sweep` and `cases`."
            )
        if len(stack) - 1 + depth > MOST_DEPTH:
            raise InputError(f"{_line(event)}: nested past the limit of {MOST_DEPTH} levels.")


def parse_yaml(text: bytes) -> Any:
    try:
        _check_size(text)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        line = f" at line {mark.line + 1}" if mark else ""
        raise InputError(
            f"broken YAML{line}: {error.problem}. Check the brackets, quotes and indentation there."
        ) from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError("this is not UTF-8 text. Save the file as UTF-8.") from None
