"""Bounds computed on source tasks cover new ones only if both are drawn alike."""

from transferbounds.core.job import Cell


def other_population(cell: Cell) -> str:
    """Why the source tasks cannot speak for new ones; empty if the factory promises that they can.

    Real data promise it under `population: source` alone. Otherwise class factories give the two
    different pools, and a table's encoding is fitted to its source tasks.
    """
    if cell.source_factory_meta.get("one_population"):
        return ""
    reason = "new tasks are not known to be drawn as the source tasks are; use a held-out bound"
    return reason + (", or factory.population: source" if "population" in cell.factory else "")
