"""Lists every way in which one sign unit can split a set of points, called a dichotomy.

The points must be in general position: no hyperplane passes through more of them than it has to.
Gaussian points are, with probability 1.
"""

from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from transferbounds.numerics.exact_heads import patterns


def with_intercept(x: NDArray) -> NDArray:
    """Appends a constant 1 to each row of x (..., inputs)."""
    return np.concatenate([x, np.ones_like(x[..., :1])], axis=-1)


def cover_count(points: int, inputs: int) -> int:
    """Cover's count of the ways to split points in general position. No other points have more."""
    return 2 * sum(comb(points - 1, i) for i in range(inputs + 1))


def all_units(x: NDArray) -> NDArray:
    """The weights (splits / 2, inputs + 1) of a unit for each split of x (points, inputs).

    Of two opposite splits, only one is listed. Each split arises from a hyperplane through `inputs`
    of the points, tilted slightly so that those points fall on either side. The list is known to be
    complete, since its length is checked against Cover's count.

    Raises:
        ValueError: If the points are not in general position.
    """
    points, inputs = x.shape
    lifted = with_intercept(x.astype(float))
    if points <= inputs + 1:
        # So few points can be labelled in every way, by solving for the labels.
        return patterns(points)[1::2] @ np.linalg.pinv(lifted).T
    subsets = np.array(list(combinations(range(points), inputs)))
    normals = np.linalg.svd(lifted[subsets])[2][:, -1]
    tilts = patterns(inputs) @ np.linalg.pinv(lifted[subsets]).transpose(0, 2, 1)
    # A tilt must be small enough to carry no other point across the hyperplane.
    distances = np.abs(normals @ lifted.T)
    np.put_along_axis(distances, subsets, np.inf, axis=1)
    largest_tilt = distances.min(axis=1) / np.abs(tilts @ lifted.T).max(axis=(1, 2))
    units = (normals[:, None] + largest_tilt[:, None, None] / 2 * tilts).reshape(-1, inputs + 1)
    # Of a unit and its negation, keep the one that labels the first point +1.
    units *= np.sign(units @ lifted[0])[:, None]
    _, first = np.unique(np.packbits(units @ lifted.T > 0, axis=1), axis=0, return_index=True)
    if 2 * len(first) != cover_count(points, inputs):
        raise ValueError("the points are not in general position, so splits may be missing")
    return units[first]
