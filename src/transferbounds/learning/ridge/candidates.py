"""The candidate learners. Each sees source tasks only, and tunes itself on a part of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np

from transferbounds.learning import likelihood
from transferbounds.learning.ridge.model import CODE_RADIUS, RidgeModel
from transferbounds.learning.ridge.pooling import PooledRows, tune_pooled
from transferbounds.learning.ridge.training import train
from transferbounds.learning.ridge.tuning import Trials, hold_out
from transferbounds.learning.tasks import Tasks
from transferbounds.numerics.sparse_coding import learn_bases

RANK = 16
UNITS = 64
HESSIAN_AXES = 512
ROUNDS = 16
PATIENCE = 2
DECAYS = (3.0, 40.0)


Recipe = Callable[[Tasks], RidgeModel]
"""A tuned learner, ready to be fitted to any tasks."""


@dataclass
class Problem:
    """Source tasks, and their split into those that fit a model and those that tune it."""

    tasks: Tasks
    labels: int
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self.fitting, self.checking = hold_out(self.tasks)
        self.trials = Trials(self.checking, self.labels, self.rng)
        self.blank = RidgeModel.blank(self.tasks.pool.shape[1], self.tasks.outputs)
        self.sample = self.tasks.pool[self.rng.choice(self.tasks.rows, 2000)]
        self.length = float(np.sqrt((self.sample**2).sum(1).mean())) or 1.0

    @cached_property
    def pooled(self) -> tuple[float, np.ndarray]:
        return tune_pooled(self.fitting, self.checking)

    def scales(self, learned: float, inputs: float, intercept: float) -> np.ndarray:
        return np.array([learned, inputs / self.length, intercept], np.float32)

    def tuned(self, recipe: Recipe, scales: np.ndarray) -> Recipe:
        """The recipe with the best scales that a search from these finds."""
        best = self.trials.tune(replace(recipe(self.fitting), scales=scales)).scales
        return lambda tasks: replace(recipe(tasks), scales=best)


def guess(problem: Problem, median: bool = False) -> Recipe:
    """The source's class shares, or its mean or median value, whatever the row and the task."""

    def recipe(tasks: Tasks) -> RidgeModel:
        mean = problem.blank.mean.copy()
        if tasks.classes == 0:
            mean[0] = np.median(tasks.y) if median else tasks.y.mean()
        else:
            counts = likelihood.targets(tasks.y, tasks.classes)[0].sum(0) + 0.5
            mean[0] = np.log(counts / (len(tasks.y) + 1 - counts if tasks.classes == 2 else 1))
        return replace(problem.blank, mean=mean)

    return recipe


def target_only(problem: Problem) -> Recipe:
    """Ridge on the task's own labels; the source sets only its strength and the units."""
    trials = Trials(problem.tasks, problem.labels, problem.rng)
    model = trials.tune(replace(problem.blank, scales=problem.scales(0, 1, 1)))
    return lambda tasks: model


def pooled(problem: Problem) -> Recipe:
    return lambda tasks: replace(problem.blank, mean=PooledRows.of(tasks).fit(*problem.pooled))


def pooled_intercept(problem: Problem) -> Recipe:
    return problem.tuned(pooled(problem), problem.scales(0, 0, 0.5))


def weighted_source(problem: Problem) -> Recipe:
    """Problem (8) of Liu, Yang and Tao: a weighted sum of the target's and the source's risk.

    The source's risk enters through its minimiser and its Hessian, which is exact for the square
    loss and second-order for classes. The tuned scale stands for the weight α.
    """

    def recipe(tasks: Tasks) -> RidgeModel:
        rows = PooledRows.of(tasks)
        mean = rows.fit(*problem.pooled)
        values, axes = np.linalg.eigh(rows.hessian(mean))
        # The ridge term, without which the source leaves some directions free.
        values = np.maximum(values, 0) + 1e-2 * values.mean() + 1e-9
        loading = (axes / np.sqrt(values * len(values)))[:, -HESSIAN_AXES:]
        return replace(problem.blank, mean=mean, loading=loading.astype(np.float32))

    return problem.tuned(recipe, problem.scales(0.5, 0, 0))


def self_taught(problem: Problem) -> Recipe:
    """Problem (3) of Liu, Yang and Tao: ridge on sparse codes, learned without source labels."""
    inputs = problem.sample.shape[1]
    atoms = min(RANK, 2 * inputs)
    unlabelled = problem.sample[:500] / problem.length
    bases, _ = learn_bases(unlabelled, atoms, CODE_RADIUS, problem.rng, rounds=5)
    model = replace(
        RidgeModel.blank(inputs + atoms, problem.tasks.outputs),
        loading=np.eye(1 + inputs + atoms, atoms, -1 - inputs, np.float32),
        bases=(bases * problem.length).astype(np.float32),
    )
    return problem.tuned(lambda tasks: model, problem.scales(1, 0, 1))


def learned(problem: Problem, *, units: int, marginal: bool) -> Recipe:
    """Shared features for the heads, with their ridge, training time and scales tuned.

    If `marginal`, they and a shared mean maximise the evidence, which makes them a Gaussian prior
    over heads. Otherwise they minimise the training loss of each task's best head.
    """
    start = _starting_point(problem, units, marginal)
    attempts = []
    for decay in DECAYS:
        decays = {"loading": decay}
        decays |= {"mean": 1.0} if marginal else {}
        decays |= {"hidden": decay / 10} if units else {}
        run = partial(train, start, rng=problem.rng, decays=decays, marginal=marginal)
        model, rounds = _stop_early(run(problem.fitting), problem.trials)
        if marginal:
            model = replace(model, scales=problem.scales(1, 0.2, 0.2))
        model = problem.trials.tune(model)
        attempts.append((problem.trials.loss(model), model.scales, rounds, run))
    _, scales, rounds, run = min(attempts, key=lambda attempt: attempt[0])
    return lambda tasks: replace(next(islice(run(tasks), rounds - 1, None)), scales=scales)


def _starting_point(problem: Problem, units: int, pooled_mean: bool) -> RidgeModel:
    rng, inputs = problem.rng, problem.sample.shape[1]
    width = 1 + inputs + units
    rank = min(RANK, width)
    mean = np.zeros((width, problem.tasks.outputs), np.float32)
    if pooled_mean:
        mean[: 1 + inputs] = problem.pooled[1]
    loading = rng.normal(0, 0.3 / np.sqrt(rank) / problem.length, (width, rank))
    loading[1 + inputs :] *= problem.length / np.sqrt(max(units, 1))
    loading[0, 0] = 0.5
    hidden = rng.normal(0, 1 / np.hypot(problem.length, 1), (1 + inputs, units))
    return replace(
        problem.blank,
        mean=mean,
        loading=loading.astype(np.float32),
        hidden=hidden.astype(np.float32),
        scales=problem.scales(1, 0, 0),
    )


def _stop_early(models: Iterator[RidgeModel], trials: Trials) -> tuple[RidgeModel, int]:
    """The model of the best round, and that round's number."""
    best, rounds = next(models), 1
    least = trials.loss(best)
    for done, model in enumerate(islice(models, ROUNDS - 1), 2):
        loss = trials.loss(model)
        if loss < least * (1 - 5e-4):
            best, least, rounds = model, loss, done
        elif done - rounds >= PATIENCE:
            break
    return best, rounds


CANDIDATES: dict[str, Callable[[Problem], Recipe]] = {
    "guess": guess,
    "guess_median": partial(guess, median=True),
    "target_only": target_only,
    "pooled": pooled,
    "pooled_intercept": pooled_intercept,
    "gaussian_prior": partial(learned, units=0, marginal=True),
    "weighted_source": weighted_source,
    "self_taught": self_taught,
    "dictionary": partial(learned, units=0, marginal=False),
    "joint_erm": partial(learned, units=UNITS, marginal=False),
    "shared_network": partial(learned, units=UNITS, marginal=True),
}
