"""A few shared weights above fixed features, such as those of a pretrained encoder."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from transferbounds.core.specs import (
    Cost,
    Count,
    Grid,
    Positive,
    Role,
    Several,
    TargetSpec,
    Upstream,
)
from transferbounds.pipeline.kinds.pac_bayes.specs.posteriors import TransferRule


class GatedPosterior(TransferRule):
    """Minimises Theorem 13 for a linear head on fixed features, and a few shared gates between.

    A gate is a sign unit with one weight, which switches on a map fitted to the factory's
    `reference` classes. Training errors are exact. Stores the means `shared` and `specific`, `kl`,
    `head_kl`, `task_errors`, and the maps.
    """

    kind = "gated_posterior"
    run = "transferbounds.pipeline.kinds.pac_bayes.gated_posterior:run"
    needs = ("binary", "classes")
    gives = ("posterior", "gates")
    separate_replicates = True

    gates: Annotated[Several[Literal["centre", "stretch"]], Field(max_length=4)] = (
        "centre",
        "stretch",
    )
    """`centre` subtracts the reference's mean. `stretch` multiplies each of its principal axes by
    about the fourth root of the variance there, and may be repeated."""
    steps: Count = 20
    """Steps of L-BFGS, each on all samples."""

    def within(self, cell: Upstream) -> Self:
        super().within(cell)
        if not getattr(cell.factory, "reference", 0):
            raise ValueError("its maps need classes that no task has. Set factory.reference")
        return self

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        patterns = 2 ** len(self.gates)
        seconds = replicates * self.steps * (0.02 + 2e-7 * patterns * rows)
        return Cost(1000 + patterns * (200 + rows * 3e-5), seconds)


class GatedHead(TargetSpec):
    """Fits a ridge head above the gates, and scales it to the typical length of the source's heads.

    A head then costs the same KL under every choice of `gates`. `risk` is the error when each of
    the head's weights has standard normal noise, and `noise_free_risk` is that without. Both are
    exact means over which gates are open, with a head fitted for each such pattern.
    """

    kind = "gated_head"
    run = "transferbounds.pipeline.kinds.pac_bayes.gated_heads:learned"
    roles: ClassVar[tuple[Role, ...]] = ("certificate", "truth")
    needs = ("gates",)
    gives = ("risk",)
    separate_replicates = True
    trains = True

    gates: Literal["posterior", "prior", "shut"] = "posterior"
    """Where the gates come from. `shut` leaves the features as they are."""
    ridge: Annotated[Positive, Field(ge=1e-4)] = 1
    """The weight of ‖head‖², beside a summed square loss on rows of length 1."""
    queries: Count = 100
    """Further samples of a new task, which score the head."""

    def within(self, cell: Upstream) -> Self:
        if not self.draws():
            raise ValueError("nothing could be measured. Raise tasks.certificate or tasks.truth")
        return self


class BestLinearHead(TargetSpec):
    """Measures R(Q) as `best_head_risk`. Gates do not change it, so it needs no source.

    It fits least squares to all rows of a truth task's classes, and counts the mistakes there. That
    can only overestimate R(Q), and is exact where it is 0.
    """

    kind = "best_linear_head"
    run = "transferbounds.pipeline.kinds.pac_bayes.gated_heads:best"
    roles: ClassVar[tuple[Role, ...]] = ("truth",)
    needs = ("gates", "classes")
    gives = ("posterior_truth",)
    uses_source = False

    labels: Grid[Count] = (1,)
    """Unused: it reads all rows."""

    def within(self, cell: Upstream) -> Self:
        if not self.tasks.truth:
            raise ValueError("nothing could be measured. Raise tasks.truth above 0")
        if getattr(cell.factory, "population", "") == "new_classes":
            raise ValueError("it needs a pool of rows. Set factory.population to source or pool")
        return type(self)(queries=0, tasks=self.tasks)
