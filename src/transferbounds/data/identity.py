"""Which task a row belongs to, by one column or by several together."""

from collections.abc import Sequence

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_names
from transferbounds.data.names import find_column, match_column


def task_columns(task: str | Sequence[str], frame: pd.DataFrame) -> list[str]:
    """The table's own spelling of the columns meant by `A,B` or a list. An exact name wins."""
    found = [
        find_column(part, frame)
        for entry in ([task] if isinstance(task, str) else task)
        for part in ([entry] if match_column(entry, frame) else entry.split(","))
    ]
    if not found:
        raise InputError("No task column is given. Name the column that tells the tasks apart.")
    return list(dict.fromkeys(found))


def task_names(frame: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """Each row's task as text, with `/` between its parts, and "" where a part is missing."""
    parts = [as_names(frame[name]) for name in columns]
    if len(parts) == 1:
        return parts[0]
    # Without escapes, (a/b, c) and (a, b/c) would be one task.
    first, *others = (part.str.replace(r"([/\\])", r"\\\1", regex=True) for part in parts)
    for other in others:
        first = (first + "/" + other).mask((first == "") | (other == ""), "")
    return first.rename(",".join(columns))
