"""Deals handwritten characters into tasks, without giving any image to two of them."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.pipeline.kinds.deep import images
from transferbounds.pipeline.kinds.deep.images import Images
from transferbounds.pipeline.kinds.deep.specs.factories import (
    AlteredDigits,
    DisjointEpisodes,
    ImageTasks,
    PermutedLabels,
    ShuffledPixels,
    Writers,
)

_TEST_SHARE = 0.2
_DIGITS = 10


def _images_by_replicate(job: Job[ImageTasks]) -> Callable[[int], Images]:
    """The images that the job's role may use."""
    spec, is_test = job.spec, job.role == "truth"
    if job.role not in ("source", "truth"):
        raise InputError(
            f"The factory {spec.kind} keeps its test images for truth tasks. Set "
            f"target.tasks.{job.role} to 0."
        )
    if spec.dataset == "mnist_full":
        part = images.mnist(spec.files, is_test)
        return lambda replicate: part
    is_omniglot = spec.dataset == "omniglot"
    whole = images.omniglot(spec.files) if is_omniglot else images.shipped(spec.dataset)
    # Omniglot sets whole characters apart, and the others single images.
    unit = np.unique(whole.y, return_inverse=True)[1] if is_omniglot else np.arange(len(whole.y))

    @lru_cache(maxsize=1)
    def part_of(replicate: int) -> Images:
        places = job.rng("test images", replicate).permutation(unit.max() + 1)
        is_apart = places[unit] < round(_TEST_SHARE * len(places))
        return whole.subset(is_apart == is_test)

    return part_of


def _meta(example: Images, classes: int) -> dict[str, object]:
    return {
        "inputs": example.x[0].size,
        "image": example.x.shape[1:],
        "brightest": images.BRIGHTEST,
        "trivial": 1 - 1 / classes,
        "one_population": True,
    }


def _task(chosen: Images, rows: np.ndarray) -> Task:
    return Task(x=chosen.x[rows].reshape(len(rows), -1), y=chosen.y[rows])


def _altered_digits(
    job: Job[AlteredDigits], alter: Callable[[Task, np.random.Generator], Task]
) -> TaskSampler:
    images_of, size = _images_by_replicate(job), job.size
    available, rows = len(images_of(0).y), size.support + size.queries
    if job.role == "truth":
        # The tasks share out the test images, if there are too few for all their queries.
        rows = max(min(rows, available // size.tasks), size.support + 1)
    if size.tasks * rows > available:
        raise InputError(
            f"{size.tasks:,} {job.role} tasks of {rows:,} rows need {size.tasks * rows:,} images, "
            f"but {job.spec.dataset} has {available:,} for them. Use fewer tasks or rows."
        )
    # A truth task that is the same as a source task alters its images in the same way.
    alters_as = "source" if job.spec.truth == "same_tasks" else job.role

    @lru_cache(maxsize=1)
    def order_of(replicate: int) -> np.ndarray:
        return job.rng(job.role, replicate, "order").permutation(available)

    def draw(replicate: int, task: int) -> Task:
        own = _task(images_of(replicate), order_of(replicate)[task * rows : (task + 1) * rows])
        return alter(own, job.rng(alters_as, replicate, task))

    return TaskSampler(draw, _meta(images_of(0), _DIGITS))


def permuted_labels(job: Job[PermutedLabels]) -> TaskSampler:
    def rename(task: Task, rng: np.random.Generator) -> Task:
        return Task(x=task.x, y=rng.permutation(_DIGITS)[task.y])

    return _altered_digits(job, rename)


def shuffled_pixels(job: Job[ShuffledPixels]) -> TaskSampler:
    def shuffle(task: Task, rng: np.random.Generator) -> Task:
        assert task.x is not None
        order = np.arange(task.x.shape[1])
        for _ in range(job.spec.swaps):
            pair = rng.choice(len(order), 2, replace=False)
            order[pair] = order[pair[::-1]]
        return Task(x=task.x[:, order], y=task.y)

    return _altered_digits(job, shuffle)


def writers(job: Job[Writers]) -> TaskSampler:
    digits, size = _images_by_replicate(job)(0), job.size
    assert digits.writer is not None
    names, counts = np.unique(digits.writer, return_counts=True)
    if job.role == "truth":
        names = names[counts > size.support]

    def draw(replicate: int, task: int) -> Task:
        name = job.rng(job.role, replicate, "order").permutation(names)[task]
        rows = job.rng(job.role, replicate, task).permutation(np.flatnonzero(digits.writer == name))
        firsts = np.unique(digits.y[rows], return_index=True)[1]
        rows = np.r_[rows[firsts], np.delete(rows, firsts)]
        return _task(digits, rows[: size.support + size.queries])

    return TaskSampler(draw, _meta(digits, _DIGITS), tasks=min(size.tasks, len(names)))


def disjoint_episodes(job: Job[DisjointEpisodes]) -> TaskSampler:
    spec, images_of = job.spec, _images_by_replicate(job)
    rows = job.size.support + job.size.queries

    def run_out(what: str, task: int) -> InputError:
        tasks = "factory.tasks" if job.role == "source" else "target.tasks.truth"
        samples = "factory.samples" if job.role == "source" else "target.queries"
        return InputError(
            f"{spec.dataset} runs out of {what} after {task:,} {job.role} tasks of {rows:,} rows, "
            f"since none is used twice. Lower {tasks} or {samples}."
        )

    @lru_cache(maxsize=1)
    def episodes_of(replicate: int) -> list[list[int]]:
        y, rng = images_of(replicate).y, job.rng(job.role, replicate)
        unused = [list(rng.permutation(np.flatnonzero(y == each))) for each in np.unique(y)]
        characters, episodes = rng.permutation(len(unused)), []
        for task in range(job.size.tasks):
            # The classes are chosen without a look at what is left, which would skew the tasks.
            if spec.dataset == "omniglot":
                classes = characters[task * spec.ways : (task + 1) * spec.ways]
            else:
                classes = rng.choice(len(unused), spec.ways, replace=False)
            if len(classes) < spec.ways:
                raise run_out("characters", task)
            try:
                episodes.append([unused[each].pop() for each in np.resize(classes, rows)])
            except IndexError:
                raise run_out("images of a class", task) from None
        return episodes

    def draw(replicate: int, task: int) -> Task:
        return _task(images_of(replicate), np.array(episodes_of(replicate)[task]))

    return TaskSampler(draw, _meta(images_of(0), spec.ways))
