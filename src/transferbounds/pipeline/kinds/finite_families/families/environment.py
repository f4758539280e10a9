"""The interface between a family of hypotheses and the kinds that draw and learn its tasks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

# Which concept ERM returns if several fit equally well: the first, or the one of highest risk.
Ties = Literal["first", "worst"]
# One task: its inputs x (samples, inputs), its labels y (samples,), and a latent vector from which
# its true risks can be computed.
DrawnTask = tuple[np.ndarray, np.ndarray, np.ndarray]


class CompatibilityErrors(NamedTuple):
    """How badly each bias can miss a concept of the subject (section 3.1).

    Attributes:
        expected: The mean (biases,) over all input distributions. The paper calls it E.
        on_distribution: The error (tasks, biases) under each task's own distribution, err_p.
        on_sample: The error (tasks, biases) on each task's sample, err_o.
    """

    expected: np.ndarray
    on_distribution: np.ndarray
    on_sample: np.ndarray


class Environment(ABC):
    """A family together with a distribution over tasks, for which every true risk is known exactly.

    The argument `narrowed` is the array with which a narrowing describes the class that it kept.
    Each environment has its own format for it. None stands for the whole class.
    """

    @abstractmethod
    def subject(self, rng: np.random.Generator) -> int:
        """Draws the number of the bias that is the subject of one replicate."""

    @abstractmethod
    def size(self, subject: int) -> int:
        """How many concepts of the subject a factory may choose from."""

    @abstractmethod
    def distances(self, subject: int) -> np.ndarray:
        """The least error of each bias on each concept of the subject, as (concepts, biases).

        It is averaged over the input distributions.
        """

    @abstractmethod
    def draw(self, subject: int, member: int, samples: int, rng: np.random.Generator) -> DrawnTask:
        """Draws an input distribution, and a sample that concept `member` of the subject labels."""

    @abstractmethod
    def erm_risks(
        self, narrowed: np.ndarray | None, task: DrawnTask, labels: Sequence[int], ties: Ties
    ) -> np.ndarray:
        """For each n in `labels`, the true risk of ERM on the task's first n examples."""

    @abstractmethod
    def best_risk(self, narrowed: np.ndarray | None, latent: np.ndarray) -> float:
        """The least true risk of any concept in the class, on the task with this latent vector."""

    @abstractmethod
    def dimension(self, narrowed: np.ndarray | None) -> int | None:
        """The VC dimension of the class; None if labels are real or its search is too large."""
