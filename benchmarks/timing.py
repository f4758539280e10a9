"""Measuring, and the rows of `results/benchmarks.parquet`."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]


class Usage(NamedTuple):
    """Of a command and all that it started. The peak is that of its largest process."""

    cpu: float
    wall: float
    peak_mb: float


def side_by_side(*works: Callable[[], object], rounds: int = 3) -> list[float]:
    """The least CPU seconds of each. They take turns, so that all meet the same machine."""
    best = [float("inf")] * len(works)
    for _ in range(rounds):
        for index, work in enumerate(works):
            started = time.process_time()
            work()
            best[index] = min(best[index], time.process_time() - started)
    return best


def usage(command: Sequence[str], folder: Path) -> Usage:
    started = time.perf_counter()
    with (folder / "output.log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError((folder / "output.log").read_text()[-3000:])
    return Usage(
        used.ru_utime + used.ru_stime, time.perf_counter() - started, used.ru_maxrss / 1024
    )


def at_least(work: str, ratio: float, target: float, detail: str, equal: bool = True) -> Row:
    """A speed-up, which counts only if the results are `equal` in accuracy."""
    met = equal and ratio >= target
    return {"work": work, "ratio": ratio, "target": target, "met": met, "detail": detail}


def at_most(work: str, ratio: float, target: float, detail: str) -> Row:
    return {
        "work": work,
        "ratio": ratio,
        "target": target,
        "met": ratio <= target,
        "detail": detail,
    }
