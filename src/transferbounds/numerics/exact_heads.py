"""Finds the linear head with the least 0-1 error on a few sign features, by trying every head.

With `width` features of ±1 there are only 2^width patterns, and a linear head with an intercept
gives each pattern a label. A task therefore matters only through its *mass*: for each pattern, the
probability of seeing it with the label +1, minus that of seeing it with −1. A head whose outputs
are h has the error (1 − h·mass)/2. So the same code finds the least training error from the mass
of a sample, and the least true risk from the mass of a distribution.
"""

from functools import cache
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from transferbounds.core.errors import InputError

MAX_WIDTH = 4


def patterns(width: int) -> NDArray:
    """Every pattern of signs, as (2^width, width) of ±1. Feature j of row i is bit j of i."""
    return 2.0 * (np.arange(2**width)[:, None] >> np.arange(width) & 1) - 1


def pattern_index(features: NDArray) -> NDArray:
    """For signs or Booleans (..., width), the row (...) of each in `patterns(width)`."""
    return (features > 0) @ (1 << np.arange(features.shape[-1]))


@cache
def all_heads(width: int) -> tuple[NDArray, NDArray]:
    """Every distinct linear head on `width` sign features.

    There are 2, 4, 14, 104 and 1882 of them for the widths 0 to 4. The second half of the list
    negates the first, in reverse order. No head puts a pattern exactly on its boundary.

    Returns:
        The weights (heads, width + 1), with the intercept last, and the label (heads, 2^width) that
        each head gives to each pattern.

    Raises:
        InputError: If `width` is above `MAX_WIDTH`.
    """
    if width > MAX_WIDTH:
        raise InputError(
            f"Exact heads need at most {MAX_WIDTH} sign features, not {width}. "
            "Narrow the last shared layer."
        )
    # On up to four features, integer weights from −3 to 3 make every threshold function. Of the
    # weights that give the same outputs, the smallest are kept.
    intercepts = np.arange(-3 * width - 0.5, 3 * width + 1)
    weights = np.array([(*w, b) for w in product(range(-3, 4), repeat=width) for b in intercepts])
    weights = weights[np.argsort(np.abs(weights).sum(axis=1), kind="stable")]
    outputs = np.sign(weights[:, :-1] @ patterns(width).T + weights[:, -1:])
    _, first = np.unique(pattern_index(outputs), return_index=True)
    weights, outputs = weights[first], outputs[first]
    weights.flags.writeable = outputs.flags.writeable = False
    return weights, outputs


def label_mass(cells: NDArray, y: NDArray, size: int) -> NDArray:
    """The mass of each cell: the sum of the labels that fall into it, over the number of samples.

    Args:
        cells: The cell (..., samples) of each sample, such as its pattern, from 0 to `size` − 1.
        y: The labels, which broadcast against `cells`. Each is ±1, or an expected label in [−1, 1].
        size: The number of cells.

    Returns:
        The mass (..., size).
    """
    cells, y = np.broadcast_arrays(cells, y)
    *batch, samples = cells.shape
    offsets = size * np.arange(prod(batch)).reshape(*batch, 1)
    sums = np.bincount((cells + offsets).ravel(), y.ravel(), size * prod(batch))
    return sums.reshape(*batch, size) / samples


def best_heads(mass: NDArray) -> tuple[NDArray, NDArray]:
    """For each mass (..., 2^width), the best head's row in `all_heads`, and its error."""
    _, outputs = all_heads(mass.shape[-1].bit_length() - 1)
    # A head and its negation have opposite agreements, so only half of the heads are scored.
    half = outputs[: len(outputs) // 2].astype(mass.dtype)
    # The highest rank among the best heads marks the first of them. `argmax` would find the same
    # one, but is slow along the short outer axis.
    rank = np.arange(len(half), 0, -1, dtype=np.int16)[:, None]
    flat = mass.reshape(-1, mass.shape[-1])
    rows, errors = np.empty(len(flat), dtype=np.intp), np.empty(len(flat), dtype=mass.dtype)
    step = max(256, 2**16 // len(half))
    for start in range(0, len(flat), step):
        agreement = half @ flat[start : start + step].T
        sizes = np.abs(agreement)
        # Not `==`, so that a column with a NaN still gives a valid row.
        is_best = ~(sizes < sizes.max(axis=0))
        best = len(half) - (is_best * rank).max(axis=0)
        top = agreement[best, np.arange(len(best))]
        rows[start : start + step] = np.where(top >= 0, best, len(outputs) - 1 - best)
        errors[start : start + step] = np.maximum(1 - np.abs(top), 0) / 2
    return rows.reshape(mass.shape[:-1]), errors.reshape(mass.shape[:-1])


def fit_heads(features: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
    """Exact empirical risk minimisation: for each task, the linear head with the fewest mistakes.

    Args:
        features: The signs (..., samples, width).
        y: The labels (..., samples), each −1 or +1.

    Returns:
        The weights (..., width + 1), with the intercept last, and the training errors (...).
    """
    width = features.shape[-1]
    weights, _ = all_heads(width)
    rows, errors = best_heads(label_mass(pattern_index(features), y, 2**width))
    return weights[rows], errors
