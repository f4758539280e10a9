"""Learns a dictionary of linear predictors from several tasks: Liu, Yang and Tao's (15) and (16).

The dictionary D is a matrix (inputs, atoms). A task has a sparse code γ, predicts ⟨Dγ, x⟩, and is
scored by the square loss. As in Maurer, Pontil and Romera-Paredes (2013), each atom has a norm of
at most 1, and a code has an ℓ1 norm of at most `radius`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.optimize import brentq

from transferbounds.numerics.anchored import (
    AnchoredLearner,
    Constants,
    Domain,
    prediction_limit,
    weakest_directions,
)
from transferbounds.numerics.convex import Fit, Loss, Objective
from transferbounds.numerics.l1_ball import least_squares_on_l1_ball
from transferbounds.numerics.linear_algebra import principal_axes


@dataclass(frozen=True)
class Moments:
    """All that the square loss needs to know about the samples of several tasks.

    Attributes:
        gram: Each task's mean of xxᵀ, as (tasks, inputs, inputs).
        linear: Each task's mean of y·x, as (tasks, inputs).
        constant: Each task's mean of y², as (tasks,).
    """

    gram: np.ndarray
    linear: np.ndarray
    constant: np.ndarray

    @classmethod
    def of(cls, tasks: Iterable[tuple[np.ndarray, np.ndarray]]) -> "Moments":
        """The moments of each task's x (samples, inputs) and y (samples,).

        Tasks may differ in size.
        """
        exact = ((np.asarray(x, np.float64), np.asarray(y, np.float64)) for x, y in tasks)
        parts = [(x.T @ x / len(y), y @ x / len(y), y @ y / len(y)) for x, y in exact]
        gram, linear, constant = zip(*parts, strict=True)
        return cls(np.array(gram), np.array(linear), np.array(constant))

    def risks(self, weights: np.ndarray) -> np.ndarray:
        """Each task's mean square loss under its row of weights (tasks, inputs)."""
        fitted = (self.gram @ weights[..., None])[..., 0]
        return self.constant + ((fitted - 2 * self.linear) * weights).sum(-1)


@dataclass(frozen=True)
class Dictionary:
    """A learned dictionary, with the codes of the tasks that it was learned from."""

    atoms: np.ndarray
    """The dictionary (inputs, atoms)."""
    codes: np.ndarray
    """Each task's code, as (tasks, atoms)."""
    curve: np.ndarray
    """The mean risk at the start and after each round."""
    residual: float
    """The duality gap of the final codes, given the final atoms."""


def fit_codes(tasks: Moments, atoms: np.ndarray, radius: float) -> Fit:
    """The exact best code (tasks, atoms) of each task.

    Its predictor's weights are `code @ atoms.T`.
    """
    return least_squares_on_l1_ball(atoms.T @ tasks.gram @ atoms, tasks.linear @ atoms, radius)


def learn_dictionary(
    tasks: Moments, size: int, radius: float, rng: np.random.Generator, rounds: int = 20
) -> Dictionary:
    """Minimises the tasks' mean risk over atoms and codes: problem (15), or (16) for two tasks.

    It alternates exact steps in the codes and in each atom. The risk never rises, but the problem
    is not convex, so the minimum may be local.

    Args:
        tasks: The moments of the tasks' samples.
        size: The number of atoms.
        radius: The largest ℓ1 norm of a code.
        rng: Draws the starting atoms, if there are more atoms than inputs.
        rounds: The most alternations.
    """
    inputs = tasks.linear.shape[1]
    # Start from the directions in which the tasks' labels correlate most with their inputs.
    atoms = principal_axes(tasks.linear)[:, :size]
    extra = rng.standard_normal((inputs, size - atoms.shape[1]))
    atoms = np.hstack([atoms, extra / np.linalg.norm(extra, axis=0)])
    fit = fit_codes(tasks, atoms, radius)
    curve = [tasks.risks(fit.weights @ atoms.T).mean()]
    for _ in range(rounds):
        for atom, coefficients in enumerate(fit.weights.T):
            if not coefficients.any():
                continue
            other_atoms_weights = fit.weights @ atoms.T - np.outer(coefficients, atoms[:, atom])
            linear_term = coefficients @ (
                tasks.linear - (tasks.gram @ other_atoms_weights[..., None])[..., 0]
            )
            atoms[:, atom] = _minimise_on_unit_ball(
                np.tensordot(coefficients**2, tasks.gram, 1), linear_term
            )
        fit = fit_codes(tasks, atoms, radius)
        curve.append(tasks.risks(fit.weights @ atoms.T).mean())
        if curve[-2] - curve[-1] < 1e-12:
            break
    return Dictionary(atoms, fit.weights, np.array(curve), fit.residual)


def _minimise_on_unit_ball(gram: np.ndarray, linear: np.ndarray) -> np.ndarray:
    """Minimises dᵀ·gram·d − 2·linearᵀd over ‖d‖ ≤ 1.

    The minimiser is (gram + shift·Id)⁻¹·linear, for the least shift ≥ 0 that keeps it in the ball.
    """
    values, vectors = np.linalg.eigh(gram)
    values, along = np.maximum(values, 0) + 1e-12 * values[-1] + 1e-100, linear @ vectors

    def norm_above_one(shift: float) -> float:
        return float(np.linalg.norm(along / (values + shift))) - 1

    largest_shift = 2 * float(np.linalg.norm(along))
    shift = (
        brentq(norm_above_one, 0, largest_shift, xtol=1e-14 * largest_shift)
        if norm_above_one(0) > 0
        else 0.0
    )
    atom = vectors @ (along / (values + shift))
    return atom / max(1.0, float(np.linalg.norm(atom)))


def shared_code(
    source_x: np.ndarray,
    source_y: np.ndarray,
    atoms: np.ndarray,
    offsets: np.ndarray,
    *,
    domain: Domain,
    loss: Loss = "square",
    ridge: float = 0.0,
) -> AnchoredLearner:
    """The part of problem (16) for which Theorem 4 holds: it refits only the shared code γ0.

    Each task's code is γ0 plus its own frozen offset. The learner minimises the mean of the
    source's and the target's risks, plus ridge·‖γ0‖². The weights that it fits are the target's
    whole code.

    Args:
        source_x: The source's inputs (samples, inputs).
        source_y: The source's labels (samples,), which are fitted by the square loss.
        atoms: The frozen dictionary (inputs, atoms). It must not have seen the target's sample.
        offsets: The source's offset and then the target's, as (2, atoms). They must not have seen
            that sample either.
        domain: The inputs that the target may have.
        loss: The loss on the target.
        ridge: The weight of the ridge penalty.
    """
    source_offset, target_offset = offsets
    source_features = np.asarray(source_x, np.float64) @ atoms
    samples = len(source_features)
    identity, moment = np.eye(atoms.shape[1]), source_features.T @ source_features / samples
    # The unknown is the target's code, so the difference of the offsets moves into the labels.
    shifted_y = source_y - source_features @ (source_offset - target_offset)
    anchor = Objective.penalty(ridge * identity, ridge * target_offset)
    anchor = anchor.plus("square", source_features, shifted_y, weight=0.5)

    kappa_sq = domain.kappa_sq(moment + 2 * ridge * identity, atoms)
    offset_weights = atoms @ target_offset
    offset_max = max(
        sqrt(domain.largest(np.outer(offset_weights, offset_weights))),
        np.abs(source_features @ source_offset).max(),
    )
    leverage, outside = domain.leverage_and_distance(moment, atoms)
    constants = Constants(
        kappa_sq,
        prediction_max=prediction_limit(loss, kappa_sq, alpha=0.5, offset=float(offset_max)),
        convexity=2.0,
        r2=sqrt(leverage / samples),
        outside=outside,
    )
    return AnchoredLearner(
        anchor=anchor,
        alpha=0.5,
        loss=loss,
        features=lambda x: domain.clip(x) @ atoms,
        domain=domain,
        constants=constants,
        probes=weakest_directions(moment, atoms),
    )
