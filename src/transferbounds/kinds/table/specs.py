"""A user's table as a factory, and the kinds that `certify` runs on it."""

from typing import ClassVar, Literal, Self

from pydantic import model_validator

from transferbounds.core.errors import suggest
from transferbounds.core.specs import (
    BoundsSpec,
    Count,
    DataFile,
    FactorySpec,
    Grid,
    Number,
    Role,
    Several,
    Size,
    SourceSpec,
    TargetSpec,
    Upstream,
)


class Table(FactorySpec):
    """The tasks of your own table, split by name into source, validation and certificate sets.

    Rows are drawn without replacement, and the encoding is fitted to source tasks alone. There
    are no truth tasks, so set `target.tasks.truth` to 0. A held-out role gets the tasks that have
    enough rows, up to the number asked for. Replicates redraw rows, and keep the split.
    """

    kind = "table"
    run = "transferbounds.kinds.table.factory:run"

    path: DataFile
    """A CSV, TSV, Parquet or xlsx file."""
    task: str
    """The column that names each row's task."""
    target: str
    """The column to predict."""
    features: Several[str] | None = None
    """The columns to predict from; by default all others."""
    categorical: Several[str] = ()
    """Columns whose numbers are names of categories."""
    target_type: Literal["auto", "classes", "number"] = "auto"
    """`auto` takes words, two values, or at most 10 whole numbers for classes."""
    target_range: tuple[Number, Number] | None = None
    """The least and greatest value of a numeric target; by default those of the source."""
    min_rows: Count = 2
    """Tasks with fewer rows are never held out."""
    whole: bool = False
    """Keep tasks of any size, for `table_learner`. `tasks` and `samples` are then upper limits,
    and the source role ends with the validation tasks, which that kind holds back."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.target_range and self.target_range[0] >= self.target_range[1]:
            raise ValueError("Give target_range as [low, high], with low below high")
        return self

    def provides(self) -> set[str]:
        if self.whole:
            return {"whole_tasks"}
        numeric = self.target_type == "number" or self.target_range
        return {"features", "equal_sizes", *([] if numeric else ["binary"])}


class TableLearner(SourceSpec):
    """One candidate of `certify`, tuned on the source tasks alone.

    It is fitted twice: to the source tasks, to be scored on the validation tasks, and to both
    sets, to be scored on the certificate tasks.
    """

    kind = "table_learner"
    run = "transferbounds.kinds.table.table_learner:run"
    needs = ("whole_tasks",)
    gives = ("table_model",)

    learner: str = "gaussian_prior"
    """docs/certify.md describes each."""
    labels: Count = 10
    """About how many labels a new task will have; the prior of its head is tuned for that."""

    def within(self, cell: Upstream) -> Self:
        # Here, so that only a study with this kind makes the planner import the learners.
        from transferbounds.learning.learners.catalogue import LEARNERS

        if self.learner not in LEARNERS:
            raise ValueError(
                f"there is no learner {self.learner!r}. {suggest(self.learner, LEARNERS)}"
            )
        return self


class TableHead(TargetSpec):
    """Fits a head on random labels of each held-out task of a table, and scores its other rows.

    `risk` is the 0-1 error, or the absolute error as a share of the target's range;
    `squared_risk` is the Brier score, or the square of that share. Both are means over several
    support sets. With the ending `_once` they are for one support set, and with `_curve` they
    measure other label counts more cheaply.
    """

    kind = "table_head"
    run = "transferbounds.kinds.table.table_head:run"
    needs = ("whole_tasks", "table_model")
    gives = ("risk", "squared_risk")
    roles: ClassVar[tuple[Role, ...]] = ("validation", "certificate")

    queries: Count = 256
    """The most rows of one task that are scored."""

    def draws(self) -> dict[Role, Size]:
        """The table decides the sizes; `tasks` can only leave a role out."""
        return dict.fromkeys(super().draws(), Size(0, 0))


class ChosenCase(BoundsSpec):
    """Chooses one case of the study on its validation rows alone, and certifies that choice.

    δ covers all its rows together: half goes to the mean, a quarter to the level that 90% of tasks
    stay below, and a quarter to the gains. Several label counts divide it further.
    """

    kind = "chosen_case"
    run = "transferbounds.kinds.table.chosen_case:run"
    needs = ("squared_risk",)
    scope: ClassVar[Literal["cell", "study"]] = "study"
    extra_columns = ("loss", "baseline")

    loss: Literal["absolute", "squared"] = "absolute"
    """For a numeric target. Classes always have the 0-1 error."""
    baselines: Grid[str] = ("pooled", "target_only")
    """The cases over which the gain is bounded."""
    guess: str = "guess"
    """The case whose loss is the trivial one."""

    def within(self, cell: Upstream) -> Self:
        if len(cell.targets) != 1 or any(len(each.draws()) < 2 for each in cell.targets.values()):
            raise ValueError("give it one target, with validation and certificate tasks")
        return self
