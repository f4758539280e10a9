"""How the CPU time and the peak memory of `certify` grow with ten times the rows.

Each run is the whole command in a fresh folder, on one core. The peak is its largest process's.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

TASKS, ROWS, FEATURES = 100, 100, 8


def synthetic_table(tasks: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    task = np.repeat(np.arange(tasks), ROWS)
    x = rng.normal(size=(len(task), FEATURES))
    weights = 1 + rng.normal(size=(tasks, 2)) @ rng.normal(size=(2, FEATURES))
    y = (x * weights[task]).sum(1) + rng.normal(size=len(task))
    return pd.DataFrame(x).add_prefix("x").assign(task=task, y=y).round(4)


def usage(tasks: int) -> tuple[float, float]:
    """CPU seconds and peak resident megabytes."""
    with tempfile.TemporaryDirectory() as name:
        table, log = Path(name) / "table.csv", Path(name) / "log"
        synthetic_table(tasks).to_csv(table, index=False)
        options = ["--task", "task", "--target", "y", "--labels", "10", "--cores", "1"]
        command = [sys.executable, "-m", "transferbounds", "certify", str(table), *options]
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        with log.open("w") as file:
            process = subprocess.Popen(
                [*command, "--out", f"{name}/out"],
                stdout=file,
                stderr=file,
                env=os.environ | threads,
            )
            _, status, used = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(log.read_text())
    return used.ru_utime + used.ru_stime, used.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def measure() -> list[dict]:
    small, large = usage(TASKS), usage(10 * TASKS)
    measures = (("time", 12.0, "CPU s"), ("memory", 10.0, "MB"))
    return [
        {
            "work": f"certify, ten times the rows: {name}",
            "ratio": after / before,
            "target": target,
            "met": after / before <= target,
            "detail": f"{before:.1f} {unit} for {TASKS * ROWS:,} rows, then {after:.1f}",
        }
        for (name, target, unit), before, after in zip(measures, small, large, strict=True)
    ]


if __name__ == "__main__":
    print(pd.DataFrame(measure()).to_string(index=False))
