"""Every formula by name, with checked inputs. This serves `transferbounds.bound` and its command.

The pipeline's kinds import the formulas' own modules instead, so that an edit to one formula does
not rerun the jobs that use only others.
"""

from collections.abc import Callable, Collection
from inspect import signature
from math import isfinite
from typing import Any

from transferbounds.core.errors import InputError, suggest
from transferbounds.theory import (
    adversary,
    code_length,
    concentration,
    growth,
    heldout,
    pac_bayes,
    rivals,
    single_task,
    sizing,
    stability,
    uniform,
)
from transferbounds.theory.inputs import AMOUNT, INPUTS, Domain, Number, check_together
from transferbounds.theory.result import Bound

Formula = Callable[..., Bound]

# Each name has a printed and a sound formula. None means that the papers print no such formula, or
# that there is no sound one.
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
    "galanti_thm14": (adversary.thm14_printed, adversary.thm14_sound),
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
    # These six were derived anew from their papers' ideas, so none has a printed form.
    "pentina_lampert": (None, rivals.pentina_lampert),
    "pacoh": (None, rivals.pacoh),
    "guan_lu": (None, rivals.guan_lu),
    "guan_lu_catoni": (None, rivals.guan_lu_catoni),
    "zakerinia": (None, rivals.zakerinia),
    "nested_kl": (None, rivals.nested_kl),
    "code_length": (None, code_length.coded_error),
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
# The same by name and then by variant, without the missing ones.
FORMULAS: dict[str, dict[str, Formula]] = {
    name: {variant: each for variant, each in zip(("printed", "sound"), pair, strict=True) if each}
    for name, pair in _PAIRS.items()
}
# The inputs whose allowed values, in one formula, differ from those in `INPUTS`.
_SPECIAL_DOMAINS: dict[tuple[Formula, str], Domain] = {
    # These training losses are not error rates, and may exceed 1.
    (stability.thm1, "empirical"): AMOUNT,
    (stability.square_loss_certificate, "empirical"): AMOUNT,
    # This formula sums binomial coefficients exactly, which is too slow for larger sizes.
    (adversary.thm14_sound, "samples"): Number(0, 200, whole=True),
    (adversary.thm14_sound, "labels"): Number(1, 200, whole=True),
}


def variants(name: str) -> dict[str, Formula]:
    """The formulas called `name`, by variant. An unknown name raises an `InputError`."""
    if not isinstance(name, str) or name not in FORMULAS:
        # For a part of a name, such as "thm1", suggest the names that have that part.
        containing = [each for each in FORMULAS if f"_{name}_".casefold() in f"_{each}_"]
        raise InputError(f"There is no formula {name!r}. {suggest(name, containing or FORMULAS)}")
    return FORMULAS[name]


def domain(formula: Formula, key: str) -> Domain:
    """The values that the input `key` of this formula may have."""
    usual, _ = INPUTS[key]
    return _SPECIAL_DOMAINS.get((formula, key), usual)


def bound(name: str, variant: str = "sound", **inputs: Any) -> Bound:
    """Evaluates one of the package's bounds from numbers alone, without data or training.

    Args:
        name: The formula, such as `"galanti_thm11_certificate"` or `"test_set_upper"`. The command
            `transferbounds bound` lists all names.
        variant: `"sound"` for the form that is proved to hold, which repairs or tightens the
            paper's. `"printed"` for the formula as its paper has it, which may be false.
        **inputs: The formula's inputs by name, each a number or a list of numbers. The command
            `transferbounds bound NAME` says what each one means and which values it may have.

    Returns:
        The bound. Its `value` is never clipped, so a value above 1 for an error rate says nothing.
        Its `terms` are the parts of that value. The value is a guarantee only if `unmet`, the list
        of side conditions that fail, is empty, and if there is no `caveat`.

    Raises:
        InputError: If the name, the variant or an input is unknown, an input is missing or out of
            range, or the bound is infinite. It is a `ValueError` whose message names the cause.

    Example:
        A classifier that makes no mistake on 20 test examples has an error of at most 14%, with
        95% confidence:

        >>> round(bound("test_set_upper", errors=0, n=20, delta=0.05).value, 4)
        0.1391

        A bound on transfer has one term for the number of tasks, and one for their samples:

        >>> result = bound(
        ...     "galanti_thm11_certificate",
        ...     empirical=0.05,
        ...     tasks=100_000,
        ...     samples=10_000,
        ...     shared_weights=64,
        ...     head_weights=5,
        ...     delta=0.05,
        ... )
        >>> {term: round(value, 2) for term, value in result.terms.items()}
        {'emp': 0.05, 'task': 0.12, 'sample': 0.07}
        >>> round(result.value, 2), result.unmet
        (0.24, [])
    """
    known = variants(name)
    if not isinstance(variant, str) or variant not in known:
        raise InputError(f"{name} has no variant {variant!r}. {suggest(variant, known)}")
    formula = known[variant]
    _check_input_names(formula, f"The {variant} {name}", inputs)
    checked = {key: domain(formula, key).read(key, value) for key, value in inputs.items()}
    check_together(checked)
    too_extreme = f"{name} overflows at these inputs; make the smallest of them larger."
    try:
        result = formula(**checked)
    except (OverflowError, ZeroDivisionError):
        raise InputError(too_extreme) from None
    if isfinite(result.value):
        return result
    if result.unmet:
        raise InputError(f"{name} is infinite here: it needs {' and '.join(result.unmet)}.")
    raise InputError(too_extreme)


def _check_input_names(formula: Formula, title: str, given: Collection[str]) -> None:
    """Refuses an input that the formula does not take, or the lack of one that it needs."""
    parameters = signature(formula).parameters
    takes = f"{title} takes: {', '.join(parameters)}."
    unknown = [key for key in given if key not in parameters]
    if unknown:
        hint = suggest(unknown[0], parameters)
        # With no close match, `suggest` lists the choices, which `takes` does already.
        advice = takes if hint.startswith("Choose") else f"{hint} {takes}"
        raise InputError(f"Unknown input {unknown[0]!r}. {advice}")
    required = [
        key for key, parameter in parameters.items() if parameter.default is parameter.empty
    ]
    missing = [key for key in required if key not in given]
    if missing:
        raise InputError(f"Missing {', '.join(missing)}. {takes}")
