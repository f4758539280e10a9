"""How many tasks and samples Galanti et al.'s PAC-Bayes bounds need to reach an accuracy ε.

Equations 7 and 8 are heuristics, and not guarantees. They assume that a KL divergence is
`kl_per_weight` times the number of weights.
"""

from math import ceil, log

from transferbounds.theory.concentration import binary_kl
from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_integer


def k_restriction_printed(*, delta: float, epsilon: float) -> Bound:
    """The least number of tasks that Theorems 5, 8, 9, 12 and 13 allow: 8·ln(2/δ)/ε²."""
    return Bound(ceil(8 * (log(2) - log(delta)) / epsilon**2))


def k_restriction_sound(*, delta: float, epsilon: float) -> Bound:
    """The least number of tasks that the proofs of Theorems 5, 8, 9, 12 and 13 really need.

    The proofs have k independent events, each of probability ε/2. They need at most a share ε of
    these to occur, except with probability δ/2. By Chernoff's bound that takes ln(2/δ)/kl(ε‖ε/2)
    tasks. The term `hoeffding` is what the paper's own inequality, exp(−kε²/2) ≤ δ/2, needs. It is
    a quarter of what the paper asks for.
    """
    confidence = log(2) - log(delta)
    chernoff = ceil(confidence / binary_kl(epsilon, epsilon / 2))
    return Bound(chernoff, {"hoeffding": ceil(2 * confidence / epsilon**2)})


def _least_items(kl: float, delta: float, epsilon: float) -> int:
    """The least n with √((KL + ln(2n/δ)) / (2(n−1))) ≤ ε."""
    return least_integer(lambda n: kl + log(2 * n) - log(delta) <= 2 * (n - 1) * epsilon**2, 2)


def eq7_min_m_printed(
    *, kl_per_weight: float, shared_weights: int, head_weights: int, epsilon: float
) -> Bound:
    """Equation 7: the least m that brings the sample term of Theorem 13 down to ε.

    The paper credits the equation to Theorem 12, but the term that it uses is that of Theorem 13.
    """
    return Bound(_least_items(kl_per_weight * (shared_weights + head_weights), epsilon, epsilon))


def eq7_min_m_sound(*, kl_per_weight: float, head_weights: int, epsilon: float) -> Bound:
    """The least m that brings the sample term of the sound Theorem 13 down to ε.

    In that form only the head's weights cost samples. They cost at most KL/γ + γ/(8m), which is
    √(KL/(2m)) at the best γ.
    """
    return Bound(max(1, ceil(kl_per_weight * head_weights / (2 * epsilon**2))))


def eq8_min_k_printed(
    *, kl_per_weight: float, shared_weights: int, delta: float, epsilon: float
) -> Bound:
    """Equation 8: the least k that brings the task term of Theorems 12 and 13 down to ε."""
    return Bound(_least_items(kl_per_weight * shared_weights, delta, epsilon))


def eq8_min_k_sound(
    *, kl_per_weight: float, shared_weights: int, delta: float, epsilon: float
) -> Bound:
    """The least k that brings the task term of Theorems 12 and 13 down to ε, and that they allow.

    Equation 8 leaves out the theorems' own restriction on k, so this is the larger of the two
    numbers.
    """
    terms = {
        "from_kl": _least_items(kl_per_weight * shared_weights, delta, epsilon),
        "from_restriction": k_restriction_sound(delta=delta, epsilon=epsilon).terms["hoeffding"],
    }
    return Bound(max(terms.values()), terms)
