"""Theorems 8, 9, 12 and 13, and Amit and Meir's bound, for a trained Gaussian posterior."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from transferbounds.core.job import Job
from transferbounds.core.population import other_population
from transferbounds.pipeline.kinds.pac_bayes.gibbs_risks import best_head_truths, paid_for
from transferbounds.pipeline.kinds.pac_bayes.specs.posteriors import PacBayesTransfer
from transferbounds.theory import pac_bayes
from transferbounds.theory.growth import unit_log_growth
from transferbounds.theory.result import Bound


def least_epsilon(tasks: int, delta: float) -> float:
    """The least λδ with k ≥ 8·ln(2/δ)/(λδ)², which depends on no data. It cannot pass 1."""
    return min(1.0, math.sqrt(8 * math.log(2 / delta) / tasks) * (1 + 1e-12))


def _objection(name: str, variant: str, meta: Mapping[str, Any]) -> str:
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
    kl: float,
    delta: float,
    epsilon: float,
) -> dict[tuple[str, str], Callable[[], Bound]]:
    """Theorems 8 and 12 take each task's least error, for which its larger Gibbs error stands."""
    points = 2 * meta["samples"]
    whole, own = (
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
            pac_bayes.thm8_printed, **thm8, log_growth=whole, epsilon=epsilon
        ),
        ("galanti_thm8", "sound"): partial(pac_bayes.thm8_sound, **thm8, log_growth_bias=own),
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


def run(job: Job[PacBayesTransfer]) -> Iterator[dict[str, Any]]:
    spec, model, truths = job.spec, job.cell.model, best_head_truths(job.cell)
    for replicate, arrays in enumerate(model.arrays):
        errors, head_kl, kl = arrays["task_errors"], arrays["head_kl"], float(arrays["kl"])
        estimate, delta, monte_carlo = float(errors.mean()), spec.delta, 0.0
        facts = {"kl": kl, "head_kl": float(head_kl.mean()), "training_error": estimate}
        if model.meta["draws"]:
            upper, delta = paid_for(estimate, model.meta["draws"], delta)
            # The limit is on the mean error alone. Every formula is concave in a task's error and
            # KL, so putting all tasks at the means can only raise it.
            errors, head_kl = np.array([upper]), head_kl.mean(keepdims=True)
            monte_carlo = upper - estimate
        epsilon = spec.epsilon or least_epsilon(model.meta["tasks"], delta)
        for (name, variant), formula in _formulas(
            model.meta, errors, head_kl, kl, delta, epsilon
        ).items():
            if name not in spec.names:
                continue
            row = {
                "replicate": replicate,
                "bound": name,
                "variant": variant,
                "quantity": "best_head_risk",
                **truths.get(replicate, {}),
            }
            if reason := _objection(name, variant, model.meta) or other_population(job.cell):
                yield row | {"reason": reason}
                continue
            bound = formula()
            yield row | {
                "value": bound.value,
                "terms": {**bound.terms, **facts, "monte_carlo": monte_carlo},
                "reason": f"it needs {' and '.join(bound.unmet)}" if bound.unmet else "",
            }
