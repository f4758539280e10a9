"""What curves, intervals and scatter plots share: styled groups, their spread, and the axes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from transferbounds.pipeline.figures.checks.intervals import Interval, mean_interval, share_interval
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.plots.style import (
    AXIS_WORDS,
    GUESS,
    LOOKS,
    MARKERS,
    Look,
    looks,
)
from transferbounds.pipeline.figures.selection import (
    EmptySelection,
    Group,
    column_name,
    describe,
    grouped,
    show,
)
from transferbounds.pipeline.figures.specs.figures import PlotSpec, Series

SPREADS = {
    "range": "the range over replicates",
    "mean": "a 95% interval for the mean",
    "binomial": "a 95% binomial interval",
}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# By figure, so that a spare colour means one thing in all its panels.
_SPARE_WORDS: WeakKeyDictionary[object, list[str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Trace:
    series: Series
    group: Group
    name: str
    look: Look
    line: str
    marker: str

    @property
    def rows(self) -> pd.DataFrame:
        return self.group.rows

    @property
    def colour(self) -> str:
        return self.look.colour

    @property
    def fill(self) -> str:
        return self.colour if self.line == "solid" else "white"

    @property
    def legend(self) -> str | None:
        return None if self.series.label == "" else _in_legend(self.name)


def _in_legend(label: str) -> str:
    """Matplotlib leaves out a label that starts with an underscore, but not after a zero width."""
    return "\u200b" * label.startswith("_") + label


def _default_series(data: StudyData) -> list[Series]:
    """Each learner's risk and one upper certificate on it: the first by name, not the lowest."""
    series = [Series(by=("learner",))] if len(data.measured) else []
    # A user's bound that states no variant is drawn where there is no sound one.
    variant = "sound" if (data.bounds["variant"] == "sound").any() else "unstated"
    bounds = data.bounds[(data.bounds["side"] == "upper") & (data.bounds["variant"] == variant)]
    if not series:
        return [Series(bounds={}), Series(bounds={}, y="truth", label="truth")]
    if len(names := bounds.loc[(bounds["quantity"] == "risk") & bounds["value"].notna(), "bound"]):
        wanted = {"bound": names.min(), "variant": variant, "quantity": "risk"}
        label = f"certified ({names.min().replace('_', ' ')})"
        series.append(Series(bounds=wanted, by=("learner",), label=label))
    return series


def traces(spec: PlotSpec, data: StudyData, along: Sequence[str], axes: Axes) -> list[Trace]:
    found: list[tuple[Series, Group, str]] = []
    empty = None
    for series in spec.series or _default_series(data):
        try:
            groups = list(grouped(data, series, along))
        except EmptySelection as error:
            # One facet may lack a series that the others have.
            if not spec.facet:
                raise
            empty, groups = error, []
        for group in groups:
            name = ", ".join(filter(None, [series.label, group.name]))
            found.append((series, group, name or describe(_word(series, group))))
    if empty and not found:
        raise empty
    styles = looks((_colour_key(*each) for each in found), _SPARE_WORDS.setdefault(axes.figure, []))
    lines = [
        series.style or ("dashed" if series.bounds is not None and series.y == "value" else "solid")
        for series, _, _ in found
    ]
    result: list[Trace] = []
    for (series, group, name), look, line, marker in zip(
        found, styles, lines, _markers(styles, lines), strict=True
    ):
        if series.label == "" and result and result[-1].look == look:
            # No legend names it, but the table must.
            name = f"{result[-1].name}: {name}"
        result.append(Trace(series, group, name, look, line, marker))
    return result


def _markers(styles: Sequence[Look], lines: Sequence[str]) -> list[str]:
    """No two traces of a panel look alike in grey. A colour's hollow marker is its solid one."""
    uses: Counter[tuple[Look, bool]] = Counter()
    turns = []
    for look, line in zip(styles, lines, strict=True):
        turns.append((uses[look, line == "solid"], look))
        uses[look, line == "solid"] += 1
    given: dict[tuple[int, Look], str] = {}
    # Each colour's first trace comes first, so that it gets its usual marker.
    for turn in sorted(dict.fromkeys(turns), key=lambda t: (t[0], t[1] not in LOOKS.values())):
        free = (marker for marker in turn[1].marker + MARKERS if marker not in given.values())
        given[turn] = next(free, MARKERS[len(given) % len(MARKERS)])
    return [given[turn] for turn in turns]


def _word(series: Series, group: Group) -> dict[str, str]:
    """What a series with one group and no label is."""
    first = group.rows.iloc[0]
    if series.bounds is None:
        return {"learner": first["learner"], "quantity": first["quantity"]}
    if series.y == "value":
        return {"bound": first["bound"], "variant": first["variant"]}
    return {"y": series.y}


def _colour_key(series: Series, group: Group, name: str) -> dict[str, object]:
    if series.colour:
        return {"colour": series.colour}
    return group.key or {"name": name, **_word(series, group)}


def spread(values: pd.Series, how: str) -> Interval:
    """The mean of one value for each replicate, with their spread."""
    values = values.dropna()
    if how == "range" or values.empty:
        return Interval(values.mean(), values.min(), values.max())
    if how == "binomial":
        return share_interval(round(values.sum()), len(values))
    return mean_interval(values)


def summary(trace: Trace, along: Sequence[str], how: str) -> pd.DataFrame:
    """`mean`, `low` and `high` over replicates, for each value of the columns `along`."""
    rows = trace.rows.assign(_all=0)
    keys = [*along] or ["_all"]
    each = rows.groupby([*keys, "replicate"], sort=False, observed=True)["y"].mean()
    table = pd.DataFrame(
        [
            {**dict(zip(keys, key, strict=True)), **spread(values, how)._asdict()}
            | {"replicates": values.count()}
            for key, values in each.reset_index().set_index(keys)["y"].groupby(keys, sort=False)
        ],
        columns=[*keys, "mean", "low", "high", "replicates"],
    )
    return table.drop(columns="_all", errors="ignore").assign(series=trace.name)


def words_for(column: str) -> str:
    return AXIS_WORDS.get(column, column_name(column))


def value_words(drawn: Sequence[Trace]) -> str:
    quantities = {name for trace in drawn for name in trace.rows["quantity"].unique()}
    plain = all(trace.series.y in ("value", "truth") for trace in drawn)
    return words_for(quantities.pop() if plain and len(quantities) == 1 else drawn[0].series.y)


def _tick(value: float) -> str:
    if not value or 1e-4 <= abs(value) < 1e5:
        return f"{value:,g}"
    digits, power = f"{value:e}".split("e")
    factor = "" if float(digits) == 1 else f"{float(digits):g}×"
    return f"{factor}10{str(int(power)).translate(_RAISED)}"


def set_scale(
    axes: Axes, which: Literal["x", "y"], scale: str, values: pd.Series, span: float
) -> None:
    """`auto` is logarithmic where positive values differ by more than a factor `span`."""
    if not pd.api.types.is_numeric_dtype(values):
        return
    finite = values[np.isfinite(values.astype(float))]
    if scale == "auto":
        wide = len(finite) and finite.min() > 0 and finite.max() / finite.min() > span
        scale = "log" if wide else "linear"
    if scale == "log" and (finite <= 0).any():
        # A logarithmic axis would hide these.
        scale = "symlog"
    if scale == "linear" or finite.empty:
        return
    sizes = finite[finite != 0].abs()
    options = {"linthresh": float(sizes.min()) if len(sizes) else 1} if scale == "symlog" else {}
    (axes.set_xscale if which == "x" else axes.set_yscale)(scale, **options)
    axis = axes.xaxis if which == "x" else axes.yaxis
    numbers = FuncFormatter(lambda value, _: _tick(value))
    axis.set_major_formatter(numbers)
    ratio = sizes.max() / sizes.min() if len(sizes) else np.inf
    if scale == "log" and 3 <= ratio < 60:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    if ratio < 3:
        axis.set_minor_formatter(numbers)
    else:
        axis.set_minor_locator(NullLocator())


def tick_at(axes: Axes, values: pd.Series) -> None:
    """Puts the horizontal ticks at the measured points, if they are few and far enough apart."""
    if not pd.api.types.is_numeric_dtype(values) or not 2 <= values.nunique() <= 8:
        return
    points = np.sort(values.dropna().astype(float).unique())
    placed = axes.xaxis.get_transform().transform(points)
    labels = [show(point) for point in points]
    if np.diff(placed).min() / np.ptp(placed) > 0.03 * max(map(len, labels)) + 0.03:
        axes.set_xticks(points, labels)
        axes.xaxis.set_minor_locator(NullLocator())


def draw_levels(
    spec: PlotSpec, drawn: Sequence[Trace], axes: Axes, which: Literal["x", "y"]
) -> list[float]:
    """Draws the reference lines and the level of guessing, and returns their values."""
    levels = [(line.at, line.label, "black", "dashdot") for line in spec.lines]
    trivial = pd.concat(
        [pd.Series(dtype=float)]
        + [
            t.rows["trivial"]
            for t in drawn
            if t.series.y in ("value", "truth") and "trivial" in t.rows
        ]
    ).dropna()
    if spec.guess and len(trivial):
        low, high = trivial.min(), trivial.max()
        if high - low <= 0.1 * abs(high):
            levels.append((trivial.mean(), "guessing", GUESS, "dotted"))
        elif high <= 1:
            span = axes.axhspan if which == "y" else axes.axvspan
            span(low, high, color=GUESS, alpha=0.15, linewidth=0, label="guessing")
    for at, label, colour, style in levels:
        line = axes.axhline if which == "y" else axes.axvline
        line(at, color=colour, linestyle=style, linewidth=0.8, label=_in_legend(label) or None)
    return [level[0] for level in levels]


def unplotted(trace: Trace) -> str | None:
    """The trace's legend entry, which admits to values that no axis can show."""
    y = trace.rows["y"]
    notes = [word for word, odd in (("infinite", np.isinf(y)), ("missing", y.isna())) if odd.any()]
    is_bound = trace.series.bounds is not None and trace.series.y == "value"
    if is_bound and (trace.rows["status"] == "inapplicable").any():
        notes = [note for note in notes if note != "missing"] + ["inapplicable"]
        if (trace.rows["status"] == "inapplicable").all():
            return trace.legend and f"{trace.legend} (inapplicable)"
    if trace.legend and notes:
        return f"{trace.legend} (partly {' or '.join(notes)})"
    return trace.legend
