"""Bounds for one task with m i.i.d. samples: Galanti et al.'s Theorems 1 and 2, and kin."""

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
    """E sup_c |true − training error| over a class with ln τ(2m) = `log_growth`."""
    return total(
        {"sample": printed_growth_term(samples, log_growth)},
        caveat="False: a class of VC dimension 1000 has a gap of 1 where this gives 0.92.",
    )


def thm1_expected_gap_sound(*, samples: int, log_growth: float) -> Bound:
    """E sup_c |true − training error| over a class with ln τ(2m) = `log_growth`."""
    return total({"sample": split_term(samples, log(2) + log_growth)})


def thm1_certificate(*, empirical: float, samples: int, log_growth: float, delta: float) -> Bound:
    """The true error of every member of a class at once, with probability 1−δ."""
    return total({"emp": empirical, "sample": split_term(samples, log_growth - log(delta))})


def lemma1_labels(*, dimension: int, epsilon: float, delta: float) -> Bound:
    """N_u(ε, δ): labels that bring ERM within ε of the best in any class of VC dimension u.

    The paper gives no formula. Half of δ goes to the certificate above, with Sauer's bound on τ,
    and half to Hoeffding's inequality for the one best concept.
    """
    confidence = log(2) - log(delta)

    def excess(labels: int) -> float:
        growth = unit_log_growth(dimension, 2 * labels) if dimension else 0.0
        return split_term(labels, growth + confidence) + sqrt(confidence / (2 * labels))

    return Bound(least_integer(lambda labels: excess(labels) <= epsilon))


def thm2_printed(*, empirical: float, kl: float, samples: int, delta: float) -> Bound:
    """The Gibbs risk of every posterior, with probability 1−δ (McAllester).

    The loss lies in [0, 1] and the prior does not depend on the sample.
    """
    terms = {"emp": empirical, "sample": mcallester_term(kl, samples, delta)}
    return total(terms, {"samples >= 2": samples >= 2})


def thm2_sound(*, empirical: float, kl: float, samples: int, delta: float) -> Bound:
    """The Gibbs risk of every posterior, with probability 1−δ, in the tighter kl form."""
    return pac_bayes_kl(empirical, kl, samples, delta)


def one_model_pac_bayes(
    *, empirical: float, distance_sq: float, labels: int, delta: float
) -> Bound:
    """The 0-1 error of one linear head w trained on all n labels, with probability 1−δ.

    The posterior is N(w, 1) and the prior N(w0, 1), with `distance_sq` = ‖w − w0‖². Neither w0
    nor the features may depend on these labels. `empirical` is the Gibbs error, the mean of
    Φ(−y⟨w, φ⟩/‖φ‖). Where w errs, so does half of the posterior: hence the factor 2.
    """
    gibbs = pac_bayes_kl(empirical, distance_sq / 2, labels, delta)
    return Bound(2 * gibbs.value, {"gibbs": gibbs.value, **gibbs.terms})
