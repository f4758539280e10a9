"""Self-taught learning."""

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
    unlabelled = problem.sample[:500] / problem.length
    bases, _ = learn_bases(unlabelled, atoms, CODE_RADIUS, problem.rng, rounds=5)
    model = replace(
        RidgeModel.blank(inputs + atoms, problem.tasks.classes),
        loading=np.eye(1 + inputs + atoms, atoms, -1 - inputs, np.float32),
        bases=(bases * problem.length).astype(np.float32),
    )
    return problem.tuned(lambda tasks: model, problem.scales(1, 0, 1))
