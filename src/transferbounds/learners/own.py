"""A user's own `Learner`. Its arrays are stored with the name of the class that restores them.

A guarantee holds only if a query's score depends on that query and its own task's labelled rows
alone. Scoring passes many tasks, and several draws of one task, in one call, so a model that looks
further would see answers. It is therefore tested thoroughly at first, and a little in every call.
"""

import pkgutil
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from transferbounds.core.artifacts.arrays import part_of, prefixed
from transferbounds.core.errors import InputError
from transferbounds.learners.protocols import Fitted, Learner, Support, embedded
from transferbounds.tasks.rows import Tasks

_CLASSES: dict[str, type[Fitted]] = {}
"""Those stored by this process. A class that was defined inside a function is found only here."""
_SPOT_CHECKS = 4
"""How many queries of each call are also scored alone."""
_EXAMINED_TASKS = 6
_TOLERANCE = 2e-3
"""Scores may differ by this share of the largest, as sums in single precision do."""


@dataclass(frozen=True)
class OwnFitted:
    """The user's fitted model. It only ever gets copies, so it cannot change or trace our rows."""

    model: Fitted
    outputs: int
    examined: set[int] = field(default_factory=set, compare=False)
    """The numbers of labels with which it has passed the thorough test."""

    @property
    def name(self) -> str:
        return type(self.model).__name__

    def embed(self, x: np.ndarray) -> np.ndarray:
        if not hasattr(self.model, "embed"):
            return x
        rows = np.random.default_rng(0).permutation(len(x))[:_SPOT_CHECKS]
        alone = [np.array(embedded(self.model, x[[row]])) for row in rows]
        together = np.array(embedded(self.model, x.copy()))
        if alone and not _agree(np.concatenate(alone), together[rows], together):
            raise InputError(
                f"{self.name}.embed gives a row other features alone than among other rows. Learn "
                "any scaling in `fit`, so that it treats each row by itself."
            )
        return together

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        if support.y.shape[1] not in self.examined and queries.size:
            self._examine(support, queries)
            self.examined.add(support.y.shape[1])
        return self.checked_scores(support, queries, _SPOT_CHECKS)

    def _examine(self, support: Support, queries: np.ndarray) -> None:
        """Tests it where cheating would show: on queries that are another task's labelled rows."""
        tasks = np.linspace(0, len(queries) - 1, _EXAMINED_TASKS).astype(int)
        support = Support(support.x[tasks], support.y[tasks])
        rows = np.concatenate([support.x[:, :3], queries[tasks, :2]], axis=1)
        queries = np.roll(rows, 1, axis=0)
        first = self.checked_scores(support, queries, checks=queries.shape[0] * queries.shape[1])

        # The same rows with other labels must leave no trace.
        self._scores(Support(support.x, support.y[::-1, ::-1]), queries)
        if not _agree(first, self._scores(support, queries), first):
            raise self.dependence_error("after it has seen other labels")
        if not _agree(first, self.restored()._scores(support, queries), first):
            raise self.restore_error()

    def checked_scores(self, support: Support, queries: np.ndarray, checks: int) -> np.ndarray:
        """The scores, of which up to `checks` are compared with those of the query alone."""
        count = queries.shape[0] * queries.shape[1]
        chosen = np.random.default_rng(count).choice(count, min(checks, count), replace=False)
        tasks, rows = np.unravel_index(chosen, queries.shape[:2])
        # These come first, while a model with a memory has not yet seen the other labels.
        alone = [
            self._scores(Support(support.x[[task]], support.y[[task]]), queries[[task]][:, [row]])
            for task, row in zip(tasks, rows, strict=True)
        ]
        together = self._scores(support, queries)
        if alone and not _agree(np.concatenate(alone)[:, 0], together[tasks, rows], together):
            raise self.dependence_error("when it comes alone than in a batch")
        return together

    def dependence_error(self, when: str) -> InputError:
        return InputError(
            f"{self.name}.adapt gives a query another score {when}, so it could read the answers, "
            "and no guarantee would hold. The score of queries[t, i] may depend only on that row, "
            "support.x[t] and support.y[t]: not on other tasks or queries, earlier calls, or "
            "random draws."
        )

    def restored(self) -> Self:
        """The model as `predict` will get it."""
        return self.restore({key: np.array(array) for key, array in self.arrays().items()})

    def restore_error(self) -> InputError:
        return InputError(
            f"{self.name}.restore gives a model with other scores than the fitted one, so "
            "`predict` would not apply what was certified. `arrays` must return all that `fit` "
            "learned."
        )

    def _scores(self, support: Support, queries: np.ndarray) -> np.ndarray:
        copies = Support(support.x.copy(), support.y.copy())
        scores = np.array(self.model.adapt(copies, queries.copy()))
        wanted = (*queries.shape[:2], self.outputs)
        if scores.shape != wanted:
            raise InputError(
                f"{self.name}.adapt gave scores of shape {scores.shape}. Return "
                f"(tasks, rows, outputs), which is {wanted} here."
            )
        return scores

    def arrays(self) -> dict[str, np.ndarray]:
        kind, own = type(self.model), self.model.arrays()
        for key, array in own.items():
            if np.asarray(array).dtype.kind not in "biuf":
                raise InputError(f"{self.name}.arrays: {key!r} must be an array of numbers.")
        path = f"{kind.__module__}:{kind.__qualname__}"
        _CLASSES[path] = kind
        ours = {"class": np.frombuffer(path.encode(), np.uint8), "outputs": np.array(self.outputs)}
        return ours | prefixed("own", own)

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        path = arrays["class"].tobytes().decode()
        try:
            kind = _CLASSES.get(path) or pkgutil.resolve_name(path)
        except (ImportError, AttributeError, ValueError):
            kind = None
        if not isinstance(kind, type) or not issubclass(kind, Fitted):
            raise InputError(
                f"This model needs its class, {path}, which cannot be imported here. Define it in "
                "a module that Python finds, for example through PYTHONPATH."
            )
        return cls(kind.restore(part_of("own", arrays)), int(arrays["outputs"]))


@dataclass(frozen=True)
class OwnLearner:
    learner: Learner

    def fit(self, tasks: Tasks, rng: np.random.Generator) -> OwnFitted:
        # A learner that returns itself would otherwise be changed by cross-validation's later fits.
        try:
            learner, own_tasks = deepcopy(self.learner), deepcopy(tasks.alone())
        except (TypeError, RuntimeError) as error:
            raise InputError(
                f"Each fit gets its own copy of the learner, and {type(self.learner).__name__} "
                f"could not be copied: {error}. Open files and the like inside `fit`."
            ) from error
        model = learner.fit(own_tasks, rng)
        if not isinstance(model, Fitted):
            raise InputError(
                f"{type(self.learner).__name__}.fit must return an object with the methods adapt, "
                "arrays and restore: see transferbounds.Fitted."
            )
        fitted, x = OwnFitted(model, tasks.outputs), tasks.pool[tasks.rows[:_SPOT_CHECKS]]
        features = fitted.embed(x)
        if not _agree(features, fitted.restored().embed(x), features):
            raise fitted.restore_error()
        return fitted


def _agree(these: np.ndarray, those: np.ndarray, all_values: np.ndarray) -> bool:
    """Scores that are not finite pass here, since scoring refuses them in its own words."""
    largest = np.abs(all_values[np.isfinite(all_values)]).max(initial=0)
    same_shape = these.shape == those.shape
    return same_shape and np.allclose(these, those, 0, _TOLERANCE * largest, equal_nan=True)
