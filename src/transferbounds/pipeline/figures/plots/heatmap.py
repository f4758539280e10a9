"""The mean over replicates on a grid of two columns."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from transferbounds.core.errors import InputError
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.plots.traces import SPREADS, words_for
from transferbounds.pipeline.figures.selection import grouped, show
from transferbounds.pipeline.figures.specs.figures import Heatmap

# The cells of a larger grid have no room for their numbers.
_MOST_LABELLED = 6


def draw(spec: Heatmap, data: StudyData, axes: Axes) -> pd.DataFrame:
    group, *others = grouped(data, spec.of, [spec.x, spec.y])
    if others:
        raise InputError(f"The heatmap's rows also differ in {', '.join(group.key)}. Narrow `of`.")
    rows = pd.DataFrame({"x": group.rows[spec.x], "row": group.rows[spec.y], "y": group.rows["y"]})
    plotted = rows.groupby(["row", "x"])["y"].agg(mean="mean", low="min", high="max")
    grid = plotted["mean"].unstack()
    values = grid.to_numpy(float)
    norm = "log" if spec.log else "linear"
    image = axes.imshow(values, origin="lower", aspect="auto", cmap="cividis", norm=norm)
    shades = np.ma.filled(image.norm(np.ma.masked_invalid(values)), 1)
    for (row, column), value in np.ndenumerate(
        values if max(values.shape) <= _MOST_LABELLED else []
    ):
        text = "" if np.isnan(value) else show(value)
        colour = "white" if shades[row, column] < 0.5 else "black"
        axes.text(column, row, text, ha="center", va="center", fontsize=7, color=colour)
    axes.set_xticks(range(grid.shape[1]), map(show, grid.columns))
    axes.set_yticks(range(grid.shape[0]), map(show, grid.index))
    axes.set(xlabel=spec.xlabel or words_for(spec.x), ylabel=spec.ylabel or words_for(spec.y))
    axes.grid(False)
    quantity = spec.label or words_for(spec.of.y)
    bar = axes.figure.colorbar(image, ax=axes, label=quantity, fraction=0.06)
    # It fills its share at any width, so that its labels reach as far as the layout measured.
    bar.ax.set_box_aspect(None)
    words = {"along": axes.get_xlabel(), "quantity": quantity, "spread": SPREADS["range"]}
    table = plotted.reset_index().assign(**words)
    return table.assign(series=[f"{words_for(spec.y)} = {show(v)}" for v in table.pop("row")])
