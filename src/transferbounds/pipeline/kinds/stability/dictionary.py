"""The targets that predict with a dictionary: the weights are atoms · code, for a sparse code.

- `dictionary_code` fits the target's own code on the dictionary that the source learned.
- `two_task_dictionary` learns a dictionary and codes for the source and the target together. This
  is Liu, Yang and Tao's problem (16), for which their Theorem 4 fails.
- `shared_code` refits only a code that the two tasks share. For this, Theorem 4 holds.
"""

from math import sqrt

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.linear_algebra import inverse
from transferbounds.pipeline.kinds.stability.convex_trials import (
    Candidate,
    CandidateGrid,
    measure,
    starting_points,
)
from transferbounds.pipeline.kinds.stability.dictionary_learning import (
    Dictionary,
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
    target_meta,
)
from transferbounds.pipeline.kinds.stability.replace_one import largest_change
from transferbounds.pipeline.kinds.stability.specs import (
    DictionaryCode,
    SharedCode,
    TwoTaskDictionary,
)

# How many labels are flipped, one at a time, to measure the stability of problem (16). It is not
# convex and has no update formula, so each flip needs a whole new solve.
_FLIPS = 3


def _risk(draws: Draws, draw: int, trained: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """The 0-1 error of these weights on the test points of one sample, with its standard error."""
    tests = draws.tests[draw]
    return draws.scores(draw, trained, risk=draws.y[tests] * (draws.x[tests] @ weights) <= 0)


def own_code(job: Job[DictionaryCode]) -> Measurements:
    """The target `dictionary_code`: fits the best code for each sample, with the atoms fixed."""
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
                keys = {"replicate": replicate, "task": draw, "labels": labels}
                rows += as_rows(keys, values | {"residual": fit.residual})
    return Measurements(pd.DataFrame(rows), target_meta(job))


def _solve_and_flip(
    job: Job[TwoTaskDictionary],
    source: tuple[np.ndarray, np.ndarray],
    x: np.ndarray,
    y: np.ndarray,
    points: np.ndarray,
) -> tuple[np.ndarray, dict[str, float]]:
    """Solves problem (16), and solves it again with each of a few influential labels flipped.

    Args:
        job: The target's job.
        source: The source task's inputs and labels.
        x: The target's inputs (labels, inputs).
        y: The target's labels.
        points: Inputs at which the change in loss is measured, besides the flipped examples.

    Returns:
        The target's weights, and the quantities that describe the worst change.
    """

    def solve(target_y: np.ndarray) -> Dictionary:
        tasks = Moments.of([source, (x, target_y)])
        return learn_dictionary(tasks, job.spec.atoms, job.spec.code_limit, job.rng("dictionary"))

    leverage = ((x @ inverse(x.T @ x)) * x).sum(1)
    flipped = np.argsort(-leverage, kind="stable")[:_FLIPS]
    solutions = [solve(y)]
    for position in flipped:
        other_y = y.copy()
        other_y[position] *= -1
        solutions.append(solve(other_y))
    weights = np.array([solution.atoms @ solution.codes[1] for solution in solutions])
    predictions = weights @ np.concatenate([points, x[flipped]]).T
    return weights[0], {
        "change": largest_change("square", predictions[0], predictions[1:]).max(),
        "prediction_seen": np.abs(predictions).max(),
        "residual": max(solution.residual for solution in solutions),
    }


def two_tasks(job: Job[TwoTaskDictionary]) -> Measurements:
    """The target `two_task_dictionary`: problem (16), with the constants that Theorem 4 takes."""
    domain = declared_domain(job)
    rows: list[Row] = []
    for replicate in range(job.replicates):
        draws, source = read_draws(job, replicate), job.tasks().replicate(replicate)
        source_x, identity = source.x[0].astype(np.float64), np.eye(draws.x.shape[1])
        r2_sq, outside = domain.leverage_and_distance(source_x.T @ source_x, identity)
        # The limits on atoms and codes keep the weights' norm within the code limit.
        prediction_max = job.spec.code_limit * sqrt(domain.largest(identity))
        constants = {
            "r2": sqrt(r2_sq),
            "outside": outside,
            "source_samples": len(source_x),
            "prediction_max": prediction_max,
            "lipschitz": 2 * (1 + prediction_max),
            "convexity": 2,
        }
        for labels in job.spec.labels:
            for draw, trained in enumerate(draws.support[:, :labels]):
                x, y = domain.clip(draws.x[trained]), draws.y[trained]
                points = domain.clip(starting_points(draws, draw, domain))
                weights, found = _solve_and_flip(job, (source_x, source.y[0]), x, y, points)
                values = _risk(draws, draw, trained, weights) | found | constants
                keys = {"replicate": replicate, "task": draw, "labels": labels}
                rows += as_rows(keys, values | {"trained_on": labels})
    return Measurements(pd.DataFrame(rows), target_meta(job))


def shared(job: Job[SharedCode]) -> Measurements:
    """The target `shared_code`. Each task's code is the shared one plus a frozen offset."""
    domain = declared_domain(job)

    def prepare(replicate: int, draws: Draws) -> CandidateGrid:
        source, arrays = job.tasks("source").replicate(replicate), job.model.arrays[replicate]
        atoms = arrays["atoms"]
        target_offset = np.zeros(atoms.shape[1])
        if job.spec.pilot:
            # The offsets must not see the target's sample, so a separate pilot sample sets them.
            pilot = job.tasks("validation").flat(replicate)
            moments = Moments.of([(domain.clip(pilot.x), pilot.y)])
            pilot_code = fit_codes(moments, atoms, job.model.meta["code_limit"]).weights[0]
            target_offset = (pilot_code - arrays["codes"][0]) / 2
        offsets = np.array([-target_offset, target_offset])
        learner = shared_code(
            source.x[0], source.y[0], atoms, offsets, domain=domain, loss=job.spec.loss
        )
        candidates = [Candidate({}, learner, learner.features(draws.x))]
        return CandidateGrid(
            candidates=lambda labels: candidates,
            extra_quantities=lambda trial: {"source_samples": source.y.shape[1]},
        )

    return measure(job, prepare)
