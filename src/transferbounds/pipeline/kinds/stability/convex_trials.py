"""Fits a grid of convex learners to the target, and measures what their bounds need."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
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
    target_facts,
)
from transferbounds.pipeline.kinds.stability.replace_one import measure_stability
from transferbounds.pipeline.kinds.stability.specs import ConvexTarget

# Target points that the search starts from, as replacements and as test points.
_OFFERED = 48


class Candidate(NamedTuple):
    setting: dict[str, float]
    """Its place in the grid, as columns of the table."""
    learner: AnchoredLearner
    features: np.ndarray
    """Of all the replicate's points."""


class Trial(NamedTuple):
    candidate: Candidate
    draws: Draws
    draw: int
    trained: np.ndarray
    fit: Fit


Candidates = Callable[[int], Sequence[Candidate]]
Extras = Callable[[Trial], dict[str, float]]
# From a replicate's number and points: its candidates for a count of labels, and their extras.
Prepare = Callable[[int, Draws], tuple[Candidates, Extras]]


def measure(
    job: Job[ConvexTarget], prepare: Prepare, tune: bool = False, holdout: float = 0.0
) -> Measurements:
    rows: list[Row] = []
    for replicate in range(job.replicates):
        draws = read_draws(job, replicate)
        candidates_for, extras = prepare(replicate, draws)
        for labels in job.spec.labels:
            size = labels - round(holdout * labels)
            candidates = candidates_for(size)
            for draw, support in enumerate(draws.support):
                where: Row = {"replicate": replicate, "task": draw, "labels": labels}
                trials = [fit(each, draws, draw, support[:size]) for each in candidates]
                for trial in [min(trials, key=_left_out_loss)] if tune else trials:
                    setting = trial.candidate.setting
                    values = _scores(trial, support[size:labels]) | extras(trial)
                    values["choices"] = len(trials) if tune else 1
                    if tune:
                        values |= {f"chosen_{name}": value for name, value in setting.items()}
                    if job.spec.search:
                        values |= _search(trial, job.rng("search", replicate, draw, labels))
                    here = where if tune else where | setting
                    rows += [*as_rows(here, values), *_ramps(here, trial, job.spec.margins)]
    return Measurements(pd.DataFrame(rows), target_facts(job))


def fit(candidate: Candidate, draws: Draws, draw: int, trained: np.ndarray) -> Trial:
    fitted = candidate.learner.fit(candidate.features[trained], draws.y[trained])
    return Trial(candidate, draws, draw, trained, fitted)


def risk(trial: Trial) -> float:
    """The 0-1 error, in which a prediction of 0 is wrong."""
    return float((_margins(trial, trial.draws.tests[trial.draw]) <= 0).mean())


def _left_out_loss(trial: Trial) -> float:
    (_, learner, features), y = trial.candidate, trial.draws.y[trial.trained]
    predictions = learner.left_out(features[trial.trained], y, trial.fit.weights)
    # Passing a label is no fault in a classifier, so the square loss does not count it here.
    predictions = np.clip(predictions, -1, 1) if learner.loss == "square" else predictions
    return float(losses(learner.loss, y, predictions).mean())


def _margins(trial: Trial, index: np.ndarray) -> np.ndarray:
    return trial.draws.y[index] * (trial.candidate.features[index] @ trial.fit.weights)


def _scores(trial: Trial, held_out: np.ndarray) -> dict[str, float]:
    learner, tests = trial.candidate.learner, _margins(trial, trial.draws.tests[trial.draw])
    truth = {"risk": tests <= 0, "loss": losses(learner.loss, 1.0, tests)}
    values = trial.draws.scores(trial.draw, trial.trained, **truth) | asdict(learner.constants)
    values |= {
        "training_loss": losses(learner.loss, 1.0, _margins(trial, trial.trained)).mean(),
        "trained_on": len(trial.trained),
        "residual": trial.fit.residual,
        "target_weight": learner.alpha,
        "lipschitz": learner.lipschitz,
        "loss_max": learner.loss_max,
    }
    if len(held_out):
        values["holdout_errors"] = float((_margins(trial, held_out) <= 0).sum())
    return values


def _ramps(where: Row, trial: Trial, margins: Sequence[float]) -> Iterator[Row]:
    reached = _margins(trial, trial.trained)
    for margin in margins:
        ramp = np.clip(1 - reached / margin, 0, 1).mean()
        yield where | {"quantity": "training_ramp", "margin": margin, "value": ramp}


def offered_points(draws: Draws, draw: int, domain: Domain) -> np.ndarray:
    if domain.points is not None:
        return domain.points
    tests = draws.tests[draw]
    return draws.x[tests[:: -(-len(tests) // _OFFERED)]]


def _search(trial: Trial, rng: np.random.Generator) -> dict[str, float]:
    (_, learner, features), draws = trial.candidate, trial.draws
    points = offered_points(draws, trial.draw, learner.domain)
    found = measure_stability(learner, features[trial.trained], draws.y[trial.trained], points, rng)
    return {
        "change": found.searched,
        "change_on_data": found.drawn,
        "prediction_seen": found.prediction_max,
        "residual": max(found.residual, trial.fit.residual),
    }
