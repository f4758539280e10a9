"""A dictionary on the target: with a code of its own, in problem (16), or with a shared code."""

from math import sqrt

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.convex import inverse
from transferbounds.pipeline.kinds.stability.convex_trials import (
    Candidate,
    Candidates,
    Extras,
    measure,
    offered_points,
)
from transferbounds.pipeline.kinds.stability.dictionary_learning import (
    Moments,
    fit_codes,
    learn_dictionary,
    shared_code,
)
from transferbounds.pipeline.kinds.stability.one_target import (
    Draws,
    Row,
    as_rows,
    declared_domain,
    read_draws,
    target_facts,
)
from transferbounds.pipeline.kinds.stability.replace_one import largest_change
from transferbounds.pipeline.kinds.stability.specs import (
    DictionaryCode,
    SharedCode,
    TwoTaskDictionary,
)

# Problem (16) is not convex and has no update formula, so each flip is a whole new solve.
_FLIPS = 3


def _risk(draws: Draws, draw: int, trained: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    tests = draws.tests[draw]
    return draws.scores(draw, trained, risk=draws.y[tests] * (draws.x[tests] @ weights) <= 0)


def own_code(job: Job[DictionaryCode]) -> Measurements:
    domain, limit = declared_domain(job), job.model.meta["code_limit"]
    rows: list[Row] = []
    for replicate in range(job.replicates):
        draws, atoms = read_draws(job, replicate), job.model.arrays[replicate]["atoms"]
        x = domain.clip(draws.x)
        for labels in job.spec.labels:
            supports = draws.support[:, :labels]
            fit = fit_codes(Moments.of((x[each], draws.y[each]) for each in supports), atoms, limit)
            for draw, code in enumerate(fit.weights):
                values = _risk(draws, draw, supports[draw], atoms @ code)
                where = {"replicate": replicate, "task": draw, "labels": labels}
                rows += as_rows(where, values | {"residual": fit.residual})
    return Measurements(pd.DataFrame(rows), target_facts(job))


def _solve_and_flip(
    job: Job[TwoTaskDictionary],
    source: tuple[np.ndarray, np.ndarray],
    x: np.ndarray,
    y: np.ndarray,
    points: np.ndarray,
) -> tuple[np.ndarray, dict[str, float]]:
    """The target's weights, and the worst change from flipping a label of high leverage."""
    leverage = ((x @ inverse(x.T @ x)) * x).sum(1)
    flipped = np.argsort(-leverage, kind="stable")[:_FLIPS]
    solved = [
        learn_dictionary(
            Moments.of([source, (x, np.where(np.arange(len(y)) == position, -y, y))]),
            job.spec.atoms,
            job.spec.code_limit,
            job.rng("dictionary"),
        )
        for position in (-1, *flipped)
    ]
    weights = np.array([each.atoms @ each.codes[1] for each in solved])
    predictions = weights @ np.concatenate([points, x[flipped]]).T
    return weights[0], {
        "change": largest_change("square", predictions[0], predictions[1:]).max(),
        "prediction_seen": np.abs(predictions).max(),
        "residual": max(each.residual for each in solved),
    }


def two_tasks(job: Job[TwoTaskDictionary]) -> Measurements:
    domain = declared_domain(job)
    rows: list[Row] = []
    for replicate in range(job.replicates):
        draws, source = read_draws(job, replicate), job.tasks().replicate(replicate)
        source_x, identity = source.x[0].astype(np.float64), np.eye(draws.x.shape[1])
        r2_sq, outside = domain.split(source_x.T @ source_x, identity)
        # The limits on atoms and codes keep the weights' norm within the code limit.
        largest = job.spec.code_limit * sqrt(domain.largest(identity))
        constants = {"r2": sqrt(r2_sq), "outside": outside, "source_samples": len(source_x)}
        constants |= {"prediction_max": largest, "lipschitz": 2 * (1 + largest), "convexity": 2}
        for labels in job.spec.labels:
            for draw, trained in enumerate(draws.support[:, :labels]):
                x, y = domain.clip(draws.x[trained]), draws.y[trained]
                points = domain.clip(offered_points(draws, draw, domain))
                weights, found = _solve_and_flip(job, (source_x, source.y[0]), x, y, points)
                values = _risk(draws, draw, trained, weights) | found | constants
                where = {"replicate": replicate, "task": draw, "labels": labels}
                rows += as_rows(where, values | {"trained_on": labels})
    return Measurements(pd.DataFrame(rows), target_facts(job))


def shared(job: Job[SharedCode]) -> Measurements:
    domain = declared_domain(job)

    def prepare(replicate: int, draws: Draws) -> tuple[Candidates, Extras]:
        source, arrays = job.tasks().replicate(replicate), job.model.arrays[replicate]
        atoms = arrays["atoms"]
        apart = np.zeros(atoms.shape[1])
        if job.spec.pilot:
            pilot = job.tasks("validation").flat(replicate)
            moments = Moments.of([(domain.clip(pilot.x), pilot.y)])
            code = fit_codes(moments, atoms, job.model.meta["code_limit"]).weights[0]
            apart = (code - arrays["codes"][0]) / 2
        offsets = np.array([-apart, apart])
        learner = shared_code(
            source.x[0], source.y[0], atoms, offsets, domain=domain, loss=job.spec.loss
        )
        candidates = [Candidate({}, learner, learner.features(draws.x))]
        return lambda _: candidates, lambda _: {"source_samples": source.y.shape[1]}

    return measure(job, prepare)
