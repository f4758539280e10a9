"""Verdicts, and how several make one."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from transferbounds.pipeline.figures.checks.intervals import Interval
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.selection import Group, grouped
from transferbounds.pipeline.figures.specs.checks import SelectingCheck

Answer = Literal["supported", "refuted", "inconclusive"]
# The chance that one interval misses.
ALPHA = 0.05
_MOST_SHOWN = 6


class Verdict(NamedTuple):
    """What a check decided, and the numbers that decided it, in words."""

    answer: Answer
    evidence: str


def opposite(answer: Answer) -> Answer:
    """Swaps supported and refuted."""
    if answer == "inconclusive":
        return answer
    return "supported" if answer == "refuted" else "refuted"


def all_of(answers: Iterable[Answer]) -> Answer:
    """Refuted if one is, supported if all are, and otherwise inconclusive."""
    found = set(answers)
    if "refuted" in found:
        return "refuted"
    return "supported" if found == {"supported"} else "inconclusive"


def _any_of(answers: Iterable[Answer]) -> Answer:
    return opposite(all_of(map(opposite, answers)))


def inside(interval: Interval, low: float = -math.inf, high: float = math.inf) -> Answer:
    """Whether the quantity lies strictly between two levels, or at both if they are one."""
    if low == high == interval.low == interval.high or low < interval.low <= interval.high < high:
        return "supported"
    return "refuted" if interval.high <= low or interval.low >= high else "inconclusive"


def over_groups(
    spec: SelectingCheck,
    data: StudyData,
    along: Sequence[str],
    judge: Callable[[Group, float], Verdict],
) -> Verdict:
    """Judges every group of the selected rows, and joins the verdicts.

    An answer that one group alone could force on the check takes a Bonferroni correction.

    Args:
        spec: The check, which selects the rows.
        data: The study's tables.
        along: The columns that vary within a group.
        judge: Gives the verdict for a group, from intervals that miss with the given chance.
    """
    groups = list(grouped(data, spec, along))
    forcing = "supported" if spec.groups == "any" else "refuted"

    def judged(group: Group) -> Verdict:
        verdict = judge(group, ALPHA)
        return judge(group, ALPHA / len(groups)) if verdict.answer == forcing else verdict

    verdicts = [(group.name, judged(group)) for group in groups]
    answers = [verdict.answer for _, verdict in verdicts]
    answer = all_of(answers) if spec.groups == "all" else _any_of(answers)
    if len(verdicts) > _MOST_SHOWN:
        # The groups that decide the answer come first.
        verdicts.sort(key=lambda pair: pair[1].answer != answer)
    lines = [
        f"for {name}, {verdict.evidence}" if name else verdict.evidence
        for name, verdict in verdicts[:_MOST_SHOWN]
    ]
    if len(verdicts) > _MOST_SHOWN:
        lines.append(f"it holds in {answers.count('supported')} of all {len(answers)} groups")
    return Verdict(answer, "; ".join(lines))
