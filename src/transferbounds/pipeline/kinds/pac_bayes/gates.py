"""Shared sign units that switch fixed maps of the features on or off, below a linear head.

A gate has one weight, its bias, so under N(u, 1) it is open with probability Φ(u). With all gates
shut the features pass unchanged. The maps are fitted to reference rows, which no task has. Every
map is affine and invertible: gates change what a head costs in KL, and not which heads exist.
"""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import torch
from torch import Tensor

# A principal axis is stretched by (its variance / the mean variance + _FLOOR) ** _POWER.
_POWER, _FLOOR = 0.25, 0.1


def patterns(gates: int) -> np.ndarray:
    """(2^gates, gates), true where a gate is open. All are shut in the first pattern."""
    return np.array(list(product([False, True], repeat=gates)), bool)


def chances(means: Tensor) -> Tensor:
    """The probability of each pattern, for weights N(means, 1)."""
    signs = torch.tensor(2.0 * patterns(len(means)) - 1).to(means)
    return torch.special.ndtr(signs * means).prod(-1)


def fit_maps(gates: Sequence[str], reference: np.ndarray) -> dict[str, np.ndarray]:
    """For each pattern, `shift` and `matrix` of x ↦ (x − shift) @ matrix.

    Each is scaled to give the reference rows a mean squared length of 1.
    """
    mean = reference.mean(0, dtype=float)
    covariance = np.atleast_2d(np.cov(reference, rowvar=False, bias=True))
    variances, axes = np.linalg.eigh(covariance)
    stretch = (np.maximum(variances, 0) / (variances.mean() or 1) + _FLOOR) ** _POWER
    shifts, matrices = [], []
    for pattern in patterns(len(gates)):
        opened = [name for name, is_open in zip(gates, pattern, strict=True) if is_open]
        shift = mean if "centre" in opened else np.zeros_like(mean)
        gains = stretch ** opened.count("stretch")
        square = gains**2 @ (variances + ((mean - shift) @ axes) ** 2)
        shifts.append(shift)
        matrices.append(axes * gains @ axes.T / np.sqrt(square if square > 0 else 1))
    return {"shift": np.array(shifts), "matrix": np.array(matrices)}


def gated(maps: Mapping[str, np.ndarray], pattern: int, x: Tensor) -> Tensor:
    """What a head reads, (rows, inputs + 1), at length 1.

    The length changes no answer, and at length 1 a head N(v, 1) has the score N(<v, row>, 1). The
    last input is the bias's constant. It is as large as a typical feature, since the noise of a
    larger one would drown the others.
    """
    shift, matrix = (torch.tensor(maps[name][pattern]).to(x) for name in ("shift", "matrix"))
    mapped = torch.nn.functional.pad((x - shift) @ matrix, (0, 1), value=len(shift) ** -0.5)
    return mapped / mapped.norm(dim=-1, keepdim=True)
