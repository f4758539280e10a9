"""Places panels and legends on a figure of a given width. Lengths are inches.

The width and the fonts are those of print, so it is the height that gives way.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import Bbox, BboxTransform

from transferbounds.pipeline.figures.plots import legends
from transferbounds.pipeline.figures.plots.lettering import fit_rows, fit_ticks, wrap
from transferbounds.pipeline.figures.plots.style import DPI

_EDGE, _BETWEEN, _ABOVE_LEGEND = 0.03, 0.12, 0.05
# Half of a tick's label may stand past the end of an axis.
_LAST_TICK = 0.14
# The axes of a column line up, unless that would cost one of them more than this.
_ALIGNED = 0.3


@dataclass
class Slot:
    axes: Axes
    # The panel's axes, and those that its function added, such as a colour bar.
    parts: list[Axes]
    box: Bbox = field(default_factory=Bbox.unit)
    # What its labels need to the left and to the right.
    margins: tuple[float, float] = (0, 0)

    def move(self, left: float, top: float, width: float, height: float) -> None:
        """`top` is measured down from the top of the figure."""
        figure = self.axes.figure
        self.box = Bbox.from_bounds(left, figure.bbox.height / DPI - top - height, width, height)
        places = [part.get_position(original=True) for part in self.parts]
        wanted = self.box.transformed(figure.dpi_scale_trans - figure.transSubfigure)
        change = BboxTransform(Bbox.union(places), wanted)
        for part, place in zip(self.parts, places, strict=True):
            part.set_position(place.transformed(change))

    def fill(self, start: float, end: float, height: float) -> None:
        """Takes that part of the figure's width, and fits its words to it."""
        left, right = self.margins
        self.move(start + left, 0, end - right - start - left, height)
        wrap(self.axes.title, end - start)
        self.axes.title.set(ha="left", x=-left * DPI / self.axes.bbox.width)
        wrap(self.axes.xaxis.label, self.axes.bbox.width / DPI + 2 * min(left, right))
        fit_ticks(self.axes.xaxis)

    def overhang(self) -> tuple[float, ...]:
        """How far its labels reach to the left, down, to the right and up."""
        boxes = [part.get_tightbbox(for_layout_only=True) for part in self.parts]
        reach = Bbox.union([box for box in boxes if box]).get_points() / DPI - self.box.get_points()
        return tuple(max(0, length) for length in (*-reach[0], *reach[1]))


def _heights(grid: Sequence[Sequence[Slot]], room: float) -> list[float]:
    """Of the axes in each row."""
    heights = []
    for row in grid:
        usual = min(0.3 * room + 0.9, 2.2) if any(s.axes.axison for s in row) else 2.2
        heights.append(max(usual, *(fit_rows(slot.axes, 0.42 * room) for slot in row)))
    return heights


def _columns(
    grid: Sequence[Sequence[Slot]], heights: Sequence[float], whole: float
) -> list[tuple[float, float]]:
    """Where each column begins and ends. Gives each slot its `margins` within that."""
    count = len(grid[0])
    for row, height in zip(grid, heights, strict=True):
        for slot in row:
            slot.move(0, 0, 0.7 * whole / count, height)
            for part in slot.parts:
                wrap(part.yaxis.label, height)
                fit_ticks(part.yaxis)
            left, _, right, _ = slot.overhang()
            slot.margins = left, max(right, _LAST_TICK * slot.axes.axison)
    needs = []
    for column in range(count):
        slots = [row[column] for row in grid if column < len(row)]
        lefts, rights = zip(*(slot.margins for slot in slots), strict=True)
        for slot, own in zip(slots, lefts, strict=True):
            slot.margins = max(left for left in lefts if left <= own + _ALIGNED), max(rights)
        needs.append(max(lefts) + max(rights))
    width = (whole - 2 * _EDGE - (count - 1) * _BETWEEN - sum(needs)) / count
    starts = [_EDGE + sum(needs[:c]) + c * (width + _BETWEEN) for c in range(count)]
    return [(start, start + need + width) for start, need in zip(starts, needs, strict=True)]


def _neighbours(
    row: Sequence[legends.Entries], spans: Sequence[tuple[float, float]]
) -> list[tuple[legends.Entries, float, float]]:
    runs: list[tuple[legends.Entries, float, float]] = []
    for each, (start, end) in zip(row, spans, strict=False):
        if runs and each and runs[-1][0] and (shared := legends.common([runs[-1][0], each])):
            runs[-1] = shared, runs[-1][1], end
        else:
            runs.append((each, start, end))
    return runs


def _legends(
    figure: Figure, grid: Sequence[Sequence[Slot]], spans: Sequence[tuple[float, float]]
) -> list[list[tuple[Legend, float]]]:
    """Those below each row, with their middles: one for the figure, or for neighbouring panels."""
    shown = [[legends.entries(slot.axes) for slot in row] for row in grid]
    filled = [each for row in shown for each in row if each]
    places = [_neighbours(row, spans) for row in shown]
    if len(filled) > 1 and (shared := legends.common(filled)):
        places = [*([] for _ in grid[1:]), [(shared, spans[0][0], spans[-1][1])]]
    return [
        [(legends.legend(figure, each, b - a), (a + b) / 2) for each, a, b in row if each]
        for row in places
    ]


def arrange(figure: Figure, slots: Sequence[Slot], columns: int) -> None:
    whole = figure.get_figwidth()
    grid = [slots[start : start + columns] for start in range(0, len(slots), columns)]
    heights = _heights(grid, whole / columns)
    spans = _columns(grid, heights, whole)
    below = _legends(figure, grid, spans)
    top, tops, feet = _EDGE, [], []
    for row, height, keys in zip(grid, heights, below, strict=True):
        for slot, span in zip(row, spans, strict=False):
            slot.fill(*span, height)
        _, downs, _, ups = zip(*(slot.overhang() for slot in row), strict=True)
        tops.append(top + max(ups))
        feet.append(tops[-1] + height + max(downs) + _ABOVE_LEGEND)
        depth = max((key.get_window_extent().height / DPI for key, _ in keys), default=0)
        top = feet[-1] + depth + _BETWEEN
    figure.set_figheight(bottom := top - _BETWEEN + _EDGE)
    for row, top, foot, keys in zip(grid, tops, feet, below, strict=True):
        for slot in row:
            slot.move(slot.box.x0, top, *slot.box.size)
        for key, middle in keys:
            key.set_bbox_to_anchor((middle / whole, 1 - foot / bottom))
