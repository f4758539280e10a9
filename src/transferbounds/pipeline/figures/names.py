"""The words that figures, tables and evidence use in place of identifiers.

A study adds words of its own under `figure.names`. Whatever has none is shown as it is, with
spaces for underscores.
"""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import pandas as pd

_GALANTI = {
    "thm1_expected_gap": "Theorem 1",
    "thm1_certificate": "Theorem 1 as a certificate",
    "thm2": "Theorem 2",
    "thm4_expected_gap": "Theorem 4",
    "thm5": "Theorem 5",
    "thm7_expected_gap": "Theorem 7",
    "thm7_certificate": "Theorem 7 as a certificate",
    "thm8": "Theorem 8",
    "thm9": "Theorem 9",
    "thm10_expected_gap": "Theorem 10",
    "thm10_certificate": "Theorem 10 as a certificate",
    "thm11_expected_gap": "Theorem 11",
    "thm11_certificate": "Theorem 11 as a certificate",
    "thm11_closed_form": "closed form for Theorem 11",
    "thm12": "Theorem 12",
    "thm13": "Theorem 13",
    "thm13_closed_form": "closed form for Theorem 13",
    "thm14": "Theorem 14",
    "lemma6_log_growth": "Lemma 6",
    "lemma7_vc_upper": "Lemma 7",
    "lemma9": "Lemma 9",
    "cor1_labels": "Corollary 1",
    "eq5": "Equation 5",
    "eq6_excess": "Equation 6",
    "eq7_min_m": "Equation 7",
    "eq8_min_k": "Equation 8",
    "eq9": "Equation 9",
    "eq10": "Equation 10",
    "eq11": "Equation 11",
    "k_restriction": "least number of tasks",
    "rate": "rate of Galanti et al.",
}
_LIU = {
    "thm1": "Liu's Theorem 1",
    "thm1_zero_one": "Liu's Theorem 1 for the error rate",
    "thm2_beta": "Liu's Theorem 2",
    "thm3_beta": "Liu's Theorem 3",
    "thm4_beta": "Liu's Theorem 4",
    "eq29_beta": "Liu's Equation 29",
    "square_loss_certificate": "Liu's Theorem 1 for the square loss",
}
# The bounds that come in two versions: the paper's, and ours.
_OF_THE_PAPERS = {
    **{f"galanti_{name}": words for name, words in _GALANTI.items()},
    **{f"liu_{name}": words for name, words in _LIU.items()},
}
BOUNDS = {
    **_OF_THE_PAPERS,
    "pac_bayes_network": "our PAC-Bayes certificate",
    "pentina_lampert": "Pentina and Lampert",
    "amit_meir": "Amit and Meir",
    "pacoh": "PACOH (Rothfuss et al.)",
    "guan_lu": "Guan and Lu",
    "guan_lu_catoni": "Guan and Lu, Catoni form",
    "zakerinia": "Zakerinia et al.",
    "nested_kl": "nested kl bound",
    "code_length": "code-length bound",
    "code_length_gain": "code-length bound on the gain",
    "heldout_frozen": "held-out bound for the frozen encoder",
    "heldout_network": "held-out bound of the prior's network",
    "input_means": "bound for class means of the inputs",
    "best_alone": "best bound for a task alone",
    "baxter_rate": "Baxter's rate",
    "episodic_pac_bayes": "PAC-Bayes bound over episodes",
    "one_model_pac_bayes": "PAC-Bayes bound for one model",
    "heldout_mean_kl": "held-out kl bound",
    "heldout_mean_betting": "held-out betting bound",
    "heldout_mean_gaffke": "Gaffke's held-out bound",
    "heldout_quantile": "held-out bound on a quantile",
    "heldout_measured_quantile": "held-out bound on a measured quantile",
    "heldout_next_task": "held-out bound for the next task",
    "heldout_wins": "held-out bound on the share of wins",
    "paired_gain": "bound on the gain",
    "pooled_queries": "queries pooled across tasks",
    "promised_error": "promised error",
    "test_set_upper": "test-set bound",
    "monte_carlo_upper": "Monte Carlo bound",
    "kl_inverse": "inverse of the kl divergence",
}
VARIANTS = {
    "printed": "as published",
    "sound": "our version",
    "invalid": "wrong on purpose",
    "unstated": "",
    # The priors of `pac_bayes_network`.
    "random": "prior that saw no data",
    "learned": "learned prior",
    "given": "pretrained prior",
}
LEARNERS = {
    "frozen": "frozen features",
    "partial": "partly fine-tuned",
    "full": "fully fine-tuned",
    "scratch": "from scratch",
    "pooled": "one pooled model",
    "random_features": "random features",
    "teacher_features": "true features (an oracle)",
    "certified_network": "certified network",
    "rival_truth": "head learned on a drawn network",
    "decoded_encoder": "decoded encoder",
    "ridge_head": "ridge head",
    "episodic_posterior": "posterior over episodes",
    "frozen_mean": "nearest class mean",
    "frozen_logistic": "logistic probe",
    "adapted": "adapted network",
    "tuned_head": "fine-tuned encoder",
    "gated_head": "head on gated features",
    "best_head": "best head",
    "best_linear_head": "best linear head",
    "posterior_best_head": "best head under the posterior",
    "worst_layer": "worst shared layer",
    "count_patterns": "count of patterns",
    "shattering": "search for shattered sets",
    "erm": "no transfer (ERM)",
    "t_erm": "with transfer (T-ERM)",
    "guessed_sources": "transfer from guessed source labels",
    "pair_cases": "the procedure of Lemma 2",
    "transfer_risk": "risk of the chosen bias",
    "source_excess": "excess risk on the source tasks",
    "worst_gap": "worst gap over concepts",
    "worst_transfer_gap": "worst gap over biases",
    "gibbs_concepts": "Gibbs posterior",
    "compatibility": "compatibility with the subject",
    "mutual_errors": "disagreement of concepts",
    "counts": "exact counts",
    "self_taught": "self-taught sparse codes",
    "plain_ridge": "ridge regression alone",
    "principal_ridge": "ridge regression on principal components",
    "weighted_adaptation": "weighted domain adaptation",
    "source_prior_head": "head with a prior from the source",
    "dictionary_code": "code over the learned dictionary",
    "two_task_dictionary": "dictionary and codes refitted",
    "shared_code": "shared code refitted",
}
QUANTITIES = {
    "risk": "error on a new task",
    "best_head_risk": "error of the best head on a new task",
    "frozen_risk": "error before tuning",
    "changed": "share of changed answers",
    "gibbs_risk": "error of a randomly drawn model",
    "vc_dimension": "VC dimension",
    "bias_vc_dimension": "VC dimension of a bias",
    "narrowing_loss": "error that narrowing costs",
}
_WORDS_BY_COLUMN: dict[str, Mapping[str, str]] = {
    "bound": BOUNDS,
    "variant": VARIANTS,
    "source.variant": {
        "printed": "trained on the published bound",
        "sound": "trained on our version",
    },
    "learner": LEARNERS,
    "baseline": LEARNERS,
    "quantity": QUANTITIES,
    "side": {"upper": "upper bound", "lower": "lower bound"},
}
_AXES = {
    **QUANTITIES,
    "labels": "labels of the new task, n",
    "tasks": "source tasks, k",
    "samples": "samples of each source task, m",
}
# How a value of these columns is written. The ending "(s)" is for every number but 1.
_COUNTS = {
    "labels": "{} label(s)",
    "tasks": "{} source task(s)",
    "samples": "{} sample(s) a task",
    "shots": "{} example(s) of each class",
}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_of_ten(value: float) -> str:
    """A very large or very small number as in print, such as 10⁻⁹ or 2.5×10⁸."""
    digits, power = f"{value:.2e}".split("e")
    factor = "" if float(digits) == 1 else f"{float(digits):g}×"
    return f"{factor}10{str(int(power)).translate(_SUPERSCRIPTS)}"


def value_text(value: Any) -> str:
    """A value as a label shows it: whole numbers in full, and others to three digits."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        return str(value)
    number = float(value)
    if number and not 1e-4 <= abs(number) < 1e7:
        return power_of_ten(number)
    return f"{number:,.0f}" if number.is_integer() or abs(number) >= 1000 else f"{number:.3g}"


def column_name(column: str) -> str:
    """The last word of a dotted setting, such as "hidden" for `source.network.hidden.0`."""
    words = [part for part in column.split(".") if not part.isdigit()]
    return words[-1].replace("_", " ")


def axis_name(column: str, own: Mapping[str, str]) -> str:
    """Words for an axis along this column or quantity. `own` are the study's names."""
    if column in own and "{}" not in own[column]:
        return own[column]
    return _AXES.get(column.removeprefix("factory."), column_name(column))


def _value_name(column: str, value: Any, own: Mapping[str, str]) -> str:
    # A setting that is a list stands in its column as JSON text.
    if isinstance(value, str) and not value.startswith("["):
        usual = _WORDS_BY_COLUMN.get(column, {}).get(value, value.replace("_", " "))
        return own.get(value, usual)
    if pd.isna(value):
        return ""
    pattern = own.get(column, _COUNTS.get(column.removeprefix("factory."), column_name(column)))
    if "{}" not in pattern:
        return f"{pattern} = {value_text(value)}"
    return pattern.replace("(s)", "" if value == 1 else "s").replace("{}", value_text(value))


def describe(values: Mapping[str, Any], own: Mapping[str, str]) -> str:
    """Names a group of rows by the values of its columns: "Theorem 13, as published, 20 labels".

    Args:
        values: The columns that tell the group from the others, with their values.
        own: The study's `figure.names`, which take precedence.
    """
    has_one_version = "bound" in values and values["bound"] not in _OF_THE_PAPERS
    parts = [
        _value_name(column, value, own)
        for column, value in values.items()
        if not (has_one_version and column == "variant" and value in ("printed", "sound"))
    ]
    return ", ".join(part for part in parts if part)
