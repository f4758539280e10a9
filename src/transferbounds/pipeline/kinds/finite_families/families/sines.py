"""The regression family of Lemma 2: each bias pairs the wave sign(sin(hx)) with a partner.

The inputs are the origin and π/2^j for j < points, and h is an integer plus ½. The wave's label
at π/2^j is then bit j of that integer, so the waves shatter the points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.setting import Draw, Setting, Ties

WAVE, PARTNER = 0, 1
UNKNOWN = -1


@dataclass(frozen=True)
class Sines(Setting):
    """The partner is the paper's line hx, or a bounded constant that encodes h.

    The loss is half the squared error. A task's latent vector is (member, subject), and a
    narrowed class is (member, subject) too, with UNKNOWN for every subject.
    """

    points: int
    partner: Literal["line", "constant"]
    origin_mass: float

    @cached_property
    def inputs(self) -> np.ndarray:
        return np.r_[np.pi / 2.0 ** np.arange(self.points), 0]

    @cached_property
    def weights(self) -> np.ndarray:
        return np.r_[np.full(self.points, (1 - self.origin_mass) / self.points), self.origin_mass]

    def values(self, member: int, subject: int) -> np.ndarray:
        """(points + 1,): the concept at every input. As in the paper, sign(0) is +1."""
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
        """Against the subject and the biases one bit away from it."""
        near = [subject, *(subject ^ 1 << bit for bit in range(self.points))]
        return np.array(
            [
                [min(self._risk((c, bias), (member, subject)) for c in (0, 1)) for bias in near]
                for member in (WAVE, PARTNER)
            ]
        )

    def draw(self, subject: int, member: int, samples: int, rng: np.random.Generator) -> Draw:
        at = self.weights[:-1].cumsum().searchsorted(rng.random(samples), side="right")
        latent = np.array([member, subject], dtype=float)
        return self.inputs[at, None], self.values(member, subject)[at], latent

    def narrow(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The target is the member that the sources are not; a partner also gives away h."""
        member, subject = self._fit(x.ravel(), y.ravel())
        return np.array([PARTNER, UNKNOWN] if member == WAVE else [WAVE, subject])

    def erm_risks(
        self, narrowed: np.ndarray | None, task: Draw, labels: Sequence[int], ties: Ties
    ) -> np.ndarray:
        """What the labels leave open is filled with zero bits, or with `worst` the worst way."""
        x, y, latent = task
        truth = int(latent[0]), int(latent[1])
        if narrowed is not None and narrowed[1] != UNKNOWN:
            return np.full(len(labels), self._risk((int(narrowed[0]), int(narrowed[1])), truth))
        everything = 2**self.points - 1
        risks = []
        for count in labels:
            member, subject = self._fit(x[:count, 0], y[:count])
            if member == WAVE and ties == "worst":
                subject |= everything & ~self._bits(x[:count, 0]) & ~truth[1]
            elif subject == UNKNOWN:
                subject = everything if ties == "worst" and 2 * truth[1] < everything else 0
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
        """A concept that fits the sample. No partner takes the value ±1 on these inputs."""
        if abs(y[0]) == 1:
            return WAVE, self._bits(x[y < 0])
        if self.partner == "constant":
            return PARTNER, round((y[0] - 2) * 2**self.points)
        return PARTNER, int(y[x.argmax()] / x.max()) if x.any() else UNKNOWN

    @staticmethod
    def _bits(x: np.ndarray) -> int:
        """The bits of the subject that these inputs read."""
        return int(np.bitwise_or.reduce(np.rint(np.pi / x[x > 0]).astype(np.int64)))

    def _risk(self, guess: tuple[int, int], truth: tuple[int, int]) -> float:
        return float(self.weights @ (self.values(*guess) - self.values(*truth)) ** 2 / 2)
