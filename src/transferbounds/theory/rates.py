"""How the numbers of tasks and samples must grow, according to Galanti et al.'s section 6.3.

The paper gives orders of growth with unknown constants, which are all set to 1 here. So only the
way in which a rate grows has a meaning, and never its level. Baxter's rates are as they quote them.
"""

from math import log, sqrt


def galanti_rates(*, shared_weights: int, head_weights: int, epsilon: float) -> dict[str, float]:
    """For an accuracy ε: m for classification (Theorem 11), and k and m for regression (13)."""
    return {
        "vc_samples": head_weights * log(head_weights / epsilon) / epsilon**2,
        "regression_tasks": shared_weights / epsilon**2,
        "regression_samples": (shared_weights + head_weights) / epsilon**2,
    }


def baxter_rates(*, hidden_units: int, weights: int, epsilon: float) -> dict[str, float]:
    """Baxter's sizes for an accuracy ε, under the same names as in `galanti_rates`."""
    return {
        "vc_samples": hidden_units * log(1 / epsilon) / epsilon**2,
        "regression_tasks": weights / epsilon**2,
        "regression_samples": hidden_units / epsilon**2,
    }


def eq5_threshold(*, a: float, b: float) -> float:
    """Equation 5: a threshold from which on x ≥ a·ln x + b holds, for a ≥ 1 and b > 0."""
    return 4 * a * log(2 * a) + 2 * b


def thm11_best_samples(*, budget: float, shared_weights: int, head_weights: int) -> float:
    """The best m for a fixed `budget` of k·m samples, by the paper's closed form for Theorem 11.

    It needs at least two head weights.
    """
    shared = shared_weights * log(shared_weights * head_weights)
    return sqrt(budget * head_weights * log(head_weights) / shared)


def thm13_best_samples(*, budget: float, shared_weights: int, head_weights: int) -> float:
    """The best m for a fixed `budget` of k·m samples, by the paper's closed form for Theorem 13."""
    return sqrt(budget * (shared_weights + head_weights) / shared_weights)


def capacity_rate(weights: int) -> float:
    """W·ln W: how m must grow with a head of W weights, or k with a shared part of W weights."""
    return weights * log(weights)


def pac_bayes_rate(*, kl: float, epsilon: float, delta: float = 1.0) -> float:
    """The size that a PAC-Bayes term needs in order to fall to ε.

    With the KL of the shared weights it is k, by Equation 8. With the KL of all weights and the
    default δ it is m, by Equation 7.
    """
    return (kl - log(delta * epsilon)) / epsilon**2
