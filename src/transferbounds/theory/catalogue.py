"""Every formula by name, with checked inputs. Stages import the topic modules instead."""

from collections.abc import Callable
from inspect import signature
from math import isfinite
from typing import Any

from transferbounds.core.errors import InputError, suggest
from transferbounds.theory import (
    adversary,
    concentration,
    growth,
    heldout,
    pac_bayes,
    single_task,
    sizing,
    stability,
    uniform,
    w_dimension,
)
from transferbounds.theory.inputs import AMOUNT, INPUTS, Domain, Number, check_together
from transferbounds.theory.result import Bound

Formula = Callable[..., Bound]

# name: (printed, sound). None means that the papers print no such formula, or that none is sound.
_PAIRS: dict[str, tuple[Formula | None, Formula | None]] = {
    "galanti_thm1_expected_gap": (
        single_task.thm1_expected_gap_printed,
        single_task.thm1_expected_gap_sound,
    ),
    "galanti_thm1_certificate": (None, single_task.thm1_certificate),
    "galanti_thm2": (single_task.thm2_printed, single_task.thm2_sound),
    "galanti_thm4_expected_gap": (
        adversary.thm4_expected_gap_printed,
        adversary.thm4_expected_gap_sound,
    ),
    "galanti_thm5": (adversary.thm5_printed, adversary.thm5_sound),
    "galanti_thm7_expected_gap": (
        uniform.thm7_expected_gap_printed,
        uniform.thm7_expected_gap_sound,
    ),
    "galanti_thm7_certificate": (None, uniform.thm7_certificate),
    "galanti_thm8": (pac_bayes.thm8_printed, pac_bayes.thm8_sound),
    "galanti_thm9": (pac_bayes.thm9_printed, pac_bayes.thm9_sound),
    "galanti_thm10_expected_gap": (
        uniform.thm10_expected_gap_printed,
        uniform.thm10_expected_gap_sound,
    ),
    "galanti_thm10_certificate": (None, uniform.thm10_certificate),
    "galanti_thm11_expected_gap": (
        uniform.thm11_expected_gap_printed,
        uniform.thm11_expected_gap_sound,
    ),
    "galanti_thm11_certificate": (None, uniform.thm11_certificate),
    "galanti_thm12": (pac_bayes.thm12_printed, pac_bayes.thm12_sound),
    "galanti_thm13": (pac_bayes.thm13_printed, pac_bayes.thm13_sound),
    "galanti_thm14": (w_dimension.thm14_printed, w_dimension.thm14_sound),
    "galanti_lemma6_log_growth": (growth.lemma6_log_growth_printed, growth.lemma6_log_growth_sound),
    "galanti_lemma7_vc_upper": (None, growth.lemma7_vc_upper),
    "galanti_eq6_excess": (uniform.eq6_excess_printed, uniform.eq6_excess_sound),
    "galanti_eq7_min_m": (sizing.eq7_min_m_printed, sizing.eq7_min_m_sound),
    "galanti_eq8_min_k": (sizing.eq8_min_k_printed, sizing.eq8_min_k_sound),
    "galanti_k_restriction": (sizing.k_restriction_printed, sizing.k_restriction_sound),
    "liu_thm1": (stability.thm1, stability.thm1),
    "liu_thm1_zero_one": (None, stability.thm1_zero_one),
    "liu_thm2_beta": (stability.thm2_beta_printed, stability.thm2_beta_sound),
    "liu_thm3_beta": (stability.thm3_beta_printed, stability.thm3_beta_sound),
    "liu_thm4_beta": (stability.thm4_beta_printed, stability.thm4_beta_sound),
    "liu_eq29_beta": (stability.eq29_beta, None),
    "liu_square_loss_certificate": (None, stability.square_loss_certificate),
    "amit_meir": (pac_bayes.amit_meir, pac_bayes.amit_meir),
    "episodic_pac_bayes": (None, pac_bayes.episodic_pac_bayes),
    "one_model_pac_bayes": (None, single_task.one_model_pac_bayes),
    "heldout_mean_kl": (None, heldout.mean_kl_histogram),
    "heldout_mean_betting": (None, heldout.mean_betting_histogram),
    "heldout_mean_gaffke": (None, heldout.mean_gaffke_histogram),
    "heldout_quantile": (None, heldout.quantile_histogram),
    "heldout_measured_quantile": (None, heldout.measured_quantile),
    "paired_gain": (None, heldout.paired_gain),
    "test_set_upper": (None, heldout.clopper_pearson),
    "monte_carlo_upper": (None, concentration.monte_carlo_upper),
    "kl_inverse": (None, concentration.kl_inverse),
}
FORMULAS: dict[str, dict[str, Formula]] = {
    name: {variant: each for variant, each in zip(("printed", "sound"), pair, strict=True) if each}
    for name, pair in _PAIRS.items()
}
_SPECIAL_DOMAINS: dict[tuple[Formula, str], Domain] = {
    # These training losses are not error rates, and may exceed 1.
    (stability.thm1, "empirical"): AMOUNT,
    (stability.square_loss_certificate, "empirical"): AMOUNT,
    # It sums binomial coefficients exactly.
    (w_dimension.thm14_sound, "samples"): Number(0, 200, whole=True),
    (w_dimension.thm14_sound, "labels"): Number(1, 200, whole=True),
}


def variants(name: str) -> dict[str, Formula]:
    if not isinstance(name, str) or name not in FORMULAS:
        containing = [each for each in FORMULAS if f"_{name}_".casefold() in f"_{each}_"]
        raise InputError(f"There is no formula {name!r}. {suggest(name, containing or FORMULAS)}")
    return FORMULAS[name]


def domain(formula: Formula, key: str) -> Domain:
    return _SPECIAL_DOMAINS.get((formula, key), INPUTS[key][0])


def bound(name: str, variant: str = "sound", **inputs: Any) -> Bound:
    """Evaluate a formula: `printed` is the paper's, and `sound` the repaired or tighter one.

    The result has `value`, `terms`, `conditions` (each side condition, and whether it is met),
    `unmet` and `caveat`. `transferbounds bound` lists the names, and `transferbounds bound NAME`
    the inputs of one. Inputs that make no sense raise a `ValueError` that names the cause.

    >>> round(bound("test_set_upper", errors=0, n=20, delta=0.05).value, 4)
    0.1391
    """
    known = variants(name)
    if not isinstance(variant, str) or variant not in known:
        raise InputError(f"{name} has no variant {variant!r}. {suggest(variant, known)}")
    parameters = signature(known[variant]).parameters
    takes = f"The {variant} {name} takes: {', '.join(parameters)}."
    for key in inputs:
        if key not in parameters:
            hint = suggest(key, parameters)
            hint = "" if hint.startswith("Choose") else f"{hint} "
            raise InputError(f"Unknown input {key!r}. {hint}{takes}")
    required = [key for key, each in parameters.items() if each.default is each.empty]
    if missing := [key for key in required if key not in inputs]:
        raise InputError(f"Missing {', '.join(missing)}. {takes}")
    checked = {key: domain(known[variant], key).read(key, value) for key, value in inputs.items()}
    check_together(checked)
    too_extreme = f"{name} overflows at these inputs; make the smallest of them larger."
    try:
        result = known[variant](**checked)
    except (OverflowError, ZeroDivisionError):
        raise InputError(too_extreme) from None
    if not isfinite(result.value):
        unmet = " and ".join(result.unmet)
        raise InputError(f"{name} is infinite here: it needs {unmet}." if unmet else too_extreme)
    return result
