"""Galanti et al.'s adversary model: Theorems 4, 5 and 14.

An adversary picks the concepts of all tasks from one bias K, called the subject. The compatibility
error of a bias B says how badly B can miss a concept of K. It is sup_{c2∈K} inf_{c1∈B} P(c1 ≠ c2),
averaged over the input distributions. Theorems 4 and 5 bound it by its estimate from k unlabelled
samples of m points each. Theorem 14 links transfer in this model to the VC dimension.
"""

from dataclasses import replace
from math import comb, log, sqrt

from transferbounds.theory.concentration import pac_bayes_kl, printed_growth_term, split_term
from transferbounds.theory.pac_bayes import printed_transfer_bound
from transferbounds.theory.result import Bound, total


def eq10_deviation(*, samples: int, log_growth: float, delta: float) -> Bound:
    """Equation 10: how far two concepts' true disagreement can exceed that on one sample.

    It holds for all pairs of concepts at once, with probability 1−δ.
    """
    return Bound(sqrt((2 * log_growth + log(4 / delta)) / samples) + 1 / samples)


def thm4_expected_gap_printed(
    *,
    tasks: int,
    samples: int,
    log_growth_tasks: float,
    log_growth_bias: float,
    log_growth_subject: float,
) -> Bound:
    """Theorem 4: the expected largest gap between true and estimated compatibility error."""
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
    """The expected largest gap, over biases, between true and estimated compatibility error.

    This repairs Theorem 4. Here `log_growth_tasks` counts only the distinct vectors of errors that
    the biases have on 2k tasks, so it is at most the logarithm of the number of biases.
    """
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
    """Theorem 5: the mean compatibility error of a bias drawn from a posterior Q.

    The paper claims that it holds with probability 1−δ for all Q and all subjects K at once.
    """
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
    """The mean compatibility error of a bias drawn from a posterior Q, with probability 1−δ.

    This repairs Theorem 5. It holds for all Q, and for each subject in a list that was fixed
    beforehand.
    """
    return total(
        {
            "emp_and_task": pac_bayes_kl(empirical, kl + log(subjects), tasks, delta).value,
            "sample": split_term(samples, log_growth_bias + log_growth_subject),
        }
    )


def thm14_printed(*, tasks: int, samples: int, labels: int) -> Bound:
    """Theorem 14: a bound on the VC dimension of a class for which (k, m, n) is a w-candidate.

    That means that k labelled source sets of m points always rule out some labelling of any n
    target points.
    """
    terms = {
        "target": 4 * labels * log(2 * labels),
        "source": 2 * (tasks + 1) * (samples + 1) * log(2),
    }
    return total(terms, caveat="False if concepts may be alone in every bias that holds them.")


def thm14_sound(*, samples: int, labels: int, lone: int) -> Bound:
    """A bound on the VC dimension of a class for which (k, m, n) is a w-candidate.

    This repairs Theorem 14 for classes with `lone` concepts, which share a bias with no other.
    Every other concept is a possible target under one of the 2^m labellings of a source set, and
    the targets of one labelling shatter fewer than n points. So by Sauer's lemma, a shattered set
    of d points has 2^d ≤ 2^m · Σ_{i<n} C(d, i) + lone.
    """

    def can_be_shattered(points: int) -> bool:
        return bool(2**points <= 2**samples * sum(comb(points, i) for i in range(labels)) + lone)

    points = 0
    while can_be_shattered(points):
        points += 1
    return Bound(points - 1)
