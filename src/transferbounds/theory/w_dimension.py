"""Galanti et al.'s Theorem 14: a w-candidate (k, m, n) bounds the VC dimension."""

from itertools import count
from math import comb, log

from transferbounds.theory.result import Bound, total


def thm14_printed(*, tasks: int, samples: int, labels: int) -> Bound:
    """The VC dimension of a class with the w-candidate (tasks, samples, labels)."""
    terms = {
        "target": 4 * labels * log(2 * labels),
        "source": 2 * (tasks + 1) * (samples + 1) * log(2),
    }
    return total(terms, caveat="False if concepts may be alone in every bias that holds them.")


def thm14_sound(*, samples: int, labels: int, lone: int) -> Bound:
    """The same, where `lone` concepts share a bias with no other.

    Every other concept is a possible target under one of the 2^m labellings of a source set,
    and the targets of one labelling shatter fewer than n points. So by Sauer's lemma a shattered
    set of d points has 2^d ≤ 2^m · Σ_{i<n} C(d, i) + lone.
    """

    def too_large(points: int) -> bool:
        return 2**points > 2**samples * sum(comb(points, i) for i in range(labels)) + lone

    return Bound(next(filter(too_large, count())) - 1)
