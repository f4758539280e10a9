"""Every way that one sign unit can split a set of points in general position."""

from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from transferbounds.numerics.exact_heads import patterns


def with_intercept(x: NDArray) -> NDArray:
    return np.concatenate([x, np.ones_like(x[..., :1])], axis=-1)


def cover_count(points: int, inputs: int) -> int:
    """Cover's count of the splits of points in general position; no other points have more."""
    return 2 * sum(comb(points - 1, i) for i in range(inputs + 1))


def all_units(x: NDArray) -> NDArray:
    """(points, inputs) -> weights (splits / 2, inputs + 1): one unit of each opposite pair.

    Each split arises by tilting a hyperplane through `inputs` of the points. The list is
    complete, since its length is checked against Cover's count.
    """
    points, inputs = x.shape
    lifted = with_intercept(x.astype(float))
    if points <= inputs + 1:
        return patterns(points)[1::2] @ np.linalg.pinv(lifted).T
    subsets = np.array(list(combinations(range(points), inputs)))
    normals = np.linalg.svd(lifted[subsets])[2][:, -1]
    tilts = patterns(inputs) @ np.linalg.pinv(lifted[subsets]).transpose(0, 2, 1)
    distances = np.abs(normals @ lifted.T)
    np.put_along_axis(distances, subsets, np.inf, axis=1)
    room = distances.min(axis=1) / np.abs(tilts @ lifted.T).max(axis=(1, 2))
    units = (normals[:, None] + room[:, None, None] / 2 * tilts).reshape(-1, inputs + 1)
    units *= np.sign(units @ lifted[0])[:, None]
    _, first = np.unique(np.packbits(units @ lifted.T > 0, axis=1), axis=0, return_index=True)
    if 2 * len(first) != cover_count(points, inputs):
        raise ValueError("the points are not in general position, so splits may be missing")
    return units[first]
