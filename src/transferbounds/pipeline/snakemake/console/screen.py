"""Shows a run's progress: redrawn in place on a terminal, and otherwise as a few lines."""

from collections import Counter
from typing import TYPE_CHECKING, TextIO

from transferbounds.core.progress import duration, new_bars
from transferbounds.pipeline.snakemake.console.timeline import Timeline

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import TaskID


def _times(timeline: Timeline) -> str:
    text = f"{duration(timeline.elapsed)} so far"
    left = timeline.seconds_left()
    return f"{text}, about {duration(left)} left" if left and left > 0.5 else text


class Lines:
    """For a file or a pipe. The pauses grow, so that a week's run writes 60 lines of progress."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._next_line_at = 0.0

    def say(self, text: str, style: str = "") -> None:
        print(text, file=self._stream, flush=True)

    def waiting_for(self, activity: str) -> None:
        """Receives Snakemake's activity before the first job. Only `Bars` shows it."""

    def show(self, timeline: Timeline) -> None:
        """Is called whenever a job starts or ends."""
        if timeline.elapsed < self._next_line_at or not timeline.steps:
            return
        self._next_line_at = max(timeline.elapsed + 15, timeline.elapsed * 1.18)
        done, totals = timeline.done, timeline.totals
        stages = ", ".join(f"{stage} {done[stage]}/{totals[stage]}" for stage in timeline.stages)
        times = f": {_times(timeline)}" if done else ""
        self.say(f"{done.total():,} of {totals.total():,} jobs ({stages}){times}")

    def close(self) -> None:
        """Clears the live display, if there is one. Lines printed by `say` remain."""


class Bars(Lines):
    """A bar for each stage. Another thread draws them, so that the clock runs between jobs."""

    def __init__(self, stream: TextIO, colour: bool) -> None:
        from rich.live import Live

        self._activity = ""
        self._timeline: Timeline | None = None
        self._bars = new_bars(stream, colour)
        self._bar_of: dict[str, TaskID] = {}
        self._live = Live(
            console=self._bars.console,
            get_renderable=self._draw,
            refresh_per_second=2,
            transient=True,
        )
        self._live.start()

    def say(self, text: str, style: str = "") -> None:
        self._bars.console.print(text, style=style, markup=False, emoji=False, soft_wrap=True)

    def waiting_for(self, activity: str) -> None:
        self._activity = activity

    def show(self, timeline: Timeline) -> None:
        for stage in timeline.stages:
            if stage not in self._bar_of:
                total = timeline.totals[stage]
                self._bar_of[stage] = self._bars.add_task(stage, total=total, note="")
            note = _running_kinds(timeline, stage)
            self._bars.update(self._bar_of[stage], completed=timeline.done[stage], note=note)
        self._timeline = timeline

    def _draw(self) -> "RenderableType":
        from rich.console import Group
        from rich.text import Text

        timeline = self._timeline
        if timeline is None:
            return Text(self._activity, no_wrap=True)
        with timeline.lock:
            whole = f"{timeline.done.total():,} of {len(timeline.steps):,} jobs: {_times(timeline)}"
        return Group(self._bars.get_renderable(), Text(whole, no_wrap=True))

    def close(self) -> None:
        self._live.stop()


def _running_kinds(timeline: Timeline, stage: str) -> str:
    with timeline.lock:
        running = [timeline.steps[number] for number in timeline.running]
    counts = Counter(step.kind for step in running if step.stage == stage)
    return ", ".join(kind if count == 1 else f"{kind} ×{count}" for kind, count in counts.items())
