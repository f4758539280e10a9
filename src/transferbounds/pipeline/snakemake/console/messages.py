"""What a run says of warnings and failures, within a limited number of lines."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from transferbounds.pipeline.worker import ERROR_PREFIX, NOTICE_PREFIX

_MOST_OF_A_CATEGORY = 5
_MOST_WARNING_LINES = 70
_MOST_CAUSES = 5
_MOST_LINES_EACH = 8
_MOST_STUDIES = 12


def _read(log: str) -> str:
    try:
        return Path(log).read_text(errors="replace")
    except OSError:
        return ""


def notices(log: str) -> list[str]:
    """The lines of a job's log that are meant for the terminal."""
    lines = _read(log).splitlines()
    return [line.removeprefix(NOTICE_PREFIX) for line in lines if line.startswith(NOTICE_PREFIX)]


def shortened(text: str) -> str:
    """Its first and last lines, which say what happened and why."""
    lines, half = [line for line in text.splitlines() if line.strip()], _MOST_LINES_EACH // 2
    if len(lines) > _MOST_LINES_EACH:
        lines[half - 1 : -half] = ["  ..."]
    return "\n".join(lines)


class WarningLimiter:
    """Lets each warning through once, and only a few of a category, so that none hides another."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._categories: Counter[Hashable] = Counter()
        self._lines = 0
        self.withheld = 0

    def admit(self, text: str, category: Hashable) -> str:
        """Returns what to show of the warning, which may be nothing."""
        if text in self._seen:
            return ""
        self._seen.add(text)
        self._categories[category] += 1
        shown = shortened(text)
        lines = self._lines + len(shown.splitlines())
        if self._categories[category] > _MOST_OF_A_CATEGORY or lines > _MOST_WARNING_LINES:
            self.withheld += 1
            return ""
        self._lines = lines
        return shown


class Failure(NamedTuple):
    cause: str
    logs: Sequence[str]
    explained: bool
    """Whether the job itself gave the cause."""

    @classmethod
    def of(cls, logs: Sequence[str], executor_message: str | None) -> "Failure":
        """Reads the cause from the first of the logs, which is the job's own."""
        _, mark, said = _read(logs[0] if logs else "").rpartition(ERROR_PREFIX)
        if mark:
            return cls(said.strip().removesuffix(f" (details in {logs[0]})"), logs[:1], True)
        return cls(executor_message or "The job ended without saying why.", logs, False)


def failure_lines(failures: Iterable[Failure]) -> Iterator[str]:
    """Each cause once, with the log of the first job that it stopped."""
    by_cause: dict[str, list[Failure]] = {}
    for failure in sorted(failures, key=lambda each: not each.explained):
        by_cause.setdefault(failure.cause, []).append(failure)
    for cause, (first, *others) in list(by_cause.items())[:_MOST_CAUSES]:
        yield shortened(f"{ERROR_PREFIX}{cause}")
        likewise = f" ({len(others):,} more failed likewise)" if others else ""
        yield f"  Log: {', '.join(first.logs)}{likewise}"
    if unlisted := list(by_cause.values())[_MOST_CAUSES:]:
        yield f"{sum(map(len, unlisted)):,} more failed for other causes."


def stopped_line(studies: Sequence[str]) -> str:
    more = f" and {len(studies) - _MOST_STUDIES:,} more" if len(studies) > _MOST_STUDIES else ""
    return f"Studies that need what failed: {', '.join(studies[:_MOST_STUDIES])}{more}."
