"""The two protocols of a model. Scoring, the choice and `predict` use only these."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from transferbounds.tasks.rows import Tasks


class Support(NamedTuple):
    """The labelled rows of new tasks: `x` is (tasks, labels, inputs), and `y` (tasks, labels).

    `y` is coded as in `Tasks`, and `labels` may be 0. If rows are in order, the last is the latest.
    """

    x: np.ndarray
    y: np.ndarray


class Adapter(Protocol):
    """The part of `Fitted` that scoring needs."""

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        """The scores (tasks, rows, outputs) of `queries` (tasks, rows, inputs).

        A score is a standardised value, the log odds of the second of two classes, or a logit for
        each of more. It must depend on its task's support and its own query alone.
        """


@runtime_checkable
class Fitted(Adapter, Protocol):
    """A model of what tasks share, which adapts to a new task from its labelled rows.

    It may also have `embed(x)`, from (rows, inputs) to (rows, width). That is then called once
    for each distinct row, and `adapt` gets its results in place of the features.
    """

    def arrays(self) -> dict[str, np.ndarray]:
        """All that it has learned, as arrays of numbers."""

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The model that gave these arrays."""


@runtime_checkable
class Learner(Protocol):
    """Learns from the training tasks."""

    def fit(self, tasks: Tasks, rng: np.random.Generator) -> Fitted:
        """The model for these training tasks. All its randomness must come from `rng`."""


def embedded(model: Adapter, x: np.ndarray) -> np.ndarray:
    """These rows as the model's `adapt` takes them."""
    return model.embed(x) if hasattr(model, "embed") else x
