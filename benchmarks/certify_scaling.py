"""How the CPU time and the peak memory of `certify` grow with ten times the rows.

Each run is the whole command in a fresh folder, on one core. The peak is its largest process's.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Row, Usage, at_most, usage

TASKS, ROWS, FEATURES = 1000, 100, 8


def synthetic_table(tasks: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    task = np.repeat(np.arange(tasks), ROWS)
    x = rng.normal(size=(len(task), FEATURES))
    weights = 1 + rng.normal(size=(tasks, 2)) @ rng.normal(size=(2, FEATURES))
    y = (x * weights[task]).sum(1) + rng.normal(size=len(task))
    return pd.DataFrame(x).add_prefix("x").assign(task=task, y=y).round(4)


def _certify(tasks: int) -> Usage:
    with tempfile.TemporaryDirectory() as name:
        synthetic_table(tasks).to_csv(Path(name, "table.csv"), index=False)
        options = ["--task", "task", "--target", "y", "--labels", "10", "--cores", "1"]
        command = [sys.executable, "-m", "transferbounds", "certify", "table.csv", *options]
        return usage([*command, "--out", "out"], Path(name))


def measure() -> Iterator[Row]:
    usual, larger = _certify(TASKS), _certify(10 * TASKS)
    work, rows = "Ten times the rows in certify", f"for {10 * TASKS * ROWS:,} rows"
    detail = f"{larger.cpu:.0f} CPU s {rows} against {usual.cpu:.0f}, start-up included"
    yield at_most(f"{work}: time", larger.cpu / usual.cpu, 12, detail)
    detail = f"{larger.peak_mb:.0f} MB {rows} against {usual.peak_mb:.0f}"
    yield at_most(f"{work}: memory", larger.peak_mb / usual.peak_mb, 10, detail)
