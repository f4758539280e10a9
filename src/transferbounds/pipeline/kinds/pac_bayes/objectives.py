"""PAC-Bayes bounds as differentiable training objectives, batched over leading axes.

These only steer training. Reported bounds come from `theory/`, and the tests hold the two equal.
"""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from transferbounds.pipeline.kinds.pac_bayes.specs.posteriors import TransferRule

_NEWTON_STEPS = 8
_TINY = 1e-12


def pac_bayes_kl(empirical: Tensor, kl: Tensor, count: int, delta: float) -> Tensor:
    """The largest q with kl(empirical ‖ q) ≤ (kl + ln(2√count / δ)) / count, in float64."""
    p = empirical.double().clamp(_TINY, 1 - _TINY)
    budget = (kl.double() + math.log(2 * math.sqrt(count) / delta)) / count
    level = budget - p * p.log() - (1 - p) * torch.log1p(-p)

    # In t = −ln(1 − q) the divergence is convex and has no pole, so Newton's method descends to
    # the root from any upper bound, in a fixed number of steps that needs no test on the host.
    def newton(t: Tensor) -> Tensor:
        excess = (1 - p) * t - p * torch.log(-torch.expm1(-t)) - level
        return t - excess / (1 - p - p / torch.expm1(t)).detach()

    with torch.no_grad():
        above = (p + torch.sqrt(2 * p * budget) + 2 * budget).clamp(max=1)
        root = torch.minimum(-torch.log1p(-above), level / (1 - p))
        for _ in range(_NEWTON_STEPS):
            root = newton(root)
    # One more step from the root carries the gradient of the implicit function.
    return -torch.expm1(-newton(root))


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
        cls, rule: TransferRule, theorem: int, tasks: int, samples: int, shared: int, own: int
    ) -> Self:
        """With the least ε that k allows."""
        epsilon = min(1.0, math.sqrt(8 * math.log(2 / rule.delta) / tasks))
        gamma = rule.gamma or 10 * math.sqrt(samples)
        return cls(theorem, rule.variant, tasks, samples, shared, own, rule.delta, epsilon, gamma)

    def __call__(self, task_empirical: Tensor, head_kl: Tensor, kl: Tensor) -> Tensor:
        """(..., tasks), (..., tasks) and the shared KL (...) to the bound (...)."""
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
