"""The sample sizes of Galanti et al.'s section 6.3, with every constant set to 1.

Baxter's are as they quote them. The true constants are unknown, so only the growth of a rate
means anything, and never its level.
"""

from math import log, sqrt


def galanti_rates(*, shared_weights: int, head_weights: int, epsilon: float) -> dict[str, float]:
    """m from Theorem 11, and k and m from Theorem 13."""
    return {
        "vc_samples": head_weights * log(head_weights / epsilon) / epsilon**2,
        "regression_tasks": shared_weights / epsilon**2,
        "regression_samples": (shared_weights + head_weights) / epsilon**2,
    }


def baxter_rates(*, hidden_units: int, weights: int, epsilon: float) -> dict[str, float]:
    """m for binary classification, and k and m for regression."""
    return {
        "vc_samples": hidden_units * log(1 / epsilon) / epsilon**2,
        "regression_tasks": weights / epsilon**2,
        "regression_samples": hidden_units / epsilon**2,
    }


def eq5_threshold(*, a: float, b: float) -> float:
    """Equation 5: for a ≥ 1 and b > 0, every x from this one on has x ≥ a·ln x + b."""
    return 4 * a * log(2 * a) + 2 * b


def thm11_best_samples(*, budget: float, shared_weights: int, head_weights: int) -> float:
    """The closed form for m at a fixed k·m, from Theorem 11. It needs J ≥ 2."""
    shared = shared_weights * log(shared_weights * head_weights)
    return sqrt(budget * head_weights * log(head_weights) / shared)


def thm13_best_samples(*, budget: float, shared_weights: int, head_weights: int) -> float:
    """The same from Theorem 13."""
    return sqrt(budget * (shared_weights + head_weights) / shared_weights)


def capacity_rate(weights: int) -> float:
    """W·ln W: the samples that overcome a head of W weights, or the tasks for a shared part."""
    return weights * log(weights)


def pac_bayes_rate(*, kl: float, epsilon: float, delta: float = 1.0) -> float:
    """Equation 8 for the KL of the shared weights; with that of all and no δ, Equation 7."""
    return (kl - log(delta * epsilon)) / epsilon**2
