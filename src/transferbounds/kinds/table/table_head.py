"""Scores a table's held-out tasks, each from random labels of its own."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from transferbounds.core.job import Job
from transferbounds.kinds.table.specs import TableHead
from transferbounds.kinds.table.stored import FIT_FOR, read_tasks, unpack
from transferbounds.learning.scoring import score
from transferbounds.learning.tasks import Tasks, support_draws
from transferbounds.tables.outcome import Outcome

CURVE = (1, 2, 5, 10, 20, 50, 100)
CURVE_TASKS = 400


def run(job: Job[TableHead]) -> pd.DataFrame:
    parts = [
        part.assign(replicate=replicate, role=role)
        for replicate in range(job.replicates)
        for role in job.roles
        for part in _measure(job, replicate, role)
    ]
    return pd.concat(parts, ignore_index=True)


def _measure(job: Job[TableHead], replicate: int, role: str) -> Iterator[pd.DataFrame]:
    file, model = job.tasks(role), unpack(FIT_FOR[role], job.model, replicate)
    tasks, outcome = read_tasks(file, replicate), Outcome(**file.meta["outcome"])
    width = 1.0 if tasks.classes else outcome.limits[1] - outcome.limits[0]

    def scored(which: np.ndarray, labels: int, ending: str, thrift: int) -> Iterator[pd.DataFrame]:
        some, rng = tasks.select(which), job.rng("support", role, replicate, labels, ending)
        draws = support_draws(thrift * len(some), labels, tasks.outputs)
        found = score(
            model, some, some.episodes(labels, draws, rng, job.spec.queries), outcome.limits
        )
        common = {"task": which[found["task"]], "labels": labels, "count": found["queries"]}
        for name, loss, unit in (("risk", "error", width), ("squared_risk", "squared", width**2)):
            measured = {name + ending: found[loss]}
            measured |= {} if ending else {f"{name}_once": found[f"{loss}_once"]}
            for quantity, values in measured.items():
                # Rounding alone can pass 1.
                shares = (values / unit).clip(max=1)
                yield pd.DataFrame({**common, "quantity": quantity, "value": shares})

    for labels in job.spec.labels:
        yield from scored(np.arange(len(tasks)), labels, "", 1)
    if role == "certificate":
        counts = _curve_counts(tasks, job.spec.labels)
        common = np.flatnonzero(tasks.sizes > max(counts))[: max(40, CURVE_TASKS // tasks.outputs)]
        for labels in counts:
            yield from scored(common, labels, "_curve", 3)


def _curve_counts(tasks: Tasks, wanted: tuple[int, ...]) -> list[int]:
    """The wanted counts, and round ones that leave three quarters of the tasks rows to score."""
    room = min(np.quantile(tasks.sizes, 0.25) * 0.9, 2 * CURVE[-1] / tasks.outputs**0.5)
    return sorted({*wanted, *(count for count in CURVE if count < room)})
