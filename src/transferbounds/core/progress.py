"""How far a long loop has come, on standard error: a terminal, or a job's log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_SHOWN = ContextVar("shown", default=True)


@contextmanager
def showing_progress(shown: bool) -> Iterator[None]:
    token = _SHOWN.set(shown)
    try:
        yield
    finally:
        _SHOWN.reset(token)


def batches(total: int, size: int, doing: str) -> Iterator[slice]:
    """Slices of `size` that cover `total` items. A loop that ends soon says nothing."""
    live, began = sys.stderr.isatty(), time.monotonic()
    said = began
    for start in range(0, total, size):
        yield slice(start, done := min(start + size, total))
        now, last = time.monotonic(), done == total
        if _SHOWN.get() and (said > began if last else now - said > (1 if live else 20)):
            left = "" if last else f", about {(now - began) * (total - done) / done:,.0f} s left"
            line, said = f"{doing}: {done:,} of {total:,}{left}", now
            end = "\n" * (last or not live)
            print(f"\r{line}\x1b[K" if live else line, end=end, file=sys.stderr, flush=True)
