"""The checks on a column: where it lies, and how it moves with another.

Each function takes its spec, which documents it, and the study's tables.
"""

import math

import numpy as np
import pandas as pd

from transferbounds.pipeline.figures.checks.intervals import Interval, mean_interval
from transferbounds.pipeline.figures.checks.verdicts import Verdict, all_of, inside, over_groups
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.names import column_name, describe, value_text
from transferbounds.pipeline.figures.selection import Group, select
from transferbounds.pipeline.figures.specs.checks import (
    Correlation,
    Difference,
    Equals,
    Optimum,
    Slope,
    Threshold,
    Trend,
)

_TOO_FEW = Verdict("inconclusive", "there are too few points")


def _by_replicate(rows: pd.DataFrame, x: str) -> pd.DataFrame:
    """`y` with a row for each replicate and a column for each `x`, in order."""
    return rows.groupby(["replicate", x], observed=True)["y"].mean().unstack()


def _range_of(direction: str, margin: float) -> tuple[float, float]:
    """Where a change or a difference must lie to have this direction."""
    if direction in ("falls", "lower"):
        return -math.inf, -margin
    if direction in ("rises", "higher"):
        return margin, math.inf
    return -margin, margin


def threshold(spec: Threshold, data: StudyData) -> Verdict:
    low = -math.inf if spec.above is None else spec.above
    high = math.inf if spec.below is None else spec.below

    def judge(group: Group, alpha: float) -> Verdict:
        level = mean_interval(group.rows.groupby("replicate")["y"].mean(), alpha, spec.exact)
        return Verdict(inside(level, low, high), f"the mean is {level}")

    return over_groups(spec, data, [], judge)


def difference(spec: Difference, data: StudyData) -> Verdict:
    def judge(group: Group, alpha: float) -> Verdict:
        pairs = group.rows.groupby("replicate")[["y", "against"]].mean()
        gap = mean_interval(pairs["y"] - pairs["against"], alpha, spec.exact)
        mine, other = pairs.mean()
        return Verdict(
            inside(gap, *_range_of(spec.direction, spec.margin)),
            f"the mean is {mine:.3g} against {other:.3g}, a difference of {gap}",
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


def trend(spec: Trend, data: StudyData) -> Verdict:
    def judge(group: Group, alpha: float) -> Verdict:
        table = _by_replicate(group.rows, spec.x)
        if table.shape[1] < 2:
            return _TOO_FEW
        first, last = table.iloc[:, 0], table.iloc[:, -1]
        change = mean_interval(last - first, alpha, spec.exact)
        start, end = (describe({spec.x: each.name}, data.names) for each in (first, last))
        return Verdict(
            inside(change, *_range_of(spec.direction, spec.margin)),
            f"the mean goes from {first.mean():.3g} at {start} to {last.mean():.3g} at {end}, "
            f"a change of {change}",
        )

    return over_groups(spec, data, [spec.x], judge)


def slope(spec: Slope, data: StudyData) -> Verdict:
    def judge(group: Group, alpha: float) -> Verdict:
        table = _by_replicate(group.rows, spec.x)
        x, y = table.columns.to_numpy(float), table.to_numpy(float)
        if len(x) < 2:
            return _TOO_FEW
        if spec.log:
            with np.errstate(divide="ignore", invalid="ignore"):
                x, y = np.log(x), np.log(y)
        if not (np.isfinite(x).all() and np.isfinite(y).all()):
            return Verdict("inconclusive", "a value is missing, infinite or has no logarithm")
        fitted = mean_interval(np.polyfit(x, y.T, 1)[0], alpha, spec.exact)
        measure = "exponent" if spec.log else "slope"
        evidence = f"the {measure} in {column_name(spec.x)} is {fitted}"
        return Verdict(inside(fitted, *spec.between), evidence)

    return over_groups(spec, data, [spec.x], judge)


def optimum(spec: Optimum, data: StudyData) -> Verdict:
    def judge(group: Group, alpha: float) -> Verdict:
        table = _by_replicate(group.rows, spec.x)
        if table.shape[1] < 3:
            return _TOO_FEW
        costs = table if spec.best == "lowest" else -table
        best = costs.iloc[:, 1:-1].mean().idxmin()
        ends = table.columns[[0, -1]]
        leads = [
            mean_interval(costs[end] - costs[best], alpha / (table.shape[1] - 2), spec.exact)
            for end in ends
        ]
        return Verdict(
            all_of(inside(lead, 0) for lead in leads),
            f"the best mean between the ends is {table[best].mean():.3g}, at "
            f"{describe({spec.x: best}, data.names)}, and is better than at {value_text(ends[0])} "
            f"by {leads[0]} and than at {value_text(ends[1])} by {leads[1]}",
        )

    return over_groups(spec, data, [spec.x], judge)


def correlation(spec: Correlation, data: StudyData) -> Verdict:
    def judge(group: Group, alpha: float) -> Verdict:
        each = [
            rows[spec.x].astype(float).rank().corr(rows["y"].rank())
            for _, rows in group.rows.groupby("replicate")
            if len(rows) > 2 and rows["y"].nunique() > 1 and rows[spec.x].nunique() > 1
        ]
        if not each:
            return _TOO_FEW
        ranks = mean_interval(each, alpha, spec.exact)
        # A correlation cannot pass ±1, whatever Student's interval says, but it may reach them.
        ranks = Interval(*np.clip(ranks, -1, 1))
        low, high = spec.between
        answer = inside(ranks, low if low > -1 else -np.inf, high if high < 1 else np.inf)
        return Verdict(answer, f"the rank correlation is {ranks}")

    return over_groups(spec, data, [] if spec.over else [spec.x], judge)
