"""A posterior trained on a rival's bound or on a user's own, its true error, and that bound."""

from pathlib import Path
from typing import ClassVar, Literal, Self

from transferbounds.core.specs import (
    BoundsSpec,
    Cost,
    Count,
    Grid,
    HeldOutTasks,
    Role,
    TargetSpec,
    Upstream,
)
from transferbounds.learners.episodic.settings import OwnNetwork
from transferbounds.pipeline.kinds.deep.specs.networks import NetworkPosterior
from transferbounds.pipeline.kinds.deep.specs.objective import OwnObjective

_HERE = "transferbounds.pipeline.kinds.deep.rivals"
RivalName = Literal[
    "pentina_lampert", "amit_meir", "pacoh", "guan_lu", "guan_lu_catoni", "zakerinia", "nested_kl"
]


class RivalPosterior(NetworkPosterior):
    """Trains the posterior of `network_posterior` on another bound for a new task's learned head.

    That is a published `bound`, or your own `objective`. Such bounds are on the mean over the
    posterior, so no one network is kept. Each task draws a network of its own and learns its head
    on that. Their training errors and KLs are stored as `evidence.<name>`.
    """

    kind = "rival_posterior"
    run = f"{_HERE}:train"
    gives = ("rival_posterior",)

    bound: RivalName | None = None
    """The published bound to train on, as docs/background/rival-bounds.md derives it."""
    covers: Literal["new"] = "new"
    """These bounds are for a new task."""
    head: Literal["learned"] = "learned"
    """And for a head that is learned from as many rows as a source task has."""
    draws: Count = 2
    """Networks drawn for each task, to estimate the mean error. More make the estimate cheaper."""

    def within(self, cell: Upstream) -> Self:
        if (self.bound is None) == (self.objective is None):
            raise ValueError("give either a published `bound` or your own `objective`")
        return super().within(cell)


def _source_of(cell: Upstream) -> RivalPosterior:
    if not isinstance(cell.source, RivalPosterior):
        raise ValueError("it reads the posterior of the source rival_posterior. Use that")
    return cell.source


class RivalTruth(TargetSpec):
    """Measures `risk`: the error of a head that a new task learns on a newly drawn network."""

    kind = "rival_truth"
    run = f"{_HERE}:measure"
    roles: ClassVar[tuple[Role, ...]] = ("truth",)
    needs = ("rival_posterior",)
    gives = ("risk", "rival_truth")
    separate_replicates = True

    labels: Grid[Count] = (1,)
    """Filled in: as many as a source task has rows."""
    queries: Count = 100
    """The most rows that score a task."""
    module: OwnNetwork | None = None
    """Filled in from the source."""

    def within(self, cell: Upstream) -> Self:
        source, factory = _source_of(cell), cell.factory
        assert factory is not None
        if "same_tasks" in factory.provides():
            raise ValueError("it must measure new tasks. Set factory.truth to new_tasks")
        if not self.tasks.truth:
            raise ValueError("nothing could be measured. Raise tasks.truth above 0")
        tasks = HeldOutTasks(validation=0, certificate=0, truth=self.tasks.truth)
        return self.model_copy(
            update={"labels": (factory.samples,), "tasks": tasks, "module": source.module}
        )

    def users_files(self) -> list[Path]:
        return [self.module.file] if self.module else []

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(1000 + rows * width * 8e-6, replicates * (5 + rows * 3e-4))


class RivalBound(BoundsSpec):
    """The bound that the source was trained on, under its own name, with its sampling paid for.

    A tenth of δ each bounds the mean training error and the mean KL of a head. Your own bound has
    the variant `unstated`, since nothing here can tell whether it holds.
    """

    kind = "rival_bound"
    run = f"{_HERE}:rival_bound"
    needs = ("rival_posterior",)
    needed_quantities = {"rival_truth": ("risk",)}

    objective: OwnObjective | None = None
    """Filled in from the source."""

    def within(self, cell: Upstream) -> Self:
        return self.model_copy(update={"objective": _source_of(cell).objective})

    def users_files(self) -> list[Path]:
        return [self.objective.file] if self.objective else []
