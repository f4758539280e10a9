"""The columns that a study's tables gain from their cells, known before anything has run."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

# Computed from each row of bounds.
DERIVED = ("slack", "missed")
# The source's metadata and a bound's terms, which only their jobs can name.
OPEN_PREFIXES = ("model.", "terms.")


def as_cell_value(value: Any) -> Any:
    """A setting as it stands in a column: lists and mappings as JSON text."""
    return json.dumps(value) if isinstance(value, list | dict) else value


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _flattened(f"{name}.{key}", item)
        return
    yield name, as_cell_value(value)
    if isinstance(value, list) and len(value) <= 8:
        yield from ((f"{name}.{index}", as_cell_value(item)) for index, item in enumerate(value))


def cell_columns(
    factory: Mapping[str, Any],
    source: Mapping[str, Any],
    case: str,
    params: Mapping[str, Any],
    model: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The columns that say which cell a row is from.

    Args:
        factory: The settings of the cell's factory.
        source: The settings of its source.
        case: The name of its case.
        params: Its swept values.
        model: The metadata of the model that the source learned, once that is known.
    """
    return {
        "case": case,
        "params": json.dumps(params),
        "tasks": factory.get("tasks"),
        "samples": factory.get("samples"),
        **dict(_flattened("factory", factory)),
        **dict(_flattened("source", source)),
        **dict(_flattened("model", model or {})),
        **{key: as_cell_value(value) for key, value in params.items()},
    }
