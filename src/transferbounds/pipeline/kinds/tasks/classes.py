"""The factories `class_splits` and `class_pairs`: binary tasks made from real classes.

A task gives the label −1 or +1 to some classes, and draws its samples with replacement from a
finite pool of their rows. Its risk on that pool can therefore be computed exactly. Its `latent`
vector holds the label of each class, or 0 for a class that the task lacks.

Source tasks and new tasks have separate pools, and the source's pool alone standardises the
features. Under `population: source` all tasks share one pool, and nothing is fitted to it.
Reference classes belong to no task. If there are any, their rows standardise the features instead.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.pipeline.kinds.tasks.datasets import Dataset, built_in, shrunk, two_pools
from transferbounds.pipeline.kinds.tasks.specs.binary import ClassFactory, ClassPairs

# Draws one task's label for every class: −1, +1, or 0 for a class that the task lacks.
Labelling = Callable[[np.random.Generator], np.ndarray]
# If no two tasks may share a class, each role gets this stretch of the unseen classes.
_ROLE_SHARES = {"validation": (0.0, 0.15), "certificate": (0.15, 0.75), "truth": (0.75, 1.0)}
# The error of guessing is averaged over this many random tasks.
_GUESSED_TASKS = 256


class _Rows(NamedTuple):
    """Boolean masks over the data set: the rows of source tasks, and those of reference classes."""

    source: np.ndarray
    reference: np.ndarray


def run(job: Job[ClassFactory]) -> TaskSampler:
    """Tasks on one of the built-in data sets."""
    return tasks_from(job, built_in(str(job.spec.dataset)))


def tasks_from(job: Job[ClassFactory], data: Dataset) -> TaskSampler:
    """The tasks of the job's role on `data`: pairs of classes or splits, as the spec says."""
    data = shrunk(data, job.spec.shrink)
    if isinstance(job.spec, ClassPairs):
        return _pair_tasks(job, job.spec, data)
    return _split_tasks(job, data)


def _split_tasks(job: Job[ClassFactory], data: Dataset) -> TaskSampler:
    """Every task uses the same classes, and the roles are kept apart by their rows."""
    class_count = int(data.classes.max()) + 1
    if class_count < 2 or np.bincount(data.classes).min() < 2:
        raise InputError("class_splits needs two classes or more, each of two rows or more.")
    _, seen, reference = _divide_classes(job, class_count, unseen_share=0)
    labelling = _random_split(np.sort(seen), class_count)
    is_reference = np.isin(data.classes, reference)
    if job.spec.population == "source":
        return _tasks_on_source_pool(job, data, _Rows(~is_reference, is_reference), labelling)
    is_source, is_new = (
        np.isin(np.arange(len(data.x)), half) & ~is_reference
        for half in two_pools(data, job.rng("pools"))
    )
    rows = _Rows(is_source, is_reference)
    if job.role == "source":
        return _tasks_on_source_pool(job, data, rows, labelling)
    pool = _standardised_pool(job, data, rows, wanted=is_new)
    population = _describe_population(job, pool.classes, "source") + ", none of them the source's"
    return _tasks_with_replacement(job, pool, labelling, {"population": population})


def _pair_tasks(job: Job[ClassFactory], spec: ClassPairs, data: Dataset) -> TaskSampler:
    """New tasks are pairs of classes that the source lacks, unless all share one population."""
    class_count = int(data.classes.max()) + 1
    one_population = spec.population == "source"
    unseen, seen, reference = _divide_classes(job, class_count, spec.unseen)
    if len(seen) < 2 or (len(unseen) < 2 and not one_population):
        raise InputError(
            f"unseen: {spec.unseen} of {class_count} classes leaves {len(seen)} for the source and "
            f"{len(unseen)} for new tasks. Each needs two: change it, or add classes."
        )
    rows = _Rows(np.isin(data.classes, seen), np.isin(data.classes, reference))
    if job.role == "source" or one_population:
        make_labelling = _random_pair if spec.source_tasks == "pairs" else _random_split
        return _tasks_on_source_pool(job, data, rows, make_labelling(seen, class_count))
    pool = _standardised_pool(job, data, rows, wanted=np.isin(data.classes, unseen))
    if spec.population == "new_classes":
        return _disjoint_pair_tasks(job, pool, unseen, class_count)
    meta = {"population": _describe_population(job, pool.classes, "unseen")}
    return _tasks_with_replacement(job, pool, _random_pair(unseen, class_count), meta)


def _divide_classes(
    job: Job[ClassFactory], class_count: int, unseen_share: float
) -> list[np.ndarray]:
    """Divides the classes at random into three: unseen, source and reference classes."""
    order = job.rng("pools").permutation(class_count)
    unseen = round(unseen_share * class_count)
    reference = round(job.spec.reference * class_count)
    if job.spec.reference and not 0 < reference <= class_count - unseen - 2:
        raise InputError(
            f"reference: {job.spec.reference} of {class_count} classes is {reference}, of the "
            f"{class_count - unseen} that are not unseen. It needs one, and must leave two for "
            "the source."
        )
    return np.split(order, [unseen, class_count - reference])


def _standardised_pool(
    job: Job[ClassFactory], data: Dataset, rows: _Rows, wanted: np.ndarray
) -> Dataset:
    """The `wanted` rows, standardised by the reference rows or else by the source's rows.

    Under `population: source` the source's rows are also those of new tasks, so they must not be
    used. Without reference rows the features then stay as they are, as an encoder's always do.
    """
    use_reference = rows.reference.any() or job.spec.population == "source"
    sample = data.x[rows.reference if use_reference else rows.source]
    x = data.x[wanted]
    if len(sample) and job.spec.encoder is None:
        centre = sample.mean(axis=0)
        # Pixels share one scale. Other features may be in any units, so each gets its own.
        scale = (sample - centre).std(axis=None if data.image else 0)
        x = (x - centre) / np.where(scale > 0, scale, 1)
    return Dataset(x.astype(np.float32), data.classes[wanted], data.image)


def _random_split(classes: np.ndarray, class_count: int) -> Labelling:
    """Tasks that label a random half of `classes` +1, and the other half −1."""

    def labelling(rng: np.random.Generator) -> np.ndarray:
        labels = np.zeros(class_count)
        alternating = np.resize([1, -1], len(classes)) * rng.choice([1, -1])
        labels[rng.permutation(classes)] = alternating
        return labels

    return labelling


def _random_pair(classes: np.ndarray, class_count: int) -> Labelling:
    """Tasks that tell apart two of `classes`, picked at random."""

    def labelling(rng: np.random.Generator) -> np.ndarray:
        labels = np.zeros(class_count)
        labels[rng.choice(classes, 2, replace=False)] = [1, -1]
        return labels

    return labelling


def _tasks_on_source_pool(
    job: Job[ClassFactory], data: Dataset, rows: _Rows, labelling: Labelling
) -> TaskSampler:
    """Tasks on the source's rows.

    The source's file also holds the reference rows, for it to fit.
    """
    wanted = rows.source | rows.reference if job.role == "source" else rows.source
    pool = _standardised_pool(job, data, rows, wanted)
    reference_classes = np.unique(data.classes[rows.reference]).tolist()
    meta: dict[str, object] = {"reference_classes": reference_classes}
    if job.spec.population == "source":
        meta["one_population"] = True
        meta["population"] = _describe_population(job, data.classes[rows.source], "source")
    return _tasks_with_replacement(job, pool, labelling, meta)


def _tasks_with_replacement(
    job: Job[ClassFactory], pool: Dataset, labelling: Labelling, extra_meta: Mapping[str, object]
) -> TaskSampler:
    """Tasks that each draw a labelling, and then rows of its classes with replacement."""

    def draw(replicate: int, task: int) -> Task:
        rng = job.rng(job.role, replicate, task)
        labels = labelling(rng)
        members = np.flatnonzero(labels[pool.classes])
        row = members[rng.integers(len(members), size=job.size.support + job.size.queries)]
        return Task(y=labels[pool.classes[row]], row=row, latent=labels)

    meta = _pool_meta(job, pool, labelling) | {"class_labels": True, **extra_meta}
    return TaskSampler(draw, meta, pool.x, pool.classes)


def _disjoint_pair_tasks(
    job: Job[ClassFactory], pool: Dataset, unseen: np.ndarray, class_count: int
) -> TaskSampler:
    """Pairs that share no class, with their rows drawn without replacement.

    There may be fewer tasks than the job asks for, since each uses up two of its role's classes.
    """
    start, stop = (round(share * len(unseen)) for share in _ROLE_SHARES[job.role])
    classes, samples = unseen[start:stop], job.size.support + job.size.queries
    if len(classes) < 2:
        raise InputError(
            f"{len(unseen)} unseen classes leave no pair for the {job.role} tasks. "
            "Raise `unseen`, or use population: pool."
        )
    smallest_pair = int(np.sort(np.bincount(pool.classes)[classes])[:2].sum())
    if smallest_pair < samples:
        raise InputError(
            f"A pair of classes may have only {smallest_pair} rows, and labels + queries is "
            f"{samples}. Lower target.queries or target.labels."
        )

    def draw(replicate: int, task: int) -> Task:
        shuffled = job.rng("pairing", job.role, replicate).permutation(classes)
        pair = shuffled[2 * task : 2 * task + 2]
        members = np.flatnonzero(np.isin(pool.classes, pair))
        row = job.rng(job.role, replicate, task).permutation(members)[:samples]
        return Task(y=np.where(pool.classes[row] == pair[0], 1, -1), row=row)

    meta = _pool_meta(job, pool, _random_pair(unseen, class_count))
    meta["population"] = "pairs of new classes"
    tasks = min(job.size.tasks, len(classes) // 2)
    return TaskSampler(draw, meta, pool.x, pool.classes, tasks)


def _pool_meta(job: Job[ClassFactory], pool: Dataset, labelling: Labelling) -> dict[str, object]:
    """The shape of the inputs, and as `trivial` the mean error of guessing the commoner label."""
    rng = job.rng("guessing")
    labels = np.array([labelling(rng) for _ in range(_GUESSED_TASKS)])
    class_sizes = np.bincount(pool.classes, minlength=labels.shape[1])
    positive_share = ((labels > 0) @ class_sizes) / ((labels != 0) @ class_sizes)
    trivial = float(np.minimum(positive_share, 1 - positive_share).mean())
    return {"inputs": pool.x.shape[1], "image": pool.image, "trivial": trivial}


def _describe_population(job: Job[ClassFactory], row_classes: np.ndarray, whose: str) -> str:
    """Says which tasks a certificate covers, as in "pairs of 4 unseen classes, on 720 rows"."""
    tasks = "pairs" if isinstance(job.spec, ClassPairs) else "splits"
    classes = len(np.unique(row_classes))
    return f"{tasks} of {classes:,} {whose} classes, on {len(row_classes):,} rows"
