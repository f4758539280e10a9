"""Means over replicates against one column."""

import pandas as pd
from matplotlib.axes import Axes

from transferbounds.core.errors import InputError
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.plots import traces
from transferbounds.pipeline.figures.specs.figures import Curves


def draw(spec: Curves, data: StudyData, axes: Axes) -> pd.DataFrame:
    drawn = traces.traces(spec, data, [spec.x], axes)
    if all(trace.rows[spec.x].isna().all() for trace in drawn):
        raise InputError(
            f"No row of the figure has a value of `{spec.x}`. Choose another `x`, or the kind "
            "intervals. A bound of your own must give that column in its rows."
        )
    tables = []
    for trace in drawn:
        table = traces.summary(trace, [spec.x], spec.spread).rename(columns={spec.x: "x"})
        if pd.api.types.is_numeric_dtype(table["x"]):
            table = table.sort_values("x").astype({"x": float})
        axes.plot(
            table["x"],
            table["mean"],
            color=trace.colour,
            linestyle=trace.line,
            marker=trace.marker,
            markevery=max(1, len(table) // 8),
            markerfacecolor=trace.fill,
            label=traces.unplotted(trace),
        )
        axes.fill_between(
            table["x"], table["low"], table["high"], color=trace.colour, alpha=0.15, linewidth=0
        )
        tables.append(table)
    plotted = pd.concat(tables, ignore_index=True)
    levels = traces.draw_levels(spec, drawn, axes, "y")
    traces.set_scale(axes, "x", spec.xscale, plotted["x"], 9)
    traces.set_scale(axes, "y", spec.yscale, pd.Series([*plotted["mean"], *levels]), 100)
    traces.tick_at(axes, plotted["x"])
    axes.set_xlabel(spec.xlabel or traces.words_for(spec.x))
    axes.set_ylabel(spec.ylabel or traces.value_words(drawn))
    words = {"along": axes.get_xlabel(), "quantity": axes.get_ylabel()}
    return plotted.assign(**words, spread=traces.SPREADS[spec.spread])
