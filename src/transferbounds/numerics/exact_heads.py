"""Exact 0-1 minimisation over linear heads on a few sign features, by listing every head.

With `width` features of ±1 there are 2^width patterns, and a head (with an intercept) is a
threshold function of them. A task matters only through its *mass*: for each pattern, the
probability of seeing it with label +1 less that of seeing it with −1. So the same call gives the
least training error from a sample, and the true best-head risk from a distribution.
"""

from functools import cache
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from transferbounds.core.errors import InputError

MAX_WIDTH = 4


def patterns(width: int) -> NDArray:
    """(2^width, width) of ±1, in the order of `pattern_index`."""
    return 2.0 * (np.arange(2**width)[:, None] >> np.arange(width) & 1) - 1


def pattern_index(features: NDArray) -> NDArray:
    """(..., width) signs or booleans -> (...) row numbers in `patterns`."""
    return (features > 0) @ (1 << np.arange(features.shape[-1]))


@cache
def all_heads(width: int) -> tuple[NDArray, NDArray]:
    """Weights (heads, width + 1), intercept last, and outputs (heads, 2^width) of every head.

    There are 2, 4, 14, 104 and 1882 for widths 0 to 4. The last half negates the first, in
    reverse order. No weights put a pattern on the boundary.
    """
    if width > MAX_WIDTH:
        raise InputError(
            f"Exact heads need at most {MAX_WIDTH} sign features, not {width}. "
            "Narrow the last shared layer."
        )
    # Up to four features, whole weights of size 3 or less make every threshold function.
    intercepts = np.arange(-3 * width - 0.5, 3 * width + 1)
    weights = np.array([(*w, b) for w in product(range(-3, 4), repeat=width) for b in intercepts])
    weights = weights[np.argsort(np.abs(weights).sum(axis=1), kind="stable")]
    outputs = np.sign(weights[:, :-1] @ patterns(width).T + weights[:, -1:])
    _, first = np.unique(pattern_index(outputs), return_index=True)
    weights, outputs = weights[first], outputs[first]
    weights.flags.writeable = outputs.flags.writeable = False
    return weights, outputs


def label_mass(cells: NDArray, y: NDArray, size: int) -> NDArray:
    """(..., samples) cell numbers below `size`, and labels ±1 -> (..., size) mean label by cell.

    `y` broadcasts against `cells`, and may be an expected label in [−1, 1].
    """
    cells, y = np.broadcast_arrays(cells, y)
    *batch, samples = cells.shape
    offsets = size * np.arange(prod(batch)).reshape(*batch, 1)
    sums = np.bincount((cells + offsets).ravel(), y.ravel(), size * prod(batch))
    return sums.reshape(*batch, size) / samples


def best_heads(mass: NDArray) -> tuple[NDArray, NDArray]:
    """(..., 2^width) mass -> the row of the best head in `all_heads`, and its error, both (...)."""
    _, outputs = all_heads(mass.shape[-1].bit_length() - 1)
    half = outputs[: len(outputs) // 2].astype(mass.dtype)
    # Finds the first of the best heads, as `argmax` would, but with the long axis innermost.
    rank = np.arange(len(half), 0, -1, dtype=np.int16)[:, None]
    flat = mass.reshape(-1, mass.shape[-1])
    rows, errors = np.empty(len(flat), dtype=np.intp), np.empty(len(flat), dtype=mass.dtype)
    step = max(256, 2**16 // len(half))
    for start in range(0, len(flat), step):
        agreement = half @ flat[start : start + step].T
        sizes = np.abs(agreement)
        best = len(half) - (~(sizes < sizes.max(axis=0)) * rank).max(axis=0)
        top = agreement[best, np.arange(len(best))]
        rows[start : start + step] = np.where(top >= 0, best, len(outputs) - 1 - best)
        errors[start : start + step] = np.maximum(1 - np.abs(top), 0) / 2
    return rows.reshape(mass.shape[:-1]), errors.reshape(mass.shape[:-1])


def fit_heads(features: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
    """Exact ERM: (..., samples, width) signs and (..., samples) labels ±1.

    Returns weights (..., width + 1), intercept last, and the training errors (...).
    """
    width = features.shape[-1]
    weights, _ = all_heads(width)
    rows, errors = best_heads(label_mass(pattern_index(features), y, 2**width))
    return weights[rows], errors
