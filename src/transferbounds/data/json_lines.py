"""Reads JSON Lines: one object on each line, whose keys are the columns."""

import json
from pathlib import Path

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data.delimited import open_text
from transferbounds.data.frames import check_frame
from transferbounds.data.limits import check_size


def read_json_lines(path: Path) -> pd.DataFrame:
    """The table, indexed by line number. A key that a line lacks is a gap there."""
    records: dict[int, dict[str, object]] = {}
    keys: set[str] = set()
    with open_text(path) as file:
        for line, text in enumerate(file, 1):
            if text.strip():
                records[line] = _record(text, f"{path}, line {line}")
                keys.update(records[line])
                check_size(len(records), len(keys), str(path))
    # As objects first, so that long ids beside a gap are not rounded to floats.
    frame = pd.DataFrame(list(records.values()), dtype=object)
    try:
        for name, column in frame.items():
            kinds = set(map(type, column.dropna()))
            if kinds == {str}:
                frame[name] = column.astype("str")
            elif kinds <= {int, float} and (column.dropna().abs() < 2**53).all():
                frame[name] = pd.to_numeric(column)
    except UnicodeEncodeError:
        raise InputError(f"{path} has half a character, as in a cut emoji. Remove it.") from None
    return check_frame(frame, str(path)).set_axis(pd.Index(list(records), name="line"))


def _record(text: str, place: str) -> dict[str, object]:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(
            f'{place} is not a JSON object. Put one whole row on each line, as in {{"site": "a"}}.'
        )
    return record
