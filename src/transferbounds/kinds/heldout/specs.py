"""Bounds computed on certificate tasks."""

from typing import Literal, Self

from transferbounds.core.specs import BoundsSpec, Probability, Several, Upstream


class HeldoutBound(BoundsSpec):
    """Computed on the certificate tasks of each learner that measures `risk`."""

    needed_quantities = {"risk": ("risk",)}
    needed_role = "certificate"

    def within(self, cell: Upstream) -> Self:
        for name, target in cell.targets.items():
            if "risk" in target.provides() and not target.tasks.certificate:
                raise ValueError(f"{name} has no certificate tasks. Raise target.tasks.certificate")
        return self


class HeldoutMean(HeldoutBound):
    """The mean error on a new task, from certificate tasks, in a row for each method.

    Each row has its own δ. To take the smaller of two, or the best of several learners, divide δ.
    """

    kind = "heldout_mean"
    run = "transferbounds.kinds.heldout.means:mean"
    needs = ("risk",)

    methods: Several[Literal["kl", "betting", "gaffke"]] = ("kl", "betting", "gaffke")
    """The kl inequality, a mixture of bets, and Gaffke's bound."""


class PairedGain(HeldoutBound):
    """Lower and upper bounds on each learner's mean gain over a baseline, on the same queries."""

    kind = "paired_gain"
    run = "transferbounds.kinds.heldout.means:gain"
    needs = ("risk",)
    extra_columns = ("baseline",)

    baseline: str = "scratch"
    """The learner to compare with."""

    def within(self, cell: Upstream) -> Self:
        super().within(cell)
        if self.baseline not in cell.targets or len(cell.targets) < 2:
            raise ValueError(f"add the baseline {self.baseline!r} and a learner to target.kinds")
        drawn = {target.draws().get("certificate") for target in cell.targets.values()}
        if len(drawn - {None}) > 1:
            raise ValueError("give every learner the same labels, queries and certificate tasks")
        return self


class QueryBound(HeldoutBound):
    needs = ("risk", "binary")


class HeldoutQuantile(QueryBound):
    """An error that the learned head exceeds on at most a share `tail` of tasks and support sets.

    Queries must be independent draws. Where a truth task's risk is itself measured on queries,
    their noise moves the truth upwards.
    """

    kind = "heldout_quantile"
    run = "transferbounds.kinds.heldout.query_counts:quantile"

    tail: Probability = 0.1
    """The share of new tasks that may be worse."""
    power: Probability = 0.9
    """The chance with which a worse task must show it on its queries."""


class PooledQueries(QueryBound):
    """A deliberately invalid control: the kl bound, counting every query as an independent task."""

    kind = "pooled_queries"
    run = "transferbounds.kinds.heldout.query_counts:pooled"
