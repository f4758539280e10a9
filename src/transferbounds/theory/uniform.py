"""Bounds that hold for all biases at once: Galanti et al.'s Theorems 7, 10, 11 and Equation 6.

There are k i.i.d. tasks with m i.i.d. samples each, binary labels and the 0-1 loss. A bias B is
frozen shared weights with every head. Its transfer risk ε_D(B) is the mean error of its *best*
head on a new task, and ε_S(B, r) is the training error of the head learner r.

An expected gap bounds E sup_B |ε_D(B) − ε_S(B, r)|, so one run above it refutes nothing.
A certificate bounds ε_D(B) for all B, with probability 1−δ. `head_gap` is ε(m) of Equation 2:
for every task and bias, E|best error − training error of r| ≤ ε(m).
"""

from math import log, sqrt

from transferbounds.theory.concentration import printed_growth_term, split_term
from transferbounds.theory.growth import network_log_growth
from transferbounds.theory.result import Bound, total

_FLAWED = "The proof misuses Hoeffding's inequality; no counter-example is known."


def thm7_expected_gap_printed(*, tasks: int, log_growth_tasks: float, head_gap: float) -> Bound:
    """The expected worst gap between transfer risk and training error, from ln τ(2k, m, r)."""
    return total(
        {"task": printed_growth_term(tasks, log_growth_tasks), "sample": head_gap},
        caveat="False if Equation 2 covers only the environment's tasks: 0.92 for a gap of 1.",
    )


def thm7_expected_gap_sound(*, tasks: int, log_growth_tasks: float, head_gap: float) -> Bound:
    """The expected worst gap between transfer risk and training error, from ln τ(2k, m, r)."""
    return total({"task": split_term(tasks, log(2) + log_growth_tasks), "sample": head_gap})


def thm7_certificate(
    *, empirical: float, tasks: int, log_growth_tasks: float, head_gap: float, delta: float
) -> Bound:
    """The transfer risk of every bias, from ln τ(2k, m, r)."""
    task = split_term(tasks, log_growth_tasks - log(delta))
    return total({"emp": empirical, "task": task, "sample": head_gap})


def thm10_expected_gap_printed(
    *, tasks: int, samples: int, shared_weights: int, head_gap: float
) -> Bound:
    """Theorem 7 for shared sign layers and a head learner that sees only their outputs."""
    task = printed_growth_term(tasks, network_log_growth(shared_weights, tasks * samples))
    return total({"task": task, "sample": head_gap}, caveat=_FLAWED)


def thm10_expected_gap_sound(
    *, tasks: int, samples: int, shared_weights: int, head_gap: float
) -> Bound:
    """Theorem 7 for shared sign layers and a head learner that sees only their outputs."""
    task = split_term(tasks, log(2) + network_log_growth(shared_weights, tasks * samples))
    return total({"task": task, "sample": head_gap}, {"samples >= 2": samples >= 2})


def thm10_certificate(
    *,
    empirical: float,
    tasks: int,
    samples: int,
    shared_weights: int,
    head_gap: float,
    delta: float,
) -> Bound:
    """The transfer risk of all shared sign layers, from the training error of any head learner."""
    task = split_term(tasks, network_log_growth(shared_weights, tasks * samples) - log(delta))
    terms = {"emp": empirical, "task": task, "sample": head_gap}
    return total(terms, {"samples >= 2": samples >= 2})


def thm11_expected_gap_printed(
    *, tasks: int, samples: int, shared_weights: int, head_weights: int
) -> Bound:
    """Theorem 10 with exact ERM heads of J weights."""
    head_gap = 2 * printed_growth_term(samples, network_log_growth(head_weights, 2 * samples))
    return thm10_expected_gap_printed(
        tasks=tasks, samples=samples, shared_weights=shared_weights, head_gap=head_gap
    )


def thm11_expected_gap_sound(
    *, tasks: int, samples: int, shared_weights: int, head_weights: int
) -> Bound:
    """Theorem 10 with exact ERM heads of J weights."""
    head_gap = split_term(samples, log(2) + network_log_growth(head_weights, samples))
    return thm10_expected_gap_sound(
        tasks=tasks, samples=samples, shared_weights=shared_weights, head_gap=head_gap
    )


def thm11_certificate(
    *,
    empirical: float,
    tasks: int,
    samples: int,
    shared_weights: int,
    head_weights: int,
    delta: float,
) -> Bound:
    """The transfer risk of all shared sign layers, from the training error of any heads.

    The heads need not be the minimisers, since other heads only raise `empirical`.
    """
    return thm10_certificate(
        empirical=empirical,
        tasks=tasks,
        samples=samples,
        shared_weights=shared_weights,
        head_gap=split_term(samples, network_log_growth(head_weights, samples)),
        delta=delta,
    )


def eq6_excess_printed(
    *, tasks: int, samples: int, shared_weights: int, head_weights: int, delta: float
) -> Bound:
    """The excess error of the exact pooled ERM over k noisy streams, with probability 1−δ."""
    growth = network_log_growth(shared_weights + head_weights, 2 * tasks * samples)
    task = 2 * printed_growth_term(tasks, growth) / delta
    return total({"task": task, "sample": 16 / (delta * sqrt(2 * samples))})


def eq6_excess_sound(
    *, tasks: int, samples: int, shared_weights: int, head_weights: int, delta: float
) -> Bound:
    """The same excess with no term in m, since each stream's error estimate is unbiased."""
    growth = network_log_growth(shared_weights + head_weights, tasks * samples)
    confidence = log(2) - log(delta)
    terms = {
        "uniform": split_term(tasks, growth + confidence),
        "comparator": sqrt(confidence / (2 * tasks)),
    }
    return total(terms, {"tasks * samples >= 2": tasks * samples >= 2})
