"""The rows of a certified network's bounds, and of the best bound for one task alone."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from transferbounds.core.artifacts.arrays import part_of
from transferbounds.core.bound_rows import mean_truth, other_population
from transferbounds.core.job import Cell, Job
from transferbounds.pac_bayes.evidence import Evidence
from transferbounds.pipeline.kinds.deep.specs.networks import BestAlone, PacBayesNetwork
from transferbounds.theory.result import Bound


def _bounds_of(cell: Cell, replicate: int, delta: float) -> dict[str, Bound]:
    """By name. Each is a statement of its own."""
    arrays, covers = cell.model.arrays[replicate], cell.model.meta["covers"]
    evidence = Evidence.from_arrays(part_of("evidence", arrays))
    bounds = {"pac_bayes_network": evidence.bound(covers, delta)}
    held_out = {"input_means": part_of("inputs", arrays)}
    if cell.model.meta["prior"] != "random":
        held_out["heldout_network"] = part_of("centre", arrays)
    for name, part in held_out.items():
        if part:
            bounds[name] = Evidence.from_arrays(part).held_out_bound(covers, delta)
    return bounds


def _truth(cell: Cell, replicate: int) -> dict[str, Any]:
    """The truth columns of the certified network; none if the cell does not measure it."""
    learners = cell.giving("network_truth")
    if not learners:
        return {}
    rows = cell.measurements
    is_risk = (rows["learner"] == learners[0]) & (rows["quantity"] == "risk")
    rows = rows[is_risk & (rows["replicate"] == replicate)]
    truth = mean_truth(rows["value"]) | {"learner": learners[0]}
    if cell.model.meta["covers"] == "seen":
        # The tasks are fixed, so only their rows are a sample.
        variances = rows["value"] * (1 - rows["value"]) / rows["count"]
        truth["truth_error"] = np.sqrt(variances.sum()) / len(rows)
    return truth


def network_bounds(job: Job[PacBayesNetwork]) -> Iterator[dict[str, Any]]:
    cell, meta = job.cell, job.cell.model.meta
    reason = other_population(cell) if meta["covers"] == "new" else ""
    for replicate in range(cell.replicates):
        for name, bound in _bounds_of(cell, replicate, job.spec.delta).items():
            yield {
                "replicate": replicate,
                "bound": name,
                "variant": "sound" if name == "input_means" else meta["prior"],
                "quantity": "risk",
                "labels": meta.get("labels"),
                "value": bound.value,
                "terms": bound.terms,
                "reason": reason,
                **(_truth(cell, replicate) if name == "pac_bayes_network" else {}),
            }


def best_alone(job: Job[BestAlone]) -> Iterator[dict[str, Any]]:
    for index, cell in enumerate(job.cells):
        if cell.model.meta["prior"] != "random":
            continue
        alone = [
            other
            for other in job.cells
            if other.factory == cell.factory | {"tasks": 1} and other.model.meta["covers"] == "seen"
        ]
        # Which bounds a cell reports depends on its settings alone, and so does their number.
        choices = sum(len(_bounds_of(other, 0, job.spec.delta)) for other in alone)
        for replicate in range(min(each.replicates for each in (cell, *alone))):
            row = {"cell": index, "replicate": replicate, "bound": "best_alone", "quantity": "risk"}
            if not alone:
                yield row | {
                    "reason": "no cell has one such task; add a case with factory.tasks: 1"
                }
                continue
            found = [_bounds_of(other, replicate, job.spec.delta / choices) for other in alone]
            best = min((bound for each in found for bound in each.values()), key=float)
            yield row | {"value": best.value, "terms": {**best.terms, "choices": choices}}
