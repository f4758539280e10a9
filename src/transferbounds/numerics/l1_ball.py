"""Least squares on an ℓ1 ball, for many problems at once, by following the lasso path.

This is the homotopy method (LARS with the lasso modification). It starts at the code 0, and lowers
the lasso's penalty, called the level here. The atoms in use all have a correlation with the
residual of exactly ± that level. The code moves in a straight line until an atom enters or leaves,
and the path ends when the code reaches the edge of the ball or the level reaches 0.
"""

import numpy as np

from transferbounds.numerics.convex import Fit


def least_squares_on_l1_ball(gram: np.ndarray, linear: np.ndarray, radius: float) -> Fit:
    """Minimises aᵀ·gram·a − 2·linearᵀa over the codes a with ‖a‖₁ ≤ radius.

    The path is piecewise linear, so the answer is exact, and no problem's answer depends on the
    others.

    Args:
        gram: (atoms, atoms) if the problems share it, or else (problems, atoms, atoms).
        linear: (problems, atoms).
        radius: The largest ℓ1 norm of a code.

    Returns:
        The codes (problems, atoms). The residual is the largest duality gap, which bounds how far
        any problem's objective is from its minimum.
    """
    problems, atoms = linear.shape
    # Dependent atoms would make a system singular. This ridge moves the optimum by about 1e-12.
    scale = np.diagonal(gram, axis1=-2, axis2=-1).max(-1)[..., None, None]
    regularised = gram + (1e-12 * scale + 1e-300) * np.eye(atoms)
    codes, signs = np.zeros((problems, atoms)), np.zeros((problems, atoms))
    correlation = np.array(linear, np.float64)
    first = np.abs(correlation).argmax(1)
    level = np.abs(correlation).max(1)
    lowest_level = 1e-11 * level
    unfinished = np.flatnonzero(level > 0)
    signs[unfinished, first[unfinished]] = np.sign(correlation[unfinished, first[unfinished]])
    for _ in range(50 + 20 * atoms):
        if not len(unfinished):
            break
        own_gram = regularised if gram.ndim == 2 else regularised[unfinished]
        sign, code = signs[unfinished], codes[unfinished]
        direction = _direction(own_gram, sign)
        # How fast each atom's correlation falls as the code moves in that direction.
        drift = _gram_times(own_gram, direction)
        steps, next_signs = _next_events(
            code, sign, direction, correlation[unfinished], drift, level[unfinished]
        )
        rows, atom = np.arange(len(unfinished)), steps.argmin(1)
        to_edge = (radius - np.abs(code).sum(1)) / (sign * direction).sum(1)
        to_end = np.minimum(to_edge, level[unfinished])
        step = np.minimum(steps[rows, atom], to_end)
        codes[unfinished] = code + step[:, None] * direction
        correlation[unfinished] -= step[:, None] * drift
        level[unfinished] -= step
        goes_on = (step < to_end) & (level[unfinished] > lowest_level[unfinished])
        # In the problems that go on, one atom now enters or leaves.
        new_sign = next_signs[rows, atom][goes_on]
        unfinished, atom = unfinished[goes_on], atom[goes_on]
        signs[unfinished, atom] = new_sign
        codes[unfinished, atom] = 0.0
    # Rounding must not carry a code past the radius, which stability bounds rely on.
    codes *= np.minimum(1, radius * (1 - 1e-15) / (np.abs(codes).sum(1, keepdims=True) + 1e-300))
    correlation = linear - _gram_times(gram, codes)
    gap = 2 * (radius * np.abs(correlation).max(1) - (codes * correlation).sum(1))
    return Fit(codes, float(gap.max(initial=0.0)))


def _gram_times(gram: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """gram·code for each problem, whether or not the problems share one Gram matrix."""
    return codes @ gram if gram.ndim == 2 else (gram @ codes[..., None])[..., 0]


def _direction(gram: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """How the codes move as the level falls: gram⁻¹·signs on the atoms in use, 0 elsewhere."""
    # Each problem's system is cut down to its atoms in use, and padded with the identity.
    rows = np.arange(len(signs))[:, None]
    width = int((signs != 0).sum(1).max())
    used = np.argsort(signs == 0, axis=1, kind="stable")[:, :width]
    sign = signs[rows, used]
    index = (used[:, :, None], used[:, None, :])
    block = gram[index] if gram.ndim == 2 else gram[(rows[:, :, None], *index)]
    block = np.where(sign[:, :, None] * sign[:, None, :] != 0, block, np.eye(width))
    direction = np.zeros(signs.shape)
    direction[rows, used] = np.linalg.solve(block, sign[..., None])[..., 0]
    return direction


def _next_events(
    codes: np.ndarray,
    signs: np.ndarray,
    direction: np.ndarray,
    correlation: np.ndarray,
    drift: np.ndarray,
    level: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each atom, the length of step after which it enters or leaves, and its sign from then on.

    An unused atom enters when its correlation rises to the level or falls to minus the level. An
    atom in use leaves when its coefficient reaches 0.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        up = np.where(drift < 1 - 1e-9, (level[:, None] - correlation) / (1 - drift), np.inf)
        down = np.where(drift > 1e-9 - 1, (level[:, None] + correlation) / (1 + drift), np.inf)
        leave = np.where(signs * direction < 0, np.abs(codes / direction), np.inf)
    unused = signs == 0
    steps = np.where(unused, np.maximum(np.minimum(up, down), 0), leave)
    return steps, np.where(up <= down, 1.0, -1.0) * unused
