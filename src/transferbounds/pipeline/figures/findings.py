"""A study's named numbers, and the finding that quotes them if its results bear it out."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from typing import Any

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.pipeline.figures.checks.claims import Kind, verdict_of
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.selection import EmptySelection, grouped
from transferbounds.pipeline.figures.specs.numbers import PLACEHOLDER, NamedNumber


def _written(value: float, spec: NamedNumber, rows: pd.DataFrame) -> str:
    """A certificate is rounded away from what it promises."""
    if spec.bounds is None or spec.y != "value" or set(rows["form"]) != {"certificate"}:
        return format(value, spec.format)
    with localcontext(rounding=ROUND_FLOOR if set(rows["side"]) == {"lower"} else ROUND_CEILING):
        return format(Decimal(f"{value:.12g}"), spec.format)


def _number(spec: NamedNumber, data: StudyData) -> dict[str, Any]:
    groups = list(grouped(data, spec))
    if len(groups) > 1 and spec.groups == "one":
        raise InputError(f"The rows differ in {', '.join(groups[0].key)}. Narrow the selection.")
    means = [group.rows.groupby("replicate")["y"].mean() for group in groups]
    # A mean of the replicates that happen to have a value would flatter a bound.
    if not all(map(math.isfinite, (value for each in means for value in each))):
        raise EmptySelection("A replicate has no finite value.")
    each = (max if spec.groups == "greatest" else min)(means, key=lambda each: each.mean())
    ends = {"low": each.min(), "high": each.max(), "replicates": len(each)}
    return {"text": _written(each.mean(), spec, groups[0].rows), "value": each.mean(), **ends}


def named_numbers(numbers: Mapping[str, Any], data: StudyData) -> dict[str, dict[str, Any]]:
    """Each with its `text` and `value`, or else with why it is `missing`."""
    found = {}
    for name, values in numbers.items():
        try:
            found[name] = _number(NamedNumber.model_validate(values), data)
        except EmptySelection as error:
            found[name] = {"missing": str(error)}
        except InputError as error:
            raise InputError(f"numbers.{name}: {error}") from None
    return found


def _failed(checks: Iterable[Kind], data: StudyData) -> Iterator[str]:
    for kind in checks:
        try:
            if (verdict := verdict_of(kind, data)).answer != "supported":
                yield verdict.evidence
        except EmptySelection as error:
            yield str(error)
        except InputError as error:
            raise InputError(f"finding: {error}") from None


def judge_finding(
    finding: Mapping[str, Any],
    checks: Iterable[Kind],
    claims: Sequence[Mapping[str, str]],
    numbers: Mapping[str, Mapping[str, Any]],
    data: StudyData,
) -> dict[str, Any]:
    """Its `title` and `text` with their numbers, or none of its words and the `objections`."""
    objections = [
        f"{claim['claim']} is {claim['verdict']}, not {wanted}."
        for claim in claims
        if (wanted := finding["verdicts"].get(claim["claim"], claim["verdict"])) != claim["verdict"]
    ]
    objections += _failed(checks, data)
    objections += [
        f"The number {name} is missing. {numbers[name]['missing']}"
        for name in PLACEHOLDER.findall(f"{finding['title']} {finding['text']}")
        if "missing" in numbers[name]
    ]
    words = {
        part: PLACEHOLDER.sub(lambda name: numbers[name[1]]["text"], finding[part])
        for part in (() if objections else ("title", "text"))
    }
    return {"rank": finding["rank"], "objections": [*dict.fromkeys(objections)], **words}
