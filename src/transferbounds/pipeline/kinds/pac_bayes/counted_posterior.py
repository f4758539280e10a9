"""Theorems 8, 9, 12 and 13 on a sign network so small that a sample is a few counts.

The points, with their constant input, are the rows of a 4 × 4 Hadamard matrix, and the head's two
inputs are those of a 2 × 2 one. Both are orthogonal, so under N(u, 1) a unit's outputs are
independent coins, +1 with probability Φ(margin), and ‖u‖² is the sum of the squared margins.
"""

from collections.abc import Iterator
from itertools import product
from math import log
from typing import Any

import numpy as np
from scipy.special import ndtr

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.pac_bayes.bounds import least_epsilon
from transferbounds.pipeline.kinds.pac_bayes.specs.posteriors import CountedPosterior
from transferbounds.theory import pac_bayes
from transferbounds.theory.result import Bound

# (16, points): every output of the shared unit. They are also all that the network can compute.
_PATTERNS = np.array(list(product([-1.0, 1.0], repeat=4)))
# (posteriors, points): the prior, and each pattern up to its sign at several margins.
MARGINS = np.concatenate([np.zeros((1, 4)), *(size * _PATTERNS[8:] for size in (1, 2, 3, 4))])
_HEAD_MARGINS = (1.0, 2.0, 3.0, 4.0)
_TEACHER = np.array([1.0, -1.0, -1.0, 1.0])
_KINDS_OF_TASK = 16


def agreements(mass: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """(tasks, points), (units, points) -> (tasks, units): the mean of label × best head's output.

    `mass` is the mean of y·[x = point], and `outputs` the shared unit's mean output.
    """
    # The head answers each side of the unit by its sign: |a + b|/2 + |a − b|/2 = max(|a|, |b|).
    return np.maximum(np.abs(mass @ outputs.T), np.abs(mass.sum(axis=1, keepdims=True)))


def pattern_chances(margins: np.ndarray) -> np.ndarray:
    """(posteriors, points) -> (posteriors, patterns)."""
    return ndtr(margins[:, None] * _PATTERNS).prod(axis=2)


def _environment(spec: CountedPosterior, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The chance of each point and label (kinds of task, points, labels), and the label values.

    Half of the kinds of task follow the teacher, and the others its negation.
    """
    sizes = np.array([1.0] if spec.smaller is None else [1.0, spec.smaller])
    labels = np.r_[sizes, -sizes]
    concepts = np.outer(np.resize([1, -1], _KINDS_OF_TASK), _TEACHER)
    given_point = np.where(concepts[..., None] * labels > 0, 1 - spec.noise, spec.noise)
    inputs = rng.dirichlet(np.full(4, 4.0), _KINDS_OF_TASK)
    return inputs[..., None] * given_point / len(sizes), labels


def _moments(shares: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """Each task's `mass`, as `agreements` takes it, and the mean loss of answering ±1 at random.

    The loss of any other answers of ±1 is that, less half their agreement with the labels.
    """
    return shares @ labels, float((shares @ (1 + labels**2)).sum(axis=1).mean() / 4)


def _bounds(
    spec: CountedPosterior, least: float, gibbs: list[float], norm_sq: float
) -> dict[str, Bound]:
    """The bounds of one posterior, from its `least` training error and its `gibbs` errors.

    Theorems 9 and 13 minimise over the heads' posteriors. Only one is tried for each head margin,
    which can only raise the bound. All tasks' heads then have the same KL, so the bound needs only
    their mean error.
    """
    sizes: dict[str, Any] = {"tasks": spec.tasks, "samples": spec.samples, "delta": spec.delta}
    sizes["epsilon"], kl = least_epsilon(spec.tasks, spec.delta), norm_sq / 2
    heads = list(zip(gibbs, _HEAD_MARGINS, strict=True))
    thm9 = [
        pac_bayes.thm9_printed(task_empirical=[error], task_kl=[kl + size**2], kl=kl, **sizes)
        for error, size in heads
    ]
    if spec.smaller is not None:
        return {"galanti_thm9": min(thm9, key=float)}
    sizes_and_norm: dict[str, Any] = sizes | {"shared_norm_sq": norm_sq}
    thm13 = [
        pac_bayes.thm13_printed(
            task_empirical=[error], head_norms_sq=[2 * size**2], **sizes_and_norm
        )
        for error, size in heads
    ]
    return {
        "galanti_thm8": pac_bayes.thm8_printed(
            empirical=least, kl=kl, log_growth=log(len(_PATTERNS)), **sizes
        ),
        "galanti_thm9": min(thm9, key=float),
        "galanti_thm12": pac_bayes.thm12_printed(
            empirical=least, shared_weights=4, head_weights=2, **sizes_and_norm
        ),
        "galanti_thm13": min(thm13, key=float),
    }


def run(job: Job[CountedPosterior]) -> Iterator[dict[str, Any]]:
    spec, chances = job.spec, pattern_chances(MARGINS)
    task_chances, labels = _environment(spec, job.rng("environment"))
    mass, random_loss = _moments(task_chances, labels)
    risks = random_loss - chances @ agreements(mass, _PATTERNS).mean(axis=0) / 2
    # A guess is random for labels ±1, and otherwise the answer 0.
    trivial = random_loss if spec.smaller is None else random_loss - 1 / 4
    head_outputs, norms_sq = 2 * ndtr(_HEAD_MARGINS) - 1, (MARGINS**2).sum(axis=1).tolist()
    for replicate in range(job.replicates):
        rng = job.rng("source", replicate)
        drawn = task_chances[rng.integers(len(task_chances), size=spec.tasks)]
        counts = rng.multinomial(spec.samples, drawn.reshape(spec.tasks, -1)).reshape(drawn.shape)
        mass, random_loss = _moments(counts / spec.samples, labels)
        least = random_loss - chances @ agreements(mass, _PATTERNS).mean(axis=0) / 2
        agreement = agreements(mass, 2 * ndtr(MARGINS) - 1).mean(axis=0)
        gibbs = random_loss - np.outer(agreement, head_outputs) / 2
        posteriors = zip(least, gibbs.tolist(), norms_sq, strict=True)
        by_posterior = [_bounds(spec, *posterior) for posterior in posteriors]
        for name in by_posterior[0]:
            values = np.array([bounds[name].value for bounds in by_posterior])
            chosen = {"minimiser": values.argmin(), "least to spare": (values - risks).argmin()}
            for posterior, index in chosen.items():
                bound = by_posterior[index][name]
                yield {
                    "replicate": replicate,
                    "tasks": spec.tasks,
                    "samples": spec.samples,
                    "bound": name,
                    "variant": "printed",
                    "quantity": "best_head_risk",
                    "posterior": posterior,
                    "value": bound.value,
                    "terms": bound.terms,
                    "reason": " and ".join(f"it needs {condition}" for condition in bound.unmet),
                    "truth": risks[index],
                    "truth_error": 0.0,
                    "truth_kind": "exact",
                    "trivial": trivial,
                }
