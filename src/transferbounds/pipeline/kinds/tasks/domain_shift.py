"""One target task in each replicate, and a source that matches it more or less."""

from functools import lru_cache
from itertools import chain, cycle, islice

import numpy as np

from transferbounds.core.job import Job, Task, TaskSampler
from transferbounds.pipeline.kinds.tasks.datasets import built_in, two_pools
from transferbounds.pipeline.kinds.tasks.specs.domain_shift import (
    DomainShift,
    FixedPoints,
    ScrambledDigits,
    SparseFeatures,
)


def _rule_stream(job: Job[DomainShift], replicate: int, task: int) -> np.random.Generator:
    own = job.role == "source" and job.spec.source_labels == "unrelated"
    return job.rng("rule", replicate, *([task] if own else []))


def _shown(job: Job[DomainShift], y: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """The labels as this role has them."""
    match job.spec.source_labels if job.role == "source" else "same":
        case "none":
            return None
        case "flipped":
            return -y
        case "shuffled":
            return rng.permutation(y)
    return y


def sparse_features(job: Job[SparseFeatures]) -> TaskSampler:
    spec, rows = job.spec, job.size.support + job.size.queries
    frame = np.linalg.qr(job.rng("atoms").standard_normal((spec.inputs, 2 * spec.atoms))).Q
    match = spec.match if job.role == "source" else 1.0
    atoms = np.sqrt(match) * frame[:, : spec.atoms] + np.sqrt(1 - match) * frame[:, spec.atoms :]

    def draw(replicate: int, task: int) -> Task:
        # A stream for each use, so that a longer sample starts with the shorter one.
        use, size, noise, order = job.rng(job.role, replicate, task).spawn(4)
        used = use.random((rows, spec.atoms)).argsort(1) < spec.active
        codes = used * size.standard_normal(used.shape) / np.sqrt(2 * spec.active)
        x = codes @ atoms.T + spec.noise * noise.standard_normal((rows, spec.inputs))
        rule = _rule_stream(job, replicate, task).standard_normal(spec.atoms)
        y = np.where(codes @ rule > 0, 1.0, -1.0)
        return Task(x=x.astype(np.float32), y=_shown(job, y, order))

    return TaskSampler(draw, {"inputs": spec.inputs, "trivial": 0.5})


def _digit_pool(job: Job[ScrambledDigits]) -> tuple[np.ndarray, np.ndarray]:
    data, spec = built_in("digits"), job.spec
    source, others = two_pools(data, job.rng("pools"))
    x = data.x.astype(np.float64) - data.x[source].mean(0)
    axes = np.eye(64)
    if spec.components:
        axes = np.linalg.eigh(x[source].T @ x[source]).eigenvectors[:, ::-1][:, : spec.components]
        # LAPACK may return either sign.
        axes = axes * np.sign(axes[np.abs(axes).argmax(0), np.arange(spec.components)])
    scale = np.sqrt(((x[source] @ axes) ** 2).sum(1).mean())
    if job.role == "source":
        moved = job.rng("pixels").permutation(64)[: round((1 - spec.match) * 64)]
        x[:, moved] = x[:, np.roll(moved, 1)]
    rows = source if job.role == "source" else others
    return x[rows] @ axes / scale, data.classes[rows]


def scrambled_digits(job: Job[ScrambledDigits]) -> TaskSampler:
    pool, classes = _digit_pool(job)
    halves = np.repeat([1.0, -1.0], job.spec.classes // 2)

    @lru_cache(1)
    def chosen(replicate: int) -> np.ndarray:
        return job.rng("classes", replicate).permutation(10)[: job.spec.classes]

    def draw(replicate: int, task: int) -> Task:
        rule = np.zeros(10)
        rule[chosen(replicate)] = _rule_stream(job, replicate, task).permutation(halves)
        members, rng = np.flatnonzero(rule[classes]), job.rng(job.role, replicate, task)
        row = members[rng.integers(len(members), size=job.size.support + job.size.queries)]
        return Task(row=row, y=_shown(job, rule[classes[row]], rng), latent=rule)

    # The rarer label's share is least when the smallest classes face the largest.
    sizes, half = np.sort(np.bincount(classes)), len(halves) // 2
    trivial = sizes[:half].sum() / (sizes[:half].sum() + sizes[-half:].sum())
    return TaskSampler(draw, {"inputs": pool.shape[1], "trivial": float(trivial)}, pool, classes)


def fixed_points(job: Job[FixedPoints]) -> TaskSampler:
    spec = job.spec
    listed = cycle(spec.source) if job.role == "source" else chain(spec.once, cycle(spec.target))
    points = list(islice(listed, job.size.support + job.size.queries))
    task = Task(x=np.array([point.x for point in points]), y=np.array([p.y for p in points]))
    domain = [list(point.x) for point in (*spec.once, *spec.target)]
    return TaskSampler(lambda *_: task, {"inputs": spec.width(), "trivial": 0.5, "domain": domain})
