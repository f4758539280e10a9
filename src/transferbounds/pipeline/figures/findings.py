"""What a study says in words: its named numbers, and the finding that quotes them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from typing import Any, TypedDict

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.pipeline.figures.checks.claims import Kind, verdict_of
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.names import value_text
from transferbounds.pipeline.figures.selection import EmptySelection, grouped
from transferbounds.pipeline.figures.specs.selection import PLACEHOLDER, NamedNumber

_MOST_DESCRIBED_SERIES = 6


class Number(TypedDict, total=False):
    """A named number: its mean and range over the replicates, or else why it is `missing`."""

    text: str
    value: float
    low: float
    high: float
    replicates: int
    missing: str


class Finding(TypedDict):
    """A study's finding. If this run has `objections` to it, its title and text are empty."""

    title: str
    text: str
    objections: list[str]


def _written(value: float, spec: NamedNumber, rows: pd.DataFrame) -> str:
    """The value as text. A certificate is rounded so that it promises less, never more."""
    if spec.bounds is None or spec.y != "value" or set(rows["form"]) != {"certificate"}:
        return format(value, spec.format)
    with localcontext(rounding=ROUND_FLOOR if set(rows["side"]) == {"lower"} else ROUND_CEILING):
        return format(Decimal(f"{value:.12g}"), spec.format)


def _number(spec: NamedNumber, data: StudyData) -> Number:
    groups = list(grouped(data, spec))
    if len(groups) > 1 and spec.groups == "one":
        raise InputError(f"The rows differ in {', '.join(groups[0].key)}. Narrow the selection.")
    by_replicate = [group.rows.groupby("replicate")["y"].mean() for group in groups]
    # A mean of the replicates that happen to have a value would flatter a bound.
    if not all(math.isfinite(value) for values in by_replicate for value in values):
        raise EmptySelection("A replicate has no finite value.")
    choose = max if spec.groups == "greatest" else min
    values = choose(by_replicate, key=pd.Series.mean)
    return Number(
        text=_written(values.mean(), spec, groups[0].rows),
        value=values.mean(),
        low=values.min(),
        high=values.max(),
        replicates=len(values),
    )


def named_numbers(numbers: Mapping[str, Any], data: StudyData) -> dict[str, Number]:
    """Evaluates a study's `numbers` on its tables, `data`."""
    found = {}
    for name, settings in numbers.items():
        try:
            found[name] = _number(NamedNumber.model_validate(settings), data)
        except EmptySelection as error:
            found[name] = Number(missing=str(error))
        except InputError as error:
            raise InputError(f"numbers.{name}: {error}") from None
    return found


def _failed_checks(checks: Iterable[Kind], data: StudyData) -> Iterator[str]:
    for kind in checks:
        try:
            verdict = verdict_of(kind, data)
        except EmptySelection as error:
            yield str(error)
        except InputError as error:
            raise InputError(f"finding: {error}") from None
        else:
            if verdict.answer != "supported":
                yield verdict.evidence


def judge_finding(
    declared: Mapping[str, Any],
    checks: Iterable[Kind],
    claims: Sequence[Mapping[str, Any]],
    numbers: Mapping[str, Number],
    data: StudyData,
) -> Finding:
    """Fills in a finding's numbers, if this run bears it out.

    Args:
        declared: The study's `finding`.
        checks: The finding's own checks, all of which must be supported.
        claims: The study's judged claims.
        numbers: The study's evaluated numbers.
        data: The study's tables.
    """
    objections = []
    for claim in claims:
        needed = declared["verdicts"].get(claim["claim"])
        if needed and needed != claim["verdict"]:
            objections.append(f"{claim['claim']} is {claim['verdict']}, not {needed}.")
    objections += _failed_checks(checks, data)
    for name in PLACEHOLDER.findall(f"{declared['title']} {declared['text']}"):
        if "missing" in numbers[name]:
            objections.append(f"The number {name} is missing. {numbers[name]['missing']}")
    if objections:
        return Finding(title="", text="", objections=list(dict.fromkeys(objections)))

    def with_numbers(words: str) -> str:
        return PLACEHOLDER.sub(lambda name: numbers[name[1]]["text"], words)

    title, text = with_numbers(declared["title"]), with_numbers(declared["text"])
    return Finding(title=title, text=text, objections=[])


def _without_symbol(axis_name: str) -> str:
    """Makes "source tasks" of "source tasks, k"."""
    return re.sub(r", \S{1,3}$", "", axis_name)


def _describe_series(name: str, points: pd.DataFrame) -> str:
    first, last = points.iloc[0], points.iloc[-1]
    opening = f"for “{name}”, the mean {_without_symbol(first.get('quantity', 'value'))}"
    if pd.isna(first.get("x")):
        # Rows of intervals have names, and no order.
        rows = points.head(_MOST_DESCRIBED_SERIES).to_dict("records")
        values = [
            f"{row['mean']:.3g}" + ("" if row.get("name", name) == name else f" ({row['name']})")
            for row in rows
        ]
        return f"{opening} is {', '.join(values)}"
    along = _without_symbol(first.get("along", "x"))
    if len(points) == 1:
        return f"{opening} is {first['mean']:.3g} where “{along}” is {value_text(first['x'])}"
    return (
        f"{opening} goes from {first['mean']:.3g} to {last['mean']:.3g} "
        f"as “{along}” goes from {value_text(first['x'])} to {value_text(last['x'])}"
    )


def describe_panels(plotted: pd.DataFrame) -> list[str]:
    """A sentence for each of the first few series of a panel, from the figure's table of numbers.

    The page shows these for a study that declares no finding.
    """
    if not {"mean", "series"} <= set(plotted):
        return []
    sentences = []
    for letter, panel in plotted.dropna(subset="mean").groupby("letter", sort=False):
        place = f"In panel ({letter})," if letter else "In the figure,"
        series = list(panel.dropna(axis=1, how="all").groupby("series", sort=False))
        for name, points in series[:_MOST_DESCRIBED_SERIES]:
            sentences.append(f"{place} {_describe_series(name, points)}.")
    return sentences
