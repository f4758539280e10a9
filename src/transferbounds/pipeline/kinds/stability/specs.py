"""The settings of Liu, Yang and Tao's learners, and of the bounds that follow from their stability.

Problems, equations and theorems have their numbers from that paper.
"""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from transferbounds.core.specs import (
    BoundsSpec,
    Cost,
    Count,
    Grid,
    HeldOutTasks,
    Natural,
    NonNegative,
    Positive,
    Role,
    Share,
    Size,
    SourceSpec,
    TargetSpec,
    Upstream,
)

# The columns that tell apart one learner's fits to the same sample.
GRID_COLUMNS = ("alpha", "penalty", "components", "prior_norm")


class SparseBases(SourceSpec):
    """Learns sparse-coding bases from the source's inputs, without reading its labels.

    Each input is approximated by a weighted sum of a few bases. Those weights are its code.
    """

    kind = "sparse_bases"
    run = "transferbounds.pipeline.kinds.stability.sources:sparse_bases"
    needs = ("features",)
    gives = ("bases",)
    separate_replicates = True

    atoms: Annotated[Count, Field(le=1024)] = 64
    """The number of bases. It may be larger than the number of features."""
    r1: Positive = 1
    """The largest ℓ1 norm of a code. A smaller value makes codes sparser."""
    rounds: Count = 8
    """How many times it alternates between fitting the codes and fitting the bases."""

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(rows * (self.atoms * 2e-4 + 0.03), rows * replicates * self.rounds * 1e-3)


class TaskDictionary(SourceSpec):
    """Learns a dictionary of linear predictors from the source tasks (Liu et al.'s problem 15).

    Each task's weights are a sparse sum of the dictionary's atoms, fitted by the square loss. The
    coefficients of that sum are the task's code. Every atom has a norm of at most 1.
    """

    kind = "task_dictionary"
    run = "transferbounds.pipeline.kinds.stability.sources:task_dictionary"
    needs = ("features", "equal_sizes", "source_labels")
    gives = ("dictionary",)
    separate_replicates = True

    atoms: Annotated[Count, Field(le=1024)] = 8
    """The number of atoms in the dictionary."""
    code_limit: Positive = 4
    """The largest ℓ1 norm of a task's code."""
    rounds: Count = 20
    """The most times that it alternates between fitting the codes and fitting the atoms."""


class LinearTarget(TargetSpec):
    """A linear predictor, with no intercept, that is fitted to samples of a single target task."""

    roles: ClassVar[tuple[Role, ...]] = ("truth",)
    needs: ClassVar[tuple[str, ...]] = ("one_target",)
    extra_columns = (*GRID_COLUMNS, "margin")

    tasks: HeldOutTasks = HeldOutTasks(validation=0, certificate=0, truth=1)
    """Only `truth` is used. It is the number of separate samples of the target that are fitted in
    each replicate."""
    queries: Count = 2000
    """The number of further samples that score each fit. If the target has a finite pool, the whole
    pool is scored instead."""
    radius: Positive = 1
    """The largest norm of a target input. Longer inputs are scaled down to it, in training and in
    prediction, since the bounds must hold for every possible input. It is ignored if the factory
    lists the target's points."""

    @model_validator(mode="after")
    def _has_target(self) -> Self:
        if not self.tasks.truth:
            raise ValueError("Set tasks.truth to 1 or more")
        return self

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(rows * width * 1e-4, replicates * (len(self.labels) + rows * width * 1e-5))


class ConvexTarget(LinearTarget):
    """A linear target with a convex objective, for which a sound stability bound is known."""

    gives: ClassVar[tuple[str, ...]] = ("stability_constants",)

    loss: Literal["square", "logistic"] = "square"
    """The loss that is minimised on the target's sample."""
    search: bool = False
    """Whether to search for the largest change in loss when one example is replaced. What it finds
    is a lower estimate of the stability β."""
    margins: Grid[Positive] = (0.03, 0.1, 0.3, 1.0)
    """The margins at which the training ramp loss is recorded. A certificate on the 0-1 error uses
    the best one, and divides δ among them."""

    def provides(self) -> set[str]:
        return {*self.gives, "replace_one"} if self.search else set(self.gives)


class TunedTarget(ConvexTarget):
    """A convex target with a grid of settings, from which it may choose one."""

    tune: bool = False
    """Whether to choose one setting of the grid by its leave-one-out loss. Otherwise every setting
    is measured."""

    @model_validator(mode="after")
    def _fixed_for_search(self) -> Self:
        if self.tune and self.search:
            raise ValueError(
                "β holds for a fixed setting, not a tuned one. Turn off tune or search"
            )
        return self


class PenalisedTarget(TunedTarget):
    """A convex target that is made stable by a quadratic penalty."""

    penalty: Grid[Positive] = (0.01,)
    """The values to try for λ, the weight of the penalty beside the mean loss."""


class SelfTaught(PenalisedTarget):
    """Self-taught learning: a linear predictor that uses the source's sparse-coding bases."""

    kind = "self_taught"
    run = "transferbounds.pipeline.kinds.stability.self_taught:self_taught"
    needs = ("one_target", "bases")

    problem: Literal["codes", "reconstructions", "inputs"] = "codes"
    """What it predicts from: an input's sparse code, the input rebuilt from that code, or the input
    itself. The last two penalise the weights through the bases. These are Liu et al.'s problems 3,
    4 and 5."""
    code_radius: Positive = 1
    """The largest ℓ2 norm of a code. Longer codes are scaled down to it."""


class PlainRidge(PenalisedTarget):
    """A control that fits a ridge predictor on the raw inputs, and ignores the source."""

    kind = "plain_ridge"
    run = "transferbounds.pipeline.kinds.stability.self_taught:plain_ridge"
    uses_source = False


class PrincipalRidge(PenalisedTarget):
    """A control that fits a ridge predictor on the source's leading principal components."""

    kind = "principal_ridge"
    run = "transferbounds.pipeline.kinds.stability.self_taught:principal_ridge"
    roles = ("source", "truth")
    uses_source = False

    components: Grid[Count] = (8,)
    """The numbers of components to try."""


class WeightedAdaptation(TunedTarget):
    """A linear predictor that minimises α·(target risk) + (1 − α)·(source risk).

    This is Liu et al.'s problem 8.

    It also measures `structure_match`, a score from 0 to 1 of how well the source's inputs span the
    target's. The score is 1 − μ·tr((Σ_s + μ)⁻¹Σ_t)/tr(Σ_t), where Σ_s and Σ_t are the second
    moments of the source and the target, and μ is a tenth of Σ_t's mean eigenvalue. It reads no
    labels, so it says how strongly the source affects the fit, and not whether that helps. If the
    source's labels are wrong, the best-matched source does the most harm.
    """

    kind = "weighted_adaptation"
    run = "transferbounds.pipeline.kinds.stability.weighted:run"
    needs = ("one_target", "source_labels")
    gives = ("stability_constants", "weighted_problem")
    roles = ("source", "truth")
    uses_source = False

    alpha: Grid[Share] = (0.5,)
    """The values to try for α, the weight of the target's risk."""
    pool_samples: bool = False
    """Whether every source and target example counts alike, in place of `alpha`. This is Liu et
    al.'s problem 9."""
    source_loss: Literal["square", "logistic"] = "square"
    """The loss that is minimised on the source. The square loss gives the tightest bounds, whatever
    the target's loss is."""
    ridge: NonNegative = 0
    """The weight μ of an extra ridge penalty ‖w‖²."""
    leverage: Positive | None = None
    """A limit on how far a target input may reach beyond the source's inputs, which tightens the
    bounds. Inputs are scaled down, in training and in prediction, until κ² ≤ leverage / (c·(1 −
    α)), where c is the least curvature of the source's loss."""
    holdout: Annotated[Share, Field(lt=1)] = 0
    """The share of the labels that is kept from training, as a test set."""
    gain: bool = False
    """Whether to also record `gain`: how much lower the error is than at α = 1, which ignores the
    source."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if (self.loss, self.source_loss) == ("square", "logistic"):
            raise ValueError("source_loss: logistic needs loss: logistic")
        if self.holdout and not 0 < round(self.holdout * self.labels[0]) < self.labels[0]:
            raise ValueError("holdout must leave a label to train on and one to test. Add labels")
        return self

    def provides(self) -> set[str]:
        return super().provides() | ({"test_set"} if self.holdout else set())


class SourcePriorHead(LinearTarget):
    """A linear classifier that minimises a PAC-Bayes bound, with a prior from the source.

    The posterior over its weights is N(w, 1). The prior is N(w0, 1), where w0 points in the
    direction of a ridge fit to the source.
    """

    kind = "source_prior_head"
    run = "transferbounds.pipeline.kinds.stability.source_prior:run"
    needs = ("one_target", "source_labels")
    gives = ("source_prior",)
    roles = ("source", "truth")
    uses_source = False

    prior_norms: Grid[NonNegative] = (0, 8, 32)
    """The lengths of w0 to try. A certificate uses the best one, and divides δ among them."""
    ridge: Positive = 0.01
    """The ridge penalty of the fit to the source."""


class DictionaryCode(LinearTarget):
    """Fits the target as a sparse sum of the atoms that the source learned, by the square loss."""

    kind = "dictionary_code"
    run = "transferbounds.pipeline.kinds.stability.dictionary:own_code"
    needs = ("one_target", "dictionary")


class TwoTaskDictionary(LinearTarget):
    """Learns one dictionary for the first source task and the target (Liu et al.'s problem 16).

    Each of the two tasks has its own code. It also measures how much the loss changes when one
    label of the target is flipped.
    """

    kind = "two_task_dictionary"
    run = "transferbounds.pipeline.kinds.stability.dictionary:two_tasks"
    needs = ("one_target", "source_labels")
    gives = ("replace_one", "learned_dictionary")
    roles = ("source", "truth")
    uses_source = False

    atoms: Annotated[Count, Field(le=1024)] = 2
    """The number of atoms in the dictionary."""
    code_limit: Positive = 2
    """The largest ℓ1 norm of a code."""


class SharedCode(ConvexTarget):
    """The version of `two_task_dictionary` for which Liu et al.'s Theorem 4 holds.

    The first source task and the target share one code, to which each adds its own offset. The
    source's dictionary and both offsets are frozen, and only the shared code is fitted.
    """

    kind = "shared_code"
    run = "transferbounds.pipeline.kinds.stability.dictionary:shared"
    needs = ("one_target", "dictionary")
    gives = ("stability_constants", "fixed_dictionary")
    roles = ("source", "validation", "truth")

    pilot: Natural = 20
    """The number of further target labels, drawn separately, that set the offsets. With 0, both
    offsets are 0."""

    def draws(self) -> dict[Role, Size]:
        sizes: dict[Role, Size] = {"truth": super().draws()["truth"]}
        return sizes | ({"validation": Size(1, self.pilot)} if self.pilot else {})


class OneSampleBounds(BoundsSpec):
    """A bound on one fit to one sample of the target in each replicate."""

    extra_columns = GRID_COLUMNS

    def within(self, cell: Upstream) -> Self:
        for name, target in cell.targets.items():
            if target.tasks.truth != 1:
                raise ValueError(
                    f"it bounds one fit in each replicate, and {name} has {target.tasks.truth}. "
                    "Set target.tasks.truth to 1, and raise replicates"
                )
        return self


class UniformStability(OneSampleBounds):
    """The stability β of Liu et al.'s Theorems 2 to 4 and Equation 29, beside the worst change.

    β bounds how much the loss at any point can change when one training example is replaced. The
    targets must have `search` turned on.
    """

    kind = "uniform_stability"
    run = "transferbounds.pipeline.kinds.stability.uniform_stability:run"
    needs = ("replace_one",)
    needed_quantities = {"replace_one": ("change",)}

    assumed_prediction_max: Positive | None = None
    """A limit on the absolute value of predictions that you have proved for this problem. The
    printed bounds use it in place of the learner's own limit. A row is inapplicable if a larger
    prediction was seen."""


class StabilityCertificate(OneSampleBounds):
    """Bounds a target model's true loss and its 0-1 error.

    It uses Liu et al.'s Theorem 1 with the sound β.
    """

    kind = "stability_certificate"
    run = "transferbounds.pipeline.kinds.stability.stability_certificate:run"
    needs = ("stability_constants", "independent_samples")
    needed_quantities = {"stability_constants": ("kappa_sq",)}

    choose: bool = False
    """Whether to report only the setting with the least bound from each learner's grid, with δ
    divided among the settings. With few labels that setting is α = 0 however bad the source is, so
    use the target's `tune` to choose a model."""
    control: bool = False
    """Whether to add an invalid control, which takes β to be 0."""


class SourcePriorCertificate(OneSampleBounds):
    """A PAC-Bayes certificate for the model of `source_prior_head`.

    It bounds the mean error of weights drawn from the posterior. Twice that bounds the error of the
    posterior's centre, w.
    """

    kind = "source_prior_certificate"
    run = "transferbounds.pipeline.kinds.stability.one_model:source_prior"
    needs = ("source_prior", "independent_samples")
    needed_quantities = {"source_prior": ("distance_sq",)}


class HoldoutCertificate(OneSampleBounds):
    """The Clopper–Pearson bound on one target model's error, from labels kept from training."""

    kind = "holdout_certificate"
    run = "transferbounds.pipeline.kinds.stability.one_model:holdout"
    needs = ("test_set", "independent_samples")
    needed_quantities = {"test_set": ("holdout_errors",)}
