"""The panels that draw results.

Each function takes its spec, which documents it, the study's tables and the axes to draw on. It
returns the numbers that it drew.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from transferbounds.core.errors import InputError
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.names import axis_name, describe, value_text
from transferbounds.pipeline.figures.plots.scales import draw_levels, set_scale, tick_at
from transferbounds.pipeline.figures.plots.traces import SPREADS, Trace, find_traces, summarise
from transferbounds.pipeline.figures.selection import grouped
from transferbounds.pipeline.figures.specs.figures import Curves, Heatmap, Intervals, Scatter

# Points that are closer than this share of a panel's height hide each other.
_HIDING_DISTANCE = 0.015
_MOST_LAYERS = 2
# The cells of a heatmap with more rows or columns have no room for their numbers.
_MOST_LABELLED = 6


def _values_name(traces: Sequence[Trace], data: StudyData) -> str:
    """Words for the axis of the values: their quantity, if they share one."""
    quantities = {name for trace in traces for name in trace.rows["quantity"].unique()}
    if len(quantities) == 1 and all(trace.series.y in ("value", "truth") for trace in traces):
        return axis_name(quantities.pop(), data.names)
    return axis_name(traces[0].series.y, data.names)


def _widen_hidden(axes: Axes, lines: Sequence[Line2D]) -> None:
    """Widens a curve on which later ones of other colours lie, so that it shows beside them."""
    axes.autoscale_view()
    to_panel = axes.transData + axes.transAxes.inverted()
    points = [to_panel.transform(line.get_xydata()) for line in lines]
    layers = [0] * len(lines)
    for below in reversed(range(len(lines))):
        for above in range(below + 1, len(lines)):
            with np.errstate(invalid="ignore"):
                distances = np.abs(points[below][:, None] - points[above]).max(axis=-1)
            hidden = (distances < _HIDING_DISTANCE).any(axis=1)
            is_other_colour = lines[below].get_color() != lines[above].get_color()
            if is_other_colour and hidden.size and hidden.mean() >= 2 / 3:
                layers[below] = max(layers[below], min(layers[above] + 1, _MOST_LAYERS))
        line = lines[below]
        line.set_linewidth(line.get_linewidth() + 1.1 * layers[below])
        line.set_markersize(line.get_markersize() + 1.7 * layers[below])


def curves(spec: Curves, data: StudyData, axes: Axes) -> pd.DataFrame:
    traces = find_traces(spec, data, [spec.x], axes)
    if all(trace.rows[spec.x].isna().all() for trace in traces):
        raise InputError(
            f"No row of the figure has a value of `{spec.x}`. Choose another `x`, or the kind "
            "intervals. A bound of your own must give that column in its rows."
        )
    tables, lines = [], []
    for trace in traces:
        table = summarise(trace, [spec.x], spec.spread).rename(columns={spec.x: "x"})
        if pd.api.types.is_numeric_dtype(table["x"]):
            table = table.sort_values("x").astype({"x": float})
        else:
            table["x"] = [describe({spec.x: value}, data.names) for value in table["x"]]
        lines += axes.plot(
            table["x"],
            table["mean"],
            color=trace.colour,
            linestyle=trace.line,
            marker=trace.marker,
            markevery=max(1, len(table) // 8),
            markerfacecolor=trace.fill,
            label=trace.legend,
        )
        axes.fill_between(
            table["x"], table["low"], table["high"], color=trace.colour, alpha=0.15, linewidth=0
        )
        tables.append(table)
    plotted = pd.concat(tables, ignore_index=True)
    levels = draw_levels(spec, traces, axes, "y")
    set_scale(axes, "x", spec.xscale, plotted["x"], log_from=9)
    set_scale(axes, "y", spec.yscale, pd.Series([*plotted["mean"], *levels]))
    tick_at(axes, plotted["x"])
    if (
        axes.get_yscale() == "linear"
        and plotted["mean"].max() > 1
        and not (plotted["mean"] % 1).any()
    ):
        # Counts have no halves.
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    _widen_hidden(axes, lines)
    axes.set_xlabel(spec.xlabel or axis_name(spec.x, data.names))
    axes.set_ylabel(spec.ylabel or _values_name(traces, data))
    return plotted.assign(
        along=axes.get_xlabel(), quantity=axes.get_ylabel(), spread=SPREADS[spec.spread]
    )


def intervals(spec: Intervals, data: StudyData, axes: Axes) -> pd.DataFrame:
    traces = find_traces(spec, data, spec.rows, axes)
    # The place of each row of the panel, by its name.
    places: dict[str, int] = {}
    tables = []
    for index, trace in enumerate(traces):
        table = summarise(trace, spec.rows, spec.spread)
        if spec.rows:
            # The traces share the rows, each at its own height within them.
            names = [describe(row, data.names) for row in table[list(spec.rows)].to_dict("records")]
            offset = 0.6 * ((index + 0.5) / len(traces) - 0.5)
        else:
            names, offset = [trace.legend or trace.name], 0
        heights = [places.setdefault(name, len(places)) + offset for name in names]
        axes.hlines(heights, table["low"], table["high"], color=trace.colour)
        axes.plot(
            table["mean"],
            heights,
            linestyle="",
            marker=trace.marker if spec.rows else trace.look.marker,
            color=trace.colour,
            markerfacecolor=trace.fill,
            label=trace.legend if spec.rows else None,
        )
        tables.append(table.drop(columns=list(spec.rows)).assign(x=names))
    plotted = pd.concat(tables, ignore_index=True)
    levels = draw_levels(spec, traces, axes, "x")
    set_scale(axes, "x", spec.xscale, pd.Series([*plotted["mean"], *levels]))
    axes.set_yticks(range(len(places)), [*places])
    axes.set_ylim(len(places) - 0.5, -0.5)
    if spec.rows and len(traces) > 1:
        # Stripes show which markers belong to one row.
        axes.grid(False, axis="y")
        for place in range(0, len(places), 2):
            axes.axhspan(place - 0.5, place + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
    axes.set_xlabel(spec.xlabel or _values_name(traces, data))
    axes.set_ylabel(spec.ylabel)
    return plotted.assign(
        along=spec.ylabel, quantity=axes.get_xlabel(), spread=SPREADS[spec.spread]
    )


def scatter(spec: Scatter, data: StudyData, axes: Axes) -> pd.DataFrame:
    traces = find_traces(spec, data, [spec.x], axes)
    tables = []
    for trace in traces:
        table = trace.rows[["replicate", "y"]].assign(x=trace.rows[spec.x], series=trace.name)
        axes.plot(
            table["x"],
            table["y"],
            linestyle="",
            marker=trace.marker,
            color=trace.colour,
            alpha=0.9 if len(table) < 100 else 0.4,
            markerfacecolor=trace.colour if trace.line == "solid" else "none",
            markersize=3.5,
            label=trace.legend,
        )
        tables.append(table)
    plotted = pd.concat(tables, ignore_index=True)
    levels = draw_levels(spec, traces, axes, "y")
    set_scale(axes, "x", spec.xscale, plotted["x"])
    set_scale(axes, "y", spec.yscale, pd.Series([*plotted["y"], *levels]))
    if spec.diagonal:
        points = np.sort(plotted["x"].dropna().to_numpy(float))
        axes.plot(points, points, color="black", linewidth=0.8, label="both are equal")
    axes.set_xlabel(spec.xlabel or axis_name(spec.x, data.names))
    axes.set_ylabel(spec.ylabel or _values_name(traces, data))
    return plotted.assign(along=axes.get_xlabel(), quantity=axes.get_ylabel())


def heatmap(spec: Heatmap, data: StudyData, axes: Axes) -> pd.DataFrame:
    group, *others = grouped(data, spec.of, [spec.x, spec.y])
    if others:
        raise InputError(f"The heatmap's rows also differ in {', '.join(group.key)}. Narrow `of`.")
    rows = pd.DataFrame({"x": group.rows[spec.x], "row": group.rows[spec.y], "y": group.rows["y"]})
    plotted = rows.groupby(["row", "x"])["y"].agg(
        mean="mean", low="min", high="max", deviation="std", replicates="count"
    )
    grid = plotted["mean"].unstack()
    values = grid.to_numpy(float)
    norm = "log" if spec.log else "linear"
    image = axes.imshow(values, origin="lower", aspect="auto", cmap="cividis", norm=norm)
    if max(values.shape) <= _MOST_LABELLED:
        shades = np.ma.filled(image.norm(np.ma.masked_invalid(values)), 1)
        for (row, column), value in np.ndenumerate(values):
            text = "" if np.isnan(value) else value_text(value)
            colour = "white" if shades[row, column] < 0.5 else "black"
            axes.text(column, row, text, ha="center", va="center", fontsize=7, color=colour)

    def tick_name(column: str, value: object) -> str:
        is_word = isinstance(value, str) and not value.startswith("[")
        return describe({column: value}, data.names) if is_word else value_text(value)

    axes.set_xticks(range(grid.shape[1]), [tick_name(spec.x, value) for value in grid.columns])
    axes.set_yticks(range(grid.shape[0]), [tick_name(spec.y, value) for value in grid.index])
    axes.set_xlabel(spec.xlabel or axis_name(spec.x, data.names))
    axes.set_ylabel(spec.ylabel or axis_name(spec.y, data.names))
    axes.grid(False)
    quantity = spec.label or axis_name(spec.of.y, data.names)
    axes.figure.colorbar(image, ax=axes, label=quantity)
    table = plotted.reset_index()
    series = [describe({spec.y: value}, data.names) for value in table.pop("row")]
    return table.assign(
        series=series, along=axes.get_xlabel(), quantity=quantity, spread=SPREADS["range"]
    )
