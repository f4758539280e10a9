"""The exact growth function and VC dimension of a class, given as Booleans (concepts, points).

Both need a search over subsets of the points. A greedy choice of points often settles the answer
first. A search that would take too long is refused before it starts.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import combinations, islice
from math import comb

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.pipeline.kinds.finite_families.families.finite import distinct_rows

MAX_STEPS = 10**8
"""The most steps that one exhaustive search may take. A step is about one label read."""


class SearchTooLarge(InputError):
    """An exhaustive search that was refused before it began."""


def require_steps(steps: int, what: str) -> None:
    """Raises `SearchTooLarge` if finding `what` would take more than `MAX_STEPS` steps."""
    if steps > MAX_STEPS:
        raise SearchTooLarge(
            f"Finding {what} exactly takes at least {Decimal(steps):.1e} steps, and the limit is "
            f"{MAX_STEPS:.0e}. Use fewer points, concepts, tasks or samples."
        )


def growth(concepts: np.ndarray, samples: int) -> int:
    """τ(samples): the most labellings that the class gives to that many points."""
    table = _essential(concepts)
    if samples >= table.shape[1]:
        return len(table)
    upper_bound = min(len(table), 2**samples)
    found = max(islice(_greedy_counts(table), samples + 1))
    if found < upper_bound:
        require_steps(_steps(table, samples), f"the growth function at {samples} points")
        for counts in _pattern_counts(table, samples):
            found = max(found, int(counts.max()))
            if found == upper_bound:
                break
    return found


def growth_ceiling(concepts: np.ndarray, samples: int) -> int:
    """τ(samples) if its search is within the limit, and otherwise an upper bound on it."""
    try:
        return growth(concepts, samples)
    except SearchTooLarge:
        return min(len(concepts), 2**samples)


def vc_dimension(concepts: np.ndarray) -> int:
    """The size of the largest shattered set of points; -1 for a class with no concept."""
    return largest_dimension([concepts], "the VC dimension")


def largest_dimension(classes: Iterable[np.ndarray], what: str) -> int:
    """The largest VC dimension among several classes.

    The limit on steps applies to their searches together, and its message calls the result `what`.
    """
    tables = [_essential(concepts) for concepts in classes if len(concepts)]
    # Greedy choices of points give a lower bound. Shattering d points takes 2^d concepts.
    dimension = -1
    for table in tables:
        if len(table) >= 2 ** (dimension + 1):
            greedy = enumerate(islice(_greedy_counts(table), len(table).bit_length()))
            dimension = max(dimension, *(size for size, count in greedy if count == 2**size))
    # Then search for a shattered set that is one larger, until there is none.
    while True:
        size = dimension + 1
        tables = [table for table in tables if len(table) >= 2**size]
        require_steps(sum(_steps(table, size) for table in tables), what)
        if not any(_shatters_some_set(table, size) for table in tables):
            return dimension
        dimension = size


def _shatters_some_set(table: np.ndarray, size: int) -> bool:
    """Whether the class labels some set of `size` points in every possible way."""
    return any(counts.max() == 2**size for counts in _pattern_counts(table, size))


def _steps(table: np.ndarray, size: int) -> int:
    """How many labels a search over all sets of `size` points reads."""
    return comb(table.shape[1], size) * len(table) * size


def _essential(concepts: np.ndarray) -> np.ndarray:
    """The table without what cannot change a count.

    That is a repeated concept, a point that all concepts label alike, and a point whose labels copy
    or negate those of another.
    """
    table = distinct_rows(concepts)[0]
    columns = distinct_rows((table ^ table[0]).T)[0]
    return columns[columns.any(axis=1)].T


def _greedy_counts(table: np.ndarray) -> Iterator[int]:
    """Yields the number of labellings on 0, 1, 2, ... greedily chosen points.

    Concepts that agree on the points so far form a cell, and the next point is the one that splits
    the cells most evenly. The counts are lower bounds on the growth function. They often reach its
    upper bound, which settles it without a search.
    """
    cells = np.zeros(len(table), dtype=int)
    yield 1
    while cells.max() + 1 < len(table):
        sizes = np.bincount(cells)
        ones = np.add.reduceat(table[np.argsort(cells)], sizes.cumsum() - sizes, dtype=int)
        point = (np.log1p(ones) + np.log1p(sizes[:, None] - ones)).sum(axis=0).argmax()
        cells = np.unique(2 * cells + table[:, point], return_inverse=True)[1]
        yield int(cells.max()) + 1


def _pattern_counts(table: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """Yields the number of labellings on every set of `size` points, in batches of sets."""
    concepts, points = table.shape
    subsets = combinations(range(points), size)
    while batch := list(islice(subsets, 1 + 2**18 // concepts)):
        # Each concept's labels on a set become the bits of one integer, so that sorting counts
        # them.
        codes = np.zeros((len(batch), concepts), dtype=np.int64 if size < 63 else object)
        for column in np.transpose(batch):
            codes = 2 * codes + table.T[column]
        codes.sort(axis=1)
        yield 1 + (codes[:, 1:] != codes[:, :-1]).sum(axis=1)
