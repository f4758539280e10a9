"""The rows of bounds for trained posteriors: Theorems 8, 9, 12 and 13, and two relatives."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from transferbounds.core.bound_rows import mean_truth, other_population, replicate_truths
from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.pac_bayes.specs.episodic import EpisodicPacBayes
from transferbounds.pipeline.kinds.pac_bayes.specs.posteriors import PacBayesTransfer
from transferbounds.theory import pac_bayes
from transferbounds.theory.concentration import monte_carlo_upper
from transferbounds.theory.growth import unit_log_growth
from transferbounds.theory.result import Bound

_MONTE_CARLO_SHARE = 0.1
_KEYS = ["learner", "replicate", "labels"]


def sampled_error_limit(estimate: float, draws: int, delta: float) -> tuple[float, float]:
    """An upper limit on a sampled training error, and the part of δ that is left for the bound.

    Hoeffding's kl inequality needs the draws to be independent but not alike, so each example, or
    each task, may have drawn its own network.
    """
    spent = _MONTE_CARLO_SHARE * delta
    return monte_carlo_upper(empirical=estimate, draws=draws, delta=spent).value, delta - spent


def best_head_truths(cell: Cell) -> dict[int, dict[str, Any]]:
    """The truth columns for R(Q), by replicate; none if the cell does not measure it."""
    learners = cell.giving("posterior_truth")
    return replicate_truths(cell.measurements, learners[0]) if learners else {}


def least_epsilon(tasks: int, delta: float) -> float:
    """The least λδ with k ≥ 8·ln(2/δ)/(λδ)², which depends on no data. It cannot pass 1."""
    return min(1.0, math.sqrt(8 * math.log(2 / delta) / tasks) * (1 + 1e-12))


def _why_inapplicable(name: str, variant: str, meta: Mapping[str, Any]) -> str:
    """Why this bound says nothing about such a network; empty if it applies."""
    if name in ("galanti_thm9", "amit_meir"):
        return ""
    if not meta["binary"]:
        return "it is for binary labels; Theorem 9 takes any bounded loss"
    if meta["activation"] == "sign":
        return ""
    if name != "galanti_thm8":
        return f"it is for sign networks, and this one has {meta['activation']} units"
    if variant == "sound" and meta["linear_head"]:
        return ""
    return f"no growth function is known here for {meta['activation']} units"


def _formulas(
    meta: Mapping[str, Any],
    errors: np.ndarray,
    head_kl: np.ndarray,
    *,
    kl: float,
    delta: float,
    epsilon: float,
) -> dict[tuple[str, str], Callable[[], Bound]]:
    """Each formula by name and variant, ready to be called.

    Theorems 8 and 12 ask for each task's least training error. They get its Gibbs error, which is
    no smaller, so that they stay valid.
    """
    points = 2 * meta["samples"]
    growth_of_all, growth_of_heads = (
        sum(unit_log_growth(count, points) for count in counts if count)
        for counts in zip(*meta["unit_weights"], strict=True)
    )
    sizes = {"tasks": meta["tasks"], "samples": meta["samples"], "delta": delta}
    thm8 = {"empirical": float(errors.mean()), "kl": kl, **sizes}
    thm9 = {"task_empirical": errors.tolist(), "kl": kl, **sizes}
    thm12 = {
        "empirical": thm8["empirical"],
        "shared_norm_sq": 2 * kl,
        "head_weights": meta["head_weights"],
        **sizes,
    }
    thm13 = {
        "task_empirical": errors.tolist(),
        "head_norms_sq": (2 * head_kl).tolist(),
        "shared_norm_sq": 2 * kl,
        **sizes,
    }
    heads, gamma = head_kl.tolist(), meta["gamma"]
    return {
        ("galanti_thm8", "printed"): partial(
            pac_bayes.thm8_printed, **thm8, log_growth=growth_of_all, epsilon=epsilon
        ),
        ("galanti_thm8", "sound"): partial(
            pac_bayes.thm8_sound, **thm8, log_growth_bias=growth_of_heads
        ),
        ("galanti_thm9", "printed"): partial(
            pac_bayes.thm9_printed, **thm9, task_kl=(kl + head_kl).tolist(), epsilon=epsilon
        ),
        ("galanti_thm9", "sound"): partial(
            pac_bayes.thm9_sound, **thm9, head_kl=heads, gamma=gamma
        ),
        ("galanti_thm12", "printed"): partial(
            pac_bayes.thm12_printed, **thm12, shared_weights=meta["shared_weights"], epsilon=epsilon
        ),
        ("galanti_thm12", "sound"): partial(pac_bayes.thm12_sound, **thm12),
        ("galanti_thm13", "printed"): partial(pac_bayes.thm13_printed, **thm13, epsilon=epsilon),
        ("galanti_thm13", "sound"): partial(pac_bayes.thm13_sound, **thm13, gamma=gamma),
        ("amit_meir", "sound"): partial(pac_bayes.amit_meir, **thm9, head_kl=heads),
    }


def transfer_bounds(job: Job[PacBayesTransfer]) -> Iterator[dict[str, Any]]:
    spec, model, truths = job.spec, job.cell.model, best_head_truths(job.cell)
    for replicate, arrays in enumerate(model.arrays):
        errors, head_kl, kl = arrays["task_errors"], arrays["head_kl"], float(arrays["kl"])
        estimate, delta, monte_carlo = float(errors.mean()), spec.delta, 0.0
        measured = {"kl": kl, "head_kl": float(head_kl.mean()), "training_error": estimate}
        if model.meta["draws"]:
            upper, delta = sampled_error_limit(estimate, model.meta["draws"], delta)
            # The limit is on the mean error alone. Every formula is concave in a task's error and
            # KL, so putting all tasks at the means can only raise it.
            errors, head_kl = np.array([upper]), head_kl.mean(keepdims=True)
            monte_carlo = upper - estimate
        epsilon = spec.epsilon or least_epsilon(model.meta["tasks"], delta)
        formulas = _formulas(model.meta, errors, head_kl, kl=kl, delta=delta, epsilon=epsilon)
        for (name, variant), formula in formulas.items():
            if name not in spec.names:
                continue
            row = {
                "replicate": replicate,
                "bound": name,
                "variant": variant,
                "quantity": "best_head_risk",
                **truths.get(replicate, {}),
            }
            if reason := _why_inapplicable(name, variant, model.meta) or other_population(job.cell):
                yield row | {"reason": reason}
                continue
            bound = formula()
            yield row | {
                "value": bound.value,
                "terms": {**bound.terms, **measured, "monte_carlo": monte_carlo},
                "reason": f"it needs {' and '.join(bound.unmet)}" if bound.unmet else "",
            }


def episodic_bound(job: Job[EpisodicPacBayes]) -> Iterator[dict[str, Any]]:
    """The episodic certificate. It counts the posterior's tasks, and none of the prior's."""
    learners = job.cell.giving("episodic_posterior")
    table = job.cell.measurements
    for key, rows in table[table["learner"].isin(learners)].groupby(_KEYS, sort=False):
        risks = rows[rows["quantity"] == "gibbs_risk"]
        trained, fresh = (risks[risks["role"] == role] for role in ("certificate", "truth"))
        estimate = trained["value"].mean()
        kl = rows.loc[rows["quantity"] == "kl", "value"].item()
        upper, delta = sampled_error_limit(estimate, int(trained["count"].sum()), job.spec.delta)
        bound = pac_bayes.episodic_pac_bayes(
            empirical=upper, kl=kl, tasks=len(trained), delta=delta
        )
        terms = {"T": len(trained), "emp": estimate, "monte_carlo": upper - estimate, "kl": kl}
        yield {
            **dict(zip(_KEYS, key, strict=True)),
            "bound": "episodic_pac_bayes",
            "quantity": "gibbs_risk",
            "value": bound.value,
            "terms": {**terms, **bound.terms},
            **mean_truth(fresh["value"]),
        }
