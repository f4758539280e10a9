"""The transfer growth functions of Theorems 4 and 7, exactly.

Both depend on the ERM rule. Here it returns the first minimiser in the family's order.
"""

from itertools import combinations, combinations_with_replacement, product
from math import comb

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.counting import require_steps
from transferbounds.pipeline.kinds.finite_families.families.finite import Family, distinct_rows

# One step of a search below is a round of Python, which costs about this many labels read.
_ROUND = 100


def transfer_growth(family: Family, tasks: int, samples: int) -> int:
    """τ(k, m, r): the most joint training predictions that the biases make on k labelled sets."""
    biases = len(family.biases)
    what = f"the transfer growth function at {tasks} tasks of {samples} samples"
    if _separated(family, tasks, samples):
        return biases
    # An example is a point and a label, written as 2 · point + label.
    require_steps(comb(2 * family.points + samples - 1, samples) * biases * _ROUND * 5, what)
    splits = {
        _split(family, examples // 2, examples % 2 == 1)
        for examples in map(
            np.array, combinations_with_replacement(range(2 * family.points), samples)
        )
    }
    finest = len(set(zip(*splits, strict=True)))
    # Each well-chosen set tells one more bias apart, until all that can be told apart are.
    if tasks >= min(finest - 1, len(splits)):
        return finest
    require_steps(comb(len(splits), tasks) * biases * tasks * _ROUND // 10, what)
    return max(len(set(zip(*chosen, strict=True))) for chosen in combinations(splits, tasks))


def adversary_growth(family: Family, subject: int, tasks: int, samples: int) -> int:
    """τ(k, m; C, K): the most configurations (concept of K, its ERM in B) on k unlabelled sets."""
    concepts = family.concepts[family.biases[subject]]
    what = f"the adversary growth function at {tasks} tasks of {samples} samples"
    sets = comb(family.points + samples - 1, samples)
    biases = len(family.biases)
    require_steps(sets * len(concepts) * biases * _ROUND * 5, what)
    # Each set of points becomes its patterns of K, each with the split of the biases on it.
    profiles = {
        tuple(sorted(_split(family, points, labels) for labels in _patterns(concepts, points)))
        for points in map(np.array, combinations_with_replacement(range(family.points), samples))
    }
    choices = comb(len(profiles) + tasks - 1, tasks)
    patterns = max(map(len, profiles)) ** min(tasks, 64)
    require_steps(choices * patterns * biases * tasks * _ROUND // 10, what)
    return max(
        sum(len(set(zip(*splits, strict=True))) for splits in product(*chosen))
        for chosen in combinations_with_replacement(profiles, tasks)
    )


def _patterns(concepts: np.ndarray, points: np.ndarray) -> np.ndarray:
    return distinct_rows(concepts[:, points])[0]


def _split(family: Family, points: np.ndarray, labels: np.ndarray) -> tuple[int, ...]:
    """A number for each bias, equal for those whose ERM predicts alike on this sample."""
    predictions = family.concepts[:, points]
    mistakes = (predictions != labels).sum(axis=1)
    seen: dict[bytes, int] = {}
    return tuple(
        seen.setdefault(predictions[bias[mistakes[bias].argmin()]].tobytes(), len(seen))
        for bias in family.biases
    )


def _separated(family: Family, tasks: int, samples: int) -> bool:
    """Whether a quick search finds `tasks` samples that tell every bias from every other.

    No search can find more, so success settles the count at any size.
    """
    points = np.arange(samples) % family.points
    chosen: list[tuple[int, ...]] = []
    count = 1
    for concept in family.concepts[:: 1 + len(family.concepts) // 256]:
        if count == len(family.biases) or len(chosen) == tasks:
            break
        split = _split(family, points, concept[points])
        if (finer := len(set(zip(*chosen, split, strict=True)))) > count:
            chosen.append(split)
            count = finer
    return count == len(family.biases)
