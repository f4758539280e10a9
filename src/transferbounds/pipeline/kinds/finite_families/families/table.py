"""Reads a user's own finite family from a table."""

from pathlib import Path

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_names, parse_numbers
from transferbounds.data.names import find_column, match_column, row_labels
from transferbounds.data.read import read_table
from transferbounds.pipeline.kinds.finite_families.families.finite import Family, require_size


def read_family(path: str | Path) -> Family:
    """The family in a table with a row for each member of each bias, and a column for each point.

    The column `bias` names the row's bias. A column `concept` may name the rows, and is not read.
    Labels are 0 and 1, or −1 and 1.

    Raises:
        InputError: If the table is not of that form. The message names the file and the place.
    """
    frame = read_table(path, expect=["bias"])
    try:
        return _family_in(frame)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _family_in(frame: pd.DataFrame) -> Family:
    """The family in a table that has been read. Its messages leave out the file's name."""
    bias_column = find_column("bias", frame)
    not_points = {bias_column, match_column("concept", frame), *row_labels(frame)}
    points = [name for name in frame if name not in not_points]
    if not points:
        raise InputError("There are no points. Add a column of labels for each point.")
    require_size(len(frame), len(points))
    # The index is called "line" or "row", as suits the file's format.
    line = str(frame.index.name).capitalize()
    names = as_names(frame[bias_column])
    unnamed = names == ""
    if unnamed.any():
        raise InputError(f"{line} {unnamed.idxmax()} names no bias. Repeat the name on every row.")

    labels = np.column_stack([*parse_numbers(frame, points, points, advice="").values()])
    negative = -1 if (labels == -1).sum() > (labels == 0).sum() else 0
    is_invalid = (labels != 1) & (labels != negative)
    if is_invalid.any():
        row, column = np.argwhere(is_invalid)[0]
        raise InputError(
            f"{line} {frame.index[row]}, column {points[column]!r}: "
            f"{str(frame[points[column]].iloc[row])!r} is not a label. Give every concept a "
            f"label at every point, all of them 1 or {negative}."
        )
    rows_by_bias = names.groupby(names, sort=False).indices
    return Family.of({name: labels[rows_by_bias[name]] > 0 for name in names.unique()})
