"""The target `self_taught`, and its controls: ridge on the inputs and on principal components.

Self-taught learning uses only the source's inputs. `numerics/sparse_coding.py` has its learners.
"""

from collections.abc import Mapping

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Measurements
from transferbounds.numerics import sparse_coding
from transferbounds.numerics.convex import losses
from transferbounds.numerics.linear_algebra import principal_axes
from transferbounds.pipeline.kinds.stability.convex_trials import (
    Candidate,
    CandidateGrid,
    Trial,
    measure,
)
from transferbounds.pipeline.kinds.stability.one_target import Draws, declared_domain
from transferbounds.pipeline.kinds.stability.specs import (
    PenalisedTarget,
    PlainRidge,
    PrincipalRidge,
    SelfTaught,
)


def _objective(trial: Trial) -> dict[str, float]:
    """The minimum that a trial reached. It shows whether two problems have the same solution."""
    learner, weights = trial.candidate.learner, trial.fit.weights
    predictions = trial.candidate.features[trial.trained] @ weights
    training_loss = losses(learner.loss, trial.draws.y[trial.trained], predictions).mean()
    return {"objective": float(training_loss + learner.anchor.value(weights))}


def self_taught(job: Job[SelfTaught]) -> Measurements:
    """Fits a linear predictor through the source's sparse-coding bases, at each penalty."""
    spec, domain, r1 = job.spec, declared_domain(job), job.model.meta["r1"]

    def prepare(replicate: int, draws: Draws) -> CandidateGrid:
        bases = job.model.arrays[replicate]["bases"]
        coder = sparse_coding.Coder(bases, r1, domain, spec.code_radius)
        learners = [
            sparse_coding.self_taught(coder, penalty, spec.problem, spec.loss)
            for penalty in spec.penalty
        ]
        # The penalty does not change the features, so the costly encoding is done once.
        features = learners[0].features(draws.x)
        candidates = [
            Candidate({"penalty": penalty}, learner, features)
            for penalty, learner in zip(spec.penalty, learners, strict=True)
        ]
        # The codes of the first sample show how exactly the encoder solves its problem.
        first_sample = domain.clip(draws.x[draws.support[0]])
        duality_gap = sparse_coding.encode(first_sample, bases, r1).residual
        return CandidateGrid(
            candidates=lambda labels: candidates,
            extra_quantities=lambda trial: _objective(trial) | {"code_residual": duality_gap},
        )

    return measure(job, prepare, tune=spec.tune)


def _ridges(
    job: Job[PenalisedTarget], draws: Draws, basis: np.ndarray, setting: Mapping[str, float]
) -> list[Candidate]:
    """A ridge learner on the features basisᵀx for each penalty, with `setting` added to its own."""
    domain, identity = declared_domain(job), np.eye(basis.shape[1])
    features = domain.clip(draws.x) @ basis
    return [
        Candidate(
            {"penalty": penalty, **setting},
            sparse_coding.tikhonov(basis, penalty * identity, domain, job.spec.loss),
            features,
        )
        for penalty in job.spec.penalty
    ]


def plain_ridge(job: Job[PlainRidge]) -> Measurements:
    """Fits a ridge predictor on the raw inputs, at each penalty."""

    def prepare(replicate: int, draws: Draws) -> CandidateGrid:
        candidates = _ridges(job, draws, np.eye(draws.x.shape[1]), {})
        return CandidateGrid(lambda labels: candidates, _objective)

    return measure(job, prepare, tune=job.spec.tune)


def principal_ridge(job: Job[PrincipalRidge]) -> Measurements:
    """Fits a ridge predictor on the source's leading principal components."""

    def prepare(replicate: int, draws: Draws) -> CandidateGrid:
        axes = principal_axes(job.tasks().flat(replicate).x)
        if max(job.spec.components) > len(axes):
            raise InputError(f"The inputs have {len(axes)} features. Lower target.components.")
        candidates = [
            candidate
            for count in job.spec.components
            for candidate in _ridges(job, draws, axes[:, :count], {"components": count})
        ]
        return CandidateGrid(lambda labels: candidates, _objective)

    return measure(job, prepare, tune=job.spec.tune)
