"""Transfer shattering: whether the source data can leave every labelling of the target open.

This is the paper's analogue of shattering for transfer (Definitions 8 and 9). A concept is a
possible target if some bias holds it and, for each source, another concept that fits that source's
labels. Sets of points are *transfer shattered* if, under some labelling of the source sets, the
possible targets label the target set in every way. The sizes (k, m, n) are a *w-candidate* if no k
source sets of m points and target set of n points are transfer shattered.

The points within a set are distinct, as the sizes |o_i| in Definition 9 suggest.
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
"""The points of one source task, and their labels."""

# Python's overhead for one bias, whatever its size, counts as this many steps of a search.
_STEPS_PER_BIAS = 500


def possible_targets(family: Family, sources: Sequence[Sample]) -> np.ndarray:
    """Booleans (concepts,) that say which concepts can be the target of these labelled sources."""
    fits = [(family.concepts[:, list(x)] == np.array(y, bool)).all(axis=1) for x, y in sources]
    fitting = np.reshape(fits, (len(sources), len(family.concepts)))
    possible = np.zeros(len(family.concepts), dtype=bool)
    for bias in family.biases:
        within = fitting[:, bias]
        # For each source and member: whether some other member of the bias fits that source.
        another_fits = within.sum(axis=1, keepdims=True) > within
        possible[bias] |= another_fits.all(axis=0)
    return possible


def conditionally_shatters(
    family: Family, sources: Sequence[Sample], target: Sequence[int]
) -> bool:
    """Whether these labelled sources leave every labelling of the target open (Definition 8.1)."""
    patterns = family.concepts[possible_targets(family, sources)][:, list(target)]
    return len({row.tobytes() for row in patterns}) == 2 ** len(target)


def transfer_shatters(
    family: Family, sources: Sequence[Sequence[int]], target: Sequence[int]
) -> bool:
    """Whether some labelling of the sources conditionally shatters the target (Definition 8.2)."""
    steps = 2 ** sum(map(len, sources)) * (
        family.concepts.size + _STEPS_PER_BIAS * len(family.biases)
    )
    require_steps(steps, "whether these points are transfer shattered")
    return any(
        conditionally_shatters(family, list(zip(sources, labels, strict=True)), target)
        for labels in product(*(product([False, True], repeat=len(x)) for x in sources))
    )


def least_candidate(family: Family, samples: int) -> int:
    """The least n ≥ 1 for which (k, samples, n) is a w-candidate (Definition 9).

    It is the same for every k ≥ 1, because a set stays transfer shattered if a source is dropped,
    and also if one is repeated. So it is enough to search over a single source.
    """
    if samples > family.points:
        raise InputError(
            f"A source set of {samples} distinct points does not fit in a family with "
            f"{family.points}. Ask for at most {family.points} samples."
        )
    sources = comb(family.points, samples) * 2**samples
    steps = sources * (20 * family.concepts.size + _STEPS_PER_BIAS * len(family.biases))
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
