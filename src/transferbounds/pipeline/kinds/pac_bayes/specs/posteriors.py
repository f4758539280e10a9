"""Randomized transferring rules, their truths and their PAC-Bayes bounds."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from transferbounds.core.specs import (
    BoundsSpec,
    Cost,
    Count,
    Grid,
    Positive,
    Probability,
    Role,
    Share,
    SourceSpec,
    TargetSpec,
    Upstream,
)
from transferbounds.numerics.architecture import Network

BoundName = Literal["galanti_thm8", "galanti_thm9", "galanti_thm12", "galanti_thm13", "amit_meir"]


class TransferRule(SourceSpec):
    """Trains by minimising a bound."""

    trains = True

    variant: Literal["printed", "sound"] = "sound"
    """The form of the bound that is minimised."""
    delta: Probability = 0.05
    """δ in the objective. Certificates take theirs from the bounds section."""
    gamma: Positive | None = None
    """γ of the sound Theorems 9 and 13, here and in the certificate. By default 10√m."""

    def within(self, cell: Upstream) -> Self:
        assert cell.factory is not None
        if min(cell.factory.tasks, cell.factory.samples) < 2:
            raise ValueError(
                "the bounds divide by k − 1 and m − 1. Use 2 tasks and samples or more"
            )
        return self


class GaussianPosterior(TransferRule):
    """Trains Gaussians over the shared weights, and over each task's own, by minimising a bound.

    The training error is exact for one hidden layer of at most six sign units, and otherwise
    sampled. Stores the means `shared.<layer>` and `specific.<layer>`, `kl`, `head_kl`,
    `task_errors` and `loss_curve`.
    """

    kind = "gaussian_posterior"
    run = "transferbounds.pipeline.kinds.pac_bayes.gaussian_posterior:run"
    needs = ("features", "equal_sizes")
    gives = ("posterior",)

    network: Network = Network(hidden=(2,), activation="sign")
    """The architecture, and which layers or edges of it are shared."""
    theorem: Literal[12, 13] = 13
    """The bound to minimise. Beyond sign networks, these are the rules of Theorems 8 and 9."""
    deviation: Positive = 1
    """The standard deviation of every weight, in prior and posterior. A sign network's answers do
    not depend on it."""
    steps: Count = 200
    """Steps of Adam. The rate falls to 0 along a cosine."""
    batch: Count = 4096
    """Samples in a step, over all tasks; at least four of each."""
    learning_rate: Positive = 0.4
    """The learning rate of the first step, in units of `deviation`."""
    draws: Count = 500_000
    """The least number of networks drawn for a training error that is not exact."""

    def within(self, cell: Upstream) -> Self:
        assert cell.factory is not None
        if self.network.channels:
            raise ValueError("its networks are dense. Remove network.channels")
        if not cell.factory.provides() & {"binary", "clipped_square"}:
            raise ValueError("it needs a bounded loss. Use a binary factory or regression_teacher")
        super().within(cell)
        if self.theorem == 12 and "binary" not in cell.factory.provides():
            raise ValueError("Theorems 8 and 12 are for binary labels. Use theorem: 13")
        return self

    def cost_after(self, cell: Upstream, rows: int, width: int, replicates: int) -> Cost:
        assert cell.factory is not None, "a cell with a learner has a factory"
        inputs = cell.factory.features_seen()
        sample = 2e-7 * (sum(self.network.hidden) + 1) + 3e-8 * inputs
        # A step takes a few samples of every task, however small the batch.
        step = 5e-3 + sample * max(self.batch, 4 * cell.factory.tasks)
        seconds = self.steps * step + 2 * sample * rows
        return Cost(300 + rows * (inputs * 6 + 30) * 1e-6, replicates * seconds)


class PosteriorBestHead(TargetSpec):
    """Measures R(Q): draws shared weights for each truth task, and finds the best head for them.

    The head is chosen on the support and scored on the queries, as `best_head_risk`, so R(Q) is if
    anything overestimated. All output units on at most four sign features are tried; any other head
    is searched for.
    """

    kind = "posterior_best_head"
    run = "transferbounds.pipeline.kinds.pac_bayes.posterior_best_head:run"
    roles: ClassVar[tuple[Role, ...]] = ("truth",)
    needs = ("posterior",)
    gives = ("posterior_truth",)
    trains = True

    labels: Annotated[Grid[Count], Field(max_length=1)] = (400,)
    """Samples that choose the head. Use enough for it to be the best one."""
    queries: Count = 200
    """Further samples, which score it."""
    steps: Count = 80
    """Steps of Adam in a search."""

    def within(self, cell: Upstream) -> Self:
        if not self.tasks.truth:
            raise ValueError("nothing could be measured. Raise tasks.truth above 0")
        if cell.source and "gates" in cell.source.provides():
            raise ValueError("it searches dense networks. Above gates, use best_linear_head")
        return self


class PacBayesTransfer(BoundsSpec):
    """Bounds on R(Q), the risk of the best head under shared weights drawn from the posterior.

    A sampled training error is first raised to its upper limit, which takes a tenth of δ.
    """

    kind = "pac_bayes_transfer"
    run = "transferbounds.pipeline.kinds.pac_bayes.bounds:transfer_bounds"
    needs = ("posterior",)
    needed_quantities = {"posterior_truth": ("best_head_risk",)}

    names: Grid[BoundName] = BoundName.__args__  # type: ignore[attr-defined]
    """The bounds to evaluate; Galanti et al.'s each printed and sound."""
    epsilon: Probability | None = None
    """λδ of the printed forms. By default the least that their restriction on k allows."""


class CountedPosterior(BoundsSpec):
    """The printed Theorems 8, 9, 12 and 13 on the smallest sign network; needs no other stage.

    One shared unit reads four points and feeds one output unit. A sample is drawn as its counts, so
    that a replicate is cheap at sizes where these bounds are informative. Errors and R(Q) are exact
    for each Gaussian posterior of a grid. The theorems hold for all posteriors at once, so there
    is a row for the one that minimises the bound, and for that which is nearest to breaking it.
    """

    kind = "counted_posterior"
    run = "transferbounds.pipeline.kinds.pac_bayes.counted_posterior:run"
    extra_columns = ("posterior",)

    tasks: Annotated[Count, Field(ge=2, le=100_000)] = 2000
    """Source tasks, k."""
    samples: Annotated[Count, Field(ge=2, le=10**12)] = 10_000
    """Samples of each, m."""
    noise: Share = 0.02
    """The chance that a label changes sign."""
    smaller: Probability | None = None
    """For regression, which only Theorem 9 covers: half of the labels have this size in place of 1.
    The loss is a quarter of the squared error, which for labels ±1 is the 0-1 loss."""


class PacBayesSizes(BoundsSpec):
    """Equation 7 or 8 beside the measured number of samples or tasks that brings R(Q) down to ε.

    It reads a sweep of `factory.samples` or `factory.tasks`, interpolates where R(Q) last crosses
    ε, and gives the equation the KL for each weight that the posterior has there.
    """

    kind = "pac_bayes_sizes"
    run = "transferbounds.pipeline.kinds.pac_bayes.sizes:run"
    scope = "study"
    needs = ("posterior", "posterior_truth")
    extra_columns = ("weights",)
    needed_quantities = {"posterior_truth": ("best_head_risk",)}

    size: Literal["samples", "tasks"] = "samples"
    """What is swept: samples for Equation 7, tasks for Equation 8."""
    epsilon: Probability = 0.25
    """The wanted error, and ε in the equation."""
