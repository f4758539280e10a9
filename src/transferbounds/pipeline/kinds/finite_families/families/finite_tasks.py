"""Tasks on a finite family. A point is its column in the family's table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log
from typing import Any

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families.counting import (
    SearchTooLarge,
    growth_ceiling,
    require_steps,
    vc_dimension,
)
from transferbounds.pipeline.kinds.finite_families.families.finite import Family
from transferbounds.pipeline.kinds.finite_families.families.setting import Draw, Setting, Ties


def input_distributions(
    points: int,
    count: int,
    concentration: float | None,
    first_mass: float | None,
    rng: np.random.Generator,
) -> np.ndarray:
    """(count, points): Dirichlet draws about a mean that is even but for the first point."""
    mean = np.full(points, 1 / points)
    if first_mass is not None and points > 1:
        mean = np.r_[first_mass, np.full(points - 1, (1 - first_mass) / (points - 1))]
    if concentration is None:
        return mean[None]
    return rng.dirichlet(concentration * points * mean, count)


def subject_of(latent: np.ndarray | None) -> int:
    """The subject of a replicate's tasks, which every setting keeps last in the latent vector."""
    assert latent is not None
    return int(latent[0, -1])


@dataclass(eq=False)
class FiniteTasks(Setting):
    """D is uniform over a list of input distributions, so that every mean over D is exact.

    A task's latent vector is (distribution, concept, subject).
    """

    family: Family
    distributions: np.ndarray
    noise: float = 0.0
    fixed_subject: int | None = None
    _distances: dict[int, np.ndarray] = field(default_factory=dict)
    _dimensions: dict[bytes, int | None] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {
            "concepts": [row.tobytes().hex() for row in np.packbits(self.family.concepts, axis=1)],
            "biases": [bias.tolist() for bias in self.family.biases],
            "names": list(self.family.names),
            "distributions": self.distributions.tolist(),
            "noise": self.noise,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "FiniteTasks":
        distributions = np.array(stored["distributions"])
        packed = np.frombuffer(bytes.fromhex("".join(stored["concepts"])), dtype=np.uint8)
        rows = packed.reshape(len(stored["concepts"]), -1)
        concepts = np.unpackbits(rows, axis=1, count=distributions.shape[1]).astype(bool)
        family = Family(concepts, tuple(map(np.array, stored["biases"])), tuple(stored["names"]))
        return cls(family, distributions, stored["noise"])

    def subject(self, rng: np.random.Generator) -> int:
        if self.fixed_subject is not None:
            return self.fixed_subject
        # An adversary needs two concepts, so biases of one are subjects only as a last resort.
        choices = [index for index, bias in enumerate(self.family.biases) if len(bias) > 1]
        return int(rng.choice(choices or range(len(self.family.biases))))

    def size(self, subject: int) -> int:
        return len(self.family.biases[subject])

    def distances(self, subject: int) -> np.ndarray:
        if subject not in self._distances:
            self.require_pairs(subject, len(self.distributions))
            self._distances[subject] = np.array(
                [
                    self.family.best(self.family.distances(self.distributions, concept)).mean(
                        axis=0
                    )
                    for concept in self.family.concepts[self.family.biases[subject]]
                ]
            )
        return self._distances[subject]

    def require_pairs(self, subject: int, weightings: int) -> None:
        """Refuse to set each concept of the subject against every other, if there are too many."""
        steps = weightings * self.size(subject) * self._pass
        require_steps(steps, "the error of every bias on every concept of the subject")

    def transfer_risks(self, subject: int) -> np.ndarray:
        """(biases,): ε_D(B) when concepts are uniform on the subject."""
        return self._noisy(self.distances(subject).mean(axis=0))

    def draw(self, subject: int, member: int, samples: int, rng: np.random.Generator) -> Draw:
        concept = self.family.biases[subject][member]
        distribution = rng.integers(len(self.distributions))
        # Two uniforms to an example, so that a longer sample extends a shorter one.
        place, flip = rng.random((samples, 2)).T
        x = self.distributions[distribution, :-1].cumsum().searchsorted(place, side="right")
        y = np.where(self.family.concepts[concept, x] ^ (flip < self.noise), 1, -1)
        return (
            x[:, None].astype(np.int32),
            y.astype(np.int8),
            np.array([distribution, concept, subject]),
        )

    def counts(self, x: np.ndarray, keep: np.ndarray | None = None) -> np.ndarray:
        """(tasks, samples, 1) -> (tasks, points): how often each point occurs where `keep`."""
        cells = x[..., 0].astype(int) + self.family.points * np.arange(len(x))[:, None]
        kept = cells.ravel() if keep is None else cells[keep]
        return np.bincount(kept, minlength=len(x) * self.family.points).reshape(len(x), -1)

    def mistakes(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """(tasks, concepts): each concept's number of mistakes on each sample."""
        require_steps(len(x) * self._pass, "the mistakes of every concept on every task")
        return self.family.errors(self.counts(x, y > 0), self.counts(x, y < 0))

    def risks(self, latent: np.ndarray) -> np.ndarray:
        """(..., 3) -> (..., concepts): each concept's true risk on these tasks."""
        index = latent.astype(int)
        p, concept = self.distributions[index[..., 0]], self.family.concepts[index[..., 1]]
        return self._noisy(self.family.distances(p, concept))

    def erm_risks(
        self, narrowed: np.ndarray | None, task: Draw, labels: Sequence[int], ties: Ties
    ) -> np.ndarray:
        x, y, latent = task
        prefixes = np.arange(len(y)) < np.array(labels)[:, None]
        x = np.broadcast_to(x, (len(labels), *x.shape))
        positive, negative = self.counts(x, prefixes & (y > 0)), self.counts(x, prefixes & (y < 0))
        mistakes, risks = self.family.errors(positive, negative), self.risks(latent)
        if narrowed is not None:
            mistakes, risks = mistakes[:, narrowed > 0], risks[narrowed > 0]
        if ties == "first":
            return risks[mistakes.argmin(axis=1)]
        return np.where(mistakes == mistakes.min(axis=1, keepdims=True), risks, 0).max(axis=1)

    def best_risk(self, narrowed: np.ndarray | None, latent: np.ndarray) -> float:
        return self.noise if narrowed is None else float(self.risks(latent)[narrowed > 0].min())

    def dimension(self, narrowed: np.ndarray | None) -> int | None:
        held = np.ones(len(self.family.concepts), dtype=bool) if narrowed is None else narrowed > 0
        if (key := held.tobytes()) not in self._dimensions:
            try:
                self._dimensions[key] = vc_dimension(self.family.concepts[held])
            except SearchTooLarge:  # Learning goes on; only this count is left out.
                self._dimensions[key] = None
        return self._dimensions[key]

    def compatibility(self, x: np.ndarray, latent: np.ndarray) -> tuple[np.ndarray, ...]:
        """E (biases,), and err_p and err_o (tasks, biases), with the subject of these tasks."""
        subject = subject_of(latent)
        self.require_pairs(subject, len(self.distributions) + len(x))
        each = self.family.compatibility(self.distributions, subject)
        on_sample = self.family.compatibility(self.counts(x) / x.shape[1], subject)
        return each.mean(axis=0), each[latent[:, 0].astype(int)], on_sample

    def log_growth(self, samples: int) -> float:
        """ln τ_H(samples), or an upper bound where the search is too large."""
        return log(growth_ceiling(self.family.concepts, samples))

    def bias_log_growths(self, samples: int) -> list[float]:
        return [log(growth_ceiling(self.family.concepts[b], samples)) for b in self.family.biases]

    @property
    def _pass(self) -> int:
        """The steps that it takes to score every bias once; a matrix product reads 64 at a time."""
        return sum(map(len, self.family.biases)) * (1 + self.family.points // 64)

    def _noisy(self, distance: np.ndarray) -> np.ndarray:
        return self.noise + (1 - 2 * self.noise) * distance
