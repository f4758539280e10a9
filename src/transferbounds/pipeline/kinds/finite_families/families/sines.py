"""The regression family of Lemma 2, which is easy to transfer in but impossible to learn alone.

Each bias has a frequency h and two members: the wave sign(sin(hx)), and a partner from which h can
be read off. The inputs are the origin and π/2^j for j < points, and h is an integer plus ½. That
integer is the number of the bias. The wave's label at π/2^j is then given by bit j of the integer,
so the waves shatter the points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.environment import (
    DrawnTask,
    Environment,
    Ties,
)

# The numbers of the two members of a bias.
WAVE, PARTNER = 0, 1
# Stands in for the subject where the data have not revealed it.
UNKNOWN = -1


@dataclass(frozen=True)
class Sines(Environment):
    """Tasks on waves and their partners. The loss is half the squared error.

    A concept is a pair (member, subject), and so is a task's latent vector. A narrowed class is
    such a pair too, in which the subject UNKNOWN means that member of every bias.

    Attributes:
        points: The number of inputs besides the origin.
        partner: The paper's line hx, or a bounded constant that encodes h.
        origin_mass: The probability of the origin. The other inputs share the rest equally.
    """

    points: int
    partner: Literal["line", "constant"]
    origin_mass: float

    @cached_property
    def inputs(self) -> np.ndarray:
        """The inputs (points + 1,), with the origin last."""
        return np.r_[np.pi / 2.0 ** np.arange(self.points), 0]

    @cached_property
    def weights(self) -> np.ndarray:
        """The probability of each input."""
        return np.r_[np.full(self.points, (1 - self.origin_mass) / self.points), self.origin_mass]

    def values(self, member: int, subject: int) -> np.ndarray:
        """The concept's value at every input. As in the paper, the sign of 0 is +1."""
        if member == WAVE:
            return 1.0 - 2 * (subject >> np.arange(self.points + 1) & 1)
        if self.partner == "line":
            return (subject + 0.5) * self.inputs
        return np.full(self.points + 1, 2 + subject / 2**self.points)

    def subject(self, rng: np.random.Generator) -> int:
        return int(rng.integers(2**self.points))

    def size(self, subject: int) -> int:
        return 2

    def distances(self, subject: int) -> np.ndarray:
        """The biases are too many to list, so this covers the subject and those one bit from it."""
        nearby = [subject, *(subject ^ (1 << bit) for bit in range(self.points))]

        def least_risk(bias: int, member: int) -> float:
            return min(self._risk((guess, bias), (member, subject)) for guess in (WAVE, PARTNER))

        return np.array(
            [[least_risk(bias, member) for bias in nearby] for member in (WAVE, PARTNER)]
        )

    def draw(self, subject: int, member: int, samples: int, rng: np.random.Generator) -> DrawnTask:
        drawn = self.weights[:-1].cumsum().searchsorted(rng.random(samples), side="right")
        latent = np.array([member, subject], dtype=float)
        return self.inputs[drawn, None], self.values(member, subject)[drawn], latent

    def narrow(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The narrowing of Lemma 2, from the examples of the source tasks.

        The target differs from the sources, so it is the other member of their bias. If the sources
        are the partner, they also reveal h.
        """
        member, subject = self._fit(x.ravel(), y.ravel())
        return np.array([PARTNER, UNKNOWN] if member == WAVE else [WAVE, subject])

    def erm_risks(
        self, narrowed: np.ndarray | None, task: DrawnTask, labels: Sequence[int], ties: Ties
    ) -> np.ndarray:
        """Bits of h that the labels leave open are set to 0, or with `worst` to the wrong value."""
        x, y, latent = task
        truth = int(latent[0]), int(latent[1])
        if narrowed is not None and narrowed[1] != UNKNOWN:
            return np.full(len(labels), self._risk((int(narrowed[0]), int(narrowed[1])), truth))
        all_bits = 2**self.points - 1
        risks = []
        for count in labels:
            member, subject = self._fit(x[:count, 0], y[:count])
            if member == WAVE and ties == "worst":
                subject |= all_bits & ~self._bits_read_by(x[:count, 0]) & ~truth[1]
            elif subject == UNKNOWN:
                subject = all_bits if ties == "worst" and 2 * truth[1] < all_bits else 0
            risks.append(self._risk((member, subject), truth))
        return np.array(risks)

    def best_risk(self, narrowed: np.ndarray | None, latent: np.ndarray) -> float:
        truth = int(latent[0]), int(latent[1])
        if narrowed is None:
            return 0.0
        subject = truth[1] if narrowed[1] == UNKNOWN else int(narrowed[1])
        return self._risk((int(narrowed[0]), subject), truth)

    def dimension(self, narrowed: np.ndarray | None) -> None:
        return None

    def _fit(self, x: np.ndarray, y: np.ndarray) -> tuple[int, int]:
        """A concept (member, subject) that fits the sample. Only a wave has values of ±1 here."""
        if abs(y[0]) == 1:
            return WAVE, self._bits_read_by(x[y < 0])
        if self.partner == "constant":
            return PARTNER, round((y[0] - 2) * 2**self.points)
        return PARTNER, int(y[x.argmax()] / x.max()) if x.any() else UNKNOWN

    @staticmethod
    def _bits_read_by(x: np.ndarray) -> int:
        """A mask of the bits of the subject that decide the wave's labels at these inputs."""
        return int(np.bitwise_or.reduce(np.rint(np.pi / x[x > 0]).astype(np.int64)))

    def _risk(self, guess: tuple[int, int], truth: tuple[int, int]) -> float:
        """The true risk of the concept `guess` on a task whose concept is `truth`."""
        return float(self.weights @ (self.values(*guess) - self.values(*truth)) ** 2 / 2)
