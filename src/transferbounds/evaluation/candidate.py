"""One learner's way from the training tasks to its losses on held-out ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from transferbounds.core.artifacts.arrays import part_of, prefixed
from transferbounds.core.streams import stream
from transferbounds.data.target import Target
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.scoring import score, scored_rows
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.features.protocol import Encoder
from transferbounds.learners.catalogue import LEARNERS
from transferbounds.learners.problem import TuningProblem
from transferbounds.learners.protocols import Fitted, Learner
from transferbounds.tasks.rows import Tasks, support_draws

MOST_TUNING_LABELS = 50
"""A head that suits this many labels suits more of them too, and is much quicker to tune."""


@dataclass(frozen=True)
class Candidate:
    """A learner that is to be evaluated."""

    name: str
    """Its name in the catalogue of learners."""
    eligible: bool = True
    """Whether it may be the one that is chosen and certified."""
    baseline: bool = False
    """Whether the chosen model is compared with it, so that it is never dropped."""
    predictions: str | None = None
    """The column of predictions that it reads."""
    certificate_only: bool = False
    """Whether only the certificate tasks need to have those predictions."""
    own_columns: Encoder | None = None
    """Gives it the table's own columns, as further inputs that no other candidate gets."""
    own: Callable[[Target], Learner] | None = None
    """Makes a learner of the user's own model, once it is known how the target is encoded."""


@dataclass(frozen=True)
class FittedCandidate:
    name: str
    model: Fitted
    shares: np.ndarray
    """The mean probability that it gives each class on its training tasks."""

    def losses(
        self,
        tasks: Tasks,
        losses: Sequence[Loss],
        *,
        labels: int,
        seed: int,
        role: str,
        queries: int | None = None,
    ) -> list[TaskLosses]:
        """Its losses on these tasks. With one seed and role, all learners meet the same rows."""
        draws = support_draws(len(tasks), labels, tasks.outputs)
        episodes = tasks.episodes(labels, draws, stream(seed, "support", role, labels), queries)
        return score(self.model, tasks, episodes, losses, self.shares)

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return prefixed(prefix, {**self.model.arrays(), "class_shares": self.shares})

    @classmethod
    def restore(cls, name: str, prefix: str, arrays: dict[str, np.ndarray]) -> "FittedCandidate":
        own = part_of(prefix, arrays)
        shares = own.pop("class_shares")
        return cls(name, LEARNERS[name].model.restore(own), shares)


class Trainer:
    """Tunes and fits learners on the training tasks. It never sees a certificate task.

    A learner's fits depend on the tasks, the settings and the seed, and not on which other
    learners are fitted or in what order. Each is made once, when it is first asked for.
    """

    def __init__(
        self, source: Tasks, validation: Tasks, *, labels: int, loss: Loss, seed: int
    ) -> None:
        self.source, self.validation = source, validation
        self.labels, self.loss, self.seed = labels, loss, seed
        self._tuned: dict[str, Learner] = {}
        self._on_source: dict[str, FittedCandidate] = {}

    def fit_to_source(self, candidate: Candidate) -> FittedCandidate:
        """The fit that may be scored on the validation tasks."""
        if candidate.name not in self._on_source:
            self._on_source[candidate.name] = self._fit(candidate, self.source)
        return self._on_source[candidate.name]

    def fit_to_all(self, candidate: Candidate) -> FittedCandidate:
        """The fit to the source and validation tasks, to be scored on the certificate tasks."""
        if not len(self.validation):
            return self.fit_to_source(candidate)
        return self._fit(candidate, self.source.plus(self.validation))

    def _fit(self, candidate: Candidate, tasks: Tasks) -> FittedCandidate:
        model = self._learner(candidate).fit(tasks, stream(self.seed, "fit"))
        shares = np.ones(tasks.classes)
        if self.loss.name == "balanced" and not LEARNERS[candidate.name].as_given:
            shares = self._class_shares(model, tasks)
        return FittedCandidate(candidate.name, model, shares)

    def _learner(self, candidate: Candidate) -> Learner:
        if candidate.name not in self._tuned:
            own = None if candidate.own is None else candidate.own(self.loss.target)
            labels = min(self.labels, MOST_TUNING_LABELS)
            problem = TuningProblem(self.source, labels, stream(self.seed, "tune"), own)
            # The best constant answer under the absolute loss is the median.
            wants_median = candidate.name == "guess" and self.loss.name == "absolute"
            entry = LEARNERS["guess_median" if wants_median else candidate.name]
            self._tuned[candidate.name] = entry.tune(problem)
        return self._tuned[candidate.name]

    def _class_shares(self, model: Fitted, tasks: Tasks) -> np.ndarray:
        some = tasks.select(np.arange(min(len(tasks), 100)), self.labels + 64)
        labels = min(self.labels, int(np.median(some.sizes) * 2 / 3))
        shares = scored_rows(model, some, labels, stream(self.seed, "shares")).predicted.mean(0)
        return np.maximum(np.r_[1 - shares, shares] if tasks.classes == 2 else shares, 1e-6)
