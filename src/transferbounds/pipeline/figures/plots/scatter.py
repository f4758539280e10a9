"""Every replicate as a point."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.plots import traces
from transferbounds.pipeline.figures.specs.figures import Scatter


def draw(spec: Scatter, data: StudyData, axes: Axes) -> pd.DataFrame:
    drawn = traces.traces(spec, data, [spec.x], axes)
    tables = []
    for trace in drawn:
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
            label=traces.unplotted(trace),
        )
        tables.append(table)
    plotted = pd.concat(tables, ignore_index=True)
    levels = traces.draw_levels(spec, drawn, axes, "y")
    traces.set_scale(axes, "x", spec.xscale, plotted["x"], 100)
    traces.set_scale(axes, "y", spec.yscale, pd.Series([*plotted["y"], *levels]), 100)
    if spec.diagonal:
        points = np.sort(plotted["x"].dropna().to_numpy(float))
        axes.plot(points, points, color="black", linewidth=0.8, label="equal")
    axes.set_xlabel(spec.xlabel or traces.words_for(spec.x))
    axes.set_ylabel(spec.ylabel or traces.value_words(drawn))
    return plotted.assign(along=axes.get_xlabel(), quantity=axes.get_ylabel())
