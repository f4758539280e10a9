"""Adversaries, which pick the concepts of the target and the source tasks (Definition 3).

An adversary is a function of `distances` and a random generator. `distances` is (concepts of the
subject, biases): the least error of each bias on each concept, averaged over input distributions.
The adversary sees no sample. It returns the row of the target's concept, and the rows from which
the source tasks draw theirs.
"""

from collections.abc import Callable

import numpy as np

Choice = tuple[int, np.ndarray]
Adversary = Callable[[np.ndarray, np.random.Generator], Choice]


def benign(distances: np.ndarray, rng: np.random.Generator) -> Choice:
    """Picks the target at random. Every other concept may be a source."""
    target = int(rng.integers(len(distances)))
    return target, np.delete(np.arange(len(distances)), target)


def pathological(distances: np.ndarray, rng: np.random.Generator) -> Choice:
    """Picks the target that other biases fit worst, and the sources they fit best (section 4.2).

    Such sources say the least about which bias is the subject, and such a target needs it the most.
    """
    mean_distance = distances.mean(axis=1)
    target = int(rng.choice(np.flatnonzero(np.isclose(mean_distance, mean_distance.max()))))
    others = np.delete(np.arange(len(distances)), target)
    return target, others[np.isclose(mean_distance[others], mean_distance[others].min())]


def worst_target(distances: np.ndarray, rng: np.random.Generator, evidence: int) -> Choice:
    """Picks the pair of one source and one target that most misleads a learner.

    Every pair is tried. Each bias is weighted by the chance that its best concept agrees with all
    the `evidence` labels that the learner sees of the source. A pair's score is the weighted error
    of the biases on its target.
    """
    survival = np.clip(1 - distances, 0, 1) ** evidence
    belief = survival / survival.sum(axis=1, keepdims=True)
    highest_error, chosen_target, chosen_source = -1.0, 0, 0
    for source in rng.permutation(len(distances)):
        target_errors = distances @ belief[source]
        target_errors[source] = -1  # The target must differ from the source.
        if target_errors.max() > highest_error:
            highest_error = target_errors.max()
            chosen_target, chosen_source = int(target_errors.argmax()), int(source)
    return chosen_target, np.array([chosen_source])
