"""What curves, intervals and scatter plots share: the styled groups of rows, and their means."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from transferbounds.pipeline.figures.checks.intervals import Interval, mean_interval, share_interval
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.names import describe
from transferbounds.pipeline.figures.plots.style import (
    LOOKS,
    MARKERS,
    Look,
    number_looks,
    spare_look,
)
from transferbounds.pipeline.figures.selection import EmptySelection, Group, grouped
from transferbounds.pipeline.figures.specs.figures import PlotSpec, Series

SPREADS = {
    "range": "the range over replicates",
    "mean": "a 95% interval for the mean",
    "binomial": "a 95% binomial interval",
}
# The words that have taken spare colours, by figure, so that a colour means one thing in a figure.
_SPARE_WORDS: WeakKeyDictionary[object, list[str]] = WeakKeyDictionary()


def legend_label(words: str) -> str:
    """Matplotlib hides a label that starts with an underscore, so an invisible space goes first."""
    return f"\u200b{words}" if words.startswith("_") else words


def _draws_a_bound(series: Series) -> bool:
    return series.bounds is not None and series.y == "value"


@dataclass(frozen=True)
class Trace:
    """One group of a series' rows, with its name and style: a curve, or a row of intervals."""

    series: Series
    rows: pd.DataFrame
    name: str
    look: Look
    line: str
    marker: str

    @property
    def colour(self) -> str:
        return self.look.colour

    @property
    def fill(self) -> str:
        return self.colour if self.line == "solid" else "white"

    @property
    def legend(self) -> str | None:
        """Its entry in the legend, which admits to values that no axis can show."""
        if self.series.label == "":
            return None
        label, y = legend_label(self.name), self.rows["y"]
        gaps = ["infinite"] if np.isinf(y).any() else []
        if _draws_a_bound(self.series) and (self.rows["status"] == "inapplicable").any():
            if (self.rows["status"] == "inapplicable").all():
                return f"{label} (does not apply)"
            gaps.append("inapplicable")
        elif y.isna().any():
            gaps.append("missing")
        return f"{label} (partly {' or '.join(gaps)})" if gaps else label


class _Selected(NamedTuple):
    """A trace before it has a style."""

    series: Series
    group: Group
    name: str


def _default_series(data: StudyData) -> list[Series]:
    """Each learner's risk and one upper certificate on it: the first by name, not the lowest."""
    if data.measured.empty:
        return [Series(bounds={}), Series(bounds={}, y="truth", label="true value", colour="truth")]
    series = [Series(by=("learner",))]
    # A user's bound that states no variant is drawn where there is no sound one.
    variant = "sound" if (data.bounds["variant"] == "sound").any() else "unstated"
    bounds = data.bounds[(data.bounds["side"] == "upper") & (data.bounds["variant"] == variant)]
    names = bounds.loc[(bounds["quantity"] == "risk") & bounds["value"].notna(), "bound"]
    if len(names):
        wanted = {"bound": names.min(), "variant": variant, "quantity": "risk"}
        label = describe({"bound": names.min()}, data.names)
        series.append(Series(bounds=wanted, by=("learner",), label=label))
    return series


def _identity(series: Series, group: Group) -> dict[str, str]:
    """What a series is, for when it has one group and no label."""
    first = group.rows.iloc[0]
    if series.bounds is None:
        return {"learner": first["learner"], "quantity": first["quantity"]}
    if series.y == "value":
        return {"bound": first["bound"], "variant": first["variant"]}
    return {"y": series.y}


def _select(spec: PlotSpec, data: StudyData, along: Sequence[str]) -> list[_Selected]:
    found, empty = [], None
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
            name = name or describe(_identity(series, group), data.names)
            found.append(_Selected(series, group, name))
    if empty and not found:
        raise empty
    return found


def _colour_source(selected: _Selected) -> tuple[str, Any]:
    """The column and the value that decide its colour: one with a fixed look, or else the first."""
    series, group, name = selected
    if series.colour:
        return "colour", series.colour
    key = group.key or {"name": name, **_identity(series, group)}
    fixed = [(column, value) for column, value in key.items() if value in LOOKS]
    return (fixed or list(key.items()))[0]


def _looks(found: Sequence[_Selected], spare_words: list[str]) -> list[Look]:
    """A word's own look, a place on a ramp for a number, or else a spare look.

    Two bounds of a panel never get one colour, unless the study asks for it.
    """
    sources = [_colour_source(selected) for selected in found]
    ramp = number_looks(
        value for _, value in sources if isinstance(value, Real) and pd.notna(value)
    )
    owners: dict[Look, str] = {}
    looks = []
    for (series, group, _), (column, value) in zip(found, sources, strict=True):
        look = LOOKS.get(value) or ramp.get(value) or spare_look(str(value), spare_words)
        if column in ("bound", "variant") and _draws_a_bound(series):
            bound = str(_identity(series, group))
            if owners.setdefault(look, bound) != bound:
                look = spare_look(bound, spare_words)
        looks.append(look)
    return looks


def _markers(looks: Sequence[Look], lines: Sequence[str]) -> list[str]:
    """No two traces of a panel look alike in grey.

    A solid trace and a broken one of the same colour form a pair, such as a truth and its bound.
    They share a marker, which is filled for one and hollow for the other.
    """
    seen: Counter[tuple[Look, bool]] = Counter()
    pairs = []
    for look, line in zip(looks, lines, strict=True):
        pairs.append((seen[look, line == "solid"], look))
        seen[look, line == "solid"] += 1
    markers: dict[tuple[int, Look], str] = {}
    # The first pair of each fixed look chooses first, so that it gets its usual marker.
    for number, look in sorted(
        dict.fromkeys(pairs), key=lambda p: (p[0], p[1] not in LOOKS.values())
    ):
        free = (marker for marker in look.marker + MARKERS if marker not in markers.values())
        markers[number, look] = next(free, MARKERS[len(markers) % len(MARKERS)])
    return [markers[pair] for pair in pairs]


def find_traces(spec: PlotSpec, data: StudyData, along: Sequence[str], axes: Axes) -> list[Trace]:
    """The traces of a panel.

    Args:
        spec: The panel's settings.
        data: The study's tables.
        along: The columns that vary within a trace.
        axes: Where they will be drawn. The panels of one figure agree on their colours.
    """
    found = _select(spec, data, along)
    looks = _looks(found, _SPARE_WORDS.setdefault(axes.figure, []))
    lines = [s.style or ("dashed" if _draws_a_bound(s) else "solid") for s, _, _ in found]
    styles = zip(looks, lines, _markers(looks, lines), strict=True)
    traces: list[Trace] = []
    for (series, group, name), (look, line, marker) in zip(found, styles, strict=True):
        if series.label == "" and traces and traces[-1].look == look:
            # No legend names it, but the table must.
            name = f"{traces[-1].name}: {name}"
        traces.append(Trace(series, group.rows, name, look, line, marker))
    return traces


def _spread(values: pd.Series, how: str) -> Interval:
    if how == "range" or values.empty:
        return Interval(values.mean(), values.min(), values.max())
    if how == "binomial":
        return share_interval(round(values.sum()), len(values))
    return mean_interval(values)


def summarise(trace: Trace, along: Sequence[str], how: str) -> pd.DataFrame:
    """A trace's `mean`, `low`, `high` and standard `deviation` over its `replicates`.

    Args:
        trace: The trace.
        along: The table has a row for each value of these columns.
        how: What `low` and `high` are: one of `SPREADS`.
    """
    keys = [*along] or ["_all"]
    rows = trace.rows.assign(_all=0)
    means = rows.groupby([*keys, "replicate"], sort=False, observed=True)["y"].mean().reset_index()
    points = []
    for key, each in means.groupby(keys, sort=False):
        values = each["y"].dropna()
        deviation = values.std() if np.isfinite(values).all() else np.nan
        points.append([*key, *_spread(values, how), deviation, len(values)])
    table = pd.DataFrame(points, columns=[*keys, "mean", "low", "high", "deviation", "replicates"])
    return table.drop(columns="_all", errors="ignore").assign(series=trace.name)
