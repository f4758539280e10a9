"""Any model that ignores a task's labels, with a ridge head that corrects it for each task."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import ClassVar, Self

import numpy as np

from transferbounds.core.artifacts.arrays import part_of, prefixed
from transferbounds.learners.problem import Recipe, TuningProblem, draft_of
from transferbounds.learners.protocols import Fitted, Learner, Support, embedded
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.pooling import PooledRows
from transferbounds.learners.ridge.tuning import Trials
from transferbounds.tasks.rows import Tasks

_FEW_TASKS = 24
_MOST_ODDS = 7.0
"""Log odds are cut here, so that labels can still overrule a model that is certain."""


class Unadapted:
    """Gives `adapt` to a model that ignores labels, and whose `embed` gives its scores."""

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        return queries


@dataclass(frozen=True)
class Corrected:
    """A base model and its head, whose inputs are the features and then the base's scores."""

    base_type: ClassVar[type[Fitted]]
    base: Fitted
    head: RidgeModel

    def embed(self, x: np.ndarray) -> np.ndarray:
        return self.head.embed(_with_scores(self.base, x, self.head.classes))

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        return self.head.adapt(support, queries)

    def arrays(self) -> dict[str, np.ndarray]:
        return prefixed("base", self.base.arrays()) | prefixed("head", self.head.arrays())

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        base = cls.base_type.restore(part_of("base", arrays))
        return cls(base, RidgeModel.restore(part_of("head", arrays)))

    @classmethod
    def tune(cls, problem: TuningProblem, learner: Learner, calibrate: bool = False) -> Learner:
        """The learner that fits `learner` and corrects it.

        The head is tuned on tasks that the base did not see, since a base looks too good on its
        own training tasks. With `calibrate`, the base's log odds are first rescaled to fit those.
        """
        tasks, outputs = _out_of_sample(problem, draft_of(learner)), problem.tasks.outputs
        scores = replace(tasks, pool=tasks.pool[:, -outputs:])
        head = RidgeModel.blank(tasks.pool.shape[1], tasks.classes)
        constant_and_scores = [0, *range(-outputs, 0)]
        # Before it adapts, the head passes the base's scores on.
        head.mean[constant_and_scores] = np.eye(1 + outputs)[:, 1:]
        if calibrate and tasks.classes:
            head.mean[constant_and_scores] = PooledRows.of(scores).fit(1.0)
        # Its learned features are those scores, standardised, so that a task can stretch them.
        loading = np.zeros((len(head.mean), outputs), np.float32)
        loading[constant_and_scores] = np.r_[-scores.pool.mean(0)[None], np.eye(outputs)]
        loading /= scores.pool.std(0) + 1e-3
        head = replace(head, loading=loading, scales=problem.scales(0.1, 0.2, 0.5))
        head = Trials(tasks, problem.labels, problem.rng).tune(head)

        def fit(base: Learner, tasks: Tasks, rng: np.random.Generator) -> Fitted:
            return cls(base.fit(tasks, rng), head)

        return Recipe(partial(fit, learner), draft=partial(fit, draft_of(learner)))


def _out_of_sample(problem: TuningProblem, learner: Learner) -> Tasks:
    """Source tasks with the scores of a base fitted to others. If they are few, all are scored."""
    tasks, turns = problem.tasks, [(problem.fitting, problem.checking)]
    if len(tasks) >= 2 and (tasks.sizes > problem.labels).sum() < _FEW_TASKS:
        by_size = np.argsort(tasks.sizes, kind="stable")
        halves = [tasks.select(by_size[first::2]) for first in (0, 1)]
        turns = [(halves[0], halves[1]), (halves[1], halves[0])]
    held: list[Tasks] = []
    pools: list[np.ndarray] = []
    for fitting, checking in turns:
        alone = checking.alone()
        held.append(replace(alone, rows=alone.rows + sum(len(pool) for pool in pools)))
        pools.append(_with_scores(learner.fit(fitting, problem.rng), alone.pool, tasks.classes))
    return replace(reduce(Tasks.plus, held), pool=np.concatenate(pools))


def _with_scores(base: Fitted, x: np.ndarray, classes: int) -> np.ndarray:
    scores = embedded(base, x)
    if classes > 2:
        scores = scores - scores.max(-1, keepdims=True)
    if classes:
        scores = np.clip(scores, -_MOST_ODDS, _MOST_ODDS)
    return np.hstack([x, scores], dtype=x.dtype)
