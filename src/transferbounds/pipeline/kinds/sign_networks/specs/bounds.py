"""The VC bounds for sign networks, and the sizes that they recommend."""

from typing import Annotated, Literal

from pydantic import Field

from transferbounds.core.specs import BoundsSpec, Count, Grid, Positive, Probability


class VcTransfer(BoundsSpec):
    """Galanti et al.'s Theorems 10 and 11: expected gaps, printed and sound, and certificates.

    Truths come from the targets `worst_layer` and `best_head`. Without the latter, `frozen` at its
    most labels stands in, which overestimates the best head's risk.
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
    """Add an invalid certificate, the training error alone, which a coverage check must catch."""


class PooledExcess(BoundsSpec):
    """Equation 6: how far one network, fitted to all tasks by `c_erm`, is from the best one."""

    kind = "pooled_excess"
    run = "transferbounds.pipeline.kinds.sign_networks.pooled_excess:run"
    needs = ("network", "best_head_risk")
    needed_quantities = {"best_head_risk": ("best_head_risk",)}


class GrowthCount(BoundsSpec):
    """Lemma 6, beside the counts of `count_patterns`."""

    kind = "growth_count"
    run = "transferbounds.pipeline.kinds.sign_networks.network_counts:growth"
    needs = ("pattern_counts",)
    needed_quantities = {"pattern_counts": ("log_encodings", "log_predictions")}


class HeadDimension(BoundsSpec):
    """Lemma 7, beside the set that `shattering` found."""

    kind = "head_dimension"
    run = "transferbounds.pipeline.kinds.sign_networks.network_counts:dimension"
    needs = ("shattered",)
    needed_quantities = {"shattered": ("shattered",)}


class SizeNeeded(BoundsSpec):
    """The tasks or samples that bring one term of Theorem 11 down to ε, as a heuristic.

    Where the study sweeps that size and measures `quantity`, the truth is the size at which that
    falls below ε for good. Weights are counted as if every unit were a sign unit.
    """

    kind = "size_needed"
    run = "transferbounds.pipeline.kinds.sign_networks.recommended_sizes:needed"
    scope = "study"

    sizes: Grid[Literal["tasks", "samples"]] = ("samples", "tasks")
    """Which to find. The samples that a head needs are also the labels of a new task."""
    epsilon: Probability = 0.1
    """The wanted gap."""
    quantity: Literal["worst_gap", "gap", "excess"] = "worst_gap"
    """What must fall below ε: from `worst_layer`, or the other two from `best_head`."""


class BudgetSplit(BoundsSpec):
    """The m that Theorems 11 and 13 recommend at fixed k·m, beside the m that measured best.

    Each case of the study is one split of the budget. The recommendation minimises the terms that
    depend on k and m, and ignores Theorem 13's restriction on k.
    """

    kind = "budget_split"
    run = "transferbounds.pipeline.kinds.sign_networks.recommended_sizes:split"
    scope = "study"
    needs = ("network", "best_head_risk")
    needed_quantities = {"best_head_risk": ("best_head_risk",)}

    kl_per_weight: Positive = 0.5
    """The KL that Theorem 13 is assumed to pay for each weight, A."""
    epsilon: Probability = 0.1
    """Theorem 13's ε."""
    closed_forms: bool = False
    """Add the paper's two closed forms, with constants of 1. They need two head weights or more."""


class NetworkRates(BoundsSpec):
    """Sizes for dense sign networks with a linear head, from formulas alone; needs no other stage.

    Gives the rates of Galanti et al. and of Baxter with every unknown constant set to 1, and the
    fewest samples in all that bring Theorem 11 and Equation 6 down to ε.
    """

    kind = "network_rates"
    run = "transferbounds.pipeline.kinds.sign_networks.network_rates:run"
    extra_columns = ("depth", "width")

    inputs: Annotated[Count, Field(le=10**6)] = 16
    """Features of a sample."""
    widths: Grid[Annotated[Count, Field(le=10**5)]] = (4, 16, 64, 256, 1024)
    """Units in every hidden layer."""
    depths: Grid[Annotated[Count, Field(le=1000)]] = (1, 4, 16)
    """Hidden layers, all shared."""
    epsilon: Annotated[Probability, Field(ge=0.001)] = 0.1
    """The wanted accuracy."""


class SizeLaws(BoundsSpec):
    """Section 6.3's rates, each beside the exact size that its bound asks for; from formulas alone.

    A `law` lets one size grow, and keeps the others at I = J = 100, m = 10,000, ε = 0.1 and a KL
    of 0.5 a weight. The `truth` is the exact size, and `terms.ratio` that over the rate: a rate is
    right, whatever its constant, if the ratio neither grows nor falls with the size.

    The sizes are so large because ratios level off slowly. Theorem 11's task term is at most ε
    exactly when k ≥ (4 + √(I·ln(e·mk)))²/(2ε²), so the least k over I·ln I tends to 1/(2ε²) only
    as fast as ln(m·ln I/ε²)/ln I vanishes. For the rate ln m, m runs from 10⁶⁰ to 10³⁰⁰.
    """

    kind = "size_laws"
    run = "transferbounds.pipeline.kinds.sign_networks.size_laws:run"
    extra_columns = ("law", "decade")

    decades: Grid[Annotated[Count, Field(le=60)]] = (12, 24, 36, 48, 60)
    """The size is 10 to these powers."""


class LogInequality(BoundsSpec):
    """Equation 5's threshold, beside the largest x with x = a·ln x + b; from formulas alone.

    It holds on its whole range: the tangent ln x ≤ x/(2a) + ln(2a) − 1 gives it already from
    x = 2a·ln(2a) + 2b on.
    """

    kind = "log_inequality"
    run = "transferbounds.pipeline.kinds.sign_networks.size_laws:inequality"
    extra_columns = ("a", "b")

    a: Grid[Annotated[float, Field(ge=1, le=1e100)]] = (1, 10, 100)
    """Values of a."""
    b: Grid[Annotated[Positive, Field(le=1e100)]] = (0.01, 1, 100)
    """Values of b."""
