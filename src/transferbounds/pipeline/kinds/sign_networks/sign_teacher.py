"""The factory `sign_teacher`: finitely many sign networks on finitely many inputs.

Every true risk is then a finite sum. A root layer of sign units is perturbed once for each family,
and again for each concept, and each concept has a head. The factory's `meta` lists the labels of
every concept. `concept_mass` reads them back, to measure true risks. No learner may use it.
"""

from math import ceil

import numpy as np

from transferbounds.core.job import Job, Task, TaskFile, TaskSampler
from transferbounds.pipeline.kinds.sign_networks.dichotomies import with_intercept
from transferbounds.pipeline.kinds.sign_networks.specs.learners import SignTeacher


def _root(spec: SignTeacher, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The root layer (units, inputs + 1). Each unit splits the points x in half.

    Its directions have length 1, and are orthogonal if there are no more units than inputs.
    """
    directions = rng.normal(size=(spec.units, spec.inputs))
    if spec.units <= spec.inputs:
        directions = np.linalg.qr(directions.T)[0].T
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return np.column_stack([directions, -np.median(x @ directions.T, axis=0)])


def _perturbed(layer: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    """A copy of the layer in which each unit has moved at random by about `spread`."""
    return layer + spread * rng.normal(size=layer.shape) / np.sqrt(layer.shape[1])


def _head(units: int, rng: np.random.Generator) -> np.ndarray:
    """A head of Gaussian weights with the intercept last, redrawn until it is not constant."""
    while True:
        head = rng.normal(size=units + 1)
        if abs(head[-1]) < np.abs(head[:-1]).sum():
            return head


def _concepts(job: Job[SignTeacher], x: np.ndarray, root: np.ndarray) -> np.ndarray:
    """Booleans (families · concepts, points) that are True where a concept's label is +1."""
    spec = job.spec
    positive = []
    for family in range(spec.families):
        rng = job.rng("family", family)
        family_layer = _perturbed(root, spec.family_spread, rng)
        for _ in range(spec.concepts):
            layer = _perturbed(family_layer, spec.spread, rng)
            # A stream that starts afresh gives the same head every time.
            head = _head(spec.units, job.rng("head") if spec.one_head else rng)
            features = np.where(with_intercept(x) @ layer.T >= 0, 1.0, -1.0)
            flipped = rng.random(spec.points) < spec.flips
            positive.append((with_intercept(features) @ head >= 0) != flipped)
    return np.array(positive)


def run(job: Job[SignTeacher]) -> TaskSampler:
    """Tasks that each draw a family, one of its concepts, and points with replacement."""
    spec = job.spec
    x = job.rng("points").normal(size=(spec.points, spec.inputs))
    root = _root(spec, x, job.rng("root"))
    positive = _concepts(job, x, root)
    labels = np.where(positive, 1.0, -1.0)
    # The families that each replicate's tasks may come from. Only the source role has a limit.
    offered = [
        job.rng("offered", replicate).permutation(spec.families)[: spec.source_families]
        for replicate in range(job.replicates)
    ]

    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        family = offered[replicate][int(rng.random() * len(offered[replicate]))]
        concept = family * spec.concepts + int(rng.random() * spec.concepts)
        # Each sample uses two uniform numbers, so that a longer sample extends a shorter one.
        position, coin = rng.random((job.size.support + job.size.queries, 2)).T
        row = (position * spec.points).astype(np.int32)
        return Task(y=labels[concept, row] * np.where(coin < spec.noise, -1, 1), row=row)

    imbalance = np.abs(labels.mean(axis=1)).mean()
    meta = {
        "inputs": spec.inputs,
        # The error of guessing each task's commoner label, which a head on any layer can do.
        "trivial": (1 - (1 - 2 * spec.noise) * imbalance) / 2,
        "concepts": np.packbits(positive, axis=1).tobytes().hex(),
        "noise": spec.noise,
        "one_population": not spec.source_families,
        "families": spec.families,
        "offered": offered if spec.source_families else None,
        "root": root,
    }
    return TaskSampler(draw, meta, pool=x)


def concept_mass(tasks: TaskFile) -> np.ndarray:
    """The true mass (concepts, points) of every concept, from the file that `run` wrote.

    A point's mass is the probability of drawing it with the label +1, minus that with −1.
    """
    assert tasks.pool is not None
    points = len(tasks.pool)
    packed = np.frombuffer(bytes.fromhex(tasks.meta["concepts"]), np.uint8)
    positive = np.unpackbits(packed.reshape(-1, ceil(points / 8)), axis=1, count=points)
    return (2.0 * positive - 1) * (1 - 2 * tasks.meta["noise"]) / points


def offered_mass(tasks: TaskFile, replicate: int) -> np.ndarray:
    """`concept_mass` for only the families that this replicate's source tasks were drawn from."""
    mass = concept_mass(tasks)
    by_family = mass.reshape(tasks.meta["families"], -1, mass.shape[1])
    return by_family[tasks.meta["offered"][replicate]].reshape(-1, mass.shape[1])
