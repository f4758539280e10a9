"""The calibration plot, and the forest or funnel plot of the tasks' values.

They show counts and summaries only: no task's name and no cell of the table. Each draws on the
axes that it is given and labels what belongs in a legend, which the caller places.
"""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator, PercentFormatter

from transferbounds.evaluation.estimates.calibration import Calibration
from transferbounds.evaluation.estimates.spread import TaskMeasures
from transferbounds.evaluation.estimates.spread_model import Spread
from transferbounds.results.page import GUESS_COLOUR, LIMIT_COLOUR, MODEL_COLOUR
from transferbounds.results.wording import TaskWord

MOST_FOREST_TASKS = 16
"""More tasks than this leave no room for a line of text each, and get a funnel plot."""
_FEW_EVENTS_COLOUR = "#E69F00"
_TASK = TaskWord()
_FEW = 5


def draw_calibration(axes: Axes, calibration: Calibration, word: TaskWord = _TASK) -> None:
    """Draw the observed share of events against the predicted one, in up to ten groups of rows.

    Args:
        axes: Where to draw.
        calibration: As `evaluation.estimates.calibration` gives it.
        word: What tasks are called.
    """
    predicted, observed, low, high = np.array(
        [(each.predicted, each.observed, each.low, each.high) for each in calibration.points]
    ).T
    top = min(1.0, 1.05 * max(predicted.max(), high.max()))
    axes.plot([0, top], [0, top], ":", color=GUESS_COLOUR, label="perfect calibration")
    axes.vlines(predicted, low, high, color=MODEL_COLOUR, linewidth=1)
    label = "grouped rows (95% interval)"
    axes.plot(
        predicted, observed, "o", color=MODEL_COLOUR, markersize=3, clip_on=False, label=label
    )
    axes.set(xlim=(0, top), ylim=(0, top))
    axes.set(xlabel="predicted probability", ylabel="observed share of events")
    _note_totals(axes, calibration.by_task, word)


def draw_tasks(
    axes: Axes,
    measures: TaskMeasures,
    spread: Spread | None,
    measure: str,
    *,
    percent: bool = False,
    ideal: float | None = None,
    word: TaskWord = _TASK,
) -> None:
    """Draw each task's value beside the spread: a forest plot of few tasks, or a funnel of many.

    Args:
        axes: Where to draw. A forest plot needs room for its counts, as constrained layout gives.
        measures: The tasks' values, and their counts of rows and events.
        spread: Their spread, if there is one.
        measure: The name of the values, for the axis.
        percent: Whether to write the values as percentages.
        ideal: A value to mark, such as 1 for observed over expected.
        word: What tasks are called.
    """
    is_forest = len(measures.values) <= MOST_FOREST_TASKS
    line, band = (axes.axvline, axes.axvspan) if is_forest else (axes.axhline, axes.axhspan)
    if spread is not None:
        label = f"a new {word.one}'s true value (95%)"
        ends = spread.new_task_low, spread.new_task_high
        band(*ends, color=LIMIT_COLOUR, alpha=0.15, linewidth=0, label=label)
        line(spread.estimate, color=LIMIT_COLOUR, linewidth=1, label=f"the typical {word.one}")
    if ideal is not None:
        line(ideal, color=GUESS_COLOUR, linestyle=":", label="ideal")
    value_axis = (_draw_forest if is_forest else _draw_funnel)(axes, measures, word)
    value_axis.set_label_text(measure, parse_math=False)
    if percent:
        value_axis.set_major_formatter(PercentFormatter(1))


def _draw_forest(axes: Axes, measures: TaskMeasures, word: TaskWord) -> Axis:
    """The largest task is on top."""
    order, places = np.argsort(measures.rows, kind="stable"), np.arange(len(measures.rows))
    values = (measures.unit * measures.values)[order]
    low, high = measures.intervals()
    if measures.family == "amount" and values.min() > 0 and values.max() > 20 * values.min():
        axes.set_xscale("log")
    axes.hlines(places, low[order], high[order], color=MODEL_COLOUR, linewidth=1)
    axes.plot(
        values,
        places,
        "s",
        color=MODEL_COLOUR,
        markersize=3,
        label=f"one {word.one} (95% interval)",
    )
    if measures.events is None:
        heading, counts = "rows", [f"{rows:,}" for rows in measures.rows[order]]
    else:
        pairs = zip(measures.events[order], measures.rows[order], strict=True)
        heading, counts = "events / rows", [f"{events:,} / {rows:,}" for events, rows in pairs]
    axes.set_yticks(places, counts)
    axes.tick_params(axis="y", length=0)
    axes.set(ylabel=heading, ylim=(-0.7, len(places) - 0.3))
    return axes.xaxis


def _draw_funnel(axes: Axes, measures: TaskMeasures, word: TaskWord) -> Axis:
    values, rows = measures.unit * measures.values, measures.rows
    groups = [(np.ones(len(rows), bool), f"one {word.one}", MODEL_COLOUR, "o")]
    if measures.events is not None:
        few = measures.events < _FEW
        groups = [
            (few, f"under {_FEW} events", _FEW_EVENTS_COLOUR, "^"),
            (~few, f"{_FEW} or more events", MODEL_COLOUR, "o"),
        ]
    for these, label, colour, marker in groups:
        if these.any():
            axes.scatter(
                rows[these],
                values[these],
                s=9,
                color=colour,
                marker=marker,
                alpha=0.6,
                linewidths=0,
                label=label,
            )
    axes.set_xlabel(f"rows scored in the {word.one}")
    if rows.max() > 10 * rows.min():
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    if measures.family == "amount" and values.min() > 0 and values.max() > 20 * values.min():
        axes.set_yscale("log")
    elif measures.family == "ratio" and values.max() > 4:
        # One event in a tiny task makes a huge ratio, which would flatten all the others.
        axes.set_yscale("symlog", linthresh=2, linscale=1.5)
        ticks = [0, 1, 2, *(5 * 4**power for power in range(12))]
        axes.set_yticks([tick for tick in ticks if tick <= max(values.max(), 5)])
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_minor_locator(NullLocator())
        axes.set_ylim(bottom=-0.1)
    _note_totals(axes, measures, word)
    return axes.yaxis


def _note_totals(axes: Axes, measures: TaskMeasures, word: TaskWord) -> None:
    """Under the label of the horizontal axis, where it hides no point."""
    totals = f"{word.counted(len(measures.rows))}, {measures.rows.sum():,} rows"
    if measures.events is not None:
        totals += f", {measures.events.sum():,} events"
    axes.set_xlabel(f"{axes.get_xlabel()}\n({totals})")
