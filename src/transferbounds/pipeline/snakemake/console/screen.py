"""Shows a run's progress: redrawn in place on a terminal, and otherwise as a few lines."""

import math
from collections import Counter
from typing import TYPE_CHECKING, TextIO

from transferbounds.core.paths import STAGES
from transferbounds.pipeline.snakemake.console.timeline import Timeline

if TYPE_CHECKING:
    from rich.console import RenderableType


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"


def _times(timeline: Timeline) -> str:
    left = timeline.seconds_left()
    outlook = f", about {duration(left)} left" if left and left > 0.5 else ""
    return f"{duration(timeline.elapsed)} so far{outlook}"


def stages_of(timeline: Timeline) -> list[str]:
    return [stage for stage in STAGES if timeline.totals[stage]]


class Lines:
    """For a file or a pipe. The pauses grow, so that a week's run writes 60 lines of progress."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._due = stream, 0.0

    def say(self, text: str, style: str = "") -> None:
        print(text, file=self._stream, flush=True)

    def waiting_for(self, activity: str) -> None:
        """What happens before the first job."""

    def show(self, timeline: Timeline) -> None:
        """Is called whenever a job starts or ends."""
        if timeline.elapsed < self._due or not timeline.steps:
            return
        self._due = max(timeline.elapsed + 15, timeline.elapsed * 1.18)
        done, totals = timeline.done, timeline.totals
        stages = ", ".join(f"{name} {done[name]}/{totals[name]}" for name in stages_of(timeline))
        times = f": {_times(timeline)}" if done else ""
        self.say(f"{done.total():,} of {totals.total():,} jobs ({stages}){times}")

    def close(self) -> None:
        """Leaves only what was said."""


class Bars(Lines):
    """A bar for each stage. Another thread draws them, so that the clock runs between jobs."""

    def __init__(self, stream: TextIO, colour: bool) -> None:
        from rich.console import Console
        from rich.live import Live

        self._activity = ""
        self._timeline: Timeline | None = None
        self._console = Console(file=stream, no_color=None if colour else True, highlight=False)
        self._live = Live(
            console=self._console, get_renderable=self._draw, refresh_per_second=2, transient=True
        )
        self._live.start()

    def say(self, text: str, style: str = "") -> None:
        self._console.print(text, style=style, markup=False, emoji=False, soft_wrap=True)

    def waiting_for(self, activity: str) -> None:
        self._activity = activity

    def show(self, timeline: Timeline) -> None:
        self._timeline = timeline

    def _draw(self) -> "RenderableType":
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.table import Column, Table
        from rich.text import Text

        if (timeline := self._timeline) is None:
            return Text(self._activity, no_wrap=True)
        with timeline.lock:
            done, times = timeline.done.copy(), _times(timeline)
            running = [timeline.steps[number] for number in timeline.running]
        fixed = [Column(no_wrap=True, justify=side) for side in ("left", "left", "right")]
        table = Table.grid(*fixed, Column(no_wrap=True, ratio=1), padding=(0, 1), expand=True)
        for stage in stages_of(timeline):
            kinds = Counter(step.kind for step in running if step.stage == stage).items()
            names = ", ".join(kind + f" ×{count}" * (count > 1) for kind, count in kinds)
            total = timeline.totals[stage]
            bar = ProgressBar(total, done[stage], width=min(30, self._console.width // 3))
            table.add_row(stage, bar, f"{done[stage]}/{total}", Text(names, "dim"))
        whole = f"{done.total():,} of {len(timeline.steps):,} jobs: {times}"
        return Group(table, Text(whole, no_wrap=True))

    def close(self) -> None:
        self._live.stop()
