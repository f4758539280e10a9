"""Equation 6, beside the excess risk of the pooled network."""

from collections.abc import Iterator
from typing import Any

from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.sign_networks.sign_truths import bound_row, obstacle, truths
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import PooledExcess
from transferbounds.theory.uniform import eq6_excess_printed, eq6_excess_sound


def _reason(cell: Cell) -> str:
    if cell.source_meta["head_weights"]:
        return "it needs every weight to be shared, as with head_rule: pooled"
    if not cell.source_meta.get("exact"):
        return "it needs the exact ERM, and this network was found by a search"
    return obstacle(cell)


def run(job: Job[PooledExcess]) -> Iterator[dict[str, Any]]:
    cell = job.cell
    sizes = {name: cell.factory[name] for name in ("tasks", "samples")}
    sizes |= {name: cell.source_meta[name] for name in ("shared_weights", "head_weights")}
    risks, excesses = truths(cell, "best_head_risk"), truths(cell, "excess")
    for variant, formula in (("printed", eq6_excess_printed), ("sound", eq6_excess_sound)):
        bound = formula(**sizes, delta=job.spec.delta)
        row = bound_row("galanti_eq6_excess", bound, _reason(cell))
        for replicate, risk in risks.items():
            excess = excesses.get(replicate, {})
            least = risk["truth"] - excess.get("truth", 0)
            yield {
                "replicate": replicate,
                **row,
                "variant": variant,
                "quantity": "excess",
                "trivial": cell.factory_meta.get("trivial", 0.5) - least,
                **excess,
            }
