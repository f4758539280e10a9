"""A user's own `Learner`. Its arrays are stored with the name of the class that restores them."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from transferbounds.core.artifacts.arrays import part_of, prefixed
from transferbounds.core.errors import InputError
from transferbounds.learners.protocols import Fitted, Learner, Support, embedded
from transferbounds.tasks.rows import Tasks

# Also a class that was defined inside a function, which no import finds.
_SEEN: dict[str, type[Fitted]] = {}


@dataclass(frozen=True)
class OwnFitted:
    model: Fitted
    outputs: int

    def embed(self, x: np.ndarray) -> np.ndarray:
        return embedded(self.model, x)

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        scores = np.asarray(self.model.adapt(support, queries))
        if scores.shape != (wanted := (*queries.shape[:2], self.outputs)):
            raise InputError(
                f"{type(self.model).__name__}.adapt gave scores of shape {scores.shape}. Return "
                f"(tasks, rows, outputs), which is {wanted} here."
            )
        return scores

    def arrays(self) -> dict[str, np.ndarray]:
        kind, own = type(self.model), self.model.arrays()
        if odd := [name for name in own if np.asarray(own[name]).dtype.kind not in "biuf"]:
            raise InputError(f"{kind.__name__}.arrays: {odd[0]!r} must be an array of numbers.")
        _SEEN[name := f"{kind.__module__}:{kind.__qualname__}"] = kind
        facts = {"class": np.frombuffer(name.encode(), np.uint8), "outputs": np.array(self.outputs)}
        return facts | prefixed("own", own)

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        name = arrays["class"].tobytes().decode()
        try:
            kind = _SEEN.get(name) or pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError):
            kind = None
        if not isinstance(kind, type) or not issubclass(kind, Fitted):
            raise InputError(
                f"This model needs its class, {name}, which cannot be imported here. Define it in "
                "a module that Python finds, for example through PYTHONPATH."
            )
        return cls(kind.restore(part_of("own", arrays)), int(arrays["outputs"]))


@dataclass(frozen=True)
class OwnLearner:
    learner: Learner

    def fit(self, tasks: Tasks, rng: np.random.Generator) -> OwnFitted:
        if not isinstance(model := self.learner.fit(tasks.alone(), rng), Fitted):
            raise InputError(
                f"{type(self.learner).__name__}.fit must return an object with the methods adapt, "
                "arrays and restore: see transferbounds.Fitted."
            )
        return OwnFitted(model, tasks.outputs)
