"""Populations of tasks from which whole tables are drawn, so that the truth can be measured."""

import numpy as np
import pandas as pd

BAD_SHARE = 0.04


def draw_table(population: str, tasks: int, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Tasks share the effect of `a`, and each has a level and a slope on `b` of its own."""
    sizes = np.full(tasks, rows)
    level, slope = rng.normal(size=(2, tasks))
    noise = np.full(tasks, 0.5)
    if population == "unequal_sizes":
        # Small tasks are the hard ones, and some are too small to score.
        sizes = np.ceil(rows * rng.lognormal(0, 0.8, tasks)).astype(int)
        noise = 0.5 * rows / sizes
    task = np.repeat(np.arange(tasks), sizes)
    a, b, luck = rng.normal(size=(3, len(task)))
    signal = 2 * a + level[task] + 0.5 * slope[task] * b
    if population == "heavy_tails":
        y = signal + rng.lognormal(0, 1, tasks)[task] * rng.standard_t(1.5, len(task)) / 2
        return pd.DataFrame({"task": task, "a": a, "b": b, "y": y})
    if population == "few_bad":
        # Most tasks are nearly free of error, so that a bad one which no table shows matters most.
        signal = np.where(rng.random(tasks) < BAD_SHARE, -20, 20)[task] * a
    return pd.DataFrame({"task": task, "a": a, "b": b, "y": signal + noise[task] * luck > 0})
