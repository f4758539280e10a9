"""Learning to learn with a dictionary: problems (15) and (16) of Liu, Yang and Tao.

A task predicts ⟨Dγ, x⟩ under the square loss. As in Maurer, Pontil and Romera-Paredes (2013),
the atoms of D have norm at most 1 and a code γ has ℓ1 norm at most `radius`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
from scipy.optimize import brentq

from transferbounds.numerics.anchored import AnchoredLearner, Constants, Domain, prediction_limit
from transferbounds.numerics.convex import Fit, Loss, Objective
from transferbounds.numerics.l1_ball import least_squares_on_l1_ball


@dataclass(frozen=True)
class Moments:
    """Each task's means of xxᵀ (tasks, inputs, inputs), of yx (tasks, inputs) and of y² (tasks)."""

    gram: np.ndarray
    linear: np.ndarray
    constant: np.ndarray

    @classmethod
    def of(cls, tasks: Iterable[tuple[np.ndarray, np.ndarray]]) -> "Moments":
        """From each task's x (samples, inputs) and y (samples); sizes may differ."""
        exact = ((np.asarray(x, np.float64), np.asarray(y, np.float64)) for x, y in tasks)
        parts = [(x.T @ x / len(y), y @ x / len(y), y @ y / len(y)) for x, y in exact]
        return cls(*map(np.array, zip(*parts, strict=True)))

    def risks(self, weights: np.ndarray) -> np.ndarray:
        """Each task's mean square loss under its row of weights (tasks, inputs)."""
        fitted = (self.gram @ weights[..., None])[..., 0]
        return self.constant + ((fitted - 2 * self.linear) * weights).sum(-1)


@dataclass(frozen=True)
class Dictionary:
    atoms: np.ndarray
    """(inputs, atoms)"""
    codes: np.ndarray
    """(tasks, atoms)"""
    curve: np.ndarray
    """The mean risk after each round."""
    residual: float
    """The duality gap of the final codes, given the final atoms."""


def fit_codes(tasks: Moments, atoms: np.ndarray, radius: float) -> Fit:
    """Each task's exact best code (tasks, atoms); its weights are `codes @ atoms.T`."""
    return least_squares_on_l1_ball(atoms.T @ tasks.gram @ atoms, tasks.linear @ atoms, radius)


def learn_dictionary(
    tasks: Moments, size: int, radius: float, rng: np.random.Generator, rounds: int = 20
) -> Dictionary:
    """Problem (15), or (16) for two tasks, by alternating exact steps in the codes and each atom.

    The problem is not convex: the risk never rises, but the minimum may be local.
    """
    inputs = tasks.linear.shape[1]
    # The directions in which the tasks' labels correlate most with their inputs.
    atoms = np.linalg.eigh(tasks.linear.T @ tasks.linear).eigenvectors[:, ::-1][:, :size]
    extra = rng.standard_normal((inputs, size - atoms.shape[1]))
    atoms = np.hstack([atoms, extra / np.linalg.norm(extra, axis=0)])
    fit = fit_codes(tasks, atoms, radius)
    curve = [tasks.risks(fit.weights @ atoms.T).mean()]
    for _ in range(rounds):
        for atom, use in enumerate(fit.weights.T):
            if not use.any():
                continue
            others = fit.weights @ atoms.T - np.outer(use, atoms[:, atom])
            pull = use @ (tasks.linear - (tasks.gram @ others[..., None])[..., 0])
            atoms[:, atom] = _on_unit_ball(np.tensordot(use**2, tasks.gram, 1), pull)
        fit = fit_codes(tasks, atoms, radius)
        curve.append(tasks.risks(fit.weights @ atoms.T).mean())
        if curve[-2] - curve[-1] < 1e-12:
            break
    return Dictionary(atoms, fit.weights, np.array(curve), fit.residual)


def _on_unit_ball(gram: np.ndarray, linear: np.ndarray) -> np.ndarray:
    """Minimise dᵀ·gram·d − 2·linearᵀd over ‖d‖ ≤ 1."""
    values, vectors = np.linalg.eigh(gram)
    values, along = np.maximum(values, 0) + 1e-12 * values[-1] + 1e-100, linear @ vectors

    def excess(shift: float) -> float:
        return float(np.linalg.norm(along / (values + shift))) - 1

    top = 2 * float(np.linalg.norm(along))
    shift = brentq(excess, 0, top, xtol=1e-14 * top) if excess(0) > 0 else 0.0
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
    """The sub-problem of (16) for which Theorem 4 holds: refit only the shared code γ0.

    The atoms and the offsets (2, atoms), the source's Δγ and then the target's, are frozen, and
    must not have seen the target sample. It minimises the mean of both risks plus ridge·‖γ0‖².
    The fitted weights are the target's whole code, γ0 + Δγ.
    """
    source_offset, target_offset = offsets
    source = np.asarray(source_x, np.float64) @ atoms
    identity, moment = np.eye(atoms.shape[1]), source.T @ source / len(source)
    anchor = Objective.penalty(ridge * identity, ridge * target_offset).plus(
        "square", source, source_y - source @ (source_offset - target_offset), 0.5
    )
    kappa_sq, loose = domain.split(moment + 2 * ridge * identity, atoms)
    kappa_sq = inf if loose > 0 else kappa_sq
    frozen = atoms @ target_offset
    offset = max(sqrt(domain.largest(np.outer(frozen, frozen))), *np.abs(source @ source_offset))
    span, outside = domain.split(moment, atoms)
    largest = prediction_limit(loss, kappa_sq, 0.5, float(offset))
    constants = Constants(kappa_sq, largest, 2.0, r2=sqrt(span / len(source)), outside=outside)
    probes = (atoms @ np.linalg.eigh(moment).eigenvectors).T[:8]
    return AnchoredLearner(
        anchor, 0.5, loss, lambda x: domain.clip(x) @ atoms, domain, constants, probes
    )
