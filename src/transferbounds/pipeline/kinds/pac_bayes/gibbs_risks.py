"""What the PAC-Bayes bounds share: a sampled training error, and truths on fresh tasks."""

from typing import Any

from transferbounds.core.bound_rows import replicate_truths
from transferbounds.core.job import Cell
from transferbounds.theory.concentration import monte_carlo_upper

_MONTE_CARLO_SHARE = 0.1


def paid_for(estimate: float, draws: int, delta: float) -> tuple[float, float]:
    """An upper limit on a sampled training error, and the δ that it leaves.

    Hoeffding's kl inequality needs the draws to be independent but not alike, so each example, or
    each task, may have drawn its own network.
    """
    spent = _MONTE_CARLO_SHARE * delta
    return monte_carlo_upper(empirical=estimate, draws=draws, delta=spent).value, delta - spent


def best_head_truths(cell: Cell) -> dict[int, dict[str, Any]]:
    """The truth columns for R(Q), by replicate; none if the cell does not measure it."""
    learners = cell.giving("posterior_truth")
    return replicate_truths(cell.measurements, learners[0]) if learners else {}
