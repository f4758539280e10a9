"""The built-in finite families. `specs/factories.py` describes each one for the user."""

from itertools import combinations
from math import comb

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.finite import Family, require_size


def labellings(points: int) -> np.ndarray:
    """Every way to label the points, as Booleans (2^points, points) in lexical order."""
    return (np.arange(2**points)[:, None] >> np.arange(points)[::-1] & 1).astype(bool)


def cube(shared: int, free: int) -> Family:
    """Every function on shared + free points. Each bias fixes the labels of the first `shared`."""
    require_size(2 ** (shared + free), shared + free)
    tables = labellings(shared + free).reshape(2**shared, 2**free, -1)
    return Family.of({str(bias): table for bias, table in enumerate(tables)})


def boolean(variables: int) -> Family:
    """Every Boolean function, in two biases by its value at the input (0, ..., 0) (Lemma 3)."""
    return cube(1, 2**variables - 1)


def constants(points: int, lone: bool) -> Family:
    """One bias of the two constant functions. With `lone`, every other function is a bias alone."""
    table = labellings(points)
    others = {str(row): table[[row]] for row in range(1, len(table) - 1)} if lone else {}
    return Family.of({"constants": table[[0, -1]], **others})


def juntas(variables: int, relevant: int) -> Family:
    """Each bias picks `relevant` of the Boolean variables, and holds every function of them."""
    require_size(comb(variables, relevant) * 2**2**relevant, 2**variables)
    inputs, truth_tables = labellings(variables), labellings(2**relevant)
    biases = {}
    for chosen in combinations(range(variables), relevant):
        # The chosen variables, read as a binary number, pick the entry of a truth table.
        entries = inputs[:, chosen] @ 2 ** np.arange(relevant)
        biases["+".join(map(str, chosen))] = truth_tables[:, entries]
    return Family.of(biases)


def strips(count: int) -> Family:
    """The first biases of Theorem 6's infinite family.

    The points are divided into strips of 0, 1, ..., `count` points. Bias n labels the n points of
    strip n in every way, and all other points −1.
    """
    points = count * (count + 1) // 2
    require_size(2 ** (count + 1), points)
    biases = {}
    for size in range(count + 1):
        start = size * (size - 1) // 2
        biases[str(size)] = np.pad(labellings(size), ((0, 0), (start, points - start - size)))
    return Family.of(biases)
