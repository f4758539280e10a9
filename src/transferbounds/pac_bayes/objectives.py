"""Bounds as differentiable training objectives.

An objective only steers training, so it may be any function of this form: a certificate never
relies on it. Reported bounds come from `theory/`, and the tests hold the two equal.
"""

import math
from typing import Protocol

import torch
from torch import Tensor

from transferbounds.pac_bayes.recipe import Recipe
from transferbounds.theory.pac_bayes_networks import HEAD_RATES, SLOPES

_NEWTON_STEPS = 8
_TINY = 1e-12


class Objective(Protocol):
    """A bound to minimise, written in torch. It must rise with the error and with each KL."""

    def __call__(
        self, *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
    ) -> Tensor:
        """The bound, as a scalar. All tensors are float64.

        Args:
            empirical: The mean training error, a scalar.
            kl: The KL of the shared weights, a scalar.
            head_kl: The KL of each task's head, (tasks,). It is 0 for class means.
            tasks: The number of tasks, k.
            rows: The scored rows of a task, m. If tasks differ, their mean.
            delta: The probability with which the bound may fail.
        """
        ...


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


def log_form(empirical: Tensor, kl: Tensor, count: int, delta: float, parts: int = 1) -> Tensor:
    """The log form for `count` losses, each of which is a mean of `parts` losses of 0 or 1.

    Training knows their mean but not their spread. For one part this is exact. For more it assumes
    the most spread that independent parts can have.
    """
    slopes = torch.tensor(SLOPES, dtype=torch.float64)
    no_spread, full_spread = -torch.log1p(-slopes * empirical), -torch.log1p(-slopes) * empirical
    mean_log = no_spread + (full_spread - no_spread) / parts
    budget = (kl + math.log(len(SLOPES) / delta)) / count
    return (-torch.expm1(-mean_log - budget) / slopes).min()


def seen_tasks(
    *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
) -> Tensor:
    """The bound on the mean error of the training tasks."""
    return log_form(empirical, kl + head_kl.sum(), tasks * rows, delta)


def new_task(
    *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
) -> Tensor:
    """The bound on a new task's error with class means."""
    return log_form(empirical, kl, tasks, delta, parts=rows)


def new_task_learned_head(
    *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
) -> Tensor:
    """The bound on a new task's error with a learned head."""

    def bound_at(rate: float) -> Tensor:
        free_energy = (empirical + head_kl.mean() / (rate * rows)).clamp(max=1)
        upper = log_form(free_energy, kl, tasks, delta / len(HEAD_RATES), parts=rows)
        return torch.expm1(-rate * (upper + 1 / (math.e * rate * rows))) / math.expm1(-rate)

    return torch.stack([bound_at(rate) for rate in HEAD_RATES]).min()


def certified_bound(recipe: Recipe) -> Objective:
    """The objective that matches the recipe's statement."""
    if recipe.covers == "seen":
        return seen_tasks
    return new_task if recipe.head == "means" else new_task_learned_head
