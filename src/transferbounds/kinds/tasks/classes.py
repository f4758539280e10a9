"""Binary tasks from real classes.

A task samples a pool of rows with replacement, so its risk on that pool is exact. Its `latent`
gives each class's label: ±1, or 0 for a class that the task lacks. Source and new tasks have
separate pools, and features are scaled by the source pool alone.
"""

from collections.abc import Callable

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, World
from transferbounds.kinds.tasks.datasets import Dataset, built_in, shrunk, two_pools
from transferbounds.kinds.tasks.specs.binary import ClassFactory, ClassPairs

Labelling = Callable[[np.random.Generator], np.ndarray]
# How the unseen classes are divided among the roles, if no two tasks may share one.
_ROLE_SHARES = {"validation": (0.0, 0.15), "certificate": (0.15, 0.75), "truth": (0.75, 1.0)}


def _pool(data: Dataset, source: np.ndarray, rows: np.ndarray) -> Dataset:
    centre = data.x[source].mean(axis=0)
    # Pixels share one scale; other features may be in any units.
    scale = (data.x[source] - centre).std(axis=None if data.image else 0)
    x = (data.x[rows] - centre) / np.where(scale > 0, scale, 1)
    return Dataset(x.astype(np.float32), data.classes[rows], data.image)


def _halves(classes: np.ndarray, count: int) -> Labelling:
    def labelling(rng: np.random.Generator) -> np.ndarray:
        labels = np.zeros(count)
        alternating = np.resize([1, -1], len(classes)) * rng.choice([1, -1])
        labels[rng.permutation(classes)] = alternating
        return labels

    return labelling


def _pair(classes: np.ndarray, count: int) -> Labelling:
    def labelling(rng: np.random.Generator) -> np.ndarray:
        labels = np.zeros(count)
        labels[rng.choice(classes, 2, replace=False)] = [1, -1]
        return labels

    return labelling


def _meta(job: Job[ClassFactory], pool: Dataset, labelling: Labelling) -> dict[str, object]:
    rng = job.rng("guessing")
    labels = np.array([labelling(rng) for _ in range(256)])
    sizes = np.bincount(pool.classes, minlength=labels.shape[1])
    positive = ((labels > 0) @ sizes) / ((labels != 0) @ sizes)
    trivial = float(np.minimum(positive, 1 - positive).mean())
    return {"inputs": pool.x.shape[1], "image": pool.image, "trivial": trivial}


def _resampled(job: Job[ClassFactory], pool: Dataset, labelling: Labelling) -> World:
    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        labels = labelling(rng)
        members = np.flatnonzero(labels[pool.classes])
        row = members[rng.integers(len(members), size=job.size.support + job.size.queries)]
        return Task(y=labels[pool.classes[row]], row=row, latent=labels)

    meta = _meta(job, pool, labelling) | {"class_labels": True}
    return World(draw, meta, pool.x, pool.classes)


def _disjoint(job: Job[ClassFactory], pool: Dataset, unseen: np.ndarray, count: int) -> World:
    """Tasks that share no class, with their rows drawn without replacement."""
    start, stop = (round(share * len(unseen)) for share in _ROLE_SHARES[job.role])
    classes, wanted = unseen[start:stop], job.size.support + job.size.queries
    if len(classes) < 2:
        raise InputError(
            f"{len(unseen)} unseen classes leave no pair for the {job.role} tasks. "
            "Raise `unseen`, or use population: pool."
        )
    if (fewest := int(np.sort(np.bincount(pool.classes)[classes])[:2].sum())) < wanted:
        raise InputError(
            f"A pair of classes may have only {fewest} rows, and labels + queries is {wanted}. "
            "Lower target.queries or target.labels."
        )

    def draw(replicate: int, task: int) -> Task:
        pair = job.rng("pairing", job.role, replicate).permutation(classes)[2 * task : 2 * task + 2]
        members = np.flatnonzero(np.isin(pool.classes, pair))
        row = job.rng(job.role, replicate, task).permutation(members)[:wanted]
        return Task(y=np.where(pool.classes[row] == pair[0], 1, -1), row=row)

    meta = _meta(job, pool, _pair(unseen, count))
    return World(draw, meta, pool.x, pool.classes, min(job.size.tasks, len(classes) // 2))


def _splits(job: Job[ClassFactory], data: Dataset) -> World:
    count = int(data.classes.max()) + 1
    if count < 2 or np.bincount(data.classes).min() < 2:
        raise InputError("class_splits needs two classes or more, each of two rows or more.")
    source, others = two_pools(data, job.rng("pools"))
    pool = _pool(data, source, source if job.role == "source" else others)
    return _resampled(job, pool, _halves(np.arange(count), count))


def _pairs(job: Job[ClassFactory], spec: ClassPairs, data: Dataset) -> World:
    count = int(data.classes.max()) + 1
    unseen, seen = np.split(job.rng("pools").permutation(count), [round(spec.unseen * count)])
    if min(len(unseen), len(seen)) < 2:
        raise InputError(
            f"unseen: {spec.unseen} of {count} classes leaves {len(seen)} for the source and "
            f"{len(unseen)} for new tasks. Each needs two: change it, or add classes."
        )
    is_source = np.isin(data.classes, seen)
    if job.role == "source":
        labelling = (_pair if spec.source_tasks == "pairs" else _halves)(seen, count)
        return _resampled(job, _pool(data, is_source, is_source), labelling)
    pool = _pool(data, is_source, ~is_source)
    if spec.population == "new_classes":
        return _disjoint(job, pool, unseen, count)
    return _resampled(job, pool, _pair(unseen, count))


def tasks_from(job: Job[ClassFactory], data: Dataset) -> World:
    data = shrunk(data, job.spec.shrink)
    return _pairs(job, job.spec, data) if isinstance(job.spec, ClassPairs) else _splits(job, data)


def run(job: Job[ClassFactory]) -> World:
    return tasks_from(job, built_in(str(job.spec.dataset)))
