"""The largest table that is accepted."""

from transferbounds.core.errors import InputError

ROWS = 2_000_000
COLUMNS = 5_000
CELLS = 50_000_000
CATEGORIES = 100_000
CLASSES = 50
LABELS = 1_000
INPUTS = 5_000
ENCODED_CELLS = 200_000_000
TEXT_CHARACTERS = 100_000
CELL_CHARACTERS = 10_000_000
IMAGE_PIXELS = 50_000_000
FILE_BYTES = 200_000_000
ARRAY_BYTES = 2_000_000_000


def check_size(rows: int, columns: int, source: str) -> None:
    """Refuse a table as soon as the part seen so far is past a limit."""
    for count, limit, what, fix in (
        (columns, COLUMNS, "columns", "Keep only the columns that you need."),
        (rows, ROWS, "rows", "Keep fewer rows of each task."),
        (rows * columns, CELLS, "cells", "Keep fewer columns, or fewer rows of each task."),
    ):
        if count > limit:
            raise InputError(f"{source} has more than {limit:,} {what}, the limit. {fix}")
