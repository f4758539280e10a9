"""The exact growth functions of Theorems 4 and 7, which count how many biases behave differently.

On one labelled sample, ERM within each bias makes some predictions. The biases whose predictions
agree form groups, and that grouping is called a *partition* here. Several samples together tell
apart as many biases as the common refinement of their partitions has groups.

The counts depend on how ERM breaks ties. Here it returns the first best concept in the family's
order.
"""

from collections.abc import Iterable
from itertools import combinations, combinations_with_replacement, product
from math import comb

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.counting import require_steps
from transferbounds.pipeline.kinds.finite_families.families.finite import Family, distinct_rows

# One pass of a Python loop in the searches below counts as this many steps.
_STEPS_PER_LOOP = 100
# A number for each bias. Biases in the same group have the same number.
Partition = tuple[int, ...]


def transfer_growth(family: Family, tasks: int, samples: int) -> int:
    """Theorem 7's τ(k, m, r): the most biases that ERM's outputs on k samples tell apart."""
    biases = len(family.biases)
    what = f"the transfer growth function at {tasks} tasks of {samples} samples"
    if _all_told_apart(family, tasks, samples):
        return biases
    labelled_sets = comb(2 * family.points + samples - 1, samples)
    require_steps(labelled_sets * biases * _STEPS_PER_LOOP * 5, what)
    partitions = set()
    # An example is a point and a label, written as the number 2 · point + label.
    for examples in combinations_with_replacement(range(2 * family.points), samples):
        points, labels = np.divmod(examples, 2)
        partitions.add(_partition(family, points, labels == 1))
    most_groups = _groups(partitions)
    # Each well-chosen set adds at least one group, until all that can be told apart are.
    if tasks >= min(most_groups - 1, len(partitions)):
        return most_groups
    require_steps(comb(len(partitions), tasks) * biases * tasks * _STEPS_PER_LOOP // 10, what)
    return max(_groups(chosen) for chosen in combinations(partitions, tasks))


def adversary_growth(family: Family, subject: int, tasks: int, samples: int) -> int:
    """Theorem 4's τ(k, m; C, K), the most outcomes that k unlabelled sets of m points can show.

    An outcome consists of the labels that a concept of the subject gives to each set, together with
    the predictions that ERM within one bias makes from those labels.
    """
    concepts = family.concepts[family.biases[subject]]
    what = f"the adversary growth function at {tasks} tasks of {samples} samples"
    sets, biases = comb(family.points + samples - 1, samples), len(family.biases)
    require_steps(sets * len(concepts) * biases * _STEPS_PER_LOOP * 5, what)
    # A set matters only through its profile: one partition for each labelling by the subject.
    profiles = set()
    for chosen_points in combinations_with_replacement(range(family.points), samples):
        points = np.array(chosen_points)
        labellings, _ = distinct_rows(concepts[:, points])
        profiles.add(tuple(sorted(_partition(family, points, labels) for labels in labellings)))
    choices = comb(len(profiles) + tasks - 1, tasks)
    joint_labellings = max(map(len, profiles)) ** min(tasks, 64)
    require_steps(choices * joint_labellings * biases * tasks * _STEPS_PER_LOOP // 10, what)
    return max(
        sum(_groups(partitions) for partitions in product(*chosen))
        for chosen in combinations_with_replacement(profiles, tasks)
    )


def _groups(partitions: Iterable[Partition]) -> int:
    """How many groups of biases these partitions tell apart together."""
    return len(set(zip(*partitions, strict=True)))


def _partition(family: Family, points: np.ndarray, labels: np.ndarray) -> Partition:
    """Groups the biases by what ERM within each predicts on this labelled sample."""
    predictions = family.concepts[:, points]
    mistakes = (predictions != labels).sum(axis=1)
    group_of: dict[bytes, int] = {}
    groups = []
    for members in family.biases:
        best = members[mistakes[members].argmin()]
        groups.append(group_of.setdefault(predictions[best].tobytes(), len(group_of)))
    return tuple(groups)


def _all_told_apart(family: Family, tasks: int, samples: int) -> bool:
    """Whether a quick greedy search finds `tasks` samples that tell every bias from every other.

    The count cannot be higher than that, so success settles it without the exhaustive search.
    """
    points = np.arange(samples) % family.points
    chosen: list[Partition] = []
    groups = 1
    # The samples are labelled by up to 256 evenly spaced concepts.
    for concept in family.concepts[:: 1 + len(family.concepts) // 256]:
        if groups == len(family.biases) or len(chosen) == tasks:
            break
        partition = _partition(family, points, concept[points])
        if _groups([*chosen, partition]) > groups:
            chosen.append(partition)
            groups = _groups(chosen)
    return groups == len(family.biases)
