"""Checks on how one column moves with another."""

import numpy as np

from transferbounds.pipeline.figures.checks.intervals import Interval, mean_interval
from transferbounds.pipeline.figures.checks.verdicts import (
    Verdict,
    all_of,
    inside,
    over_groups,
    signed,
)
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.selection import Group, by_replicate, column_name, show
from transferbounds.pipeline.figures.specs.checks import Correlation, Optimum, Slope, Trend

_TOO_FEW = Verdict("inconclusive", "too few points")


def trend(spec: Trend, data: StudyData) -> Verdict:
    def judge(group: Group, risk: float) -> Verdict:
        table = by_replicate(group.rows, spec.x)
        if table.shape[1] < 2:
            return _TOO_FEW
        first, last = table.iloc[:, 0], table.iloc[:, -1]
        change = mean_interval(last - first, risk, spec.exact)
        return Verdict(
            signed(change, {"falls": -1, "flat": 0, "rises": 1}[spec.direction], spec.margin),
            f"{first.mean():.3g} at {column_name(spec.x)} = {show(first.name)} and "
            f"{last.mean():.3g} at {show(last.name)}, a change of {change}",
        )

    return over_groups(spec, data, [spec.x], judge)


def slope(spec: Slope, data: StudyData) -> Verdict:
    def judge(group: Group, risk: float) -> Verdict:
        table = by_replicate(group.rows, spec.x)
        x, y = table.columns.to_numpy(float), table.to_numpy(float)
        if len(x) < 2:
            return _TOO_FEW
        if spec.log:
            with np.errstate(divide="ignore", invalid="ignore"):
                x, y = np.log(x), np.log(y)
        if not (np.isfinite(x).all() and np.isfinite(y).all()):
            return Verdict("inconclusive", "a value is missing, infinite or has no logarithm")
        fitted = mean_interval(np.polyfit(x, y.T, 1)[0], risk, spec.exact)
        return Verdict(inside(fitted, *spec.between), f"slope {fitted} in {column_name(spec.x)}")

    return over_groups(spec, data, [spec.x], judge)


def optimum(spec: Optimum, data: StudyData) -> Verdict:
    def judge(group: Group, risk: float) -> Verdict:
        table = by_replicate(group.rows, spec.x)
        if table.shape[1] < 3:
            return _TOO_FEW
        costs = table if spec.best == "lowest" else -table
        best = costs.iloc[:, 1:-1].mean().idxmin()
        ends = table.columns[[0, -1]]
        leads = [
            mean_interval(costs[end] - costs[best], risk / (table.shape[1] - 2), spec.exact)
            for end in ends
        ]
        return Verdict(
            all_of(inside(lead, 0) for lead in leads),
            f"{table[best].mean():.3g} at the best inner {column_name(spec.x)} = {show(best)}, "
            f"which leads {show(ends[0])} by {leads[0]} and {show(ends[1])} by {leads[1]}",
        )

    return over_groups(spec, data, [spec.x], judge)


def correlation(spec: Correlation, data: StudyData) -> Verdict:
    def judge(group: Group, risk: float) -> Verdict:
        each = [
            rows[spec.x].astype(float).rank().corr(rows["y"].rank())
            for _, rows in group.rows.groupby("replicate")
            if len(rows) > 2 and rows["y"].nunique() > 1 and rows[spec.x].nunique() > 1
        ]
        if not each:
            return _TOO_FEW
        ranks = mean_interval(each, risk, spec.exact)
        # A correlation cannot pass ±1, whatever Student's interval says, but it may reach them.
        ranks = Interval(*np.clip(ranks, -1, 1))
        low, high = spec.between
        answer = inside(ranks, low if low > -1 else -np.inf, high if high < 1 else np.inf)
        return Verdict(answer, f"rank correlation {ranks}")

    return over_groups(spec, data, [] if spec.over else [spec.x], judge)
