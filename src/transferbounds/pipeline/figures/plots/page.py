"""Draws a study's panels on one figure. Its question and its caption stay text."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.plots.layout import Slot, arrange
from transferbounds.pipeline.figures.plots.style import DPI, WIDTHS
from transferbounds.pipeline.figures.selection import describe, require, show
from transferbounds.pipeline.figures.specs.figures import Curves, PanelSpec

Draw = Callable[[Any, StudyData, Axes], pd.DataFrame | None]
_MOST_COLUMNS = {"one": 1, "two": 3}


@dataclass(frozen=True)
class _Panel:
    # Facets of one spec share it, and with it their vertical range.
    family: int
    spec: PanelSpec
    draw: Draw
    values: dict[str, Any]

    @property
    def title(self) -> str:
        return ": ".join(filter(None, [self.spec.title, describe(self.values)]))


def _facets(spec: PanelSpec, data: StudyData) -> list[dict[str, Any]]:
    columns = spec.facet
    if columns is None and isinstance(spec, Curves) and not spec.series:
        apart = ["case", *data.swept, *(["labels"] if len(data.measured) else [])]
        columns = tuple(column for column in apart if spec.x not in (column, column.split(".")[-1]))
    if not columns:
        return [{}]
    tables = [t for t in (data.measured, data.bounds) if len(t) and set(columns) <= set(t)]
    if not tables:
        require(data.measured if len(data.measured) else data.bounds, *columns)
    values = pd.concat([table[list(columns)] for table in tables]).dropna().drop_duplicates()
    return list(values.to_dict("records")) or [{}]


def _share_heights(placed: Sequence[Axes]) -> None:
    if len({axes.get_yscale() for axes in placed}) == 1 and not any(a.images for a in placed):
        ends = [end for axes in placed for end in axes.get_ylim()]
        for axes in placed:
            if not axes.yaxis_inverted():
                axes.set_ylim(min(ends), max(ends))


def _numbers(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """All panels' numbers in one table. Where `x` is a word, it moves to the column `name`."""
    for table in tables:
        if "x" in table and not pd.api.types.is_numeric_dtype(table["x"]):
            table["name"] = [show(value) for value in table.pop("x")]
    return pd.concat(tables, ignore_index=True)


def _plain_caption(panels: Sequence[_Panel], data: StudyData) -> str:
    counts = {cell.replicates for cell in data.cells}
    if len(counts) > 1 or not all(
        isinstance(panel.spec, Curves) and panel.spec.spread == "range" for panel in panels
    ):
        return ""
    caption = f"Lines are means over {max(counts)} replicates, and bands span them."
    if counts == {1}:
        caption = "Lines are from one replicate."
    if len(deltas := data.bounds["delta"].dropna().unique()) == 1:
        caption += f" Each certificate may fail with probability {deltas[0]:g}."
    return caption


def _letter(index: int) -> str:
    return ascii_lowercase[index] if index < len(ascii_lowercase) else str(index + 1)


class Page(NamedTuple):
    figure: Figure
    # The numbers in it.
    plotted: pd.DataFrame
    caption: str
    width: str


def draw_page(
    caption: str,
    width: str,
    most_columns: int,
    specs: Sequence[tuple[PanelSpec, Draw]],
    data: StudyData,
) -> Page:
    panels = [
        _Panel(family, spec, draw, values)
        for family, (spec, draw) in enumerate(specs)
        for values in _facets(spec, data)
    ]
    if width == "auto":
        width = "one" if len(panels) == 1 else "two"
    rows = math.ceil(len(panels) / min(most_columns, _MOST_COLUMNS[width]))
    figure = Figure(figsize=(WIDTHS[width], 2), dpi=DPI)
    FigureCanvasAgg(figure)
    slots, tables = [], []
    for index, panel in enumerate(panels):
        before, axes = len(figure.axes), figure.add_axes((0, 0, 1, 1))
        letter = _letter(index) * (len(panels) > 1)
        axes.set_title(f"({letter}) {panel.title}" if letter else panel.title)
        table = panel.draw(panel.spec, data.where(panel.values), axes)
        table = pd.DataFrame() if table is None else table
        tables.append(table.assign(panel=panel.title or str(index + 1), letter=letter))
        slots.append(Slot(axes, figure.axes[before:]))
    for family in range(len(specs)):
        facets = [s.axes for s, panel in zip(slots, panels, strict=True) if panel.family == family]
        if len(facets) > 1:
            _share_heights(facets)
    arrange(figure, slots, math.ceil(len(panels) / rows))
    return Page(figure, _numbers(tables), caption or _plain_caption(panels, data), width)
