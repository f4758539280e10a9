"""Theorems 12 and 13 as differentiable training objectives, for several replicates at once.

These only steer training. Reported bounds come from `theory/`, and the tests hold the two equal.
"""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from transferbounds.pac_bayes.objectives import pac_bayes_kl
from transferbounds.pipeline.kinds.pac_bayes.specs.posteriors import TransferRule


@dataclass(frozen=True)
class TransferObjective:
    """Theorem 12 or 13 of Galanti, Wolf and Hazan, printed or sound, at fixed sizes."""

    theorem: int
    variant: str
    tasks: int
    samples: int
    shared_weights: int
    head_weights: int
    delta: float
    epsilon: float
    gamma: float

    @classmethod
    def of(
        cls,
        rule: TransferRule,
        *,
        theorem: int,
        tasks: int,
        samples: int,
        shared_weights: int,
        head_weights: int,
    ) -> Self:
        """The rule's objective, with the least ε that the number of tasks allows."""
        epsilon = min(1.0, math.sqrt(8 * math.log(2 / rule.delta) / tasks))
        gamma = rule.gamma or 10 * math.sqrt(samples)
        return cls(
            theorem=theorem,
            variant=rule.variant,
            tasks=tasks,
            samples=samples,
            shared_weights=shared_weights,
            head_weights=head_weights,
            delta=rule.delta,
            epsilon=epsilon,
            gamma=gamma,
        )

    def __call__(self, task_empirical: Tensor, head_kl: Tensor, kl: Tensor) -> Tensor:
        """The bound (...), from each task's error and KL (..., tasks) and the shared KL (...)."""
        k, m = self.tasks, self.samples
        empirical = task_empirical.mean(-1)
        if self.variant == "sound" and self.theorem == 12:
            growth = self.head_weights * math.log(math.e * m)
            return pac_bayes_kl(empirical, kl, k, self.delta) + math.sqrt((m + 1) * growth) / m
        if self.variant == "sound":
            free_energy = (task_empirical + head_kl / self.gamma).clamp(max=1).mean(-1)
            upper = pac_bayes_kl(free_energy, kl, k, self.delta)
            return torch.expm1(-self.gamma * upper / m) / math.expm1(-self.gamma / m)
        task = ((kl + math.log(2 * k / self.delta)) / (2 * (k - 1))).sqrt()
        if self.theorem == 12:
            growth = (self.shared_weights + self.head_weights) * math.log(2 * math.e * m)
            sample = math.sqrt((growth + math.log(8 / self.epsilon)) / m) + 1 / m
            return empirical + sample + task + self.epsilon
        roots = ((kl[..., None] + head_kl + math.log(2 * m / self.epsilon)) / (2 * (m - 1))).sqrt()
        return empirical + roots.mean(-1) + task + self.epsilon
