"""Adversaries (Definition 3): each picks a target concept of the subject, and the sources.

An adversary sees `distances`, of shape (concepts of the subject, biases): the least error of
each bias on each concept, averaged over input distributions. It sees no sample. It returns the
target's row and the rows from which source concepts are drawn.
"""

from collections.abc import Callable

import numpy as np

Choice = tuple[int, np.ndarray]
Adversary = Callable[[np.ndarray, np.random.Generator], Choice]


def benign(distances: np.ndarray, rng: np.random.Generator) -> Choice:
    """A random target; every other concept may be a source."""
    target = int(rng.integers(len(distances)))
    return target, np.delete(np.arange(len(distances)), target)


def pathological(distances: np.ndarray, rng: np.random.Generator) -> Choice:
    """Section 4.2: the target that other biases fit worst, and the sources that they fit best."""
    telling = distances.mean(axis=1)
    target = int(rng.choice(np.flatnonzero(np.isclose(telling, telling.max()))))
    others = np.delete(np.arange(len(distances)), target)
    return target, others[np.isclose(telling[others], telling[others].min())]


def worst_target(distances: np.ndarray, rng: np.random.Generator, evidence: int) -> Choice:
    """The pair (source, target) that most misleads a learner who sees `evidence` source labels.

    Every pair is tried. A bias is weighted by the chance that its best concept agrees with all
    those labels, and a pair scores the weighted error of the biases on its target.
    """
    survival = np.clip(1 - distances, 0, 1) ** evidence
    belief = survival / survival.sum(axis=1, keepdims=True)
    best, choice = -1.0, (0, 0)
    for source in rng.permutation(len(distances)):
        harm = distances @ belief[source]
        harm[source] = -1
        if harm.max() > best:
            best, choice = harm.max(), (int(harm.argmax()), int(source))
    return choice[0], np.array([choice[1]])
