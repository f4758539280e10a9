"""Verdicts, and how several make one."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from transferbounds.pipeline.figures.checks.intervals import Interval
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.selection import Group, grouped
from transferbounds.pipeline.figures.specs.checks import SelectingCheck

Answer = Literal["supported", "refuted", "inconclusive"]
RISK = 0.05
_MOST_SHOWN = 6


class Verdict(NamedTuple):
    answer: Answer
    evidence: str


def opposite(answer: Answer) -> Answer:
    return "supported" if answer == "refuted" else "refuted" if answer == "supported" else answer


def all_of(answers: Iterable[Answer]) -> Answer:
    found = set(answers)
    if "refuted" in found:
        return "refuted"
    return "supported" if found == {"supported"} else "inconclusive"


def inside(interval: Interval, low: float = -math.inf, high: float = math.inf) -> Answer:
    """Whether the quantity lies strictly between two levels, or at both if they are one."""
    if low == high == interval.low == interval.high or low < interval.low <= interval.high < high:
        return "supported"
    return "refuted" if interval.high <= low or interval.low >= high else "inconclusive"


def signed(interval: Interval, sign: int, margin: float) -> Answer:
    """Whether it is above `margin` (1), below minus `margin` (-1) or between the two (0)."""
    return inside(interval, *{1: (margin,), -1: (-math.inf, -margin), 0: (-margin, margin)}[sign])


def over_groups(
    spec: SelectingCheck,
    data: StudyData,
    along: Sequence[str],
    judge: Callable[[Group, float], Verdict],
) -> Verdict:
    """Joins `judge(group, risk)` over the groups.

    An answer that any one group could force on the whole check pays for the number of groups.
    """
    groups = list(grouped(data, spec, along))
    forcing = "supported" if spec.groups == "any" else "refuted"

    def judged(group: Group) -> Verdict:
        verdict = judge(group, RISK)
        return judge(group, RISK / len(groups)) if verdict.answer == forcing else verdict

    verdicts = [(group.name, judged(group)) for group in groups]
    answers = [verdict.answer for _, verdict in verdicts]
    answer = all_of(answers) if spec.groups == "all" else opposite(all_of(map(opposite, answers)))
    if len(verdicts) > _MOST_SHOWN:
        verdicts.sort(key=lambda pair: pair[1].answer != answer)
    lines = [f"{name}: {v.evidence}" if name else v.evidence for name, v in verdicts[:_MOST_SHOWN]]
    if len(verdicts) > _MOST_SHOWN:
        lines.append(f"it holds in {answers.count('supported')} of all {len(answers)} groups")
    return Verdict(answer, "; ".join(lines))
