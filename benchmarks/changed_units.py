"""How often `predict`'s check of units fails real tasks, and how often it finds a real change.

Usage: python -m benchmarks.changed_units

No model is fitted. In each table of `false_alarms`, two fifths of the tasks fix the check, and the
others are new. The thresholds were set while looking at `TUNING` only. For a change, one column at
a time is multiplied in the whole new table, or has -999 in one cell of each task.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.false_alarms import HELD_OUT, TUNING, RealTable
from transferbounds.data.cells import as_labels, level_places, parse_numbers
from transferbounds.evaluation.new_tasks.units import TaskCells, UnitsCheck, fit_units_check
from transferbounds.features.columns import fit_encoding

FACTORS = (2.54, 10, 0.01)
FEWEST_TASKS, MOST_TASKS, MOST_CHANGED = 10, 300, 6


def training_and_new(table: RealTable, seed: int) -> tuple[UnitsCheck, TaskCells] | None:
    rng = np.random.default_rng(seed)
    frame = table.frame().dropna(subset=[table.task, table.target])
    names = rng.permutation(frame[table.task].unique())[:MOST_TASKS]
    if len(names) < FEWEST_TASKS:
        return None
    frame = frame[frame[table.task].isin(names)].sample(frac=1, random_state=seed)
    task = pd.Index(names).get_indexer(frame[table.task])
    first_new = len(names) * 2 // 5
    trains = task < first_new

    features = [name for name in frame if name not in (table.task, table.target, *table.ignore)]
    encoding = fit_encoding(frame[trains], task[trains], features, (), 1000)
    numbers = parse_numbers(frame, only=[each.name for each in encoding.numbers])
    unseen = {
        each.name: level_places(each.levels, frame[each.name]) < 0 for each in encoding.categories
    }
    varying = {
        name
        for name in unseen
        if (as_labels(frame[name])[trains].groupby(task[trains]).nunique() > 1).mean() > 0.5
    }
    truth = parse_numbers(frame, only=[table.target]).get(table.target, np.zeros(len(frame)))
    if len(np.unique(truth)) <= 10:
        truth = np.full(len(frame), np.nan)
    count = min(5, np.median(np.bincount(task)) // 2)
    labels = np.where(pd.Series(task).groupby(task).cumcount() < count, truth, np.nan)

    def cells(rows: np.ndarray, first: int) -> TaskCells:
        return TaskCells(
            task[rows] - first,
            {name: values[rows] for name, values in numbers.items()},
            {name: values[rows] for name, values in unseen.items()},
            labels[rows],
        )

    return fit_units_check(cells(trains, 0), truth[trains], varying), cells(~trains, first_new)


def failed(check: UnitsCheck, cells: TaskCells) -> np.ndarray:
    passing = np.zeros(cells.task.max() + 1, bool)
    return np.any([passing, *(each.tasks for each in check.mismatches(cells))], axis=0)


def measure(table: RealTable) -> Iterator[dict[str, object]]:
    if (found := training_and_new(table, seed=0)) is None:
        return
    check, new = found
    causes = {f"{each.column} ({each.cause})" for each in check.mismatches(new)}
    row = {"table": f"{table.name}:{table.target}", "change": "none"}
    yield row | {"failed": failed(check, new).mean(), "causes": ", ".join(sorted(causes))}
    first_rows = ~pd.Series(new.task).duplicated().to_numpy()
    # Only a measured quantity has units.
    measured = [name for name, values in new.numbers.items() if len(np.unique(values)) > 10]
    for name in measured[:MOST_CHANGED]:
        values = new.numbers[name]
        changes = {f"times {factor:g}": values * factor for factor in FACTORS}
        changes["-999"] = np.where(first_rows, -999, values)
        alone = check.without({*new.numbers, *new.unseen} - {name})
        for change, changed in changes.items():
            cells = replace(new, numbers={**new.numbers, name: changed})
            yield row | {"change": change, "failed": failed(alone, cells).mean(), "causes": name}


def main() -> None:
    sets = {"tuning": TUNING, "held_out": HELD_OUT}
    for title in sys.argv[1:] or sets:
        rows = pd.DataFrame([row for table in sets[title] for row in measure(table)])
        clean = rows[rows["change"] == "none"]
        print(
            f"{title}: {len(clean)} tables, of which {(clean['failed'] > 0).sum()} have an alarm."
        )
        print(rows.groupby("change", sort=False)["failed"].agg(["mean", "count"]).round(4))
        print(clean[clean["failed"] > 0].drop(columns="change").round(3).to_string(index=False))


if __name__ == "__main__":
    main()
