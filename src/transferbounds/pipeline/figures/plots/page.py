"""Draws a study's panels on one figure. Its question and its caption stay text."""

import math
from collections.abc import Callable, Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.names import describe, value_text
from transferbounds.pipeline.figures.plots.layout import PanelGrid
from transferbounds.pipeline.figures.plots.style import WIDTHS
from transferbounds.pipeline.figures.selection import require
from transferbounds.pipeline.figures.specs.figures import Curves, PanelSpec

Draw = Callable[[Any, StudyData, Axes], pd.DataFrame | None]
_MOST_COLUMNS = {"one": 1, "two": 3}


class _Panel(NamedTuple):
    spec: PanelSpec
    draw: Draw
    # The values of the spec's `facet` columns that this panel shows.
    facet: dict[str, Any]


class Page(NamedTuple):
    """A drawn figure, the numbers in it, its caption, and its width in columns of a paper."""

    figure: Figure
    plotted: pd.DataFrame
    caption: str
    width: str


def _facets(spec: PanelSpec, data: StudyData) -> list[dict[str, Any]]:
    columns = spec.facet
    if columns is None and isinstance(spec, Curves) and not spec.series:
        varied = ["case", *data.swept, *(["labels"] if len(data.measured) else [])]
        columns = tuple(name for name in varied if spec.x not in (name, name.split(".")[-1]))
    if not columns:
        return [{}]
    tables = [t for t in (data.measured, data.bounds) if len(t) and set(columns) <= set(t)]
    if not tables:
        require(data.measured if len(data.measured) else data.bounds, *columns)
    values = pd.concat([table[list(columns)] for table in tables]).dropna().drop_duplicates()
    return list(values.to_dict("records")) or [{}]


def _share_vertical_range(facets: Sequence[Axes]) -> None:
    if len({axes.get_yscale() for axes in facets}) > 1 or any(axes.images for axes in facets):
        return
    ends = [end for axes in facets for end in axes.get_ylim()]
    for axes in facets:
        if not axes.yaxis_inverted():
            axes.set_ylim(min(ends), max(ends))


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """All panels' numbers in one table. Where `x` is a word, it moves to the column `name`."""
    for table in tables:
        if "x" in table and not pd.api.types.is_numeric_dtype(table["x"]):
            table["name"] = [value_text(value) for value in table.pop("x")]
    return pd.concat(tables, ignore_index=True)


def _default_caption(panels: Sequence[_Panel], data: StudyData) -> str:
    replicates = {cell.replicates for cell in data.cells}
    specs = [panel.spec for panel in panels]
    if len(replicates) > 1 or not all(isinstance(s, Curves) and s.spread == "range" for s in specs):
        return ""
    caption = f"Lines are means over {max(replicates)} replicates, and bands span them."
    if replicates == {1}:
        caption = "Lines are from one replicate."
    if len(deltas := data.bounds["delta"].dropna().unique()) == 1:
        caption += f" Each certificate may fail with probability {deltas[0]:g}."
    return caption


def _title(panel: _Panel, data: StudyData) -> str:
    facet = describe(panel.facet, data.names)
    if panel.spec.title and facet:
        return f"{panel.spec.title}: {facet}"
    return panel.spec.title or facet[:1].upper() + facet[1:]


def _letters(count: int) -> list[str]:
    """What marks each panel. A single panel needs no mark."""
    if count == 1:
        return [""]
    return [ascii_lowercase[i] if i < len(ascii_lowercase) else str(i + 1) for i in range(count)]


def draw_page(
    specs: Sequence[tuple[PanelSpec, Draw]],
    data: StudyData,
    *,
    caption: str,
    width: str,
    columns: int,
) -> Page:
    """Draws a study's figure.

    Args:
        specs: The settings of each panel, with the function that draws it.
        data: The study's tables.
        caption: The study's caption. If it is empty, curves get one that explains their bands.
        width: "one" or "two" columns of a paper, or "auto".
        columns: The most panels in a row.
    """
    panels = [_Panel(spec, draw, facet) for spec, draw in specs for facet in _facets(spec, data)]
    if width == "auto":
        width = "one" if len(panels) == 1 else "two"
    rows = math.ceil(len(panels) / min(columns, _MOST_COLUMNS[width]))
    grid = PanelGrid(len(panels), math.ceil(len(panels) / rows), WIDTHS[width])
    placed = list(zip(panels, grid.panels, strict=True))
    tables = []
    for index, letter in enumerate(_letters(len(panels))):
        panel, axes = placed[index]
        title = _title(panel, data)
        axes.set_title(f"({letter}) {title}" if letter else title)
        table = panel.draw(panel.spec, data.where(panel.facet), axes)
        table = pd.DataFrame() if table is None else table
        tables.append(table.assign(panel=title or str(index + 1), letter=letter))
    for spec, _ in specs:
        facets = [axes for panel, axes in placed if panel.spec is spec and panel.facet]
        if len(facets) > 1:
            _share_vertical_range(facets)
    grid.arrange()
    return Page(grid.figure, _joined(tables), caption or _default_caption(panels, data), width)
