"""The built-in finite families."""

from itertools import combinations
from math import comb

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.finite import Family, require_size


def labellings(points: int) -> np.ndarray:
    """(2^points, points): every way to label the points, in lexical order."""
    return (np.arange(2**points)[:, None] >> np.arange(points)[::-1] & 1).astype(bool)


def cube(shared: int, free: int) -> Family:
    """Every function on shared + free points; a bias fixes the labels of the first `shared`."""
    require_size(2 ** (shared + free), shared + free)
    tables = labellings(shared + free).reshape(2**shared, 2**free, -1)
    return Family.of({str(bias): table for bias, table in enumerate(tables)})


def boolean(variables: int) -> Family:
    """Lemma 3: every Boolean function, in two biases by its value at (0, ..., 0), point 0."""
    return cube(1, 2**variables - 1)


def constants(points: int, lone: bool) -> Family:
    """One bias holds the two constant functions. With `lone`, every other function is a bias."""
    table = labellings(points)
    others = {str(row): table[[row]] for row in range(1, len(table) - 1)} if lone else {}
    return Family.of({"constants": table[[0, -1]], **others})


def juntas(variables: int, relevant: int) -> Family:
    """A bias is a choice of `relevant` Boolean variables, and holds every function of them."""
    require_size(comb(variables, relevant) * 2**2**relevant, 2**variables)
    inputs, heads = labellings(variables), labellings(2**relevant)
    return Family.of(
        {
            "+".join(map(str, chosen)): heads[:, inputs[:, chosen] @ 2 ** np.arange(relevant)]
            for chosen in combinations(range(variables), relevant)
        }
    )


def strips(count: int) -> Family:
    """Theorem 6, cut off: bias n labels the n points of strip n freely, and is -1 elsewhere."""
    points = count * (count + 1) // 2
    require_size(2 ** (count + 1), points)
    biases = {}
    for size in range(count + 1):
        start = size * (size - 1) // 2
        biases[str(size)] = np.pad(labellings(size), ((0, 0), (start, points - start - size)))
    return Family.of(biases)
