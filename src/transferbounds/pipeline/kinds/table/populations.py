"""Populations of tasks from which whole tables are drawn, so that the truth can be measured."""

import numpy as np
import pandas as pd

BAD_SHARE = 0.04
RARE_SHARE, RARE_FACTOR = 0.02, 1000
DECLARED_RANGES = {"rare_noisy_in_range": (-50.0, 50.0)}
LABELLED_IN_ORDER = ("drift",)
"""The populations in which a new task's labels are its first rows, though `certify` is not told."""


def draw_tasks(population: str, tasks: int, rows: int, rng: np.random.Generator) -> pd.DataFrame:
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
    factor = np.where(rng.random(tasks) < RARE_SHARE, RARE_FACTOR, 1)[task]
    table = pd.DataFrame({"task": task, "a": a, "b": b})

    match population:
        case "heavy_tails":
            scale = rng.lognormal(0, 1, tasks)[task] / 2
            return table.assign(y=signal + scale * rng.standard_t(1.5, len(task)))
        case "rare_noisy":
            return table.assign(y=signal + factor * luck)
        case "rare_large":
            return table.assign(y=factor * (10 + signal + luck))
        case "rare_noisy_in_range":
            return table.assign(y=np.clip(signal + factor * luck, *DECLARED_RANGES[population]))
        case "few_bad":
            # Most tasks are nearly free of error, so a bad one that no table shows matters most.
            signal = np.where(rng.random(tasks) < BAD_SHARE, -20, 20)[task] * (a + b)
        case "repeated_rows" | "copied_tasks" | "row_counter":
            # Coin flips, on which any claim to beat guessing is false.
            signal = np.zeros(len(task))
        case "drift":
            signal = a / 2 + pd.Series(rng.normal(size=len(task))).groupby(task).cumsum().to_numpy()
    table["y"] = signal + noise[task] * luck > 0
    return _numbered(table) if population == "row_counter" else table


def as_users_have_it(population: str, table: pd.DataFrame) -> pd.DataFrame:
    """The table with the fault that its population is named for. New tasks do not have it."""
    match population:
        case "repeated_rows":
            return table.loc[table.index.repeat(4)]
        case "copied_tasks":
            return pd.concat([table, table.assign(task=-1 - table["task"]).round(2)])
        case "row_counter":
            return _numbered(table.sort_values(["task", "y"], kind="stable"))
    return table


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(record=table.groupby("task").cumcount() + 1)
