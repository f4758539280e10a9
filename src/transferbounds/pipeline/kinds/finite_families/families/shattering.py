"""Transfer shattering and w-candidates (Definitions 8 and 9).

A data set is a set of distinct points, as the sizes |o_i| of Definition 9 suggest.
"""

from collections.abc import Sequence
from itertools import combinations, product
from math import comb

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.pipeline.kinds.finite_families.families.counting import (
    largest_dimension,
    require_steps,
)
from transferbounds.pipeline.kinds.finite_families.families.finite import Family, distinct_rows

Sample = tuple[Sequence[int], Sequence[bool]]
"""Points and their labels."""

# A pass over one bias costs about this many labels read, whatever its size.
_PASS = 500


def possible_targets(family: Family, sources: Sequence[Sample]) -> np.ndarray:
    """(concepts,): those that share a bias with, for each source, another concept that fits."""
    fits = [(family.concepts[:, list(x)] == np.array(y, bool)).all(axis=1) for x, y in sources]
    fitting = np.reshape(fits, (len(sources), len(family.concepts)))
    possible = np.zeros(len(family.concepts), dtype=bool)
    for bias in family.biases:
        within = fitting[:, bias]
        possible[bias] |= (within.sum(axis=1, keepdims=True) > within).all(axis=0)
    return possible


def conditionally_shatters(
    family: Family, sources: Sequence[Sample], target: Sequence[int]
) -> bool:
    """Definition 8.1: whether the labelled sources leave every labelling of the target open."""
    patterns = family.concepts[possible_targets(family, sources)][:, list(target)]
    return len({row.tobytes() for row in patterns}) == 2 ** len(target)


def transfer_shatters(
    family: Family, sources: Sequence[Sequence[int]], target: Sequence[int]
) -> bool:
    """Definition 8.2: whether some labelling of the sources conditionally shatters the target."""
    steps = 2 ** sum(map(len, sources)) * (family.concepts.size + _PASS * len(family.biases))
    require_steps(steps, "whether these points are transfer shattered")
    return any(
        conditionally_shatters(family, list(zip(sources, labels, strict=True)), target)
        for labels in product(*(product([False, True], repeat=len(x)) for x in sources))
    )


def least_candidate(family: Family, samples: int) -> int:
    """The least n ≥ 1 for which (k, samples, n) is a w-candidate (Definition 9).

    It is the same for every k ≥ 1: dropping sources keeps a set transfer shattered, and so
    does repeating one. So a single source is searched.
    """
    if samples > family.points:
        raise InputError(
            f"A source set of {samples} distinct points does not fit in a family with "
            f"{family.points}. Ask for at most {family.points} samples."
        )
    sources = comb(family.points, samples) * 2**samples
    steps = sources * (20 * family.concepts.size + _PASS * len(family.biases))
    what = f"the w-candidates with {samples} samples"
    require_steps(steps, what)
    possible = [
        possible_targets(family, [(points, labels)])
        for points in combinations(range(family.points), samples)
        for labels in product([False, True], repeat=samples)
    ]
    classes = (family.concepts[targets] for targets in distinct_rows(np.array(possible))[0])
    return max(largest_dimension(classes, what), 0) + 1


def lone_concepts(family: Family) -> int:
    """How many concepts share a bias with no other, and so can never be an adversary's target."""
    paired = family.mask(index for index, bias in enumerate(family.biases) if len(bias) > 1)
    return int((~paired).sum())
