"""The concentration inequalities that the theorems are built from."""

from math import inf, log, log1p, sqrt

from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_probability


def _divergence(a: float, b: float, step: float) -> float:
    """a·ln(a/b) + (b − a), which is never negative. `step` is b − a, computed by the caller.

    The two parts nearly cancel when b is close to a, so that case uses the series of x − ln(1 + x).
    """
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
    """kl(p‖q): the relative entropy between two coins whose chances of heads are p and q."""
    return _divergence(p, q, q - p) + _divergence(1 - p, 1 - q, p - q)


def kl_upper(p: float, budget: float) -> float:
    """The inverse of the binary kl: the largest q ≥ p with kl(p‖q) ≤ budget, rounded up.

    It turns an observed mean p into an upper bound on the true mean.
    """
    if not (0 <= p <= 1 and budget >= 0):
        raise ValueError(f"kl inverse needs 0 ≤ p ≤ 1 and a budget ≥ 0, got {p} and {budget}")
    p, budget = float(p), float(budget)
    if budget == 0:
        return p
    return least_probability(lambda q: binary_kl(p, q) > budget, low=p)


def pac_bayes_kl(empirical: float, kl: float, items: int, delta: float) -> Bound:
    """Maurer's PAC-Bayes-kl bound on the true mean of a loss in [0, 1], for all posteriors.

    Args:
        empirical: The posterior's mean loss on the items.
        kl: The KL divergence from the posterior to a prior that has not seen the items.
        items: The number of i.i.d. items, which may be samples or whole tasks.
        delta: The probability with which the bound may fail.
    """
    budget = (kl + log(2 * sqrt(items)) - log(delta)) / items
    return Bound(kl_upper(empirical, budget), {"budget": budget})


def mcallester_term(kl: float, items: int, delta: float) -> float:
    """What McAllester's PAC-Bayes bound adds to the training loss: √((KL + ln(n/δ)) / (2(n−1))).

    Here n is the number of `items`. The term is infinite for one item.
    """
    return sqrt((kl + log(items) - log(delta)) / (2 * (items - 1))) if items > 1 else inf


def split_term(items: int, log_patterns: float) -> float:
    """V(n, L) = √((n+1)·L)/n: how far true means can exceed sample means in a class of functions.

    Take functions with values in [0, 1] that show at most N patterns of values on any 2n points. On
    n i.i.d. items, the largest excess of a true mean over its sample mean is at most V(n, ln N) in
    expectation, and at most V(n, ln N + ln(1/δ)) with probability 1−δ. For the absolute difference,
    use ln 2N. This is the split lemma of docs/background/proofs.md.
    """
    return sqrt((items + 1) * log_patterns) / items


def printed_growth_term(items: int, log_patterns: float) -> float:
    """(4 + √ln τ)/√(2n): the term that Galanti et al. use in place of `split_term`.

    It is too small.
    """
    return (4 + sqrt(log_patterns)) / sqrt(2 * items)


def kl_inverse(*, p: float, budget: float) -> Bound:
    """The inverse of the binary relative entropy: the largest q ≥ p with kl(p‖q) ≤ budget."""
    return Bound(kl_upper(p, budget))


def monte_carlo_upper(*, empirical: float, draws: int, delta: float) -> Bound:
    """An upper bound on a posterior's mean loss in [0, 1], from independent draws of the weights.

    It holds with probability 1−δ if the draws are made after the posterior is final. If another
    bound takes this value as its training loss, the two values of δ add up.
    """
    budget = -log(delta) / draws
    return Bound(kl_upper(empirical, budget), {"budget": budget})
