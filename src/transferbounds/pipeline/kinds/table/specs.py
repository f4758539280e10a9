"""A user's table as a factory, and the kinds that `certify` runs on it."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from transferbounds.core.errors import suggest
from transferbounds.core.examples import Embedding, Examples
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.core.specs import (
    BoundsSpec,
    Cost,
    Count,
    DataFile,
    FactorySpec,
    Grid,
    Natural,
    Number,
    Probability,
    Role,
    Settings,
    Several,
    Size,
    SourceSpec,
    TargetSpec,
    Upstream,
)
from transferbounds.evaluation.loss_names import LossName


class EmbeddedColumn(Settings):
    """A column of texts, or of paths to images."""

    column: str
    """Its name."""
    encoder: Pretrained
    """The model that reads it."""
    values: DataFile | None = None
    """A table that lists the column's values once each, under the same name. Without it, any
    change to the table embeds them again."""

    def embedding(self, table: Path) -> Embedding:
        named = {"path": self.values or table, self.encoder.medium: self.column}
        return Embedding(examples=Examples.model_validate(named), encoder=self.encoder)


class Table(FactorySpec):
    """The tasks of your own table, split by name into source, validation and certificate sets.

    Rows are drawn without replacement, and the encoding is fitted to source tasks alone. There
    are no truth tasks, so set `target.tasks.truth` to 0. A held-out role gets the tasks that have
    enough rows, up to the number asked for. Replicates redraw rows, and keep the split.
    `population: source` replaces all this by one pool, as Theorems 8 to 13 need.

    ```yaml
    question: Does fine-tuning beat frozen features on my sites?
    factory: {kind: table, path: visits.csv, task: site, target: outcome, tasks: 100, samples: 40}
    source: {kind: joint_erm, network: {hidden: [32, 8]}}
    target: {kinds: [frozen, full, scratch], labels: [5, 10], queries: 30, tasks: {truth: 0}}
    bounds: {kinds: [heldout_mean], delta: 0.05}
    figure: {kind: curves, x: labels, series: {bounds: {bound: heldout_mean_betting}}}
    ```
    """

    kind = "table"
    run = "transferbounds.pipeline.kinds.table.factory:run"
    features_only = ("embedded",)

    path: DataFile
    """A CSV, TSV, Parquet or xlsx file."""
    task: str | tuple[str, ...]
    """The column that names each row's task, or several that do so together."""
    target: str
    """The column to predict."""
    features: Several[str] | None = None
    """The columns to predict from; by default all others."""
    categorical: Several[str] = ()
    """Columns whose numbers are names of categories."""
    embedded: tuple[EmbeddedColumn, ...] = ()
    """Columns of texts or images, each with its `column` and `encoder`."""
    target_type: Literal["auto", "classes", "number"] = "auto"
    """`auto` takes words, two values, or at most 10 whole numbers for classes."""
    target_range: tuple[Number, Number] | None = None
    """The least and greatest value that a numeric target can take, known beforehand. A mean loss
    has a bound only with it, and a target outside it is refused."""
    allow: Several[str] = ()
    """Checks of the data to go on past, as in `certify --allow`."""
    min_rows: Count = 2
    """Tasks with fewer rows are never held out."""
    whole: bool = False
    """Keep tasks of any size, for `table_learner`. `tasks` and `samples` are then upper limits,
    and the source role ends with the validation tasks, which that kind holds back."""
    split: Literal["fixed", "adaptive", "none"] = "fixed"
    """`fixed` is 50, 20 and 30%. `adaptive` trains on only as many tasks as help, and fits the
    encoding to the validation tasks too. With `none` every role has every task, so only
    predictions that were made elsewhere can be certified."""
    holdout: Several[str] = ()
    """The certificate tasks, by name."""
    train_share: Probability | None = None
    """With the adaptive split, train on this share of the tasks."""
    loss: LossName | None = None
    """The loss by which the adaptive split weighs more training against a tighter bound."""
    fold: tuple[Natural, Count] | None = None
    """[i, k]: the certificate role is fold i of k, from 0, and the source all other tasks."""
    order: str | None = None
    """A column by which a task's first rows are its labels."""
    predictions: str | None = None
    """A column of predictions, for the learners `predictions` and `predictions_corrected`."""
    holdout_only: bool = False
    """Read the predictions of the certificate tasks alone."""
    rival: bool = False
    """The predictions are a baseline's, so they get credit for a class that training never saw."""
    population: Literal["new_tasks", "source"] = "new_tasks"
    """What bounds cover. `new_tasks`: tasks like the table's. `source`: the table's own tasks and
    rows, which every role draws with replacement; tasks then count equally."""
    reference: Probability = 0.2
    """With `population: source`, the share of tasks that fits the encoding and is never drawn."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.target_range and self.target_range[0] >= self.target_range[1]:
            raise ValueError("Give target_range as [low, high], with low below high")
        if self.split == "none" and not self.whole:
            raise ValueError("With no split, nothing may be trained. Choose another, or set whole")
        splitting = (self.whole, self.holdout, self.fold, self.order, self.predictions)
        if self.population == "source" and (any(splitting) or self.split != "fixed"):
            raise ValueError(
                "population: source draws all tasks and rows alike. Remove whole, split, holdout, "
                "fold, order and predictions"
            )
        return self

    def embeddings(self) -> dict[str, Embedding]:
        return {str(place): each.embedding(self.path) for place, each in enumerate(self.embedded)}

    def provides(self) -> set[str]:
        if self.whole:
            return {"whole_tasks", *([] if self.predictions is None else ["predictions"])}
        numeric = self.target_type == "number" or self.target_range
        bounded = ["clipped_square"] if self.population == "source" else []
        return {"features", "equal_sizes", *(bounded if numeric else ["binary"])}


class TableLearner(SourceSpec):
    """One of the learners of `certify`, or the best of them as `certify` chooses it.

    It is fitted twice: to the source tasks, to be scored on the validation tasks, and to both
    sets, to be scored on the certificate tasks.
    """

    kind = "table_learner"
    run = "transferbounds.pipeline.kinds.table.table_learner:run"
    needs = ("whole_tasks",)
    gives = ("table_model",)

    learner: str = "gaussian_prior"
    """A learner's name, as in `certify --learners`, or `best` to choose one on training tasks."""
    among: Several[str] = ()
    """With `best`, the learners to choose from."""
    loss: LossName | None = None
    """The loss that the choice goes by; by default the error, or the absolute error."""
    labels: Natural = 10
    """About how many labels a new task will have; the prior of its head is tuned for that."""

    def within(self, cell: Upstream) -> Self:
        # Here, so that only a study with this kind makes the planner import the learners.
        from transferbounds.learners.catalogue import LEARNERS, OURS

        if (self.learner == "best") != bool(self.among):
            raise ValueError("set learner to best and list the learners in among, or do neither")
        for name in self.among or [self.learner]:
            reads_predictions = name in ("predictions", "predictions_corrected", "against")
            if name not in LEARNERS:
                raise ValueError(f"there is no learner {name!r}. {suggest(name, LEARNERS)}")
            if name not in OURS and not reads_predictions:
                raise ValueError("a model of your own is a Python object, so give it to certify")
            if reads_predictions and not getattr(cell.factory, "predictions", None):
                raise ValueError(
                    "this learner needs your predictions. Name them in factory.predictions"
                )
            trains = name not in ("guess", "guess_median", "predictions", "against")
            if trains and getattr(cell.factory, "split", None) == "none":
                raise ValueError(
                    "with no split it would be scored on its own tasks. Set factory.split"
                )
        return self


class TableHead(TargetSpec):
    """Fits a head on random labels of each held-out task of a table, and scores its other rows.

    `risk` is the 0-1 error, or the absolute error as a share of the target's range.
    `squared_risk` is the Brier score, or the square of that share. If no range is declared, the
    source tasks' own serves as the unit, and a share may exceed 1. Both are means over several
    support sets. The endings `_once` and `_by_set` give the first set and each set, on all other
    rows. With `_curve` they measure other label counts more cheaply, all on the same rows.
    """

    kind = "table_head"
    run = "transferbounds.pipeline.kinds.table.table_head:run"
    needs = ("whole_tasks", "table_model")
    gives = ("risk", "squared_risk")
    extra_columns = ("set",)
    roles: ClassVar[tuple[Role, ...]] = ("validation", "certificate")

    labels: Grid[Natural] = (20,)
    """Labels of a new task, n. Each count is measured."""
    queries: Count | None = 256  # type: ignore[assignment]
    """The most rows of one task that its mean is taken over; null for all."""
    losses: Several[LossName] = ()
    """Also measure these. They are named `auc_risk` (1 − AUC), `log_risk`, and so on."""
    curve: bool = True
    """Whether to measure the other label counts."""

    def draws(self) -> dict[Role, Size]:
        """The table decides the sizes; `tasks` can only leave a role out."""
        return {role: Size(0, 0) for role in self.roles if getattr(self.tasks, role)}


class ChosenCase(BoundsSpec):
    """Chooses one case of the study on its validation rows alone, and certifies that choice.

    Its rows are the mean, the level that 90% of tasks stay below, and the gains, which the column
    `statement` names. δ covers them all together, and is shared among them as `certify` shares it.
    Several label counts divide it further.
    """

    kind = "chosen_case"
    run = "transferbounds.pipeline.kinds.table.chosen_case:run"
    needs = ("squared_risk",)
    scope: ClassVar[Literal["cell", "study"]] = "study"
    extra_columns = ("loss", "baseline", "statement")

    loss: LossName | None = None
    """By default the error for classes, and the absolute error for a number."""
    bound: Literal["betting", "gaffke"] = "betting"
    """Of the mean, the gains and the wins."""
    among: Several[str] | None = None
    """The cases that may be chosen; by default all."""
    prefer: Several[str] = ()
    """The best of these is chosen, unless another case beats it by more than noise."""
    baselines: Several[str] = ("pooled", "target_only")
    """The cases over which the gain is bounded."""
    guess: str = "guess"
    """The case whose loss is the trivial one."""
    few_tasks: bool = False
    """Add the statements that few tasks can show: the median task, the next task and `wins`."""
    wins: Several[str] = ()
    """With `few_tasks`, the cases against which the chance of being better is bounded."""

    def within(self, cell: Upstream) -> Self:
        chooses = self.among is None or len(self.among) > 1
        needed = {"certificate", *(["validation"] if chooses else [])}
        if len(cell.targets) != 1 or any(needed - t.draws().keys() for t in cell.targets.values()):
            raise ValueError("give it one target, with validation and certificate tasks")
        (target,) = cell.targets.values()
        always_measured = (None, "error", "absolute", "squared", "brier")
        if self.loss not in (*always_measured, *getattr(target, "losses", ())):
            raise ValueError(f"nothing measures this loss. Add {self.loss} to target.losses")
        return self.model_copy(update={"baselines": tuple(sorted(set(self.baselines)))})


class CertifyRedraws(BoundsSpec):
    """Draws a table for each replicate, runs the code of `certify` on it, and measures the truth.

    Each row is a `statement` that `certify` prints, with the figure as it is printed.
    `all_together` misses if any that spends δ does, and its column `stopped` is 1 where a check of
    the data stopped the run, so that nothing was printed. `clear_differences` misses if the model
    is called clearly better or worse than a baseline, and is not. `next_task` and `row_sets` stand
    beside one new task and one of its rows.
    """

    kind = "certify_redraws"
    run = "transferbounds.pipeline.kinds.table.redraws:run"
    extra_columns = ("baseline", "statement", "stopped")

    population: Literal[
        "usual",
        "few_bad",
        "unequal_sizes",
        "heavy_tails",
        "rare_noisy",
        "rare_large",
        "rare_noisy_in_range",
        "repeated_rows",
        "copied_tasks",
        "row_counter",
        "drift",
    ] = "usual"
    """`few_bad` reverses 4% of easy tasks, and in `unequal_sizes` the small tasks are the hard
    ones. The next three have a numeric target with no range: its noise has no variance, or 2% of
    the tasks have a thousand times the noise, or a thousand times the target.
    `rare_noisy_in_range` declares a range. The last four break the assumptions: each row stands
    four times, each task stands under two names, a counter numbers rows that are sorted by the
    target, or tasks drift and a new one's labels are its first rows."""
    table_tasks: Annotated[Count, Field(ge=10)] = 60
    """Tasks of a table."""
    rows: Count = 20
    """Rows of a task, or their median."""
    labels: Count = 6
    """Labels of a new task."""
    sets: Annotated[Count, Field(le=20)] = 1
    """The most support sets on which one fresh task is scored."""
    truth_tasks: Annotated[Count, Field(ge=10)] = 1000
    """Fresh tasks, on which the truth is measured."""
    candidates: Several[str] = ("pooled_intercept",)
    """Learners to choose among, beside `guess`, `pooled` and `target_only`."""
    bound: Literal["betting", "gaffke"] = "gaffke"
    """Of the mean, the gains and the wins."""

    @model_validator(mode="after")
    def _leaves_queries(self) -> Self:
        if self.rows <= self.labels:
            raise ValueError("A task needs rows to score. Raise rows above labels")
        return self

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        table, fresh = self.table_tasks * self.rows, self.truth_tasks * self.rows
        learners = sum(0.3 if name == "pooled_intercept" else 1.2 for name in self.candidates)
        seconds = 0.5 + 2e-5 * fresh + learners * (1 + table / 4000)
        return Cost(500 + (table + fresh) * 1e-3, replicates * seconds)
