"""The adversary model: Galanti et al.'s Theorems 4 and 5.

The compatibility error of a bias B with a subject K is sup_{c2∈K} inf_{c1∈B} P(c1 ≠ c2),
averaged over input distributions. It is estimated from k unlabelled samples of m points.
"""

from dataclasses import replace
from math import log, sqrt

from transferbounds.theory.concentration import pac_bayes_kl, printed_growth_term, split_term
from transferbounds.theory.pac_bayes import printed_transfer_bound
from transferbounds.theory.result import Bound, total


def eq10_deviation(*, samples: int, log_growth: float, delta: float) -> Bound:
    """How far the true disagreement of any two concepts passes that on one sample, w.p. 1−δ."""
    return Bound(sqrt((2 * log_growth + log(4 / delta)) / samples) + 1 / samples)


def thm4_expected_gap_printed(
    *,
    tasks: int,
    samples: int,
    log_growth_tasks: float,
    log_growth_bias: float,
    log_growth_subject: float,
) -> Bound:
    """The expected worst gap over biases between true and empirical compatibility error."""
    terms = {
        "task": printed_growth_term(tasks, log_growth_tasks),
        "sample": printed_growth_term(samples, log_growth_bias + log_growth_subject),
    }
    return total(terms, caveat="The proof is flawed, and the paper's τ grows too fast with k.")


def thm4_expected_gap_sound(
    *,
    tasks: int,
    samples: int,
    log_growth_tasks: float,
    log_growth_bias: float,
    log_growth_subject: float,
) -> Bound:
    """The same gap; `log_growth_tasks` counts only the distinct vectors of 2k errors."""
    return total(
        {
            "task": split_term(tasks, log(2) + log_growth_tasks),
            "sample": split_term(samples, log(2) + log_growth_bias + log_growth_subject),
        }
    )


def thm5_printed(
    *,
    empirical: float,
    kl: float,
    tasks: int,
    samples: int,
    log_growth: float,
    delta: float,
    epsilon: float,
) -> Bound:
    """The compatibility error of B ~ Q, with probability 1−δ, claimed for all Q and all K."""
    sample = eq10_deviation(samples=samples, log_growth=log_growth, delta=epsilon / 2).value
    return replace(
        printed_transfer_bound(empirical, sample, kl, tasks, delta, epsilon),
        caveat="False for all subjects at once; it holds for one subject fixed beforehand.",
    )


def thm5_sound(
    *,
    empirical: float,
    kl: float,
    tasks: int,
    samples: int,
    log_growth_bias: float,
    log_growth_subject: float,
    subjects: int,
    delta: float,
) -> Bound:
    """The same error for all Q, and for each of a list of subjects fixed beforehand."""
    return total(
        {
            "emp_and_task": pac_bayes_kl(empirical, kl + log(subjects), tasks, delta).value,
            "sample": split_term(samples, log_growth_bias + log_growth_subject),
        }
    )
