"""Self-taught learning: sparse-coding bases from unlabelled data, and linear learners on top.

The bases B are the columns of a matrix (inputs, atoms). An input x is encoded as the sparse code a
whose reconstruction B·a is nearest to x. Liu, Yang and Tao study three ways to predict from them:

- their problem (3) predicts from the code a, with the penalty λ‖w‖²;
- problem (4) predicts from the reconstruction B·a, with the penalty λ‖Bᵀw‖²;
- problem (5) predicts from x itself, with that same penalty.
"""

from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from transferbounds.numerics.anchored import (
    AnchoredLearner,
    Constants,
    Domain,
    prediction_limit,
    weakest_directions,
)
from transferbounds.numerics.convex import Fit, Loss, Objective
from transferbounds.numerics.l1_ball import least_squares_on_l1_ball
from transferbounds.numerics.linear_algebra import clip_rows

Problem = Literal["codes", "reconstructions", "inputs"]


def encode(x: np.ndarray, bases: np.ndarray, r1: float) -> Fit:
    """The codes a (rows, atoms) that minimise ‖x − bases·a‖² over ‖a‖₁ ≤ r1, for each row of x."""
    return least_squares_on_l1_ball(bases.T @ bases, x @ bases, r1)


def learn_bases(
    x: np.ndarray, atoms: int, r1: float, rng: np.random.Generator, rounds: int = 12
) -> tuple[np.ndarray, np.ndarray]:
    """Learns sparse-coding bases, by alternating exact updates of the codes and of each atom.

    The reconstruction error never rises. The problem is not convex, so the minimum may be local,
    but no theorem here needs the global one.

    Args:
        x: The unlabelled inputs (rows, inputs).
        atoms: The number of bases.
        r1: The largest ℓ1 norm of a code.
        rng: Draws the rows that the bases start from.
        rounds: The number of alternations.

    Returns:
        The bases (inputs, atoms), each of norm at most 1, and the mean squared reconstruction error
        after each round.
    """
    x = np.asarray(x, np.float64)
    start = x[rng.choice(len(x), atoms, replace=atoms > len(x))]
    start = start + 0.01 * (x.std() or 1.0) * rng.standard_normal(start.shape)
    bases = (start / np.linalg.norm(start, axis=1, keepdims=True)).T
    residuals = []
    for _ in range(rounds):
        codes = encode(x, bases, r1).weights
        code_gram, input_code_products = codes.T @ codes, x.T @ codes
        for atom in np.flatnonzero(np.diagonal(code_gram) > 1e-12):
            moved = (
                bases[:, atom]
                + (input_code_products[:, atom] - bases @ code_gram[atom]) / code_gram[atom, atom]
            )
            bases[:, atom] = moved / max(1.0, float(np.linalg.norm(moved)))
        residuals.append(((x - codes @ bases.T) ** 2).sum(1).mean())
    return bases, np.array(residuals)


@dataclass(frozen=True)
class Coder:
    """A fixed map from inputs (rows, inputs) to sparse codes (rows, atoms).

    Attributes:
        bases: The bases (inputs, atoms).
        r1: The largest ℓ1 norm of a code.
        domain: Inputs are first clipped to this.
        r_l2: A code whose ℓ2 norm is larger than this is scaled down to it.
    """

    bases: np.ndarray
    r1: float
    domain: Domain
    r_l2: float = inf

    def __call__(self, x: np.ndarray) -> np.ndarray:
        codes = encode(self.domain.clip(x), self.bases, self.r1).weights
        return clip_rows(codes, np.linalg.norm(codes, axis=-1), self.r_l2)


def self_taught(
    coder: Coder, penalty: float, problem: Problem, loss: Loss = "square"
) -> AnchoredLearner:
    """The learner of problem (3) on `codes`, (4) on `reconstructions`, or (5) on `inputs`.

    Problem (4) is solved in the coordinates of the row space of the bases. There its penalty is a
    plain ridge, so it has the same constants as problem (3).

    Args:
        coder: Encodes the inputs.
        penalty: λ, the weight of the penalty beside the mean loss.
        problem: What the learner predicts from.
        loss: The loss on the target.
    """
    bases = coder.bases
    if problem == "inputs":
        return tikhonov(np.eye(len(bases)), penalty * bases @ bases.T, coder.domain, loss)
    if problem == "codes":
        coordinates = np.eye(bases.shape[1])
    else:
        _, singular_values, row_space = np.linalg.svd(bases, full_matrices=False)
        coordinates = row_space[singular_values > 1e-10 * singular_values[0]].T
    r_l2 = min(coder.r1, coder.r_l2)
    kappa_sq = r_l2**2 / (2 * penalty)
    prediction_max = prediction_limit(loss, kappa_sq, alpha=1.0)
    return AnchoredLearner(
        anchor=Objective.penalty(penalty * np.eye(coordinates.shape[1])),
        alpha=1.0,
        loss=loss,
        features=lambda x: coder(x) @ coordinates,
        domain=coder.domain,
        constants=Constants(kappa_sq, prediction_max, r1=coder.r1, r_l2=r_l2),
        probes=bases.T,
    )


def tikhonov(basis: np.ndarray, penalty: np.ndarray, domain: Domain, loss: Loss) -> AnchoredLearner:
    """The learner that minimises the target's risk on the features basisᵀx, plus wᵀ·penalty·w.

    Args:
        basis: The map (inputs, features). It is the identity for plain ridge regression, and the
            leading principal axes for regression on principal components.
        penalty: A positive semi-definite matrix (features, features).
        domain: The inputs that the target may have.
        loss: The loss on the target.
    """
    kappa_sq = domain.kappa_sq(2 * penalty, basis)
    return AnchoredLearner(
        anchor=Objective.penalty(penalty),
        alpha=1.0,
        loss=loss,
        features=lambda x: domain.clip(x) @ basis,
        domain=domain,
        constants=Constants(kappa_sq, prediction_limit(loss, kappa_sq, alpha=1.0)),
        probes=weakest_directions(penalty, basis),
    )
