"""Fits a grid of convex learners to the target task, and measures what their bounds need.

A target kind says which learners to try, as a `CandidateGrid`. `measure` fits each of them to every
sample of the target at every number of labels, and records each such trial.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.anchored import AnchoredLearner, Domain
from transferbounds.numerics.convex import Fit, losses
from transferbounds.pipeline.kinds.stability.one_target import (
    Draws,
    Row,
    as_rows,
    read_draws,
    target_meta,
)
from transferbounds.pipeline.kinds.stability.replace_one import measure_stability
from transferbounds.pipeline.kinds.stability.specs import ConvexTarget

# The search for the worst replaced example starts from at most this many points of the target.
_STARTING_POINTS = 48


class Candidate(NamedTuple):
    """One learner of a grid.

    Attributes:
        setting: The values that tell it from the others, such as its `penalty`. They become columns
            of the table.
        learner: The learner.
        features: The learner's features of all the replicate's points, (points, features).
    """

    setting: dict[str, float]
    learner: AnchoredLearner
    features: np.ndarray


class Trial(NamedTuple):
    """One candidate, fitted to one sample of the target.

    Attributes:
        candidate: What was fitted.
        draws: All samples of the replicate.
        draw: The number of this sample.
        trained: The indices of the points that it was fitted on.
        fit: The fitted weights.
    """

    candidate: Candidate
    draws: Draws
    draw: int
    trained: np.ndarray
    fit: Fit

    def margins(self, points: np.ndarray) -> np.ndarray:
        """The label times the prediction, at the points with these indices."""
        return self.draws.y[points] * (self.candidate.features[points] @ self.fit.weights)

    def risk(self) -> float:
        """The 0-1 error on the test points. A prediction of 0 counts as wrong."""
        return float((self.margins(self.draws.tests[self.draw]) <= 0).mean())


class CandidateGrid(NamedTuple):
    """What a target kind wants to have measured in one replicate.

    Attributes:
        candidates: Gives the learners to fit, from the number of labels that they train on.
        extra_quantities: Gives the kind's own measurements of a trial, by name.
    """

    candidates: Callable[[int], Sequence[Candidate]]
    extra_quantities: Callable[[Trial], dict[str, float]]


def measure(
    job: Job[ConvexTarget],
    prepare: Callable[[int, Draws], CandidateGrid],
    *,
    tune: bool = False,
    holdout: float = 0.0,
) -> Measurements:
    """Fits and measures a convex target in every replicate.

    Args:
        job: The target's job.
        prepare: Gives a replicate's candidates, from its number and its samples.
        tune: Whether to keep only the candidate with the least leave-one-out loss, and not all.
        holdout: The share of the labels that is kept from training, as a test set.

    Returns:
        A row for each trial and quantity.
    """
    rows: list[Row] = []
    for replicate in range(job.replicates):
        draws = read_draws(job, replicate)
        grid = prepare(replicate, draws)
        for labels in job.spec.labels:
            training_size = labels - round(holdout * labels)
            candidates = grid.candidates(training_size)
            for draw, support in enumerate(draws.support):
                trained, held_out = support[:training_size], support[training_size:labels]
                trials = [fit_candidate(each, draws, draw, trained) for each in candidates]
                if tune:
                    trials = [min(trials, key=_leave_one_out_loss)]
                for trial in trials:
                    keys: Row = {"replicate": replicate, "task": draw, "labels": labels}
                    values = _quantities(trial, held_out) | grid.extra_quantities(trial)
                    # A certificate must pay for the number of fits that tuning chose among.
                    values["choices"] = len(candidates) if tune else 1
                    setting = trial.candidate.setting
                    if tune:
                        values |= {f"chosen_{name}": value for name, value in setting.items()}
                    else:
                        keys |= setting
                    if job.spec.search:
                        values |= _search(trial, job.rng("search", replicate, draw, labels))
                    rows += as_rows(keys, values)
                    rows += _ramp_rows(keys, trial, job.spec.margins)
    return Measurements(pd.DataFrame(rows), target_meta(job))


def fit_candidate(candidate: Candidate, draws: Draws, draw: int, trained: np.ndarray) -> Trial:
    """Fits a candidate to the points of sample number `draw` whose indices are in `trained`."""
    fit = candidate.learner.fit(candidate.features[trained], draws.y[trained])
    return Trial(candidate, draws, draw, trained, fit)


def _leave_one_out_loss(trial: Trial) -> float:
    """The mean loss on each training example when it is left out. Tuning minimises this."""
    learner, y = trial.candidate.learner, trial.draws.y[trial.trained]
    predictions = learner.left_out(trial.candidate.features[trial.trained], y, trial.fit.weights)
    if learner.loss == "square":
        # A classifier that predicts beyond the right label is not wrong, so that is not counted.
        predictions = np.clip(predictions, -1, 1)
    return float(losses(learner.loss, y, predictions).mean())


def _quantities(trial: Trial, held_out: np.ndarray) -> dict[str, float]:
    """A trial's true error and loss, its training loss, and the constants that bounds need."""
    learner = trial.candidate.learner
    test_margins = trial.margins(trial.draws.tests[trial.draw])
    # With labels of ±1, the loss of a prediction equals that of its margin under the label +1.
    values = trial.draws.scores(
        trial.draw,
        trial.trained,
        risk=test_margins <= 0,
        loss=losses(learner.loss, 1.0, test_margins),
    )
    values |= asdict(learner.constants)
    values |= {
        "training_loss": losses(learner.loss, 1.0, trial.margins(trial.trained)).mean(),
        "trained_on": len(trial.trained),
        "residual": trial.fit.residual,
        "target_weight": learner.alpha,
        "lipschitz": learner.lipschitz,
        "loss_max": learner.loss_max,
    }
    if len(held_out):
        values["holdout_errors"] = float((trial.margins(held_out) <= 0).sum())
    return values


def _ramp_rows(keys: Row, trial: Trial, margins: Sequence[float]) -> Iterator[Row]:
    """The training ramp loss at each margin: 1 for a mistake, falling to 0 at that margin."""
    training_margins = trial.margins(trial.trained)
    for margin in margins:
        ramp = np.clip(1 - training_margins / margin, 0, 1).mean()
        yield keys | {"quantity": "training_ramp", "margin": margin, "value": ramp}


def starting_points(draws: Draws, draw: int, domain: Domain) -> np.ndarray:
    """The inputs that the search for β tries first: a listed domain, or some test points."""
    if domain.points is not None:
        return domain.points
    tests = draws.tests[draw]
    return draws.x[tests[:: ceil(len(tests) / _STARTING_POINTS)]]


def _search(trial: Trial, rng: np.random.Generator) -> dict[str, float]:
    """The quantities from a search for the worst change in loss when one example is replaced."""
    learner, draws = trial.candidate.learner, trial.draws
    features, y = trial.candidate.features[trial.trained], draws.y[trial.trained]
    points = starting_points(draws, trial.draw, learner.domain)
    found = measure_stability(learner, features, y, points, rng)
    return {
        "change": found.searched,
        "change_on_data": found.drawn,
        "prediction_seen": found.prediction_max,
        "residual": max(found.residual, trial.fit.residual),
    }
