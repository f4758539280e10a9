"""Parses YAML within limits. Names stay as they were written."""

import re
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
    """A copy, since an alias may use the same node as a number."""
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


def _check_size(text: bytes) -> None:
    """From the parser's events, before anything is built. A few lines can stand for billions."""
    # Of each anchor: how many values it holds, and how deep they go.
    sizes: dict[str | None, tuple[int, int]] = {}
    # Of each open collection: its anchor, the values before it, and its greatest depth so far.
    opened: list[list[Any]] = [[None, 0, 0]]
    values = aliased = 0
    for event in yaml.parse(text, _Loader):
        size, depth = 0, 0
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = size, depth = 1, 0
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append([event.anchor, values, 0])
            size = 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, below = opened.pop()
            sizes[anchor] = values - before, (depth := below + 1)
        elif isinstance(event, yaml.AliasEvent):
            if any(event.anchor == anchor for anchor, *_ in opened):
                raise InputError(f"{_line(event)}: *{event.anchor} lies inside itself. Remove it.")
            size, depth = sizes.get(event.anchor, (0, 0))
            aliased += size
        values, opened[-1][2] = values + size, max(opened[-1][2], depth)
        if aliased > MOST_ALIASED:
            raise InputError(
                f"{_line(event)}: aliases stand for more than the limit of {MOST_ALIASED:,} "
                "values. Use fewer, or `sweep` and `cases`."
            )
        if len(opened) - 1 + depth > MOST_DEPTH:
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
