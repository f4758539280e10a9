"""The rates of section 6.3, beside the exact sizes that their bounds ask for."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import exp, log
from typing import Any

from scipy.optimize import brentq, minimize_scalar

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import LogInequality, SizeLaws
from transferbounds.theory import pac_bayes, rates, sizing, uniform
from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_integer

_WEIGHTS, _SAMPLES, _EPSILON, _KL = 100, 10_000, 0.1, 0.5
# A law's name, the paper's rate and the exact size.
Law = tuple[str, float, float]


def _least(size: str, shared: int = _WEIGHTS, head: int = _WEIGHTS, samples: int = _SAMPLES) -> int:
    """The least `size` that brings its term of the printed Theorem 11 down to ε."""
    inputs = {"tasks": 1, "samples": samples, "shared_weights": shared, "head_weights": head}
    formula, term = uniform.thm11_expected_gap_printed, size.removesuffix("s")
    return least_integer(lambda n: formula(**inputs | {size: n}).terms[term] <= _EPSILON)


def _capacities(size: int) -> Iterator[Law]:
    samples = _least("samples", head=size)
    yield "m by J", rates.capacity_rate(size), samples
    yield "k by I", rates.capacity_rate(size), _least("tasks", shared=size)
    # The paper says only that this is much weaker; its k = Ω(log m) makes it log J.
    yield "k by J", log(size), _least("tasks", head=size, samples=samples)
    # ln m shows only where it is far above ln k.
    yield "k by ln m", log(size**5), _least("tasks", samples=size**5)


def _pac_bayes(size: int, delta: float) -> Iterator[Law]:
    for by, weights, epsilon in (("weights", size, _EPSILON), ("1/ε", _WEIGHTS, 1 / size)):
        inputs: dict[str, Any] = {"kl_per_weight": _KL, "epsilon": epsilon}
        rate = partial(rates.pac_bayes_rate, kl=_KL * weights, epsilon=epsilon)
        samples = sizing.eq7_min_m_printed(shared_weights=weights - 2, head_weights=2, **inputs)
        tasks = sizing.eq8_min_k_printed(shared_weights=weights, delta=delta, **inputs)
        yield f"(7) by {by}", rate(), samples.value
        yield f"(8) by {by}", rate(delta=delta), tasks.value


def _thm13(delta: float, *, shared_weights: int, head_weights: int, **sizes: int) -> Bound:
    return pac_bayes.thm13_printed(
        task_empirical=[0],
        head_norms_sq=[2 * _KL * head_weights],
        shared_norm_sq=2 * _KL * shared_weights,
        delta=delta,
        epsilon=_EPSILON,
        **sizes,
    )


def best_samples(formula: Callable[..., Bound], budget: float) -> float:
    """The m that minimises a bound's terms in k and m, at k·m = `budget`."""

    def cost(log_samples: float) -> float:
        terms = formula(tasks=budget / exp(log_samples), samples=exp(log_samples)).terms
        return log(terms["task"] + terms["sample"])

    return exp(minimize_scalar(cost, bounds=(log(2), log(budget / 2)), method="bounded").x)


def _splits(size: int, delta: float) -> Iterator[Law]:
    """The closed forms neglect ln(1/ε), so a larger network gets the budget that keeps its ε."""
    theorems: dict[int, tuple[Callable[..., Bound], Callable[..., float]]] = {
        11: (uniform.thm11_expected_gap_printed, rates.thm11_best_samples),
        13: (partial(_thm13, delta), rates.thm13_best_samples),
    }
    varied = {"M": (_WEIGHTS, _WEIGHTS, size), "I": (size, _WEIGHTS, 1), "J": (_WEIGHTS, size, 1)}
    for (theorem, (formula, closed)), (by, (shared, head, more)) in product(
        theorems.items(), varied.items()
    ):
        weights = {"shared_weights": shared, "head_weights": head}
        per_task = head if theorem == 11 else shared + head
        budget = more * rates.capacity_rate(shared) * rates.capacity_rate(per_task) / _EPSILON**4
        exact = best_samples(partial(formula, **weights), budget)
        yield f"Theorem {theorem}'s m by {by}", closed(budget=budget, **weights), exact


def run(job: Job[SizeLaws]) -> Iterator[dict[str, Any]]:
    for decade in job.spec.decades:
        size, delta = 10**decade, job.spec.delta
        for law, rate, exact in (
            *_capacities(size),
            *_pac_bayes(size, delta),
            *_splits(size, delta),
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
    """The largest x with x = a·ln x + b, past which x is the greater; 0 if it always is."""

    def lead(x: float) -> float:
        return x - a * log(x) - b

    # The lead is least at a.
    if lead(a) > 0:
        return 0.0
    high = 2 * a
    while lead(high) <= 0:
        high *= 2
    return float(brentq(lead, high / 2, high))


def inequality(job: Job[LogInequality]) -> Iterator[dict[str, Any]]:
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
