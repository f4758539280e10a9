"""Self-taught learning: features that are learned without labels, and a head for each task."""

from dataclasses import replace

import numpy as np

from transferbounds.learners.problem import TuningProblem
from transferbounds.learners.protocols import Learner
from transferbounds.learners.ridge.model import CODE_RADIUS, RidgeModel
from transferbounds.numerics.sparse_coding import learn_bases

ATOMS = 16


def self_taught(problem: TuningProblem) -> Learner:
    """Problem (3) of Liu, Yang and Tao: ridge on sparse codes, learned without source labels."""
    inputs = problem.sample.shape[1]
    atoms = min(ATOMS, 2 * inputs)
    unlabelled = _blurred(problem.sample[:500] / problem.row_length, problem.rng)
    bases, _ = learn_bases(unlabelled, atoms, CODE_RADIUS, problem.rng, rounds=5)
    model = replace(
        RidgeModel.blank(inputs + atoms, problem.tasks.classes),
        loading=np.eye(1 + inputs + atoms, atoms, -1 - inputs, np.float32),
        bases=(bases * problem.row_length).astype(np.float32),
    )
    return problem.tuned(lambda tasks: model, problem.scales(1, 0, 1))


def _blurred(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row mixed with two others. An atom starts as one of these, and may stay close to it."""
    first, second = rng.uniform(0.3, 0.7, (2, len(rows), 1))
    mixed = rows + first * rng.permutation(rows) + second * rng.permutation(rows)
    return np.asarray(mixed / np.sqrt(1 + first**2 + second**2))
