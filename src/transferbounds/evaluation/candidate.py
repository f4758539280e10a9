"""One learner's way from the training tasks to its losses on held-out ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Literal, NamedTuple

import numpy as np

from transferbounds.core.artifacts.arrays import part_of, prefixed
from transferbounds.core.streams import stream
from transferbounds.data.target import Target
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.scale_choice import choose_scaling
from transferbounds.evaluation.scoring import score, scored_rows
from transferbounds.evaluation.table_split import TableSplit
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.features.protocol import Encoder
from transferbounds.learners.catalogue import LEARNERS, USERS, restore_model
from transferbounds.learners.numbers.model import NumberLearner, Scaling, following_labels
from transferbounds.learners.problem import TuningProblem, draft_of
from transferbounds.learners.protocols import Fitted, Learner
from transferbounds.tasks.rows import Tasks, support_draws

MOST_TUNING_LABELS = 50
"""A head that suits this many labels suits more of them too, and is much quicker to tune."""
_ROWS_FOR_THREADS = 3000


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

    @property
    def is_rival(self) -> bool:
        """Whether it is the other model that the user wants a comparison with."""
        return self.name == "against"

    def view_of(self, split: TableSplit) -> TableSplit:
        """The split, with the further inputs that only this candidate reads."""
        seen = split.with_predictions(self.predictions, self.certificate_only, self.is_rival)
        return seen.with_own_columns(self.own_columns)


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
        return cls(name, restore_model(name, own), shares)


class _Tuned(NamedTuple):
    learner: Learner
    scaling: Scaling | None
    """The scale on which it sees a numeric target."""


class Trainer:
    """Tunes and fits learners on the training tasks. It never sees a certificate task.

    A learner's fits depend on the tasks, the settings and the seed, and not on which other
    learners are fitted or in what order. Several threads may each fit a different learner.
    """

    def __init__(
        self, source: Tasks, validation: Tasks, *, labels: int, loss: Loss, seed: int
    ) -> None:
        self.source, self.validation = source, validation
        self.training = source.plus(validation)
        self.labels, self.loss, self.seed = labels, loss, seed
        self._tuning_labels = min(labels, MOST_TUNING_LABELS)
        self._tuned: dict[str, _Tuned] = {}
        self._problems: dict[str, tuple[TuningProblem, Scaling | None]] = {}
        self._lock = Lock()

    def fit_to_source(self, candidate: Candidate) -> FittedCandidate:
        """The fit that may be scored on the validation tasks."""
        return self.fit(candidate, self.source)

    def fit_to_all(self, candidate: Candidate) -> FittedCandidate:
        """The fit to the source and validation tasks, to be scored on the certificate tasks."""
        return self.fit(candidate, self.training)

    def fit(self, candidate: Candidate, tasks: Tasks, draft: bool = False) -> FittedCandidate:
        """Its fit to any tasks with these features, with the settings that were tuned on `source`.

        A `draft` may be quicker and a little worse.
        """
        if candidate.name not in self._tuned:
            self._tuned[candidate.name] = self._tune(candidate)
        entry, target = LEARNERS[candidate.name], self.loss.target
        learner, scaling = self._tuned[candidate.name]
        if draft:
            learner = draft_of(learner)
        if scaling is not None:
            never_negative = target.sign != "any"
            learner = NumberLearner(
                learner, scaling, self.loss.aim, never_negative, entry.uses_labels
            )
        model = learner.fit(tasks, stream(self.seed, "fit"))
        corrects_users_model = candidate.name in USERS and not entry.as_given
        if corrects_users_model and self.labels and not target.classes:
            model = following_labels(model, tasks, self.labels)
        shares = np.ones(tasks.classes)
        if self.loss.name == "balanced" and not entry.as_given:
            shares = self._class_shares(model, tasks)
        return FittedCandidate(candidate.name, model, shares)

    def cores_for(self, candidates: Sequence[Candidate], cores: int | None) -> int | None:
        """Small fits gain nothing from threads, and a user's model may not be safe in them."""
        is_small = len(self.training.y) < _ROWS_FOR_THREADS
        return 1 if is_small or any(each.own for each in candidates) else cores

    def _tune(self, candidate: Candidate) -> _Tuned:
        entry = LEARNERS[candidate.name]
        if self.loss.target.classes or not entry.scaled:
            problem, scaling = self._problem("unscaled")
        else:
            problem, scaling = self._problem("chosen")
            if scaling is not None and scaling.target.kind == "own" and not entry.uses_labels:
                # A task's own scale comes from its labels.
                problem, scaling = self._problem("plain")
        own = None if candidate.own is None else candidate.own(self.loss.target)
        learner = entry.tune(problem.for_learner(stream(self.seed, "tune", "learner"), own))
        return _Tuned(learner, scaling)

    def _problem(
        self, scale: Literal["unscaled", "plain", "chosen"]
    ) -> tuple[TuningProblem, Scaling | None]:
        """What all learners on one scale are tuned on. It is made once."""
        with self._lock:
            if scale not in self._problems:
                labels, zero, scaling = self._tuning_labels, self.loss.target.zero, None
                if scale == "chosen":
                    scaling = choose_scaling(
                        self.training, self.loss, labels=labels, seed=self.seed
                    )
                elif scale == "plain":
                    scaling = Scaling.of(
                        self.training, "plain", log_inputs=False, zero=zero, labels=labels
                    )
                tasks = scaling.apply(scaling.ordinary(self.source)) if scaling else self.source
                rng = stream(self.seed, "tune")
                problem = TuningProblem(tasks, labels, rng, aim=self.loss.aim, zero=zero)
                self._problems[scale] = problem, scaling
            return self._problems[scale]

    def _class_shares(self, model: Fitted, tasks: Tasks) -> np.ndarray:
        some = tasks.select(np.arange(min(len(tasks), 100)), self.labels + 64)
        labels = min(self.labels, int(np.median(some.sizes) * 2 / 3))
        shares = scored_rows(model, some, labels, stream(self.seed, "shares")).predicted.mean(0)
        return np.maximum(np.r_[1 - shares, shares] if tasks.classes == 2 else shares, 1e-6)
