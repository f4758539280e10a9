"""Fits panels and legends into a figure of a given width. Lengths are in inches.

Matplotlib's constrained layout places the panels. This module adds what that lacks: it wraps long
labels, lets panels share a legend below them, and finds the figure's height.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from transferbounds.pipeline.figures.plots.lettering import (
    fit_row_names,
    fit_ticks,
    text_width,
    wrap,
    wrapped,
)
from transferbounds.pipeline.figures.plots.style import DPI

# Kept free around each panel and legend.
_PAD = 0.05
_BETWEEN_ROWS = 0.12
_TALLEST_PANEL = 2.2
# The handles of a legend, by their labels and their looks.
Entries = dict[tuple[str, str], Any]


class _SharedLegend(NamedTuple):
    entries: Entries
    # It stands below the columns from `first` to `last`.
    first: int
    last: int


def _look(handle: Any) -> str:
    if not isinstance(handle, Line2D):
        return type(handle).__name__
    marker = handle.get_marker(), handle.get_markerfacecolor()
    return repr((handle.get_color(), handle.get_linestyle(), marker))


def _entries(axes: Axes) -> Entries:
    """Empty where a panel has drawn a legend of its own."""
    pairs = () if axes.get_legend() else zip(*axes.get_legend_handles_labels(), strict=True)
    return {(label, _look(handle)): handle for handle, label in pairs}


def _serving_all(panels: Sequence[Entries]) -> Entries | None:
    """The entries of one of these panels, if they include those of all the others."""
    most = max(panels, key=len)
    return most if all(each.keys() <= most.keys() for each in panels) else None


def _shared_legends(grid: Sequence[Sequence[Axes]]) -> list[list[_SharedLegend]]:
    """The legends below each row: one for the figure if it can serve, or else for neighbours."""
    entries = [[_entries(axes) for axes in row] for row in grid]
    needed = [each for row in entries for each in row if each]
    legends: list[list[_SharedLegend]] = [[] for _ in grid]
    if len(needed) > 1 and (shared := _serving_all(needed)):
        legends[-1].append(_SharedLegend(shared, 0, len(grid[0]) - 1))
        return legends
    for row, below in zip(entries, legends, strict=True):
        for column, own in enumerate(row):
            has_neighbour = own and below and below[-1].last == column - 1
            if has_neighbour and (shared := _serving_all([below[-1].entries, own])):
                below[-1] = _SharedLegend(shared, below[-1].first, column)
            elif own:
                below.append(_SharedLegend(own, column, column))
    return legends


def _draw_legend(figure: Figure, entries: Entries, room: float) -> Legend:
    """In as few lines as fit into `room` inches."""
    font = FontProperties(size=rcParams["legend.fontsize"])
    em = font.get_size_in_points() / 72
    handle = em * (rcParams["legend.handlelength"] + rcParams["legend.handletextpad"])
    labels = [wrapped(label, font, room - handle) for label, _ in entries]
    widths = [handle + text_width(label, font) for label in labels]

    def width(columns: int) -> float:
        # As matplotlib fills them: the first columns take what is left over.
        rows, longer = divmod(len(widths), columns)
        starts = [column * rows + min(column, longer) for column in range(columns + 1)]
        spaces = (columns - 1) * em * rcParams["legend.columnspacing"]
        return spaces + sum(max(widths[starts[c] : starts[c + 1]]) for c in range(columns))

    choices = (math.ceil(len(labels) / rows) for rows in range(1, len(labels) + 1))
    columns = next((columns for columns in choices if width(columns) <= room), 1)
    return figure.legend([*entries.values()], labels, loc="upper center", ncols=columns)


def _words_height(row: Sequence[Axes]) -> float:
    """What the titles above these panels and the labels below them take."""
    below = [axes.xaxis.get_tightbbox() for axes in row if axes.axison]
    titles = max(axes.title.get_window_extent().height for axes in row)
    return (titles + max((box.height for box in below if box), default=0)) / DPI


def _fit_words(axes: Axes) -> None:
    """Fits the title and the labels to a panel that has its width."""
    fit_ticks(axes.yaxis)
    fit_ticks(axes.xaxis)
    labels = axes.yaxis.get_tightbbox() if axes.axison else None
    margin = max(0, axes.bbox.x0 - labels.x0) if labels else 0
    # The title starts above the labels of the vertical axis.
    wrap(axes.title, (margin + axes.bbox.width) / DPI)
    axes.title.set(ha="left", x=-margin / axes.bbox.width)
    wrap(axes.xaxis.label, axes.bbox.width / DPI + _PAD)


class PanelGrid:
    """A figure with empty panels, which `arrange` puts in order once they are drawn."""

    def __init__(self, panels: int, columns: int, width: float) -> None:
        self._engine = ConstrainedLayoutEngine(w_pad=_PAD, h_pad=_PAD / 2, wspace=0, hspace=0)
        self.figure = Figure((width, 2), dpi=DPI, layout=self._engine)
        FigureCanvasAgg(self.figure)
        rows = math.ceil(panels / columns)
        self._column_width = width / columns
        # Below each row of panels is a row for their legends.
        self._cells = self.figure.add_gridspec(2 * rows, columns)
        self.panels = [
            self.figure.add_subplot(self._cells[2 * (index // columns), index % columns])
            for index in range(panels)
        ]
        self._rows = [self.panels[start : start + columns] for start in range(0, panels, columns)]

    def _row_height(self, row: Sequence[Axes]) -> float:
        """The height of these panels' axes. Fits their vertical labels to it."""
        height = min(0.3 * self._column_width + 0.9, _TALLEST_PANEL)
        if not any(axes.axison for axes in row):
            height = _TALLEST_PANEL
        height = max(height, *(fit_row_names(axes, 0.42 * self._column_width) for axes in row))
        for axes in row:
            wrap(axes.yaxis.label, height)
        return height

    def _draw_legends(self, shared: Sequence[_SharedLegend]) -> dict[Legend, float]:
        """One row's legends, each with its middle as a share of the figure's width."""
        legends = {}
        for entries, first, last in shared:
            room = 0.94 * (last + 1 - first) * self._column_width
            legend = _draw_legend(self.figure, entries, room)
            legends[legend] = (first + last + 1) / 2 / self._cells.ncols
        return legends

    def arrange(self) -> None:
        """Adds the legends, and makes the figure as tall as its contents need."""
        figure, heights, spacers = self.figure, [], []
        legends = [self._draw_legends(shared) for shared in _shared_legends(self._rows)]
        for index, (row, below) in enumerate(zip(self._rows, legends, strict=True)):
            depth = max((legend.get_window_extent().height / DPI for legend in below), default=0)
            gap = _PAD / 2 if row is self._rows[-1] else _BETWEEN_ROWS
            heights += [self._row_height(row), depth + gap]
            # Empty axes hold the legends' place in the layout.
            spacers.append(figure.add_subplot(self._cells[2 * index + 1, 0]))
            spacers[-1].set_axis_off()
        self._cells.set_height_ratios(heights)

        # The first pass gives each panel its width, and shows what height the labels take.
        figure.set_figheight(sum(heights) + 0.55 * len(self._rows))
        self._engine.execute(figure)
        shortfall = sum(heights) * (1 - self.panels[0].bbox.height / DPI / heights[0])
        shortfall -= sum(map(_words_height, self._rows))
        for axes in self.panels:
            _fit_words(axes)
        shortfall += sum(map(_words_height, self._rows))
        figure.set_figheight(figure.get_figheight() + shortfall)
        self._engine.execute(figure)

        for spacer, below in zip(spacers, legends, strict=True):
            for legend, middle in below.items():
                legend.set_bbox_to_anchor((middle, spacer.get_position().y1))
            spacer.remove()
        # So that the PNG and the PDF do not each lay it out again.
        figure.set_layout_engine("none")
