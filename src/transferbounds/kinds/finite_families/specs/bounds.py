"""Bounds whose left sides are exact on the families of `specs.families`."""

from transferbounds.core.specs import BoundsSpec, Count, Positive


class UniformGap(BoundsSpec):
    """Theorem 1 on one task: the expected worst gap, and the certificate for ERM."""

    kind = "uniform_gap"
    run = "transferbounds.kinds.finite_families.one_task:uniform_gap"
    needs = ("worst gap",)


class GibbsRisk(BoundsSpec):
    """Theorem 2 on one task: McAllester's bound and its kl form."""

    kind = "gibbs_risk"
    run = "transferbounds.kinds.finite_families.one_task:gibbs_risk"
    needs = ("gibbs concepts",)


class TransferGap(BoundsSpec):
    """Theorem 7 with ERM heads: the expected worst gap, and the certificate for C-ERM."""

    kind = "transfer_gap"
    run = "transferbounds.kinds.finite_families.transfer_gap:run"
    needs = ("worst transfer gap",)


class CompatibilityGap(BoundsSpec):
    """Theorem 4: the expected worst gap between E and E_O."""

    kind = "compatibility_gap"
    run = "transferbounds.kinds.finite_families.compatibility_bounds:gap"
    needs = ("compatibility", "exact risks")


class PerturbedCompatibility(BoundsSpec):
    """Theorem 5. The printed form takes its best ε, which the data play no part in."""

    kind = "perturbed_compatibility"
    run = "transferbounds.kinds.finite_families.compatibility_bounds:perturbed"
    needs = ("compatibility",)


class WDimension(BoundsSpec):
    """Theorem 14 at the least w-candidate with the factory's tasks and samples."""

    kind = "w_dimension"
    run = "transferbounds.kinds.finite_families.w_dimension:run"
    needs = ("vc_dimension", "w_candidate")


class LabelsNeeded(BoundsSpec):
    """The labels that each learner needs for (ε, δ), beside Corollary 1 with constants of 1.

    The count is the least of the target's `labels` from which on the excess risk passes ε in at
    most a share δ of the draws, or infinite. It is the row's `truth`.
    """

    kind = "labels_needed"
    run = "transferbounds.kinds.finite_families.labels_needed:run"
    needs = ("excess risk",)

    epsilon: Positive = 0.05
    """The excess risk allowed, ε."""
    batches: Count = 5
    """δ covers the sources too, so replicates are pooled, into this many independent counts."""
