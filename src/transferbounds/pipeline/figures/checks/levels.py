"""Checks on where a column lies."""

import math

from transferbounds.pipeline.figures.checks.intervals import mean_interval
from transferbounds.pipeline.figures.checks.verdicts import Verdict, inside, over_groups, signed
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.selection import Group, select
from transferbounds.pipeline.figures.specs.checks import Difference, Equals, Threshold


def threshold(spec: Threshold, data: StudyData) -> Verdict:
    low = -math.inf if spec.above is None else spec.above
    high = math.inf if spec.below is None else spec.below

    def judge(group: Group, risk: float) -> Verdict:
        level = mean_interval(group.rows.groupby("replicate")["y"].mean(), risk, spec.exact)
        return Verdict(inside(level, low, high), str(level))

    return over_groups(spec, data, [], judge)


def difference(spec: Difference, data: StudyData) -> Verdict:
    def judge(group: Group, risk: float) -> Verdict:
        pairs = group.rows.groupby("replicate")[["y", "against"]].mean()
        gap = mean_interval(pairs["y"] - pairs["against"], risk, spec.exact)
        return Verdict(
            signed(gap, {"lower": -1, "close": 0, "higher": 1}[spec.direction], spec.margin),
            f"{pairs['y'].mean():.3g} against {pairs['against'].mean():.3g}, a difference of {gap}",
        )

    return over_groups(spec, data, [], judge)


def equals(spec: Equals, data: StudyData) -> Verdict:
    rows = select(data, spec)
    expected = rows["against"] if spec.to is None else spec.to
    same = (rows["y"] == expected) | ((rows["y"] - expected).abs() <= spec.tolerance)
    low, high = rows["y"].min(), rows["y"].max()
    values = f"{low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"
    wanted = "their counterparts" if spec.to is None else f"{spec.to:.4g}"
    return Verdict(
        "supported" if (same.all() if spec.groups == "all" else same.any()) else "refuted",
        f"{same.sum()} of {len(rows)} values ({values}) equal {wanted}",
    )
