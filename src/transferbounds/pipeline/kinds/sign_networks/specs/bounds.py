"""The settings of the VC bounds for sign networks, and of the sizes that those bounds recommend."""

from typing import Annotated, Literal

from pydantic import Field

from transferbounds.core.specs import BoundsSpec, Count, Grid, Positive, Probability


class VcTransfer(BoundsSpec):
    """Galanti et al.'s Theorems 10 and 11, the VC bounds for shared layers of sign units.

    For each theorem it gives the expected worst gap between transfer risk and training error, as
    printed and in sound form, and a certificate on the transfer risk. The true values come from the
    targets `worst_layer` and `best_head`. Without `best_head`, it uses `frozen` at its most labels,
    which overestimates the best head's risk.
    """

    kind = "vc_transfer"
    run = "transferbounds.pipeline.kinds.sign_networks.vc_transfer:run"
    needs = ("network",)
    needed_quantities = {
        "best_head_risk": ("best_head_risk",),
        "worst_layer": ("worst_gap",),
        "frozen_head": ("risk",),
    }

    control: bool = False
    """Whether to add an invalid certificate, the training error alone, which a check of coverage
    must catch."""


class PooledExcess(BoundsSpec):
    """Galanti et al.'s Equation 6: the excess error of one network that is fitted to all tasks.

    It needs the source `c_erm` with `head_rule: pooled`.
    """

    kind = "pooled_excess"
    run = "transferbounds.pipeline.kinds.sign_networks.vc_transfer:pooled_excess"
    needs = ("network", "best_head_risk")
    needed_quantities = {"best_head_risk": ("best_head_risk",)}


class GrowthCount(BoundsSpec):
    """Galanti et al.'s Lemma 6, beside the counts that `count_patterns` measures.

    It bounds the number of ways in which a layer of sign units can encode the source samples.
    """

    kind = "growth_count"
    run = "transferbounds.pipeline.kinds.sign_networks.network_counts:growth"
    needs = ("pattern_counts",)
    needed_quantities = {"pattern_counts": ("log_encodings", "log_predictions")}


class HeadDimension(BoundsSpec):
    """Galanti et al.'s Lemma 7, beside the size of the set that `shattering` found.

    It bounds the VC dimension of the heads by their number of weights.
    """

    kind = "head_dimension"
    run = "transferbounds.pipeline.kinds.sign_networks.network_counts:dimension"
    needs = ("shattered",)
    needed_quantities = {"shattered": ("shattered",)}


class SizeNeeded(BoundsSpec):
    """The number of tasks or samples that brings its term of Galanti et al.'s Theorem 11 down to ε.

    This is a heuristic, since weights are counted as if every unit were a sign unit. If the study
    sweeps that size and measures `quantity`, the row's `truth` is the size from which on it stays
    below ε.
    """

    kind = "size_needed"
    run = "transferbounds.pipeline.kinds.sign_networks.recommended_sizes:needed"
    scope = "study"

    sizes: Grid[Literal["tasks", "samples"]] = ("samples", "tasks")
    """Which sizes to find. The samples that a head needs are also the labels that a new task
    needs."""
    epsilon: Probability = 0.1
    """The gap that is wanted, ε."""
    quantity: Literal["worst_gap", "gap", "excess"] = "worst_gap"
    """The measurement that must fall below ε. `worst_layer` measures `worst_gap`, and `best_head`
    measures the other two."""


class BudgetSplit(BoundsSpec):
    """How Galanti et al.'s Theorems 11 and 13 would divide a budget of k·m samples among tasks.

    Each case of the study is one division of the budget, and the row's `truth` is the m whose
    measured risk was least. A theorem's recommendation is the m that minimises its terms in k and
    m. Theorem 13's restriction on k is ignored.
    """

    kind = "budget_split"
    run = "transferbounds.pipeline.kinds.sign_networks.recommended_sizes:split"
    scope = "study"
    needs = ("network", "best_head_risk")
    needed_quantities = {"best_head_risk": ("best_head_risk",)}

    kl_per_weight: Positive = 0.5
    """The KL divergence that Theorem 13 is assumed to pay for each weight. The paper calls it A."""
    epsilon: Probability = 0.1
    """The accuracy ε in Theorem 13."""
    closed_forms: bool = False
    """Whether to add the paper's two closed forms for the best m, with their constants set to 1.
    They need at least two head weights."""


class NetworkRates(BoundsSpec):
    """The data that the formulas ask for on dense sign networks with a linear head.

    It gives the rates of Galanti et al. and of Baxter, with every unknown constant set to 1. It
    also gives the fewest samples in all that bring Theorem 11 and Equation 6 down to ε. Nothing is
    trained, so it needs no other stage.
    """

    kind = "network_rates"
    run = "transferbounds.pipeline.kinds.sign_networks.network_rates:run"
    extra_columns = ("depth", "width")

    inputs: Annotated[Count, Field(le=10**6)] = 16
    """The number of features of a sample."""
    widths: Grid[Annotated[Count, Field(le=10**5)]] = (4, 16, 64, 256, 1024)
    """The numbers of units to try. All hidden layers of a network have the same number."""
    depths: Grid[Annotated[Count, Field(le=1000)]] = (1, 4, 16)
    """The numbers of hidden layers to try. They are all shared."""
    epsilon: Annotated[Probability, Field(ge=0.001)] = 0.1
    """The accuracy that is wanted, ε."""


class SizeLaws(BoundsSpec):
    """The rates of Galanti et al.'s section 6.3, each beside the exact size that its bound needs.

    It uses formulas alone. Each `law` lets one size grow. The others stay at 100 shared and 100
    head weights, m = 10,000, ε = 0.1 and a KL of 0.5 for each weight. The row's `truth` is the
    exact size, and `terms.ratio` is that size divided by the rate. A rate is right, whatever its
    constant, if the ratio neither grows nor falls with the size.

    The sizes are huge because the ratios level off slowly. For I shared weights, Theorem 11's task
    term is at most ε exactly when k ≥ (4 + √(I·ln(e·mk)))²/(2ε²). So the least k, divided by I·ln
    I, tends to 1/(2ε²) only as fast as ln(m·ln I/ε²)/ln I vanishes. For the rate ln m, m runs from
    10⁶⁰ to 10³⁰⁰.
    """

    kind = "size_laws"
    run = "transferbounds.pipeline.kinds.sign_networks.size_laws:run"
    extra_columns = ("law", "decade")

    decades: Grid[Annotated[Count, Field(le=60)]] = (12, 24, 36, 48, 60)
    """The size that grows takes the values of 10 to these powers."""


class LogInequality(BoundsSpec):
    """Galanti et al.'s Equation 5: a threshold from which on x ≥ a·ln x + b holds.

    The row's `truth` is the least such threshold, which is the largest x with x = a·ln x + b. The
    equation is true on its whole range, since the tangent ln x ≤ x/(2a) + ln(2a) − 1 gives the
    inequality already from x = 2a·ln(2a) + 2b on. It uses formulas alone.
    """

    kind = "log_inequality"
    run = "transferbounds.pipeline.kinds.sign_networks.size_laws:inequality"
    extra_columns = ("a", "b")

    a: Grid[Annotated[float, Field(ge=1, le=1e100)]] = (1, 10, 100)
    """The values of a to try."""
    b: Grid[Annotated[Positive, Field(le=1e100)]] = (0.01, 1, 100)
    """The values of b to try."""
