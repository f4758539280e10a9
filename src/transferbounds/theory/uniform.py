"""Bounds that hold for all biases at once: Galanti et al.'s Theorems 7, 10, 11 and Equation 6.

There are k i.i.d. tasks with m i.i.d. samples each, binary labels and the 0-1 loss. A bias B is a
set of frozen shared weights together with every possible head. Its *transfer risk* ε_D(B) is the
mean error of its best head on a new task. That is not the error of a head learned from few labels.
ε_S(B, r) is the mean training error on the source tasks, when the learner r fits their heads.

There are two forms of statement:

- An *expected gap* bounds the mean, over redraws of the data, of sup_B |ε_D(B) − ε_S(B, r)|. One
  run above it therefore refutes nothing.
- A *certificate* bounds ε_D(B) for all B at once, with probability 1−δ.

`head_gap` is ε(m) of Equation 2, which `head_gaps.py` explains. `log_growth_tasks` is
ln τ(2k, m, r), which counts the ways in which the fitted heads can label 2k samples as B varies.
"""

from math import log, sqrt

from transferbounds.theory.concentration import printed_growth_term, split_term
from transferbounds.theory.growth import network_log_growth
from transferbounds.theory.result import Bound, total

_FLAWED = "The proof misuses Hoeffding's inequality; no counter-example is known."


def thm7_expected_gap_printed(*, tasks: int, log_growth_tasks: float, head_gap: float) -> Bound:
    """Theorem 7: the expected largest gap of any bias between transfer risk and training error."""
    return total(
        {"task": printed_growth_term(tasks, log_growth_tasks), "sample": head_gap},
        caveat="False if Equation 2 covers only the environment's tasks: 0.92 for a gap of 1.",
    )


def thm7_expected_gap_sound(*, tasks: int, log_growth_tasks: float, head_gap: float) -> Bound:
    """The expected largest gap, over biases, between transfer risk and training error.

    This repairs the constant of Theorem 7.
    """
    return total({"task": split_term(tasks, log(2) + log_growth_tasks), "sample": head_gap})


def thm7_certificate(
    *, empirical: float, tasks: int, log_growth_tasks: float, head_gap: float, delta: float
) -> Bound:
    """A bound on the transfer risk of every bias at once, with probability 1−δ, after Theorem 7."""
    task = split_term(tasks, log_growth_tasks - log(delta))
    return total({"emp": empirical, "task": task, "sample": head_gap})


def thm10_expected_gap_printed(
    *, tasks: int, samples: int, shared_weights: int, head_gap: float
) -> Bound:
    """Theorem 10: the expected largest gap between transfer risk and training error.

    The shared layers have I weights, and the head learner may see only their outputs.
    """
    task = printed_growth_term(tasks, network_log_growth(shared_weights, tasks * samples))
    return total({"task": task, "sample": head_gap}, caveat=_FLAWED)


def thm10_expected_gap_sound(
    *, tasks: int, samples: int, shared_weights: int, head_gap: float
) -> Bound:
    """The expected largest gap between transfer risk and training error, for shared sign layers.

    This repairs the constant of Theorem 10. The head learner may see only the layers' outputs.
    """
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
    """A bound on the transfer risk of all shared sign layers at once, with probability 1−δ.

    `empirical` is the training error of a head learner whose ε(m) is `head_gap`.
    """
    task = split_term(tasks, network_log_growth(shared_weights, tasks * samples) - log(delta))
    terms = {"emp": empirical, "task": task, "sample": head_gap}
    return total(terms, {"samples >= 2": samples >= 2})


def thm11_expected_gap_printed(
    *, tasks: int, samples: int, shared_weights: int, head_weights: int
) -> Bound:
    """Theorem 11: the expected largest gap between transfer risk and training error.

    It is Theorem 10 for heads of J weights that exactly minimise the training error.
    """
    head_gap = 2 * printed_growth_term(samples, network_log_growth(head_weights, 2 * samples))
    return thm10_expected_gap_printed(
        tasks=tasks, samples=samples, shared_weights=shared_weights, head_gap=head_gap
    )


def thm11_expected_gap_sound(
    *, tasks: int, samples: int, shared_weights: int, head_weights: int
) -> Bound:
    """The expected largest gap between transfer risk and training error, for sign networks.

    This repairs the constant of Theorem 11. Heads have J weights, and exactly minimise the training
    error.
    """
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
    """A bound on the transfer risk of all shared sign layers at once, with probability 1−δ.

    `empirical` is the training error of any heads of J weights. They need not be the best ones,
    since other heads only raise the bound.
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
    """Equation 6: how much worse than the best network one fitted to k noisy streams can be.

    The streams label one concept, each with its own noise. The network must have the least training
    error on all their samples pooled. The bound holds with probability 1−δ.
    """
    growth = network_log_growth(shared_weights + head_weights, 2 * tasks * samples)
    task = 2 * printed_growth_term(tasks, growth) / delta
    return total({"task": task, "sample": 16 / (delta * sqrt(2 * samples))})


def eq6_excess_sound(
    *, tasks: int, samples: int, shared_weights: int, head_weights: int, delta: float
) -> Bound:
    """The excess error of one network that is fitted to k noisy streams, with probability 1−δ.

    This tightens Equation 6. It has no term in m, since each stream's training error is unbiased.
    """
    growth = network_log_growth(shared_weights + head_weights, tasks * samples)
    confidence = log(2) - log(delta)
    terms = {
        "uniform": split_term(tasks, growth + confidence),
        "comparator": sqrt(confidence / (2 * tasks)),
    }
    return total(terms, {"tasks * samples >= 2": tasks * samples >= 2})
