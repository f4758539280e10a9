"""Measuring CPU time and memory, and setting a ratio against our aim for it."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

# A process starts with its parent's peak memory, so a small one must stand between.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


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
        launch = [sys.executable, "-c", _LAUNCHER, *command]
        done = subprocess.run(launch, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True)
    if done.returncode:
        raise RuntimeError((folder / "output.log").read_text()[-3000:])
    cpu, kilobytes = map(float, done.stdout.split())
    return Usage(cpu, time.perf_counter() - started, kilobytes / 1024)


class Row(NamedTuple):
    """One line of a table of speed or memory."""

    work: str
    heading: str
    """What the ratio is."""
    ratio: float
    detail: str
    shortfall: str
    """How it misses our aim. It is empty if it meets it."""

    def shown(self) -> dict[str, str]:
        ratio = f"{self.ratio:.0f}" if self.ratio >= 10 else f"{self.ratio:#.2g}"
        return {"Work": self.work, self.heading: ratio, "Measured": " ".join(self.detail.split())}


def at_least(work: str, ratio: float, target: float, detail: str, equal: bool = True) -> Row:
    """A speed-up, which counts only if the results are `equal` in accuracy."""
    faults = [] if equal else ["our result is less accurate"]
    if ratio < target:
        faults.append(f"the aim is {target:g} times as fast")
    return Row(work, "Times as fast", ratio, detail, ", and ".join(faults))


def at_most(work: str, ratio: float, target: float, detail: str) -> Row:
    shortfall = f"the aim is a ratio of at most {target:.2g}" if ratio > target else ""
    return Row(work, "Ratio", ratio, detail, shortfall)
