"""Checks the orders of growth in section 6.3 against the exact sizes that their bounds ask for.

Each law says how the tasks k or the samples m must grow with one other size. The law is right if
its ratio to the exact size levels off as that size grows. Nothing is trained.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import exp, log
from typing import Any, NamedTuple

from scipy.optimize import brentq, minimize_scalar

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import LogInequality, SizeLaws
from transferbounds.theory import pac_bayes, rates, sizing, uniform
from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_integer

# The values of the sizes that a law does not vary.
_WEIGHTS = 100
_SAMPLES = 10_000
_EPSILON = 0.1
_KL_PER_WEIGHT = 0.5


class Law(NamedTuple):
    """One law at one size: the paper's `rate` with constants of 1, and the `exact` size."""

    name: str
    rate: float
    exact: float


def _least(size: str, shared: int = _WEIGHTS, head: int = _WEIGHTS, samples: int = _SAMPLES) -> int:
    """The least "tasks" or "samples" that bring their term of the printed Theorem 11 down to ε."""
    inputs = {"tasks": 1, "samples": samples, "shared_weights": shared, "head_weights": head}
    term = size.removesuffix("s")

    def is_enough(count: int) -> bool:
        bound = uniform.thm11_expected_gap_printed(**{**inputs, size: count})
        return bound.terms[term] <= _EPSILON

    return least_integer(is_enough)


def _vc_laws(size: int) -> Iterator[Law]:
    """How Theorem 11's m and k grow with the head weights J, the shared weights I, and ln m."""
    samples = _least("samples", head=size)
    yield Law("m by J", rates.capacity_rate(size), samples)
    yield Law("k by I", rates.capacity_rate(size), _least("tasks", shared=size))
    # The paper says only that k depends weakly on J. From its k = Ω(log m), the rate is log J.
    yield Law("k by J", log(size), _least("tasks", head=size, samples=samples))
    # The growth with ln m shows only where ln m is far above ln k, so m is made larger still.
    yield Law("k by ln m", log(size**5), _least("tasks", samples=size**5))


def _pac_bayes_laws(size: int, delta: float) -> Iterator[Law]:
    """How the m of Equation 7 and the k of Equation 8 grow with the weights, and with 1/ε."""
    for varied, weights, epsilon in (("weights", size, _EPSILON), ("1/ε", _WEIGHTS, 1 / size)):
        inputs: dict[str, Any] = {"kl_per_weight": _KL_PER_WEIGHT, "epsilon": epsilon}
        rate = partial(rates.pac_bayes_rate, kl=_KL_PER_WEIGHT * weights, epsilon=epsilon)
        samples = sizing.eq7_min_m_printed(shared_weights=weights - 2, head_weights=2, **inputs)
        tasks = sizing.eq8_min_k_printed(shared_weights=weights, delta=delta, **inputs)
        yield Law(f"(7) by {varied}", rate(), samples.value)
        yield Law(f"(8) by {varied}", rate(delta=delta), tasks.value)


def _thm13(delta: float, *, shared_weights: int, head_weights: int, **sizes: int) -> Bound:
    """Theorem 13 with no training error, for a posterior with the same KL for each weight."""
    return pac_bayes.thm13_printed(
        task_empirical=[0],
        head_norms_sq=[2 * _KL_PER_WEIGHT * head_weights],
        shared_norm_sq=2 * _KL_PER_WEIGHT * shared_weights,
        delta=delta,
        epsilon=_EPSILON,
        **sizes,
    )


def best_samples(formula: Callable[..., Bound], budget: float) -> float:
    """The m that minimises the sum of a bound's task term and sample term, at k·m = `budget`."""

    def cost(log_samples: float) -> float:
        terms = formula(tasks=budget / exp(log_samples), samples=exp(log_samples)).terms
        return log(terms["task"] + terms["sample"])

    return exp(minimize_scalar(cost, bounds=(log(2), log(budget / 2)), method="bounded").x)


def _budget_laws(size: int, delta: float) -> Iterator[Law]:
    """How the best m for a fixed budget M = k·m grows with M, I and J, by Theorems 11 and 13.

    The paper's closed forms neglect ln(1/ε). So a larger network also gets the larger budget that
    keeps its ε the same.
    """
    theorems: dict[int, tuple[Callable[..., Bound], Callable[..., float]]] = {
        11: (uniform.thm11_expected_gap_printed, rates.thm11_best_samples),
        13: (partial(_thm13, delta), rates.thm13_best_samples),
    }
    for theorem, (formula, closed_form) in theorems.items():
        for varied in ("M", "I", "J"):
            shared = size if varied == "I" else _WEIGHTS
            head = size if varied == "J" else _WEIGHTS
            factor = size if varied == "M" else 1
            # Theorem 11's sample term counts the head's weights, and Theorem 13's counts all.
            counted = head if theorem == 11 else shared + head
            budget = (
                factor * rates.capacity_rate(shared) * rates.capacity_rate(counted) / _EPSILON**4
            )
            weights = {"shared_weights": shared, "head_weights": head}
            yield Law(
                f"Theorem {theorem}'s m by {varied}",
                rate=closed_form(budget=budget, **weights),
                exact=best_samples(partial(formula, **weights), budget),
            )


def run(job: Job[SizeLaws]) -> Iterator[dict[str, Any]]:
    """The kind `size_laws`: a row for each law, at each of the spec's powers of ten."""
    for decade in job.spec.decades:
        size, delta = 10**decade, job.spec.delta
        for law, rate, exact in (
            *_vc_laws(size),
            *_pac_bayes_laws(size, delta),
            *_budget_laws(size, delta),
        ):
            yield {
                "bound": "galanti_rate",
                "variant": "printed",
                "form": "heuristic",
                "quantity": "size",
                "law": law,
                "decade": decade,
                "value": rate,
                "truth": float(exact),
                "truth_kind": "exact",
                "terms": {"ratio": exact / rate},
            }


def last_root(a: float, b: float) -> float:
    """The largest x with x = a·ln x + b.

    Beyond it, x is the larger side. It is 0 if there is none.
    """

    def difference(x: float) -> float:
        return x - a * log(x) - b

    # The difference is convex, and least at x = a.
    if difference(a) > 0:
        return 0.0
    high = 2 * a
    while difference(high) <= 0:
        high *= 2
    return float(brentq(difference, high / 2, high))


def inequality(job: Job[LogInequality]) -> Iterator[dict[str, Any]]:
    """The kind `log_inequality`: Equation 5's threshold, beside the least one that would do."""
    for a, b in product(job.spec.a, job.spec.b):
        threshold, root = rates.eq5_threshold(a=a, b=b), last_root(a, b)
        yield {
            "bound": "galanti_eq5",
            "variant": "printed",
            "form": "count",
            "quantity": "last_root",
            "a": a,
            "b": b,
            "value": threshold,
            "truth": root,
            "truth_kind": "exact",
            "terms": {"share": root / threshold},
        }
