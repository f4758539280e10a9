"""The sizes that Theorems 11 and 13 recommend, beside the sizes that were measured to work."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import log2
from typing import Any

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.sign_networks.sign_truths import truths
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import BudgetSplit, SizeNeeded
from transferbounds.theory.pac_bayes import thm13_printed
from transferbounds.theory.rates import thm11_best_samples, thm13_best_samples
from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_integer
from transferbounds.theory.uniform import thm11_expected_gap_printed, thm11_expected_gap_sound

Row = dict[str, Any]
_THM11 = {"printed": thm11_expected_gap_printed, "sound": thm11_expected_gap_sound}
_CLOSED_FORMS = {
    "galanti_thm11_closed_form": thm11_best_samples,
    "galanti_thm13_closed_form": thm13_best_samples,
}


def _weights(cell: Cell) -> dict[str, int]:
    for facts in (cell.source_meta, *map(cell.target_meta, cell.targets)):
        if "shared_weights" in facts:
            return {name: facts[name] for name in ("shared_weights", "head_weights")}
    raise InputError("Sizes need a network. Add a source that has one, or the target worst_layer.")


def _series(cells: Sequence[Cell], varying: Sequence[str]) -> Iterator[list[int]]:
    """Numbers of the cells that differ only in these sizes, by ascending last size."""
    groups = defaultdict(list)
    for index, cell in enumerate(cells):
        factory = {name: value for name, value in cell.factory.items() if name not in varying}
        groups[json.dumps([factory, cell.source, cell.targets, cell.replicates])].append(index)
    for indices in groups.values():
        yield sorted(indices, key=lambda index: cells[index].factory[varying[-1]])


def crossing(sizes: Sequence[int], gaps: Sequence[float], level: float) -> Row:
    """Where the gaps fall below the level for good, interpolating a power law between sizes.

    If they never do, the largest size is a lower estimate; if they start there, it is the least.
    """
    above = [index for index, gap in enumerate(gaps) if gap > level]
    if not above:
        return {"truth": sizes[0]}
    if (last := above[-1]) == len(sizes) - 1:
        return {"truth": sizes[-1], "truth_kind": "lower_estimate"}
    ends = np.log([max(gaps[last + 1], 1e-12), gaps[last]])
    return {"truth": np.exp(np.interp(np.log(level), ends, np.log([sizes[last + 1], sizes[last]])))}


def _least(
    formula: Callable[..., Bound], inputs: Mapping[str, int], size: str, level: float
) -> int:
    term = size.removesuffix("s")
    return least_integer(lambda n: formula(**{**inputs, size: n}).terms[term] <= level)


def needed(job: Job[SizeNeeded]) -> Iterator[Row]:
    level = job.spec.epsilon
    for size in job.spec.sizes:
        for indices in _series(job.cells, [size]):
            cells = [job.cells[index] for index in indices]
            weights = _weights(cells[-1])
            inputs = weights | {name: cells[-1].factory[name] for name in ("tasks", "samples")}
            measured = [truths(cell, job.spec.quantity) for cell in cells]
            for replicate in range(cells[-1].replicates):
                row = {"cell": indices[-1], "replicate": replicate, "quantity": f"{size}_needed"}
                row |= {
                    "bound": "galanti_thm11_expected_gap",
                    "form": "heuristic",
                    "terms": weights,
                }
                if len(cells) > 1 and all(measured):
                    gaps = [each[replicate]["truth"] for each in measured]
                    row |= crossing([cell.factory[size] for cell in cells], gaps, level)
                    if measured[-1][replicate]["truth_kind"] == "lower_estimate":
                        row["truth_kind"] = "lower_estimate"
                for variant, formula in _THM11.items():
                    yield row | {"variant": variant, "value": _least(formula, inputs, size, level)}


def _thm13(job: Job[BudgetSplit], weights: Mapping[str, int], **sizes: int) -> Bound:
    norm_sq = 2 * job.spec.kl_per_weight
    return thm13_printed(
        task_empirical=[0],
        head_norms_sq=[norm_sq * weights["head_weights"]],
        shared_norm_sq=norm_sq * weights["shared_weights"],
        delta=job.spec.delta,
        epsilon=job.spec.epsilon,
        **sizes,
    )


def split(job: Job[BudgetSplit]) -> Iterator[Row]:
    for indices in _series(job.cells, ["tasks", "samples"]):
        cells = [job.cells[index] for index in indices]
        budgets = {cell.factory["tasks"] * cell.factory["samples"] for cell in cells}
        if len(budgets) > 1 or min(budgets) < 4:
            raise InputError("budget_split needs one tasks × samples, of 4 or more, in all cases.")
        budget, weights = budgets.pop(), _weights(cells[0])
        choices = np.unique(np.geomspace(2, budget // 2, 400).round().astype(int)).tolist()
        formulas: dict[tuple[str, str], Callable[..., Bound]] = {
            ("galanti_thm11_expected_gap", variant): partial(formula, **weights)
            for variant, formula in _THM11.items()
        }
        formulas["galanti_thm13", "printed"] = partial(_thm13, job, weights)
        risks = [truths(cell, "best_head_risk") for cell in cells]
        advised: dict[tuple[str, str], float] = {}
        for key, formula in formulas.items():
            costs = [formula(tasks=budget // m, samples=m).value for m in choices]
            advised[key] = choices[int(np.argmin(costs))]
        if job.spec.closed_forms and weights["head_weights"] > 1:
            for name, closed in _CLOSED_FORMS.items():
                advised[name, "printed"] = closed(budget=budget, **weights)
        for (name, variant), advice in advised.items():
            for replicate in risks[0]:
                best = cells[int(np.argmin([each[replicate]["truth"] for each in risks]))]
                yield {
                    "cell": indices[0],
                    "replicate": replicate,
                    "tasks": int(budget // advice),
                    "samples": round(advice),
                    "bound": name,
                    "variant": variant,
                    "form": "heuristic",
                    "quantity": "best_samples",
                    "value": advice,
                    "truth": best.factory["samples"],
                    "terms": {"doublings_off": log2(best.factory["samples"] / advice)},
                }
