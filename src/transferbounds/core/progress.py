"""Shows how far a long loop has come, on standard error.

A terminal gets a bar for each open loop, which disappears when the loop ends. A file or a pipe
gets a plain line now and then. A loop that ends within a moment shows nothing.
"""

import math
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TextIO, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

T = TypeVar("T")
_SECONDS_BEFORE_BAR = 1.0
_SECONDS_BETWEEN_LINES = 20.0
_SHOWN = ContextVar("progress_is_shown", default=True)


def duration(seconds: float) -> str:
    """A length of time in round figures, such as "40 s" or "2 h 5 min"."""
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    minutes = round(seconds / 60)
    if minutes < 90:
        return f"{minutes} min"
    return f"{minutes // 60} h {minutes % 60} min"


def new_bars(stream: TextIO, colour: bool = True) -> "Progress":
    """A display of bars that is not yet started. Each of its tasks needs the field `note`."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
    from rich.table import Column

    # A long note is cut off, and leaves the other columns their width.
    note = Column(no_wrap=True, ratio=1)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=30),
        MofNCompleteColumn(),
        TextColumn("{task.fields[note]}", style="dim", markup=False, table_column=note),
        console=Console(file=stream, no_color=None if colour else True, highlight=False),
        expand=True,
        refresh_per_second=2,
        transient=True,
        # Results go to standard output, which may be a file.
        redirect_stdout=False,
    )


class _Terminal:
    """The one display that all open loops share, whether nested or in other threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bars: Progress | None = None

    def is_there(self) -> bool:
        return self._bars is not None or sys.stderr.isatty()

    def add(self, description: str, total: int) -> "TaskID":
        with self._lock:
            if self._bars is None:
                self._bars = new_bars(sys.stderr)
                self._bars.start()
            return self._bars.add_task(description, total=total, note="")

    def update(self, bar: "TaskID", done: int, note: str) -> None:
        assert self._bars is not None
        self._bars.update(bar, completed=done, note=note)

    def remove(self, bar: "TaskID") -> None:
        with self._lock:
            assert self._bars is not None
            self._bars.remove_task(bar)
            if not self._bars.tasks:
                self._bars.stop()
                self._bars = None


_TERMINAL = _Terminal()


class Counter:
    """Counts the finished steps of one loop. `progress` makes one."""

    def __init__(self, description: str, total: int) -> None:
        self._description = description
        self._total = total
        self._done = 0
        self._shown = _SHOWN.get()
        self._on_terminal = _TERMINAL.is_there()
        self._began = self._last_line = time.monotonic()
        self._bar: TaskID | None = None
        self._lock = threading.Lock()

    def advance(self, steps: int = 1, note: str = "") -> None:
        """Counts finished steps, from any thread. `note` is shown too, such as "bound 0.12"."""
        with self._lock:
            self._done += steps
            if self._shown and self._on_terminal:
                self._draw_bar(note)
            elif self._shown:
                self._write_line(note)

    def _remarks(self, note: str) -> list[str]:
        remarks = [note] if note else []
        if 0 < self._done < self._total:
            seconds_per_step = (time.monotonic() - self._began) / self._done
            remarks.append(f"about {duration(seconds_per_step * (self._total - self._done))} left")
        return remarks

    def _draw_bar(self, note: str) -> None:
        if self._bar is None:
            if time.monotonic() - self._began < _SECONDS_BEFORE_BAR:
                return
            self._bar = _TERMINAL.add(self._description, self._total)
        _TERMINAL.update(self._bar, self._done, ", ".join(self._remarks(note)))

    def _write_line(self, note: str) -> None:
        now = time.monotonic()
        if self._done >= self._total:
            # The last line closes the earlier ones, if there were any.
            is_due = self._last_line > self._began
        else:
            is_due = now - self._last_line > _SECONDS_BETWEEN_LINES
        if is_due:
            self._last_line = now
            count = f"{self._description}: {self._done:,} of {self._total:,}"
            print(count, *self._remarks(note), sep=", ", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar is not None:
            _TERMINAL.remove(self._bar)
            self._bar = None


@contextmanager
def showing_progress(shown: bool) -> Iterator[None]:
    """Turns progress on or off for the loops that this thread opens within the block."""
    token = _SHOWN.set(shown)
    try:
        yield
    finally:
        _SHOWN.reset(token)


@contextmanager
def progress(description: str, total: int) -> Iterator[Counter]:
    """Shows the progress of a loop of `total` steps.

    Example:
        >>> with progress("Training", 3) as counter:
        ...     for step in range(3):
        ...         counter.advance(note=f"step {step}")
    """
    counter = Counter(description, total)
    try:
        yield counter
    finally:
        counter.close()


def track(items: Collection[T], description: str) -> Iterator[T]:
    """Yields the items, and shows how many the caller has finished with."""
    with progress(description, len(items)) as counter:
        for item in items:
            yield item
            counter.advance()


def batches(total: int, size: int, description: str) -> Iterator[slice]:
    """Yields slices of `size` that cover `total` items, and shows how many items are done."""
    with progress(description, total) as counter:
        for start in range(0, total, size):
            stop = min(start + size, total)
            yield slice(start, stop)
            counter.advance(stop - start)
