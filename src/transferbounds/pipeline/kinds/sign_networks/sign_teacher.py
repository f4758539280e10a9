"""A finite environment of sign networks on a finite set of inputs, so that risks are exact.

A root layer of sign units is perturbed once for each family and again for each concept, and each
concept has a head. The metadata lists every concept's labels, for `target.environment`.
"""

import numpy as np

from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.pipeline.kinds.sign_networks.dichotomies import with_intercept
from transferbounds.pipeline.kinds.sign_networks.specs.learners import SignTeacher


def _root(spec: SignTeacher, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(units, inputs + 1): unit directions, orthogonal while they can be, each halving x."""
    directions = rng.normal(size=(spec.units, spec.inputs))
    if spec.units <= spec.inputs:
        directions = np.linalg.qr(directions.T)[0].T
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return np.column_stack([directions, -np.median(x @ directions.T, axis=0)])


def _perturbed(layer: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    return layer + spread * rng.normal(size=layer.shape) / np.sqrt(layer.shape[1])


def _head(units: int, rng: np.random.Generator) -> np.ndarray:
    """Gaussian weights and an intercept, redrawn until the head is not constant."""
    while True:
        head = rng.normal(size=units + 1)
        if abs(head[-1]) < np.abs(head[:-1]).sum():
            return head


def run(job: Job[SignTeacher]) -> TaskSampler:
    spec = job.spec
    x = job.rng("points").normal(size=(spec.points, spec.inputs))
    root = _root(spec, x, job.rng("root"))
    positive: np.ndarray = np.empty((spec.families, spec.concepts, spec.points), dtype=bool)
    for family in range(spec.families):
        rng = job.rng("family", family)
        parent = _perturbed(root, spec.family_spread, rng)
        for concept in range(spec.concepts):
            layer = _perturbed(parent, spec.spread, rng)
            head = _head(spec.units, job.rng("head") if spec.one_head else rng)
            features = np.where(with_intercept(x) @ layer.T >= 0, 1.0, -1.0)
            flipped = rng.random(spec.points) < spec.flips
            positive[family, concept] = (with_intercept(features) @ head >= 0) != flipped
    positive = positive.reshape(-1, spec.points)
    labels = np.where(positive, 1.0, -1.0)
    offered = [
        job.rng("offered", replicate).permutation(spec.families)[: spec.source_families]
        for replicate in range(job.replicates)
    ]

    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        family = offered[replicate][int(rng.random() * len(offered[replicate]))]
        concept = family * spec.concepts + int(rng.random() * spec.concepts)
        where, coin = rng.random((job.size.support + job.size.queries, 2)).T
        row = (where * spec.points).astype(np.int32)
        return Task(y=labels[concept, row] * np.where(coin < spec.noise, -1, 1), row=row)

    majority = np.abs(labels.mean(axis=1)).mean()
    meta = {
        "inputs": spec.inputs,
        # The error of each task's better constant, which any bias has among its heads.
        "trivial": (1 - (1 - 2 * spec.noise) * majority) / 2,
        "concepts": np.packbits(positive, axis=1).tobytes().hex(),
        "noise": spec.noise,
        "one_population": not spec.source_families,
        "families": spec.families,
        "offered": offered if spec.source_families else None,
        "root": root,
    }
    return TaskSampler(draw, meta, pool=x)
