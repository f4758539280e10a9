"""Liu, Yang and Tao's learners, and the bounds that follow from their stability."""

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

# What tells apart the fits of a grid.
_PLACES = ("alpha", "penalty", "components", "prior_norm")


class SparseBases(SourceSpec):
    """Sparse-coding bases, learned from the source's inputs alone."""

    kind = "sparse_bases"
    run = "transferbounds.pipeline.kinds.stability.bases:sparse_bases"
    needs = ("features",)
    gives = ("bases",)

    atoms: Annotated[Count, Field(le=1024)] = 64
    """Bases. More than there are features makes them overcomplete."""
    r1: Positive = 1
    """The largest ℓ1 norm of a code."""
    rounds: Count = 8
    """Alternations between codes and bases."""

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(rows * (self.atoms * 2e-4 + 0.03), rows * replicates * self.rounds * 1e-3)


class TaskDictionary(SourceSpec):
    """Problem (15): atoms of norm at most 1, whose sparse sums fit the tasks by square loss."""

    kind = "task_dictionary"
    run = "transferbounds.pipeline.kinds.stability.bases:task_dictionary"
    needs = ("features", "equal_sizes", "source_labels")
    gives = ("dictionary",)

    atoms: Annotated[Count, Field(le=1024)] = 8
    """Atoms of the dictionary."""
    code_limit: Positive = 4
    """The largest ℓ1 norm of a task's code."""
    rounds: Count = 20
    """Alternations between codes and atoms, at most."""


class LinearTarget(TargetSpec):
    roles: ClassVar[tuple[Role, ...]] = ("truth",)
    needs: ClassVar[tuple[str, ...]] = ("one_target",)
    extra_columns = (*_PLACES, "margin")

    tasks: HeldOutTasks = HeldOutTasks(validation=0, certificate=0, truth=1)
    """`truth` is the number of samples of the target that are fitted in each replicate."""
    queries: Count = 2000
    """Further samples, which score what was fitted. A pool is scored exactly instead."""
    radius: Positive = 1
    """The declared domain: target inputs are scaled down to this norm, in training and prediction.
    A factory that lists its domain overrides it."""

    @model_validator(mode="after")
    def _has_target(self) -> Self:
        if not self.tasks.truth:
            raise ValueError("Set tasks.truth to 1 or more")
        return self

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(rows * width * 1e-4, replicates * (len(self.labels) + rows * width * 1e-5))


class ConvexTarget(LinearTarget):
    gives: ClassVar[tuple[str, ...]] = ("stability_constants",)

    loss: Literal["square", "logistic"] = "square"
    """The target's training loss."""
    search: bool = False
    """Search for the worst change in loss when one example is replaced: a lower estimate of β."""
    margins: Grid[Positive] = (0.03, 0.1, 0.3, 1.0)
    """Margins at which the ramp loss is recorded. A certificate pays for choosing one."""

    def provides(self) -> set[str]:
        return {*self.gives, *(["replace_one"] if self.search else [])}


class TunedTarget(ConvexTarget):
    tune: bool = False
    """Choose from the grid by leave-one-out loss. Otherwise each value is measured."""

    @model_validator(mode="after")
    def _fixed_for_search(self) -> Self:
        if self.tune and self.search:
            raise ValueError(
                "β holds for a fixed setting, not a tuned one. Turn off tune or search"
            )
        return self


class PenalisedTarget(TunedTarget):
    penalty: Grid[Positive] = (0.01,)
    """λ, the weight of the penalty beside the mean loss."""


class SelfTaught(PenalisedTarget):
    """A linear predictor, penalised through the source's sparse-coding bases."""

    kind = "self_taught"
    run = "transferbounds.pipeline.kinds.stability.self_taught:self_taught"
    needs = ("one_target", "bases")

    problem: Literal["codes", "reconstructions", "inputs"] = "codes"
    """What it predicts from: the paper's problems (3), (4) and (5)."""
    code_radius: Positive = 1
    """Codes are scaled down to this ℓ2 norm."""


class PlainRidge(PenalisedTarget):
    """A control: a linear predictor on the raw inputs, with no source."""

    kind = "plain_ridge"
    run = "transferbounds.pipeline.kinds.stability.self_taught:plain_ridge"
    uses_source = False


class PrincipalRidge(PenalisedTarget):
    """A control: a linear predictor on the source's leading principal components."""

    kind = "principal_ridge"
    run = "transferbounds.pipeline.kinds.stability.self_taught:principal_ridge"
    roles = ("source", "truth")
    uses_source = False

    components: Grid[Count] = (8,)
    """How many components to keep."""


class WeightedAdaptation(TunedTarget):
    """Problem (8): a linear predictor that minimises α·target risk + (1 − α)·source risk.

    It also measures `structure_match`, from inputs alone: 1 − μ·tr((Σ_s + μ)⁻¹Σ_t)/tr(Σ_t), where
    Σ_s and Σ_t are the second moments of source and target, and μ is a tenth of Σ_t's mean
    eigenvalue. That says how firmly a source holds the target, and not whether it pulls the right
    way: where its labels are wrong, the best-matched source does the most harm.
    """

    kind = "weighted_adaptation"
    run = "transferbounds.pipeline.kinds.stability.weighted:run"
    needs = ("one_target", "source_labels")
    gives = ("stability_constants", "weighted_problem")
    roles = ("source", "truth")
    uses_source = False

    alpha: Grid[Share] = (0.5,)
    """α, the weight of the target's risk."""
    pool_samples: bool = False
    """Problem (9): in place of `alpha`, every source and target example counts alike."""
    source_loss: Literal["square", "logistic"] = "square"
    """The source's training loss. Square gives the best constants, whatever the target's loss."""
    ridge: NonNegative = 0
    """μ, the weight of a further term ‖w‖²."""
    leverage: Positive | None = None
    """Scale target inputs down until κ² ≤ leverage / (c·(1 − α)), in training and prediction."""
    holdout: Annotated[Share, Field(lt=1)] = 0
    """The share of the labels that is kept from training, as a test set."""
    gain: bool = False
    """Also record how much lower the error is than at α = 1, which ignores the source."""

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
    """A Gaussian posterior N(w, 1) over linear predictors, trained on a PAC-Bayes bound whose prior
    is centred on the source's ridge fit."""

    kind = "source_prior_head"
    run = "transferbounds.pipeline.kinds.stability.source_prior:run"
    needs = ("one_target", "source_labels")
    gives = ("source_prior",)
    roles = ("source", "truth")
    uses_source = False

    prior_norms: Grid[NonNegative] = (0, 8, 32)
    """Lengths of the prior's centre. A certificate pays for choosing one."""
    ridge: Positive = 0.01
    """The penalty of the source's fit."""


class DictionaryCode(LinearTarget):
    """The target's own sparse code over the source's dictionary, by square loss."""

    kind = "dictionary_code"
    run = "transferbounds.pipeline.kinds.stability.dictionary:own_code"
    needs = ("one_target", "dictionary")


class TwoTaskDictionary(LinearTarget):
    """Problem (16): one dictionary and two codes, for the first source task and the target. It
    also measures how the loss changes when one label is flipped."""

    kind = "two_task_dictionary"
    run = "transferbounds.pipeline.kinds.stability.dictionary:two_tasks"
    needs = ("one_target", "source_labels")
    gives = ("replace_one", "learned_dictionary")
    roles = ("source", "truth")
    uses_source = False

    atoms: Annotated[Count, Field(le=1024)] = 2
    """Atoms of the dictionary."""
    code_limit: Positive = 2
    """The largest ℓ1 norm of a code."""


class SharedCode(ConvexTarget):
    """The sub-problem for which Theorem 4 holds: the source's dictionary and both tasks' offsets
    are frozen, and only the code that the first source task and the target share is refitted."""

    kind = "shared_code"
    run = "transferbounds.pipeline.kinds.stability.dictionary:shared"
    needs = ("one_target", "dictionary")
    gives = ("stability_constants", "fixed_dictionary")
    roles = ("source", "validation", "truth")

    pilot: Natural = 20
    """Further target labels, drawn apart, that fix the offsets. With 0, both offsets are 0."""

    def draws(self) -> dict[Role, Size]:
        sizes: dict[Role, Size] = {"truth": super().draws()["truth"]}
        return sizes | ({"validation": Size(1, self.pilot)} if self.pilot else {})


class OneSampleBounds(BoundsSpec):
    extra_columns = _PLACES

    def within(self, cell: Upstream) -> Self:
        for name, target in cell.targets.items():
            if target.tasks.truth != 1:
                raise ValueError(
                    f"it bounds one fit in each replicate, and {name} has {target.tasks.truth}. "
                    "Set target.tasks.truth to 1, and raise replicates"
                )
        return self


class UniformStability(OneSampleBounds):
    """β of Liu et al.'s Theorems 2 to 4 and Equation 29, beside the worst change that was found."""

    kind = "uniform_stability"
    run = "transferbounds.pipeline.kinds.stability.uniform_stability:run"
    needs = ("replace_one",)
    needed_quantities = {"replace_one": ("change",)}

    assumed_prediction_max: Positive | None = None
    """For printed bounds alone: a limit on predictions that you have proved for this problem, in
    place of the learner's own. A row is inapplicable if a larger prediction was seen."""


class StabilityCertificate(OneSampleBounds):
    """Liu et al.'s Theorem 1 with the sound β, for the training loss and for the 0-1 error."""

    kind = "stability_certificate"
    run = "transferbounds.pipeline.kinds.stability.stability_certificate:run"
    needs = ("stability_constants", "independent_samples")
    needed_quantities = {"stability_constants": ("kappa_sq",)}

    choose: bool = False
    """Report only the setting of each learner's grid with the least bound, and pay for the grid.
    At few labels that is α = 0 however bad the source, so choose a model by `tune` instead."""
    control: bool = False
    """Add an invalid control, which takes β to be 0."""


class SourcePriorCertificate(OneSampleBounds):
    """PAC-Bayes for one target model with a source prior: its Gibbs error, and twice that for w."""

    kind = "source_prior_certificate"
    run = "transferbounds.pipeline.kinds.stability.one_model:source_prior"
    needs = ("source_prior", "independent_samples")
    needed_quantities = {"source_prior": ("distance_sq",)}


class HoldoutCertificate(OneSampleBounds):
    """The Clopper–Pearson limit for one target model, from labels that it was not trained on."""

    kind = "holdout_certificate"
    run = "transferbounds.pipeline.kinds.stability.one_model:holdout"
    needs = ("test_set", "independent_samples")
    needed_quantities = {"test_set": ("holdout_errors",)}
