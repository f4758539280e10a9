"""What a quiet run says of warnings and failures, in a number of lines that has a limit."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from transferbounds.pipeline.worker import FAILED, NOTED

_ALIKE = 5
_WARNING_LINES = 70
_CAUSES = 5
_LINES_EACH = 8
_STUDIES = 12


def _read(log: str) -> str:
    try:
        return Path(log).read_text(errors="replace")
    except OSError:
        return ""


def notices(log: str) -> list[str]:
    return [line.removeprefix(NOTED) for line in _read(log).splitlines() if line.startswith(NOTED)]


def shortened(text: str) -> str:
    """Its first and last lines, which say what happened and why."""
    lines, half = [line for line in text.splitlines() if line.strip()], _LINES_EACH // 2
    if len(lines) > _LINES_EACH:
        lines[half - 1 : -half] = ["  ..."]
    return "\n".join(lines)


class Rationed:
    """Lets each warning through once, and only a few of one sort, so that no sort hides another."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._sorts: Counter[Hashable] = Counter()
        self._lines = 0
        self.withheld = 0

    def admit(self, text: str, sort: Hashable) -> str:
        """What to show of it, if anything."""
        if text in self._seen:
            return ""
        self._seen.add(text)
        self._sorts[sort] += 1
        shown = shortened(text)
        lines = self._lines + len(shown.splitlines())
        if self._sorts[sort] > _ALIKE or lines > _WARNING_LINES:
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
    def of(cls, logs: Sequence[str], executors_words: str | None) -> "Failure":
        """The job's own log comes first; a cluster adds its own."""
        _, mark, said = _read(logs[0] if logs else "").rpartition(FAILED)
        if mark:
            return cls(said.strip().removesuffix(f" (details in {logs[0]})"), logs[:1], True)
        return cls(executors_words or "The job ended without saying why.", logs, False)


def failure_lines(failures: Iterable[Failure]) -> Iterator[str]:
    """Each cause once, with the log of the first job that it stopped."""
    by_cause: dict[str, list[Failure]] = {}
    for failure in sorted(failures, key=lambda each: not each.explained):
        by_cause.setdefault(failure.cause, []).append(failure)
    for cause, (first, *others) in list(by_cause.items())[:_CAUSES]:
        yield shortened(f"{FAILED}{cause}")
        likewise = f" ({len(others):,} more failed likewise)" if others else ""
        yield f"  Log: {', '.join(first.logs)}{likewise}"
    if rest := sum(map(len, list(by_cause.values())[_CAUSES:])):
        yield f"{rest:,} more failed for other causes."


def stopped_line(studies: Sequence[str]) -> str:
    more = f" and {len(studies) - _STUDIES:,} more" if len(studies) > _STUDIES else ""
    return f"Studies that need what failed: {', '.join(studies[:_STUDIES])}{more}."
