"""Self-taught learning, and its two controls: ridge on the inputs and on principal components."""

from collections.abc import Mapping

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Measurements
from transferbounds.numerics import sparse_coding
from transferbounds.numerics.convex import losses
from transferbounds.pipeline.kinds.stability.convex_trials import (
    Candidate,
    Candidates,
    Extras,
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
    (_, learner, features), weights = trial.candidate, trial.fit.weights
    fitted = losses(learner.loss, trial.draws.y[trial.trained], features[trial.trained] @ weights)
    return {"objective": float(fitted.mean() + learner.anchor.value(weights))}


def self_taught(job: Job[SelfTaught]) -> Measurements:
    spec, domain, r1 = job.spec, declared_domain(job), job.model.meta["r1"]

    def prepare(replicate: int, draws: Draws) -> tuple[Candidates, Extras]:
        bases = job.model.arrays[replicate]["bases"]
        coder = sparse_coding.Coder(bases, r1, domain, spec.code_radius)
        learners = [
            sparse_coding.self_taught(coder, p, spec.problem, spec.loss) for p in spec.penalty
        ]
        features = learners[0].features(draws.x)
        candidates = [
            Candidate({"penalty": penalty}, learner, features)
            for penalty, learner in zip(spec.penalty, learners, strict=True)
        ]
        gap = sparse_coding.encode(domain.clip(draws.x[draws.support[0]]), bases, r1).residual
        return lambda _: candidates, lambda trial: _objective(trial) | {"code_residual": gap}

    return measure(job, prepare, spec.tune)


def _ridges(
    job: Job[PenalisedTarget], draws: Draws, basis: np.ndarray, setting: Mapping[str, float]
) -> list[Candidate]:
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
    def prepare(replicate: int, draws: Draws) -> tuple[Candidates, Extras]:
        candidates = _ridges(job, draws, np.eye(draws.x.shape[1]), {})
        return lambda _: candidates, _objective

    return measure(job, prepare, job.spec.tune)


def principal_ridge(job: Job[PrincipalRidge]) -> Measurements:
    def prepare(replicate: int, draws: Draws) -> tuple[Candidates, Extras]:
        axes = sparse_coding.principal_axes(job.tasks().flat(replicate).x)
        if max(job.spec.components) > len(axes):
            raise InputError(f"The inputs have {len(axes)} features. Lower target.components.")
        candidates = [
            candidate
            for count in job.spec.components
            for candidate in _ridges(job, draws, axes[:, :count], {"components": count})
        ]
        return lambda _: candidates, _objective

    return measure(job, prepare, job.spec.tune)
