"""Lays panels out on one page, under the question and above the caption."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from transferbounds.report.data import StudyData
from transferbounds.report.selection import describe, require, show
from transferbounds.report.specs.figures import Curves, PanelSpec

Draw = Callable[[Any, StudyData, Axes], pd.DataFrame | None]
_WIDTH, _HEIGHT, _LINE = 4.0, 3.1, 0.165
_LETTERS_PER_INCH = 15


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


def _legend_entries(axes: Axes) -> list[str]:
    return list(axes.get_legend_handles_labels()[1])


def _common_legend(figure: Figure, placed: Sequence[Axes], above: float) -> float:
    """One legend `above` inches from the foot, if all panels agree. Returns the inches it takes."""
    handles, labels = placed[0].get_legend_handles_labels()
    if not labels or any(_legend_entries(axes) != labels for axes in placed):
        return 0
    letters = figure.get_figwidth() * _LETTERS_PER_INCH
    columns = max(1, min(len(labels), int(letters / (max(map(len, labels)) + 8))))
    figure.legend(
        handles,
        labels,
        loc="lower center",
        bbox_to_anchor=(figure.get_figwidth() / 2, above),
        bbox_transform=figure.dpi_scale_trans,
        ncols=columns,
    )
    return _LINE * math.ceil(len(labels) / columns) + 0.15


def _own_legends(figure: Figure, placed: Sequence[Axes]) -> float:
    """A legend below each panel. Returns the inches they take."""
    letters = figure.get_figwidth() * _LETTERS_PER_INCH
    lines: dict[int, int] = {}
    for axes in placed:
        labels = _legend_entries(axes)
        if labels and axes.get_legend() is None and (place := axes.get_subplotspec()):
            room = int(letters / place.get_gridspec().ncols)
            columns = 2 if 2 * (max(map(len, labels)) + 8) < room else 1
            labels = [textwrap.fill(label, room - 10) for label in labels]
            axes.legend(
                axes.get_legend_handles_labels()[0],
                labels,
                loc="upper center",
                bbox_to_anchor=(0.5, 0),
                bbox_transform=axes.transAxes + ScaledTranslation(0, -0.42, figure.dpi_scale_trans),
                ncols=columns,
            )
            count = math.ceil(sum(label.count("\n") + 1 for label in labels) / columns)
            lines[place.rowspan.start] = max(lines.get(place.rowspan.start, 0), count)
    return _LINE * sum(lines.values())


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
    caption = f"Lines are means over {counts.pop()} replicate(s), and bands span them."
    if len(deltas := data.bounds["delta"].dropna().unique()) == 1:
        caption += f" Each certificate may fail with probability {deltas[0]:g}."
    return caption


def draw_page(
    question: str,
    caption: str,
    most_columns: int,
    specs: Sequence[tuple[PanelSpec, Draw]],
    data: StudyData,
) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers in it."""
    panels = [
        _Panel(family, spec, draw, values)
        for family, (spec, draw) in enumerate(specs)
        for values in _facets(spec, data)
    ]
    rows = math.ceil(len(panels) / most_columns)
    columns = math.ceil(len(panels) / rows)
    width = max(6.5, _WIDTH * columns)
    figure = Figure(figsize=(width, _HEIGHT * rows), layout="constrained")
    placed, tables = [], []
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(rows, columns, index + 1)
        axes.set_title(textwrap.fill(panel.title, int(11.5 * width / columns)))
        table = panel.draw(panel.spec, data.where(panel.values), axes)
        table = pd.DataFrame() if table is None else table
        tables.append(table.assign(panel=panel.title or str(index + 1)))
        placed.append(axes)
    for family in range(len(specs)):
        facets = [a for a, panel in zip(placed, panels, strict=True) if panel.family == family]
        if len(facets) > 1:
            _share_heights(facets)
    heading = textwrap.fill(question, int(width * 10.5))
    figure.suptitle(heading, fontsize=11, fontweight="bold")
    below = textwrap.wrap(caption or _plain_caption(panels, data), int(width * 16))
    foot = 0.145 * len(below) + (0.1 if below else 0)
    common = _common_legend(figure, placed, foot)
    foot += common
    own = 0 if common else _own_legends(figure, placed)
    height = _HEIGHT * rows + 0.2 * (heading.count("\n") + 1) + own + foot
    figure.set_figheight(height)
    figure.text(0.01, 0.06 / height, "\n".join(below), fontsize=8, va="bottom", color="#333333")
    figure.set_layout_engine("constrained", rect=(0, foot / height, 1, 1 - foot / height))
    return figure, _numbers(tables)
