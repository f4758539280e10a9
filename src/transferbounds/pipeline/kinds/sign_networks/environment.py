"""The whole environment of a `sign_teacher` factory, as label masses. No learner may read it."""

import numpy as np

from transferbounds.core.job import TaskFile


def concept_mass(tasks: TaskFile) -> np.ndarray:
    """(concepts, points): the chance of each point with label +1, less that with −1."""
    assert tasks.pool is not None
    points = len(tasks.pool)
    packed = np.frombuffer(bytes.fromhex(tasks.meta["concepts"]), np.uint8)
    positive = np.unpackbits(packed.reshape(-1, (points + 7) // 8), axis=1, count=points)
    return (2.0 * positive - 1) * (1 - 2 * tasks.meta["noise"]) / points


def offered_mass(tasks: TaskFile, replicate: int) -> np.ndarray:
    """`concept_mass` of the families that this replicate's source tasks were drawn from."""
    mass = concept_mass(tasks)
    by_family = mass.reshape(tasks.meta["families"], -1, mass.shape[1])
    return by_family[tasks.meta["offered"][replicate]].reshape(-1, mass.shape[1])
