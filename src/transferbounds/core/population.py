"""Bounds computed on source tasks cover new ones only if both are drawn alike."""

from transferbounds.core.job import Cell


def other_population(cell: Cell) -> str:
    """Why a bound on the source tasks does not cover new ones, or an empty string if it does.

    It does if the factory promises to draw both alike. Factories of real data promise that only
    with `population: source`. Otherwise those that use classes draw the two from different pools,
    and a table's encoding is fitted to its source tasks.
    """
    if cell.source_factory_meta.get("one_population"):
        return ""
    reason = "new tasks are not known to be drawn as the source tasks are; use a held-out bound"
    if "population" in cell.factory:
        return f"{reason}, or factory.population: source"
    return reason
