"""A mean and its spread for each group, one to a row."""

import pandas as pd
from matplotlib.axes import Axes

from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.plots import traces
from transferbounds.pipeline.figures.selection import describe
from transferbounds.pipeline.figures.specs.figures import Intervals


def draw(spec: Intervals, data: StudyData, axes: Axes) -> pd.DataFrame:
    drawn = traces.traces(spec, data, spec.rows, axes)
    places: dict[str, int] = {}
    tables = []
    for index, trace in enumerate(drawn):
        table = traces.summary(trace, spec.rows, spec.spread)
        names = [describe(row) for row in table[list(spec.rows)].to_dict("index").values()]
        names = names if spec.rows else [traces.unplotted(trace) or trace.name]
        offset = 0.6 * ((index + 0.5) / len(drawn) - 0.5) if spec.rows else 0
        heights = [places.setdefault(name, len(places)) + offset for name in names]
        axes.hlines(heights, table["low"], table["high"], color=trace.colour)
        axes.plot(
            table["mean"],
            heights,
            linestyle="",
            marker=trace.marker if spec.rows else trace.look.marker,
            color=trace.colour,
            markerfacecolor=trace.fill,
            label=traces.unplotted(trace) if spec.rows else None,
        )
        tables.append(table.drop(columns=list(spec.rows)).assign(x=names))
    plotted = pd.concat(tables, ignore_index=True)
    levels = traces.draw_levels(spec, drawn, axes, "x")
    traces.set_scale(axes, "x", spec.xscale, pd.Series([*plotted["mean"], *levels]), 100)
    axes.set_yticks(range(len(places)), [*places])
    axes.set_ylim(len(places) - 0.5, -0.5)
    axes.set_xlabel(spec.xlabel or traces.value_words(drawn))
    axes.set_ylabel(spec.ylabel)
    words = {"along": spec.ylabel, "quantity": axes.get_xlabel()}
    return plotted.assign(**words, spread=traces.SPREADS[spec.spread])
