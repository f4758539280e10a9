"""Narrowing on a finite family, from the mistakes (..., tasks, concepts) on the source tasks."""

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.catalogue import labellings
from transferbounds.pipeline.kinds.finite_families.families.counting import require_steps
from transferbounds.pipeline.kinds.finite_families.families.finite import Family


def bias_mistakes(family: Family, mistakes: np.ndarray) -> np.ndarray:
    """(..., biases): the mistakes of each bias, when every task takes its own best concept."""
    return family.best(mistakes).sum(axis=-2)


def class_erm(family: Family, mistakes: np.ndarray) -> np.ndarray:
    """(...,): C-ERM, the first bias with the fewest mistakes."""
    return bias_mistakes(family, mistakes).argmin(axis=-1)


def guessed_biases(family: Family, x: np.ndarray) -> np.ndarray:
    """Every bias that C-ERM returns under some labelling of the points x (tasks, samples)."""
    tasks, samples = x.shape
    steps = 2**x.size * (x.size + len(family.biases))
    steps += tasks * 2**samples * samples * len(family.concepts)
    require_steps(steps, "the result of every labelling of the source tasks")
    guesses = labellings(samples)
    totals = np.zeros((1, len(family.biases)), dtype=np.int8)
    for points in x:
        mistakes = (guesses[:, None] != family.concepts[:, points]).sum(axis=2)
        each = family.best(mistakes).astype(np.int8)
        totals = (totals[:, None] + each).reshape(-1, len(family.biases))
    return np.flatnonzero(np.bincount(totals.argmin(axis=1)))


def gibbs_posterior(losses: np.ndarray, sharpness: float) -> tuple[np.ndarray, float]:
    """The posterior ∝ exp(−sharpness · loss), and its KL divergence from the uniform prior."""
    logits = -sharpness * (losses - losses.min())
    logits -= np.log(np.exp(logits).sum())
    posterior = np.exp(logits)
    return posterior, max(float(posterior @ logits + np.log(len(losses))), 0.0)
