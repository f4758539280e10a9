"""Weighted domain adaptation, and the score of how well the source's inputs span the target's."""

from functools import cache
from math import inf

from transferbounds.core.job import Job, Measurements
from transferbounds.pipeline.kinds.stability.adaptation import (
    pooled_alpha,
    structure_match,
    weighted,
)
from transferbounds.pipeline.kinds.stability.convex_trials import (
    Candidate,
    Candidates,
    Extras,
    Trial,
    fit,
    measure,
    risk,
)
from transferbounds.pipeline.kinds.stability.one_target import Draws, declared_domain
from transferbounds.pipeline.kinds.stability.specs import WeightedAdaptation


def run(job: Job[WeightedAdaptation]) -> Measurements:
    spec, domain = job.spec, declared_domain(job)

    def prepare(replicate: int, draws: Draws) -> tuple[Candidates, Extras]:
        source = job.tasks().flat(replicate)

        @cache
        def candidate(alpha: float) -> Candidate:
            learner = weighted(
                source.x,
                source.y,
                alpha,
                loss=spec.loss,
                source_loss=spec.source_loss,
                ridge=spec.ridge,
                domain=domain,
                leverage=spec.leverage or inf,
            )
            setting = {} if spec.pool_samples else {"alpha": alpha}
            return Candidate(setting, learner, learner.features(draws.x))

        def candidates(labels: int) -> list[Candidate]:
            alphas = [pooled_alpha(len(source.y), labels)] if spec.pool_samples else spec.alpha
            return [candidate(alpha) for alpha in alphas]

        facts = {
            "source_samples": len(source.y),
            "structure_match": structure_match(source.x, domain.clip(draws.x)),
        }

        def extras(trial: Trial) -> dict[str, float]:
            if not spec.gain:
                return facts
            alone = fit(candidate(1.0), draws, trial.draw, trial.trained)
            return facts | {"gain": risk(alone) - risk(trial)}

        return candidates, extras

    return measure(job, prepare, spec.tune, spec.holdout)
