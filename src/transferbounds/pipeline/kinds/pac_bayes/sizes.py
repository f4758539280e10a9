"""Equations 7 and 8 beside the numbers of samples and tasks that were needed."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.pac_bayes.bounds import best_head_truths
from transferbounds.pipeline.kinds.pac_bayes.specs.posteriors import PacBayesSizes
from transferbounds.theory import sizing
from transferbounds.theory.result import Bound

# No rule trains on fewer tasks or samples, so there is nothing below it to sweep.
_LEAST_SIZE = 2


def crossing(risks: np.ndarray, level: float) -> float | None:
    """The fractional index after which the risks stay at or below `level`, if they cross it."""
    (above,) = np.nonzero(risks > level)
    if not above.size or above[-1] == len(risks) - 1:
        return None
    last = above[-1]
    return float(last + (risks[last] - level) / (risks[last] - risks[last + 1]))


def _recommended(
    spec: PacBayesSizes, meta: Mapping[str, Any], kl: float, head_kl: float
) -> dict[str, tuple[float, Bound]]:
    """For each variant: the KL per counted weight (the paper's A), and the size recommended."""
    shared, own, epsilon = meta["shared_weights"], meta["head_weights"], spec.epsilon
    if spec.size == "tasks":
        each = kl / max(1, shared)
        inputs = {
            "kl_per_weight": each,
            "shared_weights": shared,
            "delta": spec.delta,
            "epsilon": epsilon,
        }
        return {
            "printed": (each, sizing.eq8_min_k_printed(**inputs)),
            "sound": (each, sizing.eq8_min_k_sound(**inputs)),
        }
    each, each_own = (kl + head_kl) / (shared + own), head_kl / max(1, own)
    inputs = {"head_weights": own, "epsilon": epsilon}
    return {
        "printed": (
            each,
            sizing.eq7_min_m_printed(kl_per_weight=each, shared_weights=shared, **inputs),
        ),
        "sound": (each_own, sizing.eq7_min_m_sound(kl_per_weight=each_own, **inputs)),
    }


def _sweep(job: Job[PacBayesSizes], indices: list[int]) -> Iterator[dict[str, Any]]:
    """The rows for cells that differ only in the swept size. `indices` are in ascending size."""
    spec, cells = job.spec, [job.cells[index] for index in indices]
    sizes, meta = [cell.factory[spec.size] for cell in cells], cells[0].source_meta
    truths = [best_head_truths(cell) for cell in cells]
    weights = meta["shared_weights"] + (meta["head_weights"] if spec.size == "samples" else 0)
    for replicate in range(cells[0].replicates):
        row = {
            "cell": indices[-1],
            "replicate": replicate,
            "bound": "galanti_eq7_min_m" if spec.size == "samples" else "galanti_eq8_min_k",
            "form": "heuristic",
            "quantity": f"{spec.size}_needed",
            "weights": weights,
        }
        risks = np.array([each[replicate]["truth"] for each in truths])
        least_is_enough = sizes[0] == _LEAST_SIZE and risks.max() <= spec.epsilon
        place = 0.0 if least_is_enough else crossing(risks, spec.epsilon)
        if place is None:
            reason = (
                f"R(Q) does not cross {spec.epsilon} between {sizes[0]} and {sizes[-1]} {spec.size}"
            )
            yield from (row | {"variant": v, "reason": reason} for v in ("printed", "sound"))
            continue
        arrays = [cell.model.arrays[replicate] for cell in cells]
        points = np.arange(len(cells))
        log_size = float(np.interp(place, points, np.log(sizes)))
        kl = float(np.interp(place, points, [each["kl"] for each in arrays]))
        head_kl = float(np.interp(place, points, [each["head_kl"].mean() for each in arrays]))
        for variant, (each, bound) in _recommended(spec, meta, kl, head_kl).items():
            terms = {**bound.terms, "kl": kl, "head_kl": head_kl, "kl_per_weight": each}
            yield row | {
                "variant": variant,
                "value": bound.value,
                "terms": terms,
                "truth": np.exp(log_size),
            }


def run(job: Job[PacBayesSizes]) -> Iterator[dict[str, Any]]:
    sweeps: dict[str, list[int]] = defaultdict(list)
    size = job.spec.size
    for index, cell in sorted(enumerate(job.cells), key=lambda pair: pair[1].factory[size]):
        others = {key: value for key, value in cell.params.items() if key != f"factory.{size}"}
        sweeps[json.dumps([cell.case, others])].append(index)
    for indices in sweeps.values():
        yield from _sweep(job, indices)
