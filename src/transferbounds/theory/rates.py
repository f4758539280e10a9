"""The sample sizes that Galanti et al. compare in their section 6.3, with every constant set to 1.

Baxter's are as they quote them. The true constants are unknown, so only the growth of a rate
means anything, and never its level.
"""

from math import log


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
