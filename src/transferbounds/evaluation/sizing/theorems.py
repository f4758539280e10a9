"""A theorem's bound on the error of a new task, as a function of the sizes alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from transferbounds.evaluation.sizing.search import Sizes
from transferbounds.theory.concentration import split_term
from transferbounds.theory.growth import network_log_growth
from transferbounds.theory.pac_bayes import thm12_sound, thm13_sound
from transferbounds.theory.uniform import thm11_certificate

TheoremName = Literal["galanti_thm11", "galanti_thm12", "galanti_thm13"]


@dataclass(frozen=True)
class Theorem:
    """The sound form, for shared layers of these widths (inputs first) under a linear head."""

    name: str
    widths: Sequence[int]
    empirical: float
    kl_per_weight: float
    delta: float

    @property
    def shared_weights(self) -> int:
        return sum((inputs + 1) * units for inputs, units in pairwise(self.widths))

    @property
    def head_weights(self) -> int:
        return self.widths[-1] + 1

    def best_head(self, tasks: int, samples: int) -> float:
        """What the theorem bounds: the mean error of the best head on a new task."""
        shared, head, delta = self.shared_weights, self.head_weights, self.delta
        norm_sq = 2 * self.kl_per_weight
        if self.name == "galanti_thm11":
            return thm11_certificate(
                empirical=self.empirical,
                tasks=tasks,
                samples=samples,
                shared_weights=shared,
                head_weights=head,
                delta=delta,
            ).value
        if self.name == "galanti_thm12":
            return thm12_sound(
                empirical=self.empirical,
                shared_norm_sq=norm_sq * shared,
                tasks=tasks,
                samples=samples,
                head_weights=head,
                delta=delta,
            ).value
        # γ may follow the assumed values, since they are fixed before the data. This one balances
        # KL/γ against the γ·p(1−p)/(2m) that Catoni's inversion adds.
        kl = self.kl_per_weight * head
        rate = min(0.5, self.empirical + kl / samples)
        return thm13_sound(
            task_empirical=[self.empirical],
            head_norms_sq=[2 * kl],
            shared_norm_sq=norm_sq * shared,
            tasks=tasks,
            samples=samples,
            gamma=math.sqrt(2 * samples * kl / (rate * (1 - rate))),
            delta=delta,
        ).value

    def head_excess(self, labels: int) -> float:
        """How much worse than the best head an exact ERM on n labels is, in expectation."""
        return split_term(labels, network_log_growth(self.head_weights, labels))

    def upper(self, sizes: Sizes) -> float:
        return self.best_head(sizes.tasks, sizes.samples) + self.head_excess(sizes.labels)
