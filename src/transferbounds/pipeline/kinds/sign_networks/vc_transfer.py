"""Theorems 10 and 11, beside the worst gap and the best-head risk."""

from collections.abc import Callable, Iterator
from typing import Any

from transferbounds.core.bound_rows import replicate_truths
from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.sign_networks.sign_truths import bound_row, obstacle, truths
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import VcTransfer
from transferbounds.theory import uniform
from transferbounds.theory.head_gaps import LINEAR_HEADS, erm_head_gap, half_sample_head_gap
from transferbounds.theory.result import Bound

Row = dict[str, Any]
# Both errors lie between 0 and that of the better constant head.
_LARGEST_GAP = 0.5
_GAPS: dict[int, dict[str, Callable[..., Bound]]] = {
    10: {"printed": uniform.thm10_expected_gap_printed, "sound": uniform.thm10_expected_gap_sound},
    11: {"printed": uniform.thm11_expected_gap_printed, "sound": uniform.thm11_expected_gap_sound},
}


def _risks(cell: Cell) -> dict[int, Row]:
    """The best head's risk, or else that of the frozen learner at its most labels."""
    frozen = cell.giving("frozen_head")
    if (measured := truths(cell, "best_head_risk")) or not frozen:
        return measured
    rows = cell.measurements
    rows = rows[(rows["learner"] == frozen[0]) & (rows["quantity"] == "risk")]
    rows = rows[(rows["role"] == "truth") & (rows["labels"] == rows["labels"].max())]
    return replicate_truths(rows, frozen[0])


def _gaps(cell: Cell) -> dict[int, Row]:
    """The worst gap, or else the learned layer's, which is one of those in the supremum."""
    return truths(cell, "worst_gap") or {
        replicate: {**row, "truth": abs(row["truth"]), "truth_kind": "lower_estimate"}
        for replicate, row in truths(cell, "gap").items()
    }


def _head_gap(cell: Cell) -> float | None:
    """Theorem 10's ε(m), where the heads are linear and few enough to count."""
    facts, samples = cell.source_meta, cell.factory["samples"]
    if not facts["head_weights"]:
        return erm_head_gap(heads=1, samples=samples)
    heads = LINEAR_HEADS.get(facts["head_weights"] - 1)
    if heads is None or facts["shared_layers"] < len(facts["network"]["hidden"]):
        return None
    rule = half_sample_head_gap if facts.get("head_rule") == "half_sample" else erm_head_gap
    return rule(heads=heads, samples=samples)


def run(job: Job[VcTransfer]) -> Iterator[Row]:
    cell, facts = job.cell, job.cell.source_meta
    sizes = {name: cell.factory[name] for name in ("tasks", "samples")}
    sizes["shared_weights"] = facts["shared_weights"]
    head_gap, blocked = _head_gap(cell), obstacle(cell)
    inputs: dict[int, dict[str, Any]] = {
        10: sizes | {"head_gap": head_gap or 0.0},
        11: sizes | {"head_weights": facts["head_weights"]},
    }
    unknown = "it needs ε(m), which is known here only for linear heads on at most 4 features"
    reasons = {10: blocked or ("" if head_gap else unknown), 11: blocked}
    not_erm = "it needs ERM heads" if facts.get("head_rule") == "half_sample" else ""
    gap_reasons = {10: reasons[10], 11: blocked or not_erm}
    risks, gaps, exact_heads = _risks(cell), _gaps(cell), truths(cell, "training_error")
    for replicate, arrays in enumerate(cell.model.arrays):
        trained = exact_heads.get(replicate, {}).get("truth", float(arrays["task_errors"].mean()))
        gap = {"replicate": replicate, "quantity": "worst_gap", "form": "expected_gap"}
        gap |= {"trivial": _LARGEST_GAP, **gaps.get(replicate, {})}
        risk = {"replicate": replicate, "quantity": "best_head_risk", **risks.get(replicate, {})}
        for theorem, certify in ((10, uniform.thm10_certificate), (11, uniform.thm11_certificate)):
            name = f"galanti_thm{theorem}"
            for variant, formula in _GAPS[theorem].items():
                row = bound_row(
                    f"{name}_expected_gap", formula(**inputs[theorem]), gap_reasons[theorem]
                )
                yield gap | row | {"variant": variant}
            bound = certify(empirical=trained, delta=job.spec.delta, **inputs[theorem])
            yield risk | bound_row(f"{name}_certificate", bound, reasons[theorem])
        if job.spec.control:
            yield risk | {
                "bound": "galanti_thm11_certificate",
                "variant": "invalid",
                "value": trained,
            }
