"""One candidate's way from the training tasks to its losses on held-out ones."""

from dataclasses import dataclass

import numpy as np

from transferbounds.core.artifacts.arrays import part_of, prefixed
from transferbounds.data.target import Target
from transferbounds.evaluation.losses import Ruler
from transferbounds.evaluation.scoring import query_predictions
from transferbounds.learners.catalogue import LEARNERS
from transferbounds.learners.problem import TuningProblem
from transferbounds.learners.protocols import Fitted, Learner
from transferbounds.tasks.rows import Tasks


@dataclass(frozen=True)
class FittedCandidate:
    name: str
    model: Fitted
    shares: np.ndarray
    """The mean probability that it gives each class on its training tasks."""

    def ruler(self, outcome: Target, capped: bool = True) -> Ruler:
        clipped = not LEARNERS[self.name].as_given
        return Ruler(len(outcome.classes), outcome.limits, capped, clipped, self.shares)

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return prefixed(prefix, {**self.model.arrays(), "class_shares": self.shares})

    @classmethod
    def restore(cls, name: str, prefix: str, arrays: dict[str, np.ndarray]) -> "FittedCandidate":
        own = part_of(prefix, arrays)
        shares = own.pop("class_shares")
        return cls(name, LEARNERS[name].model.restore(own), shares)


def tuning_labels(labels: int) -> int:
    """The count of labels that candidates are tuned for."""
    return 0 if not labels else 10 if labels <= 25 else 50


def fit_candidate(
    name: str,
    tasks: Tasks,
    source_tasks: int,
    labels: int,
    rng: np.random.Generator,
    own: Learner | None = None,
) -> dict[str, FittedCandidate]:
    """For each held-out role, the fit that may be scored on it.

    The first `source_tasks` of `tasks` tune it and give the fit for the validation tasks, which
    are the others. All together give the fit for the certificate tasks.
    """
    source = tasks.select(np.arange(min(len(tasks), source_tasks)))
    learner = LEARNERS[name].tune(TuningProblem(source, labels, rng, own))
    first = learner.fit(source, rng)
    final = learner.fit(tasks, rng) if len(tasks) > len(source) else first
    shares = np.ones(tasks.classes)
    if tasks.classes and not LEARNERS[name].as_given:
        shares = _class_shares(first, source, labels, rng)
    fits = {"validation": first, "certificate": final}
    return {role: FittedCandidate(name, model, shares) for role, model in fits.items()}


def _class_shares(model: Fitted, tasks: Tasks, labels: int, rng: np.random.Generator) -> np.ndarray:
    some = tasks.select(np.arange(min(len(tasks), 100)), labels + 64)
    labels = min(labels, int(np.median(some.sizes) * 2 / 3))
    shares = query_predictions(model, some, labels, rng)[2].mean(0)
    return np.maximum(np.r_[1 - shares, shares] if tasks.classes == 2 else shares, 1e-6)
