"""Least squares on an ℓ1 ball, for many problems at once, by following the lasso path."""

import numpy as np

from transferbounds.numerics.convex import Fit


def least_squares_on_l1_ball(gram: np.ndarray, linear: np.ndarray, radius: float) -> Fit:
    """Minimise aᵀ·gram·a − 2·linearᵀa over ‖a‖₁ ≤ radius.

    `linear` is (problems, atoms); `gram` is (atoms, atoms) or (problems, atoms, atoms). The path
    is piecewise linear, so the answer is exact, and no problem's answer depends on the others.
    The residual is the largest duality gap: a bound on how far an objective is from its least.
    """
    problems, atoms = linear.shape
    # Dependent atoms would make the active system singular; this moves the optimum by ~1e-12.
    scale = np.diagonal(gram, axis1=-2, axis2=-1).max(-1)[..., None, None]
    steady = gram + (1e-12 * scale + 1e-300) * np.eye(atoms)
    codes, signs = np.zeros((problems, atoms)), np.zeros((problems, atoms))
    correlation = np.array(linear, np.float64)
    first = np.abs(correlation).argmax(1)
    level = np.abs(correlation).max(1)
    floor = 1e-11 * level
    live = np.flatnonzero(level > 0)
    signs[live, first[live]] = np.sign(correlation[live, first[live]])
    for _ in range(50 + 20 * atoms):
        if not len(live):
            break
        own = steady if gram.ndim == 2 else steady[live]
        sign, code = signs[live], codes[live]
        direction = _direction(own, sign)
        drift = _times(own, direction)
        steps, entering = _next_events(code, sign, direction, correlation[live], drift, level[live])
        rows, atom = np.arange(len(live)), steps.argmin(1)
        to_edge = (radius - np.abs(code).sum(1)) / (sign * direction).sum(1)
        to_end = np.minimum(to_edge, level[live])
        step = np.minimum(steps[rows, atom], to_end)
        codes[live] = code + step[:, None] * direction
        correlation[live] -= step[:, None] * drift
        level[live] -= step
        going = (step < to_end) & (level[live] > floor[live])
        live, atom, new_sign = live[going], atom[going], entering[rows, atom][going]
        signs[live, atom] = new_sign
        codes[live, atom] = 0.0
    # Rounding must not carry a code past the radius, which stability bounds rely on.
    codes *= np.minimum(1, radius * (1 - 1e-15) / (np.abs(codes).sum(1, keepdims=True) + 1e-300))
    correlation = linear - _times(gram, codes)
    gap = 2 * (radius * np.abs(correlation).max(1) - (codes * correlation).sum(1))
    return Fit(codes, float(gap.max(initial=0.0)))


def _times(gram: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return codes @ gram if gram.ndim == 2 else (gram @ codes[..., None])[..., 0]


def _direction(gram: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """How the codes move as the level falls: gram⁻¹·signs on the atoms in use, 0 elsewhere."""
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
    """For each atom, the step at which it joins or leaves, and its sign from then on."""
    with np.errstate(divide="ignore", invalid="ignore"):
        up = np.where(drift < 1 - 1e-9, (level[:, None] - correlation) / (1 - drift), np.inf)
        down = np.where(drift > 1e-9 - 1, (level[:, None] + correlation) / (1 + drift), np.inf)
        leave = np.where(signs * direction < 0, np.abs(codes / direction), np.inf)
    idle = signs == 0
    steps = np.where(idle, np.maximum(np.minimum(up, down), 0), leave)
    return steps, np.where(up <= down, 1.0, -1.0) * idle
