"""Legends stand below their panels, and one serves as many panels as it can."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from transferbounds.pipeline.figures.plots.lettering import filled, inches

# Each handle, by its label and its look.
Entries = dict[tuple[str, str], Any]


def _look(handle: Any) -> str:
    if not isinstance(handle, Line2D):
        return type(handle).__name__
    marks = handle.get_marker(), handle.get_markerfacecolor()
    return repr((handle.get_color(), handle.get_linestyle(), marks))


def entries(axes: Axes) -> Entries:
    """Empty where a panel has drawn a legend of its own."""
    pairs = () if axes.get_legend() else zip(*axes.get_legend_handles_labels(), strict=True)
    return {(label, _look(handle)): handle for handle, label in pairs}


def common(panels: Sequence[Entries]) -> Entries | None:
    """One panel's entries, if they include those of all the others."""
    most = max(panels, key=len)
    return most if all(each.keys() <= most.keys() for each in panels) else None


def legend(figure: Figure, shown: Entries, room: float) -> Legend:
    """In as few lines as fit into `room` inches. The caller anchors the middle of its top."""
    font = FontProperties(size=rcParams["legend.fontsize"])
    em = font.get_size_in_points() / 72
    handle = em * (rcParams["legend.handlelength"] + rcParams["legend.handletextpad"])
    labels = [filled(label, font, room - handle) for label, _ in shown]
    widths = [handle + inches(label, font) for label in labels]

    def width(columns: int) -> float:
        # As matplotlib fills them: the first columns take what is left over.
        rows, longer = divmod(len(widths), columns)
        starts = [column * rows + min(column, longer) for column in range(columns + 1)]
        spaces = (columns - 1) * em * rcParams["legend.columnspacing"]
        return spaces + sum(max(widths[starts[c] : starts[c + 1]]) for c in range(columns))

    choices = (math.ceil(len(labels) / rows) for rows in range(1, len(labels) + 1))
    columns = next((columns for columns in choices if width(columns) <= room), 1)
    return figure.legend([*shown.values()], labels, loc="upper center", ncols=columns)
