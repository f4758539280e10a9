"""Which of a run's jobs are done, and how long the others should take."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from transferbounds.core.paths import STAGES

# Planned costs are generous, and leave out what every job takes to start.
_PLANNED_SECONDS_PER_START = 60


class Step(NamedTuple):
    """A job, as the display knows it."""

    stage: str
    kind: str
    planned_seconds: float
    log: str

    @property
    def weight(self) -> float:
        return 1 + self.planned_seconds / _PLANNED_SECONDS_PER_START


class Timeline:
    """Follows the jobs of a run by their numbers, and estimates the time left.

    Planned costs say how the jobs of one kind compare, and the clock says what that kind takes.
    """

    def __init__(
        self, steps: Mapping[int, Step], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.steps, self._clock, self._began = steps, clock, clock()
        self.totals = Counter(step.stage for step in steps.values())
        self.stages = [stage for stage in STAGES if self.totals[stage]]
        self.done: Counter[str] = Counter()
        # When each running job began.
        self.running: dict[int, float] = {}
        # Whoever changes it, or reads it from another thread, holds this.
        self.lock = threading.Lock()
        self._busy = 0.0
        self._weight_left: dict[str, float] = defaultdict(float)
        self._weight_done: dict[str, float] = defaultdict(float)
        self._seconds_done: dict[str, float] = defaultdict(float)
        for step in steps.values():
            self._weight_left[step.kind] += step.weight

    @property
    def elapsed(self) -> float:
        return self._clock() - self._began

    def start(self, number: int) -> None:
        self.running[number] = self._clock()

    def stop(self, number: int) -> float:
        """Returns how long it ran. Unless it is also finished, it may start again."""
        now = self._clock()
        seconds = now - self.running.pop(number, now)
        self._busy += seconds
        return seconds

    def finish(self, number: int) -> None:
        step = self.steps[number]
        self._seconds_done[step.kind] += self.stop(number)
        self._weight_done[step.kind] += step.weight
        self._weight_left[step.kind] -= step.weight
        self.done[step.stage] += 1

    def seconds_left(self) -> float | None:
        """None until a job has finished."""
        seconds_done = sum(self._seconds_done.values())
        if not seconds_done:
            return None
        usual_pace, now = seconds_done / sum(self._weight_done.values()), self._clock()
        # The run's own pace counts as one more short job of each kind.
        pace = {
            kind: (self._seconds_done[kind] + usual_pace) / (self._weight_done[kind] + 1)
            for kind in self._weight_left
        }
        work = sum(pace[kind] * weight for kind, weight in self._weight_left.items())
        busy, longest = self._busy, 0.0
        for number, began in self.running.items():
            step = self.steps[number]
            expected, ran = pace[step.kind] * step.weight, now - began
            # One that is overdue is taken to be two thirds done.
            rest = expected - ran if ran < expected else ran / 2
            work += rest - expected
            busy += ran
            longest = max(longest, rest)
        jobs_at_once = busy / self.elapsed
        return max(longest, work / jobs_at_once)
