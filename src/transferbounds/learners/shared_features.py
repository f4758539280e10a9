"""Linear or ReLU features that are trained together with a head for each task."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from transferbounds.learners.problem import Recipe, TuningProblem
from transferbounds.learners.protocols import Learner
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.training import train
from transferbounds.learners.ridge.tuning import Trials

RANK = 16
UNITS = 64
ROUNDS = 16
PATIENCE = 2
DECAYS = (3.0, 40.0)


def shared_features(problem: TuningProblem, *, units: int, marginal: bool) -> Learner:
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
        run = partial(train, start, decays=decays, marginal=marginal)
        model, rounds = _stop_early(run(problem.fitting, problem.rng), problem.trials)
        if marginal:
            model = replace(model, scales=problem.scales(1, 0.2, 0.2))
        model = problem.trials.tune(model)
        attempts.append((problem.trials.loss(model), model.scales, rounds, run))
    _, scales, rounds, run = min(attempts, key=lambda attempt: attempt[0])
    return Recipe(
        lambda tasks, rng: replace(next(islice(run(tasks, rng), rounds - 1, None)), scales=scales)
    )


def _starting_point(problem: TuningProblem, units: int, pooled_mean: bool) -> RidgeModel:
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
