"""What factories and learners need from a family together with its input distributions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

import numpy as np

Ties = Literal["first", "worst"]
Draw = tuple[np.ndarray, np.ndarray, np.ndarray]
"""One task: x (samples, inputs), y (samples,), and the latent vector that fixes its true risks."""


class Setting(ABC):
    """A transfer learning setting with exact risks.

    `narrowed` is the array that a narrowing returns; None stands for the whole class.
    """

    @abstractmethod
    def subject(self, rng: np.random.Generator) -> int:
        """The bias K of one replicate."""

    @abstractmethod
    def size(self, subject: int) -> int:
        """How many concepts of K a factory may choose from."""

    @abstractmethod
    def distances(self, subject: int) -> np.ndarray:
        """(concepts of K, biases): each bias's least error, averaged over input distributions."""

    @abstractmethod
    def draw(self, subject: int, member: int, samples: int, rng: np.random.Generator) -> Draw:
        """A random input distribution, and a sample from it labelled by this concept of K."""

    @abstractmethod
    def erm_risks(
        self, narrowed: np.ndarray | None, task: Draw, labels: Sequence[int], ties: Ties
    ) -> np.ndarray:
        """(labels,): the true risk of ERM on the task's first n examples, for each n."""

    @abstractmethod
    def best_risk(self, narrowed: np.ndarray | None, latent: np.ndarray) -> float:
        """The least true risk within the class."""

    @abstractmethod
    def dimension(self, narrowed: np.ndarray | None) -> int | None:
        """The VC dimension of the class, or None for real labels or too large a search."""
