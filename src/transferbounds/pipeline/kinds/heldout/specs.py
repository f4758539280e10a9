"""Bounds computed on certificate tasks."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field

from transferbounds.core.specs import BoundsSpec, Probability, Several, TargetSpec, Upstream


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
    run = "transferbounds.pipeline.kinds.heldout.means:mean"
    needs = ("risk",)

    methods: Several[Literal["kl", "betting", "gaffke"]] = ("kl", "betting", "gaffke")
    """The kl inequality, a mixture of bets, and Gaffke's bound."""


class PairedGain(HeldoutBound):
    """Lower and upper bounds on each learner's mean gain over a baseline, on the same queries.

    With `baseline_case` it compares two sources or two encoders. Each row has its own δ.
    """

    kind = "paired_gain"
    run = "transferbounds.pipeline.kinds.heldout.means:gain"
    needs = ("risk",)
    extra_columns = ("baseline", "baseline_case")

    baseline: str | None = None
    """The learner to compare with. Unless given: `scratch`, or in another case the namesake."""
    baseline_case: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)] | None = None
    """The case that has the baseline, at the same point of the sweep. It gets no rows itself."""

    def baseline_of(self, learner: str) -> str:
        return self.baseline or (learner if self.baseline_case else "scratch")

    def within(self, cell: Upstream) -> Self:
        super().within(cell)
        baseline = self.baseline_of("")
        if not self.baseline_case and (baseline not in cell.targets or len(cell.targets) < 2):
            raise ValueError(f"add the baseline {baseline!r} and a learner to target.kinds")
        _require_same_draws(cell.targets.values())
        return self

    def other_case(self) -> str | None:
        return self.baseline_case

    def beside(self, cell: Upstream, other: Upstream) -> tuple[str, ...]:
        ours, theirs = _with_risk(cell), _with_risk(other)
        names = tuple(dict.fromkeys(map(self.baseline_of, ours)))
        if missing := [name for name in names if name not in theirs]:
            raise ValueError(
                f"the case {self.baseline_case!r} has no learner {missing[0]!r} that measures "
                "`risk`. Add it there, name a `baseline` that is there, or list `learners`"
            )
        baselines = {name: theirs[name] for name in names}
        super().within(other._replace(targets=baselines))
        _require_same_draws([*ours.values(), *baselines.values()])
        return names


def _with_risk(cell: Upstream) -> dict[str, TargetSpec]:
    return {name: target for name, target in cell.targets.items() if "risk" in target.provides()}


def _require_same_draws(targets: Iterable[TargetSpec]) -> None:
    if len({target.draws().get("certificate") for target in targets} - {None}) > 1:
        raise ValueError("give every learner the same labels, queries and certificate tasks")


class QueryBound(HeldoutBound):
    needs = ("risk", "binary")


class HeldoutQuantile(QueryBound):
    """An error that the learned head exceeds on at most a share `tail` of tasks and support sets.

    Queries must be independent draws. Where a truth task's risk is itself measured on queries,
    their noise moves the truth upwards.
    """

    kind = "heldout_quantile"
    run = "transferbounds.pipeline.kinds.heldout.query_counts:quantile"

    tail: Probability = 0.1
    """The share of new tasks that may be worse."""
    power: Probability = 0.9
    """The chance with which a worse task must show it on its queries."""


class PooledQueries(QueryBound):
    """A deliberately invalid control: the kl bound, counting every query as an independent task."""

    kind = "pooled_queries"
    run = "transferbounds.pipeline.kinds.heldout.query_counts:pooled"
