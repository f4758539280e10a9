"""Tasks on a finite family. An input is the number of its point, a column of the family's table."""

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
from transferbounds.pipeline.kinds.finite_families.families.environment import (
    CompatibilityErrors,
    DrawnTask,
    Environment,
    Ties,
)
from transferbounds.pipeline.kinds.finite_families.families.finite import Family


def input_distributions(
    points: int,
    count: int,
    concentration: float | None,
    first_mass: float | None,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draws distributions (count, points) over the points, from a Dirichlet distribution.

    Args:
        points: The number of points.
        count: The number of distributions.
        concentration: The mean Dirichlet parameter of a point. With None, the mean distribution is
            returned alone.
        first_mass: The mean probability of the first point. The others share the rest equally. With
            None, all points do.
        rng: Draws the distributions.
    """
    mean = np.full(points, 1 / points)
    if first_mass is not None and points > 1:
        mean = np.r_[first_mass, np.full(points - 1, (1 - first_mass) / (points - 1))]
    if concentration is None:
        return mean[None]
    return rng.dirichlet(concentration * points * mean, count)


def subject_of(latent: np.ndarray | None) -> int:
    """The subject of a replicate, which is the last entry of each of its tasks' latent vectors."""
    assert latent is not None
    return int(latent[0, -1])


@dataclass(eq=False)
class FiniteTasks(Environment):
    """Tasks on a finite family. A task's latent vector is (distribution, concept, subject).

    Each task takes one of a list of input distributions, with equal chances, so a mean over all
    tasks is a finite sum. A narrowed class is a mask (concepts,), as `Family.mask` returns it.

    Attributes:
        family: The class and its biases.
        distributions: The input distributions (count, points).
        noise: The probability that a label is flipped.
        fixed_subject: The subject of every replicate, or None to draw one for each.
    """

    family: Family
    distributions: np.ndarray
    noise: float = 0.0
    fixed_subject: int | None = None
    _distances: dict[int, np.ndarray] = field(default_factory=dict)
    _dimensions: dict[bytes, int | None] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        """All that later stages need, as JSON values.

        Each concept's labels are packed into hex digits.
        """
        return {
            "concepts": [row.tobytes().hex() for row in np.packbits(self.family.concepts, axis=1)],
            "biases": [bias.tolist() for bias in self.family.biases],
            "names": list(self.family.names),
            "distributions": self.distributions.tolist(),
            "noise": self.noise,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "FiniteTasks":
        """Undoes `to_json`."""
        distributions = np.array(stored["distributions"])
        packed = np.frombuffer(bytes.fromhex("".join(stored["concepts"])), dtype=np.uint8)
        rows = packed.reshape(len(stored["concepts"]), -1)
        concepts = np.unpackbits(rows, axis=1, count=distributions.shape[1]).astype(bool)
        family = Family(concepts, tuple(map(np.array, stored["biases"])), tuple(stored["names"]))
        return cls(family, distributions, stored["noise"])

    def subject(self, rng: np.random.Generator) -> int:
        if self.fixed_subject is not None:
            return self.fixed_subject
        # An adversary needs two concepts, so a bias with only one is the subject as a last resort.
        choices = [index for index, bias in enumerate(self.family.biases) if len(bias) > 1]
        return int(rng.choice(choices or range(len(self.family.biases))))

    def size(self, subject: int) -> int:
        return len(self.family.biases[subject])

    def distances(self, subject: int) -> np.ndarray:
        if subject not in self._distances:
            self._require_steps_for_pairs(subject, len(self.distributions))
            family, rows = self.family, []
            for concept in family.concepts[family.biases[subject]]:
                by_distribution = family.best(family.distances(self.distributions, concept))
                rows.append(by_distribution.mean(axis=0))
            self._distances[subject] = np.array(rows)
        return self._distances[subject]

    def _require_steps_for_pairs(self, subject: int, weightings: int) -> None:
        """Refuses to compare the subject's concepts with all others, if that is too much work.

        Each pair is compared under this many `weightings` of the points.
        """
        steps = weightings * self.size(subject) * self._steps_to_score_biases
        require_steps(steps, "the error of every bias on every concept of the subject")

    def transfer_risks(self, subject: int) -> np.ndarray:
        """The mean risk (biases,) of each bias's best concept, over the subject's concepts."""
        return self._risk_with_noise(self.distances(subject).mean(axis=0))

    def draw(self, subject: int, member: int, samples: int, rng: np.random.Generator) -> DrawnTask:
        concept = self.family.biases[subject][member]
        distribution = rng.integers(len(self.distributions))
        # Each example uses two uniform numbers, so that a longer sample extends a shorter one.
        place, flip = rng.random((samples, 2)).T
        x = self.distributions[distribution, :-1].cumsum().searchsorted(place, side="right")
        y = np.where(self.family.concepts[concept, x] ^ (flip < self.noise), 1, -1)
        return (
            x[:, None].astype(np.int32),
            y.astype(np.int8),
            np.array([distribution, concept, subject]),
        )

    def counts(self, x: np.ndarray, keep: np.ndarray | None = None) -> np.ndarray:
        """How often each point occurs in each sample, as (tasks, points).

        x is (tasks, samples, 1). With a mask `keep` (tasks, samples), only the marked examples
        count.
        """
        cells = x[..., 0].astype(int) + self.family.points * np.arange(len(x))[:, None]
        kept = cells.ravel() if keep is None else cells[keep]
        return np.bincount(kept, minlength=len(x) * self.family.points).reshape(len(x), -1)

    def mistakes(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The number of mistakes (tasks, concepts) of each concept on each task's sample."""
        require_steps(
            len(x) * self._steps_to_score_biases, "the mistakes of every concept on every task"
        )
        return self.family.errors(self.counts(x, y > 0), self.counts(x, y < 0))

    def risks(self, latent: np.ndarray) -> np.ndarray:
        """The true risk (..., concepts) of each concept, for latent vectors (..., 3)."""
        index = latent.astype(int)
        distribution = self.distributions[index[..., 0]]
        concept = self.family.concepts[index[..., 1]]
        return self._risk_with_noise(self.family.distances(distribution, concept))

    def erm_risks(
        self, narrowed: np.ndarray | None, task: DrawnTask, labels: Sequence[int], ties: Ties
    ) -> np.ndarray:
        x, y, latent = task
        # Each number of labels is treated as a task of its own, which keeps the first examples.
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
        kept = np.ones(len(self.family.concepts), dtype=bool) if narrowed is None else narrowed > 0
        key = kept.tobytes()
        if key not in self._dimensions:
            try:
                self._dimensions[key] = vc_dimension(self.family.concepts[kept])
            except SearchTooLarge:
                # The learner can still be measured. Only this count is left out.
                self._dimensions[key] = None
        return self._dimensions[key]

    def compatibility(self, x: np.ndarray, latent: np.ndarray) -> CompatibilityErrors:
        """The compatibility error of each bias with the subject of these tasks."""
        subject = subject_of(latent)
        self._require_steps_for_pairs(subject, len(self.distributions) + len(x))
        by_distribution = self.family.compatibility(self.distributions, subject)
        return CompatibilityErrors(
            expected=by_distribution.mean(axis=0),
            on_distribution=by_distribution[latent[:, 0].astype(int)],
            on_sample=self.family.compatibility(self.counts(x) / x.shape[1], subject),
        )

    def log_growth(self, samples: int) -> float:
        """ln τ(samples) of the class, or an upper bound if the search would be too large."""
        return log(growth_ceiling(self.family.concepts, samples))

    def bias_log_growths(self, samples: int) -> list[float]:
        """The same as `log_growth`, for each bias."""
        return [log(growth_ceiling(self.family.concepts[b], samples)) for b in self.family.biases]

    @property
    def _steps_to_score_biases(self) -> int:
        """The steps that it takes to score every bias once.

        A matrix product reads 64 labels a step.
        """
        return sum(map(len, self.family.biases)) * (1 + self.family.points // 64)

    def _risk_with_noise(self, distance: np.ndarray) -> np.ndarray:
        """The risk of a concept at this distance from the true one, once labels are flipped."""
        return self.noise + (1 - 2 * self.noise) * distance
