"""Bounds whose left sides are exact on the families of `specs.families`."""

from transferbounds.core.specs import BoundsSpec, Count, Positive, Probability


class UniformGap(BoundsSpec):
    """Theorem 1 on one task: the expected worst gap, and the certificate for ERM."""

    kind = "uniform_gap"
    run = "transferbounds.pipeline.kinds.finite_families.one_task:uniform_gap"
    needs = ("worst gap",)
    needed_quantities = {"worst gap": ("worst_gap", "log_growth")}


class GibbsRisk(BoundsSpec):
    """Theorem 2 on one task: McAllester's bound and its kl form."""

    kind = "gibbs_risk"
    run = "transferbounds.pipeline.kinds.finite_families.one_task:gibbs_risk"
    needs = ("gibbs concepts",)
    needed_quantities = {"gibbs concepts": ("gibbs_risk", "gibbs_training_error", "kl")}


class TransferGap(BoundsSpec):
    """Theorem 7 with ERM heads: the expected worst gap, and the certificate for C-ERM."""

    kind = "transfer_gap"
    run = "transferbounds.pipeline.kinds.finite_families.transfer_gap:run"
    needs = ("worst transfer gap",)
    needed_quantities = {
        "worst transfer gap": ("worst_gap", "log_growth_tasks", "log_growth_bias", "exact_growth")
    }
    extra_columns = ("exact_growth",)


class CompatibilityGap(BoundsSpec):
    """Theorem 4: the expected worst gap between E and E_O."""

    kind = "compatibility_gap"
    run = "transferbounds.pipeline.kinds.finite_families.compatibility_bounds:gap"
    needs = ("compatibility", "exact risks")
    needed_quantities = {
        "compatibility": (
            "worst_gap",
            "log_biases",
            "log_patterns_subject",
            "log_growth_bias",
            "log_growth_subject",
        )
    }


class PerturbedCompatibility(BoundsSpec):
    """Theorem 5. The printed form takes its best ε, which the data play no part in."""

    kind = "perturbed_compatibility"
    run = "transferbounds.pipeline.kinds.finite_families.compatibility_bounds:perturbed"
    needs = ("compatibility",)
    needed_quantities = {
        "compatibility": ("posterior_compatibility", "posterior_empirical_compatibility", "kl")
    }


class MutualGap(BoundsSpec):
    """Equations 9, 10 and 11: the steps from which Theorems 4 and 5 are built."""

    kind = "mutual_gap"
    run = "transferbounds.pipeline.kinds.finite_families.mutual_gap:run"
    needs = ("mutual errors",)
    needed_quantities = {"mutual errors": ("pair_gap", "log_growth_pair")}


class RepresentativeSamples(BoundsSpec):
    """Lemma 9: twice the samples' worst gap, beside C-ERM's excess risk on the source tasks."""

    kind = "representative_samples"
    run = "transferbounds.pipeline.kinds.finite_families.representative_samples:run"
    needs = ("source excess",)
    needed_quantities = {"source excess": ("source_excess", "worst_sample_gap")}


class WDimension(BoundsSpec):
    """Theorem 14 at the least w-candidate with the factory's tasks and samples."""

    kind = "w_dimension"
    run = "transferbounds.pipeline.kinds.finite_families.w_dimension:run"
    needs = ("vc_dimension", "w_candidate")
    needed_quantities = {
        "vc_dimension": ("vc_dimension",),
        "w_candidate": ("lone_concepts", "points"),
    }


class LabelsNeeded(BoundsSpec):
    """The labels that each learner needs for (ε, δ), beside Corollary 1 with constants of 1.

    The count is the least of the target's `labels` from which on the excess risk passes ε in at
    most a share δ of the draws, or infinite. It is the row's `truth`.
    """

    kind = "labels_needed"
    run = "transferbounds.pipeline.kinds.finite_families.labels_needed:run"
    needs = ("excess risk",)
    needed_quantities = {"excess risk": ("excess_risk",)}

    epsilon: Positive = 0.05
    """The excess risk allowed, ε."""
    batches: Count = 5
    """δ covers the sources too, so replicates are pooled, into this many independent counts."""


class PromisedError(BoundsSpec):
    """The promise of a PAC statement: an error of at most ε, in all but a share δ of the draws.

    Each replicate is one draw, judged by its first truth task at the most labels.
    """

    kind = "promised_error"
    run = "transferbounds.pipeline.kinds.finite_families.promised_error:run"
    needs = ("exact risks",)

    epsilon: Probability = 0.1
    """The error allowed, ε."""
    quantity: str = "excess_risk"
    """The measured error, such as `narrowing_loss` or `excess_transfer_risk`."""
    universal: bool = False
    """Lemma 1: judge at the fewest labels that reach N_u(ε/2, δ/2) for the learner's class."""
