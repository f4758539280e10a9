"""How `certify` grows with ten times the labels, columns, rows or tasks, and its overhead.

Each run is in a fresh interpreter and folder, on one core. Imports are left out of its time.
"""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import Row, at_most, usage

# What grows, the sizes that stay, and its smaller size.
GROWTH = (
    ("labels", {"tasks": 20, "rows": 600, "columns": 300, "binary": True}, 50),
    ("columns", {"tasks": 20, "rows": 60, "labels": 10}, 400),
    ("rows", {"tasks": 100, "columns": 8, "labels": 10}, 100),
    ("tasks", {"rows": 100, "columns": 8, "labels": 10}, 100),
)
FITTING_STEPS = ("evaluate_input", "measure_details")


def synthetic_table(tasks: int, rows: int, columns: int, binary: bool = False) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    task = np.repeat(np.arange(tasks), rows)
    x = rng.normal(size=(len(task), columns))
    weights = 1 + rng.normal(size=(tasks, 2)) @ rng.normal(size=(2, columns))
    y = (x * weights[task]).sum(1) + rng.normal(size=len(task))
    return pd.DataFrame(x).add_prefix("x").assign(task=task, y=y > 0 if binary else y).round(4)


def seconds_by_step(table: pd.DataFrame, **options: Any) -> dict[str, float]:
    """The CPU seconds of a `certify` in this process: `all`, and those of fitting and scoring."""
    for library in ("lightgbm", "matplotlib.pyplot", "scipy.stats"):
        import_module(library)
    api = import_module("transferbounds.api.certify")
    spent: dict[str, float] = {}

    def time_step(name: str) -> None:
        step = getattr(api, name)

        def timed(*args: Any, **kwargs: Any) -> Any:
            started = time.process_time()
            result = step(*args, **kwargs)
            spent[name] = time.process_time() - started
            return result

        setattr(api, name, timed)

    for name in FITTING_STEPS:
        time_step(name)
    started = time.process_time()
    api.certify(table, **options, cores=1, progress=False)
    return {"all": time.process_time() - started, **spent}


def _fresh(sizes: dict[str, Any]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        result = Path(name, "seconds.json")
        command = [sys.executable, "-m", __spec__.name, json.dumps(sizes), str(result)]
        used = usage(["env", "-C", str(Path.cwd()), *command], Path(name))
        return json.loads(result.read_text()) | {"peak": used.peak_mb}


def measure() -> Iterator[Row]:
    for what, fixed, size in GROWTH:
        usual, larger = (_fresh(fixed | {what: count}) for count in (size, 10 * size))
        work = f"Ten times the {what} in certify"
        detail = f"from {size:,}: " + ", ".join(
            f"{k} {usual[k]:.1f} to {larger[k]:.1f}" for k in usual
        )
        yield at_most(f"{work}: time", larger["all"] / usual["all"], 15, detail)
        yield at_most(
            f"{work}: memory", larger["peak"] / usual["peak"], 10, "the libraries included"
        )
    school = _fresh({"tasks": 139, "rows": 110, "columns": 27, "labels": 10})
    detail = ", ".join(f"{step} {seconds:.1f}" for step, seconds in school.items())
    learning = sum(school[step] for step in FITTING_STEPS)
    yield at_most("certify over its fitting and scoring", school["all"] / learning, 1.5, detail)


if __name__ == "__main__":
    given = json.loads(sys.argv[1])
    labels = given.pop("labels")
    found = seconds_by_step(synthetic_table(**given), task="task", target="y", labels=labels)
    Path(sys.argv[2]).write_text(json.dumps(found))
