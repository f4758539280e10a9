"""Rules that choose among the biases of a finite family, from the source tasks.

`mistakes` is always (..., tasks, concepts): each concept's number of mistakes on each task's
sample.
"""

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.catalogue import labellings
from transferbounds.pipeline.kinds.finite_families.families.counting import require_steps
from transferbounds.pipeline.kinds.finite_families.families.finite import Family


def bias_mistakes(family: Family, mistakes: np.ndarray) -> np.ndarray:
    """The total mistakes (..., biases) of each bias, when every task uses its own best concept."""
    return family.best(mistakes).sum(axis=-2)


def class_erm(family: Family, mistakes: np.ndarray) -> np.ndarray:
    """C-ERM: the number (...) of the first bias with the fewest mistakes."""
    return bias_mistakes(family, mistakes).argmin(axis=-1)


def guessed_biases(family: Family, x: np.ndarray) -> np.ndarray:
    """The numbers of all biases that C-ERM returns under some labelling of x (tasks, samples)."""
    tasks, samples = x.shape
    steps = 2**x.size * (x.size + len(family.biases))
    steps += tasks * 2**samples * samples * len(family.concepts)
    require_steps(steps, "the result of every labelling of the source tasks")
    guesses = labellings(samples)
    # Each row holds the biases' mistakes under one labelling of all the tasks so far.
    totals = np.zeros((1, len(family.biases)), dtype=np.int8)
    for points in x:
        mistakes = (guesses[:, None] != family.concepts[:, points]).sum(axis=2)
        by_bias = family.best(mistakes).astype(np.int8)
        totals = (totals[:, None] + by_bias).reshape(-1, len(family.biases))
    return np.flatnonzero(np.bincount(totals.argmin(axis=1)))


def gibbs_posterior(losses: np.ndarray, sharpness: float) -> tuple[np.ndarray, float]:
    """The posterior proportional to exp(−sharpness · loss), and its KL from the uniform prior."""
    logits = -sharpness * (losses - losses.min())
    logits -= np.log(np.exp(logits).sum())
    posterior = np.exp(logits)
    return posterior, max(float(posterior @ logits + np.log(len(losses))), 0.0)
