"""Settings of the bounds that are compared with exact values on `factories.py`'s families."""

from transferbounds.core.specs import BoundsSpec, Count, Positive, Probability


class UniformGap(BoundsSpec):
    """Galanti et al.'s Theorem 1, beside the exact values that `worst_gap` measures on one task.

    It bounds the expected largest gap between a concept's true and training error. It also gives a
    certificate for the concept with the fewest mistakes.
    """

    kind = "uniform_gap"
    run = "transferbounds.pipeline.kinds.finite_families.gap_bounds:uniform_gap"
    needs = ("worst gap",)
    needed_quantities = {"worst gap": ("worst_gap", "log_growth")}


class GibbsRisk(BoundsSpec):
    """Galanti et al.'s Theorem 2, beside the exact risk that `gibbs_concepts` measures on one task.

    The printed form is McAllester's PAC-Bayes bound, and the sound one is its tighter kl form.
    """

    kind = "gibbs_risk"
    run = "transferbounds.pipeline.kinds.finite_families.gap_bounds:gibbs_risk"
    needs = ("gibbs concepts",)
    needed_quantities = {"gibbs concepts": ("gibbs_risk", "gibbs_training_error", "kl")}


class TransferGap(BoundsSpec):
    """Galanti et al.'s Theorem 7, beside the exact values that `worst_transfer_gap` measures.

    It bounds the expected largest gap between a bias's transfer risk and its training error. It
    also gives a certificate for the bias with the fewest mistakes.
    """

    kind = "transfer_gap"
    run = "transferbounds.pipeline.kinds.finite_families.gap_bounds:transfer_gap"
    needs = ("worst transfer gap",)
    needed_quantities = {
        "worst transfer gap": ("worst_gap", "log_growth_tasks", "log_growth_bias", "exact_growth")
    }
    extra_columns = ("exact_growth",)


class CompatibilityGap(BoundsSpec):
    """Galanti et al.'s Theorem 4, beside the exact values that `compatibility` measures.

    It bounds the expected largest gap between a bias's true compatibility error and the estimate of
    that error from unlabelled samples.
    """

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
    """Galanti et al.'s Theorem 5, beside the exact values that `compatibility` measures.

    It is a PAC-Bayes bound on the compatibility error of a posterior over biases. The printed form
    is evaluated at its best ε, which does not depend on the data.
    """

    kind = "perturbed_compatibility"
    run = "transferbounds.pipeline.kinds.finite_families.compatibility_bounds:perturbed"
    needs = ("compatibility",)
    needed_quantities = {
        "compatibility": ("posterior_compatibility", "posterior_empirical_compatibility", "kl")
    }


class MutualGap(BoundsSpec):
    """Galanti et al.'s Equations 9 to 11, beside the exact values that `mutual_errors` measures.

    They are the steps from which Theorems 4 and 5 are proved.
    """

    kind = "mutual_gap"
    run = "transferbounds.pipeline.kinds.finite_families.compatibility_bounds:mutual_gap"
    needs = ("mutual errors",)
    needed_quantities = {"mutual errors": ("pair_gap", "log_growth_pair")}


class RepresentativeSamples(BoundsSpec):
    """Galanti et al.'s Lemma 9, beside the exact values that `source_excess` measures.

    It says that the excess risk of `class_erm` on the source tasks is at most twice the largest gap
    between true and training error on any of them.
    """

    kind = "representative_samples"
    run = "transferbounds.pipeline.kinds.finite_families.gap_bounds:representative_samples"
    needs = ("source excess",)
    needed_quantities = {"source excess": ("source_excess", "worst_sample_gap")}


class WDimension(BoundsSpec):
    """Galanti et al.'s Theorem 14, which bounds the VC dimension, beside the dimension itself.

    It is evaluated at the least w-candidate for the factory's numbers of tasks and samples. The
    target `counts` must measure both `vc_dimension` and `w_candidate`.
    """

    kind = "w_dimension"
    run = "transferbounds.pipeline.kinds.finite_families.label_bounds:w_dimension"
    needs = ("vc_dimension", "w_candidate")
    needed_quantities = {
        "vc_dimension": ("vc_dimension",),
        "w_candidate": ("lone_concepts", "points"),
    }


class LabelsNeeded(BoundsSpec):
    """The labels that each learner needed, beside the rates of Galanti et al.'s Corollary 1.

    The row's `truth` is the smallest of the target's `labels` such that, there and at every larger
    one, the excess risk is above ε in at most a share δ of the draws. It is infinite if there is
    none. The rates' unknown constants are set to 1.
    """

    kind = "labels_needed"
    run = "transferbounds.pipeline.kinds.finite_families.label_bounds:label_rates"
    needs = ("excess risk",)
    needed_quantities = {"excess risk": ("excess_risk",)}

    epsilon: Positive = 0.05
    """The excess risk that is allowed, ε."""
    batches: Count = 5
    """The number of independent estimates of the labels needed. δ also covers the draw of the
    source tasks, so each estimate needs many replicates: they are split into this many batches."""


class PromisedError(BoundsSpec):
    """Checks a PAC statement's promise: an error of at most ε in all but a share δ of the draws.

    Each replicate is one draw. It is judged by its first truth task, at the largest number of
    labels.
    """

    kind = "promised_error"
    run = "transferbounds.pipeline.kinds.finite_families.label_bounds:promised_error"
    needs = ("exact risks",)

    epsilon: Probability = 0.1
    """The error that is allowed, ε."""
    quantity: str = "excess_risk"
    """The measured quantity that must be at most ε, such as `narrowing_loss` or
    `excess_transfer_risk`."""
    universal: bool = False
    """Whether to test Galanti et al.'s Lemma 1. Each draw is then judged at the fewest labels that
    are enough, at ε/2 and δ/2, for any class with the VC dimension of the learner's."""
