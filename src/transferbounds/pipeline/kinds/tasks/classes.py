"""Binary tasks from real classes.

A task samples a pool of rows with replacement, so its risk on that pool is exact. Its `latent`
gives each class's label: ±1, or 0 for a class that the task lacks. Source and new tasks have
separate pools, and features are scaled by the source pool alone. Under `population: source` there
is one pool, and nothing is fitted to it.
"""

from collections.abc import Callable, Mapping

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.pipeline.kinds.tasks.datasets import Dataset, built_in, shrunk, two_pools
from transferbounds.pipeline.kinds.tasks.specs.binary import ClassFactory, ClassPairs

Labelling = Callable[[np.random.Generator], np.ndarray]
# How the unseen classes are divided among the roles, if no two tasks may share one.
_ROLE_SHARES = {"validation": (0.0, 0.15), "certificate": (0.15, 0.75), "truth": (0.75, 1.0)}


def _pool(
    job: Job[ClassFactory], data: Dataset, source: np.ndarray, fixed: np.ndarray, rows: np.ndarray
) -> Dataset:
    """These rows, standardised by the reference's `fixed` ones, or else by the source's."""
    fitted = data.x[fixed if fixed.any() or job.spec.population == "source" else source]
    x = data.x[rows]
    if len(fitted) and job.spec.encoder is None:
        centre = fitted.mean(axis=0)
        # Pixels share one scale; other features may be in any units.
        scale = (fitted - centre).std(axis=None if data.image else 0)
        x = (x - centre) / np.where(scale > 0, scale, 1)
    return Dataset(x.astype(np.float32), data.classes[rows], data.image)


def _words(job: Job[ClassFactory], classes: np.ndarray, which: str) -> str:
    """The population of tasks on rows of these classes."""
    tasks = "pairs" if isinstance(job.spec, ClassPairs) else "splits"
    return f"{tasks} of {len(np.unique(classes)):,} {which} classes, on {len(classes):,} rows"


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


def _resampled(
    job: Job[ClassFactory], pool: Dataset, labelling: Labelling, facts: Mapping[str, object]
) -> TaskSampler:
    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        labels = labelling(rng)
        members = np.flatnonzero(labels[pool.classes])
        row = members[rng.integers(len(members), size=job.size.support + job.size.queries)]
        return Task(y=labels[pool.classes[row]], row=row, latent=labels)

    meta = _meta(job, pool, labelling) | {"class_labels": True, **facts}
    return TaskSampler(draw, meta, pool.x, pool.classes)


def _disjoint(job: Job[ClassFactory], pool: Dataset, unseen: np.ndarray, count: int) -> TaskSampler:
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

    meta = _meta(job, pool, _pair(unseen, count)) | {"population": "pairs of new classes"}
    return TaskSampler(draw, meta, pool.x, pool.classes, min(job.size.tasks, len(classes) // 2))


def _dealt(job: Job[ClassFactory], count: int, unseen: float) -> list[np.ndarray]:
    """The unseen classes, the source's, and those of the reference."""
    order = job.rng("pools").permutation(count)
    cut = round(unseen * count)
    reference = round(job.spec.reference * count)
    if job.spec.reference and not 0 < reference <= count - cut - 2:
        raise InputError(
            f"reference: {job.spec.reference} of {count} classes is {reference}, of the "
            f"{count - cut} that are not unseen. It needs one, and must leave two for the source."
        )
    return np.split(order, [cut, count - reference])


def _source(
    job: Job[ClassFactory], data: Dataset, rows: np.ndarray, fixed: np.ndarray, labelling: Labelling
) -> TaskSampler:
    """Tasks from the source's `rows`. Its file also holds the reference, whose rows are `fixed`."""
    pool = _pool(job, data, rows, fixed, rows | fixed if job.role == "source" else rows)
    meta: dict[str, object] = {"reference_classes": np.unique(data.classes[fixed]).tolist()}
    if job.spec.population == "source":
        meta |= {"one_population": True, "population": _words(job, data.classes[rows], "source")}
    return _resampled(job, pool, labelling, meta)


def _splits(job: Job[ClassFactory], data: Dataset) -> TaskSampler:
    count = int(data.classes.max()) + 1
    if count < 2 or np.bincount(data.classes).min() < 2:
        raise InputError("class_splits needs two classes or more, each of two rows or more.")
    _, seen, reference = _dealt(job, count, 0)
    fixed, labelling = np.isin(data.classes, reference), _halves(np.sort(seen), count)
    if job.spec.population == "source":
        return _source(job, data, ~fixed, fixed, labelling)
    source, others = (
        np.isin(np.arange(len(fixed)), half) & ~fixed for half in two_pools(data, job.rng("pools"))
    )
    if job.role == "source":
        return _source(job, data, source, fixed, labelling)
    meta = {
        "population": _words(job, data.classes[others], "source") + ", none of them the source's"
    }
    return _resampled(job, _pool(job, data, source, fixed, others), labelling, meta)


def _pairs(job: Job[ClassFactory], spec: ClassPairs, data: Dataset) -> TaskSampler:
    count, alike = int(data.classes.max()) + 1, spec.population == "source"
    unseen, seen, reference = _dealt(job, count, spec.unseen)
    if len(seen) < 2 or (len(unseen) < 2 and not alike):
        raise InputError(
            f"unseen: {spec.unseen} of {count} classes leaves {len(seen)} for the source and "
            f"{len(unseen)} for new tasks. Each needs two: change it, or add classes."
        )
    source, fixed, new = (np.isin(data.classes, each) for each in (seen, reference, unseen))
    if job.role == "source" or alike:
        labelling = (_pair if spec.source_tasks == "pairs" else _halves)(seen, count)
        return _source(job, data, source, fixed, labelling)
    pool = _pool(job, data, source, fixed, new)
    if spec.population == "new_classes":
        return _disjoint(job, pool, unseen, count)
    meta = {"population": _words(job, pool.classes, "unseen")}
    return _resampled(job, pool, _pair(unseen, count), meta)


def tasks_from(job: Job[ClassFactory], data: Dataset) -> TaskSampler:
    data = shrunk(data, job.spec.shrink)
    return _pairs(job, job.spec, data) if isinstance(job.spec, ClassPairs) else _splits(job, data)


def run(job: Job[ClassFactory]) -> TaskSampler:
    return tasks_from(job, built_in(str(job.spec.dataset)))
