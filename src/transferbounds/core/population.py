"""Bounds computed on source tasks cover new ones only if both are drawn alike."""

from transferbounds.core.job import Cell


def other_population(cell: Cell) -> str:
    """Why the source tasks cannot speak for new ones; empty if the factory promises that they can.

    Class factories give the two different pools, and a table's encoding is fitted to its source.
    """
    if cell.source_factory_meta.get("one_population"):
        return ""
    return "new tasks are not known to be drawn as the source tasks are; use a held-out bound"
