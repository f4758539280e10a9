"""A user's finite family: a row for each member of each bias, and a column for each point."""

from pathlib import Path

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_names, parse_numbers
from transferbounds.data.names import find_column, match_column, row_labels
from transferbounds.data.read import read_table
from transferbounds.pipeline.kinds.finite_families.families.finite import Family, require_size


def read_family(path: str | Path) -> Family:
    """Labels are 0 and 1, or -1 and 1. A column `concept` may name the rows, and is not read."""
    frame = read_table(path, expect=["bias"])
    try:
        bias = find_column("bias", frame)
        other = {bias, match_column("concept", frame), *row_labels(frame)}
        points = [name for name in frame if name not in other]
        if not points:
            raise InputError("There are no points. Add a column of labels for each point.")
        require_size(len(frame), len(points))
        names = as_names(frame[bias])
        place = str(frame.index.name).capitalize()
        if (names == "").any():
            line = (names == "").idxmax()
            raise InputError(f"{place} {line} names no bias. Repeat the name on every row.")
        labels = np.column_stack([*parse_numbers(frame, points, points, advice="").values()])
        negative = -1 if (labels == -1).sum() > (labels == 0).sum() else 0
        for row, column in np.argwhere((labels != 1) & (labels != negative))[:1]:
            raise InputError(
                f"{place} {frame.index[row]}, column {points[column]!r}: "
                f"{str(frame[points[column]].iloc[row])!r} is not a label. Give every concept a "
                f"label at every point, all of them 1 or {negative}."
            )
        groups = names.groupby(names, sort=False).indices
        return Family.of({name: labels[groups[name]] > 0 for name in names.unique()})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
