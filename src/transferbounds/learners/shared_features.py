"""Linear or ReLU features that are trained together with a head for each task."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from transferbounds.learners.problem import Recipe, TuningProblem
from transferbounds.learners.protocols import Learner
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.training import train
from transferbounds.learners.ridge.tuning import Trials
from transferbounds.tasks.rows import Tasks

RANK = 16
"""How many shared features a head gets."""
UNITS = 64
ROUNDS = 16
PATIENCE = 2
"""Training stops after this many rounds without progress."""
WIDE = 200
"""More inputs than this, as from a pretrained encoder, call for stronger ridges."""
WEAK_DECAY, STRONG_DECAY = 3.0, 40.0
"""The two ridges that may be tried on the shared weights."""


class _Attempt(NamedTuple):
    """One training run, stopped at its best round and with the scales of its head tuned."""

    loss: float
    decays: dict[str, float]
    rounds: int
    scales: np.ndarray


def shared_features(problem: TuningProblem, *, units: int, marginal: bool) -> Learner:
    """Shared features for the heads, with their ridge, training time and scales tuned.

    If `marginal`, they and a shared mean maximise the evidence, which makes them a Gaussian prior
    over heads. Otherwise they minimise the training loss of each task's best head.
    """
    start = _starting_point(problem, units, marginal)
    attempt = partial(_attempt, problem, start, marginal=marginal)
    # A network usually needs the strong ridge, and linear features the weak one. The other is
    # tried only on a sign that the first is wrong: slow progress, or overfitting at once.
    attempts = [attempt(STRONG_DECAY if units else WEAK_DECAY)]
    if units and attempts[0].rounds > 2:
        attempts.append(attempt(WEAK_DECAY))
    elif not units and (attempts[0].rounds == 1 or _is_wide(problem)):
        attempts.append(attempt(STRONG_DECAY))
    best = min(attempts, key=lambda each: each.loss)

    def fit(tasks: Tasks, rng: np.random.Generator) -> RidgeModel:
        models = train(start, tasks, rng, decays=best.decays, marginal=marginal)
        *_, last = islice(models, best.rounds)
        return replace(last, scales=best.scales)

    return Recipe(fit)


def _is_wide(problem: TuningProblem) -> bool:
    return bool(problem.sample.shape[1] > WIDE)


def _attempt(problem: TuningProblem, start: RidgeModel, decay: float, marginal: bool) -> _Attempt:
    decays = {"loading": decay}
    if marginal:
        # With many inputs, a weak ridge would let the mean overfit within the first round.
        decays["mean"] = max(1.0, problem.pooled_ridge) if _is_wide(problem) else 1.0
    if start.hidden.size:
        decays["hidden"] = decay / 10
    models = train(start, problem.fitting, problem.rng, decays=decays, marginal=marginal)
    model, rounds = _stop_early(models, problem.trials)
    if marginal:
        model = replace(model, scales=problem.scales(1, 0.2, 0.2))
    model = problem.trials.tune(model)
    return _Attempt(problem.trials.loss(model), decays, rounds, model.scales)


def _starting_point(problem: TuningProblem, units: int, linear_mean: bool) -> RidgeModel:
    rng, inputs = problem.rng, problem.sample.shape[1]
    width = 1 + inputs + units
    rank = min(RANK, width)
    mean = np.zeros((width, problem.tasks.outputs), np.float32)
    if linear_mean:
        mean[: 1 + inputs] = problem.linear(problem.fitting)
    loading = rng.normal(0, 0.3 / np.sqrt(rank) / problem.row_length, (width, rank))
    loading[1 + inputs :] *= problem.row_length / np.sqrt(max(units, 1))
    loading[0, 0] = 0.5
    hidden = rng.normal(0, 1 / np.hypot(problem.row_length, 1), (1 + inputs, units))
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
