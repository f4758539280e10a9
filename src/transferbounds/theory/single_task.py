"""Bounds for a single task with m i.i.d. samples: Galanti et al.'s Theorems 1 and 2, and others.

The Gibbs risk of a posterior is the mean error of a hypothesis that is drawn from it.
"""

from math import log, sqrt

from transferbounds.theory.concentration import (
    mcallester_term,
    pac_bayes_kl,
    printed_growth_term,
    split_term,
)
from transferbounds.theory.growth import unit_log_growth
from transferbounds.theory.result import Bound, total
from transferbounds.theory.roots import least_integer


def thm1_expected_gap_printed(*, samples: int, log_growth: float) -> Bound:
    """Theorem 1: the expected largest gap between true and training error in a class."""
    return total(
        {"sample": printed_growth_term(samples, log_growth)},
        caveat="False: a class of VC dimension 1000 has a gap of 1 where this gives 0.92.",
    )


def thm1_expected_gap_sound(*, samples: int, log_growth: float) -> Bound:
    """The expected largest gap between true and training error in a class.

    This repairs Theorem 1.
    """
    return total({"sample": split_term(samples, log(2) + log_growth)})


def thm1_certificate(*, empirical: float, samples: int, log_growth: float, delta: float) -> Bound:
    """A bound on the true error of every concept in a class at once, with probability 1−δ."""
    return total({"emp": empirical, "sample": split_term(samples, log_growth - log(delta))})


def lemma1_labels(*, dimension: int, epsilon: float, delta: float) -> Bound:
    """Lemma 1's N_u(ε, δ): enough labels for ERM to come within ε of the best concept of a class.

    The class has the VC `dimension` u. The paper gives no formula for the number. Here half of δ
    goes to `thm1_certificate`, with Sauer's bound on τ, and half to Hoeffding's inequality for the
    one best concept.
    """
    confidence = log(2) - log(delta)

    def excess(labels: int) -> float:
        growth = unit_log_growth(dimension, 2 * labels) if dimension else 0.0
        return split_term(labels, growth + confidence) + sqrt(confidence / (2 * labels))

    return Bound(least_integer(lambda labels: excess(labels) <= epsilon))


def thm2_printed(*, empirical: float, kl: float, samples: int, delta: float) -> Bound:
    """Theorem 2, which is McAllester's bound on the Gibbs risk of every posterior.

    It holds with probability 1−δ, for a loss in [0, 1] and a prior that has not seen the sample.
    """
    terms = {"emp": empirical, "sample": mcallester_term(kl, samples, delta)}
    return total(terms, {"samples >= 2": samples >= 2})


def thm2_sound(*, empirical: float, kl: float, samples: int, delta: float) -> Bound:
    """A bound on the Gibbs risk of every posterior, with probability 1−δ.

    This is Theorem 2 in its tighter kl form.
    """
    return pac_bayes_kl(empirical, kl, samples, delta)


def one_model_pac_bayes(
    *, empirical: float, distance_sq: float, labels: int, delta: float
) -> Bound:
    """A bound on the 0-1 error of one linear head w that was trained on all n labels.

    It holds with probability 1−δ. The posterior is N(w, 1) and the prior is N(w0, 1), so
    `distance_sq` is ‖w − w0‖². Neither w0 nor the features φ may depend on these labels.
    `empirical` is the posterior's training error, which is the mean of Φ(−y⟨w, φ⟩/‖φ‖). Wherever w
    is wrong, at least half of the posterior is too, so the bound is twice that on the posterior's
    error.
    """
    gibbs = pac_bayes_kl(empirical, distance_sq / 2, labels, delta)
    return Bound(2 * gibbs.value, {"gibbs": gibbs.value, **gibbs.terms})
