"""The settings of the bounds that are computed on held-out certificate tasks."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field

from transferbounds.core.specs import BoundsSpec, Probability, Several, TargetSpec, Upstream


class HeldoutBound(BoundsSpec):
    """A bound that is computed on the certificate tasks of each learner that measures `risk`."""

    needed_quantities = {"risk": ("risk",)}
    needed_role = "certificate"

    def within(self, cell: Upstream) -> Self:
        for name, target in cell.targets.items():
            if "risk" in target.provides() and not target.tasks.certificate:
                raise ValueError(f"{name} has no certificate tasks. Raise target.tasks.certificate")
        return self


class HeldoutMean(HeldoutBound):
    """An upper bound on each learner's mean error on a new task, from the certificate tasks.

    There is a row for each method, and each row may fail with probability δ. To report the smaller
    of two rows, or the best of several learners, divide δ by their number.
    """

    kind = "heldout_mean"
    run = "transferbounds.pipeline.kinds.heldout.means:mean"
    needs = ("risk",)

    methods: Several[Literal["kl", "betting", "gaffke"]] = ("kl", "betting", "gaffke")
    """The bounds to compute: Hoeffding's kl inequality, a mixture of bets, and Gaffke's bound."""


class PairedGain(HeldoutBound):
    """Lower and upper bounds on how much less each learner errs than a baseline.

    Both are scored on the same queries.

    With `baseline_case` it can compare two sources or two encoders. Each row may fail with
    probability δ.
    """

    kind = "paired_gain"
    run = "transferbounds.pipeline.kinds.heldout.means:gain"
    needs = ("risk",)
    extra_columns = ("baseline", "baseline_case")

    baseline: str | None = None
    """The learner to compare with. By default it is `scratch` or, with a `baseline_case`, that
    case's learner of the same name."""
    baseline_case: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)] | None = None
    """The case of the study that has the baseline, at the same point of the sweep. That case gets
    no rows of its own."""

    def baseline_of(self, learner: str) -> str:
        """The name of the learner that `learner` is compared with."""
        return self.baseline or (learner if self.baseline_case else "scratch")

    def within(self, cell: Upstream) -> Self:
        super().within(cell)
        baseline = self.baseline or "scratch"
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
    """The cell's targets that measure `risk`, by name."""
    return {name: target for name, target in cell.targets.items() if "risk" in target.provides()}


def _require_same_draws(targets: Iterable[TargetSpec]) -> None:
    """Refuses targets whose certificate tasks differ, since their errors could not be paired."""
    if len({target.draws().get("certificate") for target in targets} - {None}) > 1:
        raise ValueError("give every learner the same labels, queries and certificate tasks")


class QueryBound(HeldoutBound):
    """A held-out bound that counts mistakes on queries, and so needs the 0-1 loss."""

    needs = ("risk", "binary")


class HeldoutQuantile(QueryBound):
    """A level that the learned head's true error exceeds on at most a share `tail` of new tasks.

    The share is over tasks together with their labelled samples. A task's queries must be
    independent draws. If the truth tasks' risks are themselves measured on queries, that noise
    raises the `truth`.
    """

    kind = "heldout_quantile"
    run = "transferbounds.pipeline.kinds.heldout.query_counts:quantile"

    tail: Probability = 0.1
    """The share of new tasks whose error may exceed the level."""
    power: Probability = 0.9
    """The probability with which a task above the level must reveal that on its queries. A higher
    value needs fewer tasks, but leaves a wider margin for the noise of the queries."""


class PooledQueries(QueryBound):
    """A control that is invalid on purpose: the kl bound, with each query counted as a task."""

    kind = "pooled_queries"
    run = "transferbounds.pipeline.kinds.heldout.query_counts:pooled"
