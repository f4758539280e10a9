"""Self-taught learning: bases from unlabelled data, and Liu, Yang and Tao's (3) to (5)."""

from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from transferbounds.numerics.anchored import (
    AnchoredLearner,
    Constants,
    Domain,
    prediction_limit,
    shrink,
)
from transferbounds.numerics.convex import Fit, Loss, Objective
from transferbounds.numerics.l1_ball import least_squares_on_l1_ball

Problem = Literal["codes", "reconstructions", "inputs"]


def encode(x: np.ndarray, bases: np.ndarray, r1: float) -> Fit:
    """Codes (rows, atoms) that minimise ‖x − bases·a‖² over ‖a‖₁ ≤ r1; bases is (inputs, atoms)."""
    return least_squares_on_l1_ball(bases.T @ bases, x @ bases, r1)


def learn_bases(
    x: np.ndarray, atoms: int, r1: float, rng: np.random.Generator, rounds: int = 12
) -> tuple[np.ndarray, np.ndarray]:
    """Bases (inputs, atoms) of norm at most 1, and the mean square residual of each round.

    It alternates exact codes with exact updates of one atom at a time, so the residual never
    rises. The joint problem is not convex, and no theorem here needs its global minimum.
    """
    x = np.asarray(x, np.float64)
    start = x[rng.choice(len(x), atoms, replace=atoms > len(x))]
    start = start + 0.01 * (x.std() or 1.0) * rng.standard_normal(start.shape)
    bases = (start / np.linalg.norm(start, axis=1, keepdims=True)).T
    curve = []
    for _ in range(rounds):
        codes = encode(x, bases, r1).weights
        usage, pull = codes.T @ codes, x.T @ codes
        for atom in np.flatnonzero(np.diagonal(usage) > 1e-12):
            moved = bases[:, atom] + (pull[:, atom] - bases @ usage[atom]) / usage[atom, atom]
            bases[:, atom] = moved / max(1.0, float(np.linalg.norm(moved)))
        curve.append(((x - codes @ bases.T) ** 2).sum(1).mean())
    return bases, np.array(curve)


def principal_axes(x: np.ndarray) -> np.ndarray:
    """The axes (inputs, inputs) of the second moment of x, largest first, as columns."""
    x = np.asarray(x, np.float64)
    return np.linalg.eigh(x.T @ x).eigenvectors[:, ::-1]


@dataclass(frozen=True)
class Coder:
    """A fixed map from inputs to codes with ‖a‖₁ ≤ r1, scaled down to ‖a‖₂ ≤ r_l2."""

    bases: np.ndarray
    r1: float
    domain: Domain
    r_l2: float = inf

    def __call__(self, x: np.ndarray) -> np.ndarray:
        codes = encode(self.domain.clip(x), self.bases, self.r1).weights
        return shrink(codes, np.linalg.norm(codes, axis=-1), self.r_l2)


def self_taught(
    coder: Coder, penalty: float, problem: Problem, loss: Loss = "square"
) -> AnchoredLearner:
    """Problem (3) on `codes`, (4) on their `reconstructions`, or (5) on the raw `inputs`.

    (4) is solved in the coordinates of the row space of the bases B, where its penalty ‖Bᵀw‖²
    is a plain ridge; so it has the constants of (3).
    """
    bases = coder.bases
    if problem == "inputs":
        return tikhonov(np.eye(len(bases)), penalty * bases @ bases.T, coder.domain, loss)
    _, values, rows = np.linalg.svd(bases, full_matrices=False)
    space = np.eye(bases.shape[1]) if problem == "codes" else rows[values > 1e-10 * values[0]].T
    r_l2 = min(coder.r1, coder.r_l2)
    kappa_sq = r_l2**2 / (2 * penalty)
    constants = Constants(kappa_sq, prediction_limit(loss, kappa_sq, 1.0), r1=coder.r1, r_l2=r_l2)
    anchor = Objective.penalty(penalty * np.eye(space.shape[1]))
    return AnchoredLearner(
        anchor, 1.0, loss, lambda x: coder(x) @ space, coder.domain, constants, bases.T
    )


def tikhonov(basis: np.ndarray, penalty: np.ndarray, domain: Domain, loss: Loss) -> AnchoredLearner:
    """Minimise the target risk on the features basisᵀx, plus wᵀ·penalty·w.

    Plain ridge has the identity for its basis, and PCA the leading principal axes.
    """
    kappa_sq, loose = domain.split(2 * penalty, basis)
    kappa_sq = inf if loose > 0 else kappa_sq
    constants = Constants(kappa_sq, prediction_limit(loss, kappa_sq, 1.0))
    probes = (basis @ np.linalg.eigh(penalty).eigenvectors).T[:8]
    anchor = Objective.penalty(penalty)
    return AnchoredLearner(
        anchor, 1.0, loss, lambda x: domain.clip(x) @ basis, domain, constants, probes
    )
