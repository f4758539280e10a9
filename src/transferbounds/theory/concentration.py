"""The inequalities that the theorems are built from. Logarithms are natural."""

from math import inf, log, log1p, sqrt

from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_probability


def _divergence(a: float, b: float, step: float) -> float:
    """a·ln(a/b) + step, where step = b − a, without cancellation when b is close to a."""
    if a == 0:
        return step
    if b == 0:
        return inf
    if abs(step) > a / 2:
        return a * (log(a) - log(b)) + step
    x = step / a
    if abs(x) > 0.01:
        return a * (x - log1p(x))
    return step * x * sum((-x) ** power / (power + 2) for power in range(8))


def binary_kl(p: float, q: float) -> float:
    """kl(p‖q), the relative entropy of two coins."""
    return _divergence(p, q, q - p) + _divergence(1 - p, 1 - q, p - q)


def kl_upper(p: float, budget: float) -> float:
    """kl⁻¹(p, b): the largest q ≥ p with kl(p‖q) ≤ b, rounded up."""
    if not (0 <= p <= 1 and budget >= 0):
        raise ValueError(f"kl inverse needs 0 ≤ p ≤ 1 and a budget ≥ 0, got {p} and {budget}")
    p, budget = float(p), float(budget)
    return least_probability(lambda q: binary_kl(p, q) > budget, p) if budget else p


def pac_bayes_kl(empirical: float, kl: float, items: int, delta: float) -> Bound:
    """Maurer's PAC-Bayes-kl bound on the mean of a loss in [0, 1], from i.i.d. items."""
    budget = (kl + log(2 * sqrt(items)) - log(delta)) / items
    return Bound(kl_upper(empirical, budget), {"budget": budget})


def mcallester_term(kl: float, items: int, delta: float) -> float:
    """√((KL + ln(n/δ)) / (2(n−1))), which is infinite for one item."""
    return sqrt((kl + log(items) - log(delta)) / (2 * (items - 1))) if items > 1 else inf


def split_term(items: int, log_patterns: float) -> float:
    """V(n, L) = √((n+1)·L)/n, from the split lemma of docs/proofs.md.

    For [0, 1]-valued functions with at most N value patterns on any 2n points, the worst
    excess of a true mean over a sample mean is at most V(n, ln N) in expectation, and at most
    V(n, ln N + ln(1/δ)) with probability 1−δ. The two-sided expectation takes ln 2N.
    """
    return sqrt((items + 1) * log_patterns) / items


def printed_growth_term(items: int, log_patterns: float) -> float:
    """(4 + √ln τ)/√(2n), which Galanti et al. use where `split_term` is the valid term."""
    return (4 + sqrt(log_patterns)) / sqrt(2 * items)


def kl_inverse(*, p: float, budget: float) -> Bound:
    """The largest q ≥ p with kl(p‖q) ≤ budget."""
    return Bound(kl_upper(p, budget))


def monte_carlo_upper(*, empirical: float, draws: int, delta: float) -> Bound:
    """The mean of a loss in [0, 1] under a posterior, from independent draws of the weights.

    Holds with probability 1−δ over draws made after the posterior is final. This δ adds to
    that of the bound which takes the value as its empirical term.
    """
    budget = -log(delta) / draws
    return Bound(kl_upper(empirical, budget), {"budget": budget})
