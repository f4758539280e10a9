"""The rows of the code-length bounds, beside their truths."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.deep.specs.coded_updates import CodeLength
from transferbounds.theory.code_length import coded_error, coded_gain


def _truths(cell: Cell, replicate: int) -> dict[str, dict[str, Any]]:
    """The truth columns of each bound; none if the cell does not measure them."""
    learners = cell.giving("coded_truth")
    if not learners:
        return {}
    rows = cell.measurements
    rows = rows[(rows["learner"] == learners[0]) & (rows["replicate"] == replicate)]
    values = rows.pivot(index="task", columns="quantity", values="value")
    counts = rows.groupby("task")["count"].first()

    def columns(means: pd.Series, mean_squares: pd.Series) -> dict[str, Any]:
        # The tasks are fixed, so only their rows are a sample.
        error = np.sqrt(((mean_squares - means**2) / counts).sum()) / len(counts)
        return {"truth": means.mean(), "truth_error": error, "learner": learners[0]}

    tuned, frozen = values["risk"], values["frozen_risk"]
    return {
        "code_length": columns(tuned, tuned),
        "heldout_frozen": columns(frozen, frozen),
        "code_length_gain": columns(frozen - tuned, values["changed"]),
    }


def code_length(job: Job[CodeLength]) -> Iterator[dict[str, Any]]:
    cell, delta = job.cell, job.spec.delta
    for replicate in range(cell.replicates):
        arrays, truths = cell.model.arrays[replicate], _truths(cell, replicate)
        frozen, tuned, bits = arrays["frozen"], arrays["tuned"], len(arrays["bits"])
        errors = {
            "code_length": coded_error(
                errors=int(tuned.sum()), n=len(tuned), bits=bits, delta=delta
            ),
            "heldout_frozen": coded_error(
                errors=int(frozen.sum()), n=len(frozen), bits=0, delta=delta
            ),
        }
        gain = coded_gain(baseline_losses=frozen, losses=tuned, bits=bits, delta=delta)
        for name, bound in {**errors, "code_length_gain": gain}.items():
            row = {
                "replicate": replicate,
                "bound": name,
                "quantity": "risk",
                "value": bound.value,
                "terms": {**bound.terms, "scored_rows": len(tuned)},
            }
            if bound is gain:
                row |= {"quantity": "gain", "side": "lower", "trivial": 0.0}
            yield row | truths.get(name, {})
