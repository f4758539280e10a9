"""Small synthetic tables of related tasks."""

import numpy as np
import pandas as pd

from transferbounds.learning.prepare import TableColumns, prepare
from transferbounds.tables.read import check_frame


def related_tasks(tasks=30, rows=30, kind="binary", seed=0):
    """Tasks share the effects of `a` and `colour`, and each has a slope of its own on `b`."""
    rng = np.random.default_rng(seed)
    task = np.repeat(np.arange(tasks), rng.integers(rows, rows * 3 // 2, tasks))
    a, b, noise = rng.normal(size=(3, len(task)))
    colour = rng.choice(["red", "green", "blue"], len(task))
    score = a + 2 * rng.normal(size=tasks)[task] * b + (colour == "red") + 0.5 * noise
    y = {
        "binary": np.where(score > 0.3, "yes", "no"),
        "classes": np.array(["low", "mid", "high"])[np.digitize(score, [-1, 1])],
        "number": 50 + 10 * score,
    }[kind]
    return pd.DataFrame({"site": [f"t{t}" for t in task], "a": a, "b": b, "colour": colour, "y": y})


def prepared(frame, seed=0, min_rows=11, **layout):
    return prepare(
        check_frame(frame, "The table"), TableColumns("site", "y", **layout), seed, min_rows
    )
