"""The scales, ticks and reference lines of a panel's axes."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from transferbounds.pipeline.figures.names import power_of_ten, value_text
from transferbounds.pipeline.figures.plots.style import GUESS
from transferbounds.pipeline.figures.plots.traces import Trace, legend_label
from transferbounds.pipeline.figures.specs.figures import PlotSpec

Direction = Literal["x", "y"]


def _tick_label(value: float, largest: float) -> str:
    """On an axis that reaches a million, thousands are powers of ten too."""
    limit = 1e3 if largest >= 1e6 else 1e6
    return f"{value:,g}" if not value or 1e-4 <= abs(value) < limit else power_of_ten(value)


def set_scale(
    axes: Axes, which: Direction, scale: str, values: pd.Series, log_from: float = 100
) -> None:
    """Sets the scale of one axis, and labels its ticks with plain numbers.

    Args:
        axes: The panel.
        which: The axis.
        scale: As the study names it.
        values: All that is drawn along the axis.
        log_from: `auto` is logarithmic if the values are positive, and differ by this factor.
    """
    if not pd.api.types.is_numeric_dtype(values):
        return
    finite = values[np.isfinite(values.astype(float))]
    if finite.empty:
        return
    if scale == "auto":
        is_wide = finite.min() > 0 and finite.max() / finite.min() > log_from
        scale = "log" if is_wide else "linear"
    if scale == "linear":
        return
    if scale == "log" and (finite <= 0).any():
        # A logarithmic axis would hide these.
        scale = "symlog"
    sizes = finite[finite != 0].abs()
    options = {"linthresh": float(sizes.min()) if len(sizes) else 1} if scale == "symlog" else {}
    (axes.set_xscale if which == "x" else axes.set_yscale)(scale, **options)
    axis = axes.xaxis if which == "x" else axes.yaxis
    numbers = FuncFormatter(lambda value, _: _tick_label(value, sizes.max()))
    axis.set_major_formatter(numbers)
    ratio = sizes.max() / sizes.min() if len(sizes) else np.inf
    if scale == "log" and 3 <= ratio < 70:
        axis.set_major_locator(LogLocator(subs=(1, 2, 3, 5) if ratio < 10 else (1, 2, 5)))
    if ratio < 3:
        axis.set_minor_formatter(numbers)
    else:
        axis.set_minor_locator(NullLocator())


def tick_at(axes: Axes, values: pd.Series) -> None:
    """Puts the horizontal ticks at these `values`, if they are few and far enough apart."""
    if not pd.api.types.is_numeric_dtype(values) or not 2 <= values.nunique() <= 8:
        return
    points = np.sort(values.dropna().astype(float).unique())
    placed = axes.xaxis.get_transform().transform(points)
    labels = [value_text(point) for point in points]
    if np.diff(placed).min() / np.ptp(placed) > 0.03 * max(map(len, labels)) + 0.03:
        axes.set_xticks(points, labels)
        axes.xaxis.set_minor_locator(NullLocator())


def _guessing_levels(traces: Sequence[Trace]) -> list[float]:
    return [
        level
        for trace in traces
        if trace.series.y in ("value", "truth") and "trivial" in trace.rows
        for level in trace.rows["trivial"].dropna()
    ]


def draw_levels(
    spec: PlotSpec, traces: Sequence[Trace], axes: Axes, which: Direction
) -> list[float]:
    """Draws the reference lines and the level of guessing, and returns their values.

    Args:
        spec: The panel's settings.
        traces: Its traces, whose rows say what guessing achieves.
        axes: The panel.
        which: The axis on which the levels are read.
    """
    draw_line = axes.axhline if which == "y" else axes.axvline
    draw_band = axes.axhspan if which == "y" else axes.axvspan
    levels = [line.at for line in spec.lines]
    for line in spec.lines:
        if line.label:
            label = legend_label(line.label)
            draw_line(line.at, color="black", linestyle="dashdot", linewidth=0.8, label=label)
        else:
            # It must not look like a line that a shared legend names.
            draw_line(line.at, color=GUESS, linewidth=0.5)
    if spec.guess and (guessing := _guessing_levels(traces)):
        low, high = min(guessing), max(guessing)
        # No guess has a gap, but a bound on a gap says nothing above the same level.
        is_gap = any("expected_gap" in set(trace.rows.get("form", ())) for trace in traces)
        label = "a bound above this says nothing" if is_gap else "guessing"
        if high - low <= 0.1 * abs(high):
            levels.append(float(np.mean(guessing)))
            draw_line(levels[-1], color=GUESS, linestyle="dotted", linewidth=0.8, label=label)
        elif high <= 1:
            draw_band(low, high, color=GUESS, alpha=0.15, linewidth=0, label=label)
    return levels
