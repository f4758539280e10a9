"""Theorems 10 and 11 and Equation 6, each beside the measured value of what it bounds.

Theorem 10 holds for any way of fitting heads whose term ε(m) is known. Theorem 11 is its special
case for heads with the least training error. Equation 6 is for one network that all tasks share.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from transferbounds.core.bound_rows import replicate_truths
from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.sign_networks.bound_rows import (
    Row,
    bound_row,
    truths,
    why_inapplicable,
)
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import PooledExcess, VcTransfer
from transferbounds.theory import uniform
from transferbounds.theory.head_gaps import LINEAR_HEADS, erm_head_gap, half_sample_head_gap
from transferbounds.theory.result import Bound

# Both errors in a gap lie between 0 and that of the better constant head, which is at most ½.
_LARGEST_GAP = 0.5


class _Theorem(NamedTuple):
    """Theorem 10 or 11, as it applies to one cell.

    Attributes:
        name: The start of the names of its rows.
        gaps: Its bound on the expected worst gap, by variant.
        certificate: Gives its bound on the transfer risk, from the `empirical` error and `delta`.
        why_no_gap: Why the bound on the gap does not apply; empty if it does.
        why_no_certificate: The same for the certificate.
    """

    name: str
    gaps: dict[str, Bound]
    certificate: Callable[..., Bound]
    why_no_gap: str
    why_no_certificate: str


def _sizes(cell: Cell) -> dict[str, int]:
    """The inputs k, m and I, which all the formulas here take."""
    return {
        "tasks": cell.factory["tasks"],
        "samples": cell.factory["samples"],
        "shared_weights": cell.source_meta["shared_weights"],
    }


def _head_gap(cell: Cell) -> float | None:
    """Theorem 10's ε(m) if the heads are linear and few enough to count, and otherwise None."""
    meta, samples = cell.source_meta, cell.factory["samples"]
    if not meta["head_weights"]:
        return erm_head_gap(heads=1, samples=samples)
    heads = LINEAR_HEADS.get(meta["head_weights"] - 1)
    is_linear = meta["shared_layers"] >= len(meta["network"]["hidden"])
    if heads is None or not is_linear:
        return None
    formula = half_sample_head_gap if meta.get("head_rule") == "half_sample" else erm_head_gap
    return formula(heads=heads, samples=samples)


def _theorem_10(cell: Cell) -> _Theorem:
    """Theorem 10 for this cell. It applies only if the heads' ε(m) is known."""
    head_gap, reason = _head_gap(cell), why_inapplicable(cell)
    if head_gap is None and not reason:
        reason = "it needs ε(m), which is known here only for linear heads on at most 4 features"
    inputs: dict[str, Any] = {**_sizes(cell), "head_gap": head_gap or 0.0}
    return _Theorem(
        name="galanti_thm10",
        gaps={
            "printed": uniform.thm10_expected_gap_printed(**inputs),
            "sound": uniform.thm10_expected_gap_sound(**inputs),
        },
        certificate=partial(uniform.thm10_certificate, **inputs),
        why_no_gap=reason,
        why_no_certificate=reason,
    )


def _theorem_11(cell: Cell) -> _Theorem:
    """Theorem 11 for this cell.

    Its certificate holds for any heads, but its gap only for those with the least training error.
    """
    reason = why_no_gap = why_inapplicable(cell)
    if cell.source_meta.get("head_rule") == "half_sample" and not reason:
        why_no_gap = "it needs ERM heads"
    inputs = {**_sizes(cell), "head_weights": cell.source_meta["head_weights"]}
    return _Theorem(
        name="galanti_thm11",
        gaps={
            "printed": uniform.thm11_expected_gap_printed(**inputs),
            "sound": uniform.thm11_expected_gap_sound(**inputs),
        },
        certificate=partial(uniform.thm11_certificate, **inputs),
        why_no_gap=why_no_gap,
        why_no_certificate=reason,
    )


def _true_risks(cell: Cell) -> dict[int, Row]:
    """By replicate, the best head's risk, or else that of `frozen` at its most labels."""
    measured = truths(cell, "best_head_risk")
    frozen = cell.giving("frozen_head")
    if measured or not frozen:
        return measured
    rows = cell.measurements
    rows = rows[(rows["learner"] == frozen[0]) & (rows["quantity"] == "risk")]
    rows = rows[(rows["role"] == "truth") & (rows["labels"] == rows["labels"].max())]
    return replicate_truths(rows, frozen[0])


def _true_gaps(cell: Cell) -> dict[int, Row]:
    """By replicate, the worst gap of any layer, or else the learned layer's as a lower estimate."""
    return truths(cell, "worst_gap") or {
        replicate: {**row, "truth": abs(row["truth"]), "truth_kind": "lower_estimate"}
        for replicate, row in truths(cell, "gap").items()
    }


def run(job: Job[VcTransfer]) -> Iterator[Row]:
    """For each replicate and both theorems: the expected gap in two variants, and a certificate."""
    cell = job.cell
    theorems = [_theorem_10(cell), _theorem_11(cell)]
    risks, gaps = _true_risks(cell), _true_gaps(cell)
    exact_head_errors = truths(cell, "training_error")
    for replicate, arrays in enumerate(cell.model.arrays):
        # Exact heads have a lower training error than the source's own, so they are preferred.
        if replicate in exact_head_errors:
            training_error = exact_head_errors[replicate]["truth"]
        else:
            training_error = float(arrays["task_errors"].mean())
        gap_row = {
            "replicate": replicate,
            "quantity": "worst_gap",
            "form": "expected_gap",
            "trivial": _LARGEST_GAP,
            **gaps.get(replicate, {}),
        }
        risk_row = {
            "replicate": replicate,
            "quantity": "best_head_risk",
            **risks.get(replicate, {}),
        }
        for theorem in theorems:
            for variant, bound in theorem.gaps.items():
                columns = bound_row(f"{theorem.name}_expected_gap", bound, theorem.why_no_gap)
                yield gap_row | columns | {"variant": variant}
            bound = theorem.certificate(empirical=training_error, delta=job.spec.delta)
            name = f"{theorem.name}_certificate"
            yield risk_row | bound_row(name, bound, theorem.why_no_certificate)
        if job.spec.control:
            yield risk_row | {
                "bound": "galanti_thm11_certificate",
                "variant": "invalid",
                "value": training_error,
            }


def _why_no_equation_6(cell: Cell) -> str:
    """Why Equation 6 does not cover this source; empty if it does."""
    if cell.source_meta["head_weights"]:
        return "it needs every weight to be shared, as with head_rule: pooled"
    if not cell.source_meta.get("exact"):
        return "it needs the exact ERM, and this network was found by a search"
    return why_inapplicable(cell)


def pooled_excess(job: Job[PooledExcess]) -> Iterator[Row]:
    """Equation 6, beside how much worse the pooled network is than the best network."""
    cell = job.cell
    sizes = {**_sizes(cell), "head_weights": cell.source_meta["head_weights"]}
    risks, excesses = truths(cell, "best_head_risk"), truths(cell, "excess")
    for variant, formula in (
        ("printed", uniform.eq6_excess_printed),
        ("sound", uniform.eq6_excess_sound),
    ):
        bound = formula(**sizes, delta=job.spec.delta)
        columns = bound_row("galanti_eq6_excess", bound, _why_no_equation_6(cell))
        for replicate, risk in risks.items():
            excess = excesses.get(replicate, {})
            least_risk = risk["truth"] - excess.get("truth", 0)
            yield {
                "replicate": replicate,
                **columns,
                "variant": variant,
                "quantity": "excess",
                # The bound says something only if it is below the excess risk of guessing.
                "trivial": cell.factory_meta.get("trivial", 0.5) - least_risk,
                **excess,
            }
