"""The numbers of tasks and samples that Theorems 11 and 13 recommend, beside those that worked.

Both kinds here read all cells of a study, since the measured sizes come from a sweep.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import log2

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.sign_networks.bound_rows import Row, truths
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import BudgetSplit, SizeNeeded
from transferbounds.theory.pac_bayes import thm13_printed
from transferbounds.theory.rates import thm11_best_samples, thm13_best_samples
from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_integer
from transferbounds.theory.uniform import thm11_expected_gap_printed, thm11_expected_gap_sound

_THM11 = {"printed": thm11_expected_gap_printed, "sound": thm11_expected_gap_sound}
_CLOSED_FORMS = {
    "galanti_thm11_closed_form": thm11_best_samples,
    "galanti_thm13_closed_form": thm13_best_samples,
}


def _weights(cell: Cell) -> dict[str, int]:
    """The numbers of shared and head weights, from the cell's source or else one of its targets."""
    for meta in (cell.source_meta, *map(cell.target_meta, cell.targets)):
        if "shared_weights" in meta:
            return {name: meta[name] for name in ("shared_weights", "head_weights")}
    raise InputError("Sizes need a network. Add a source that has one, or the target worst_layer.")


def _sweeps(cells: Sequence[Cell], varying: Sequence[str]) -> Iterator[list[int]]:
    """Groups the indices of the cells that differ only in the factory's `varying` settings.

    Each group is sorted by the last of those settings.
    """
    groups = defaultdict(list)
    for index, cell in enumerate(cells):
        factory = {name: value for name, value in cell.factory.items() if name not in varying}
        groups[json.dumps([factory, cell.source, cell.targets, cell.replicates])].append(index)
    for indices in groups.values():
        yield sorted(indices, key=lambda index: cells[index].factory[varying[-1]])


def crossing(sizes: Sequence[int], gaps: Sequence[float], level: float) -> Row:
    """The truth columns for the size from which on the measured `gaps` stay at or below `level`.

    Between two of the ascending `sizes`, the gap is taken to follow a power law. If it is still too
    high at the largest size, that size is a lower estimate. If it is never too high, the answer is
    the smallest size.
    """
    above = [index for index, gap in enumerate(gaps) if gap > level]
    if not above:
        return {"truth": sizes[0]}
    last = above[-1]
    if last == len(sizes) - 1:
        return {"truth": sizes[-1], "truth_kind": "lower_estimate"}
    log_gaps = np.log([max(gaps[last + 1], 1e-12), gaps[last]])
    log_sizes = np.log([sizes[last + 1], sizes[last]])
    return {"truth": np.exp(np.interp(np.log(level), log_gaps, log_sizes))}


def _least_size(
    formula: Callable[..., Bound], inputs: Mapping[str, int], size: str, level: float
) -> int:
    """The least value of `size`, "tasks" or "samples", that brings its own term down to `level`."""
    term = size.removesuffix("s")
    return least_integer(lambda n: formula(**{**inputs, size: n}).terms[term] <= level)


def needed(job: Job[SizeNeeded]) -> Iterator[Row]:
    """The kind `size_needed`: for each sweep, Theorem 11's size and the measured one."""
    level = job.spec.epsilon
    for size in job.spec.sizes:
        for indices in _sweeps(job.cells, [size]):
            cells = [job.cells[index] for index in indices]
            weights = _weights(cells[-1])
            inputs = weights | {name: cells[-1].factory[name] for name in ("tasks", "samples")}
            measured = [truths(cell, job.spec.quantity) for cell in cells]
            for replicate in range(cells[-1].replicates):
                row: Row = {
                    "cell": indices[-1],
                    "replicate": replicate,
                    "quantity": f"{size}_needed",
                    "bound": "galanti_thm11_expected_gap",
                    "form": "heuristic",
                    "terms": weights,
                }
                if len(cells) > 1 and all(measured):
                    gaps = [each[replicate]["truth"] for each in measured]
                    row |= crossing([cell.factory[size] for cell in cells], gaps, level)
                    # If the gaps are only lower estimates, so is the size that they need.
                    if measured[-1][replicate]["truth_kind"] == "lower_estimate":
                        row["truth_kind"] = "lower_estimate"
                for variant, formula in _THM11.items():
                    yield row | {
                        "variant": variant,
                        "value": _least_size(formula, inputs, size, level),
                    }


def _thm13(job: Job[BudgetSplit], weights: Mapping[str, int], **sizes: int) -> Bound:
    """Theorem 13 with no training error, and a KL of `kl_per_weight` for each weight."""
    norm_sq = 2 * job.spec.kl_per_weight
    return thm13_printed(
        task_empirical=[0],
        head_norms_sq=[norm_sq * weights["head_weights"]],
        shared_norm_sq=norm_sq * weights["shared_weights"],
        delta=job.spec.delta,
        epsilon=job.spec.epsilon,
        **sizes,
    )


def _recommended_samples(
    job: Job[BudgetSplit], budget: int, weights: Mapping[str, int]
) -> dict[tuple[str, str], float]:
    """The m that each formula recommends at k·m = `budget`, by the formula's name and variant."""
    formulas: dict[tuple[str, str], Callable[..., Bound]] = {
        ("galanti_thm11_expected_gap", variant): partial(formula, **weights)
        for variant, formula in _THM11.items()
    }
    formulas["galanti_thm13", "printed"] = partial(_thm13, job, weights)
    grid = np.unique(np.geomspace(2, budget // 2, 400).round().astype(int)).tolist()
    recommended: dict[tuple[str, str], float] = {}
    for key, formula in formulas.items():
        values = [formula(tasks=budget // samples, samples=samples).value for samples in grid]
        recommended[key] = grid[int(np.argmin(values))]
    if job.spec.closed_forms and weights["head_weights"] > 1:
        for name, closed_form in _CLOSED_FORMS.items():
            recommended[name, "printed"] = closed_form(budget=budget, **weights)
    return recommended


def split(job: Job[BudgetSplit]) -> Iterator[Row]:
    """The kind `budget_split`: each formula's m, beside the m whose measured risk was least."""
    for indices in _sweeps(job.cells, ["tasks", "samples"]):
        cells = [job.cells[index] for index in indices]
        budgets = {cell.factory["tasks"] * cell.factory["samples"] for cell in cells}
        if len(budgets) > 1 or min(budgets) < 4:
            raise InputError("budget_split needs one tasks × samples, of 4 or more, in all cases.")
        budget = budgets.pop()
        risks = [truths(cell, "best_head_risk") for cell in cells]
        recommended = _recommended_samples(job, budget, _weights(cells[0]))
        for (name, variant), samples in recommended.items():
            for replicate in risks[0]:
                best = cells[int(np.argmin([each[replicate]["truth"] for each in risks]))]
                yield {
                    "cell": indices[0],
                    "replicate": replicate,
                    "tasks": int(budget // samples),
                    "samples": round(samples),
                    "bound": name,
                    "variant": variant,
                    "form": "heuristic",
                    "quantity": "best_samples",
                    "value": samples,
                    "truth": best.factory["samples"],
                    "terms": {"doublings_off": log2(best.factory["samples"] / samples)},
                }
