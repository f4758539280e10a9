"""What every spec has in common, and the value types that settings are made of."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

Role = Literal["source", "validation", "certificate", "truth"]
T = TypeVar("T")
# What a factory of binary tasks gives, and a learner of them needs.
BINARY = ("features", "binary", "equal_sizes")


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("Write a number, not true or false")
    return value


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _ascending(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(sorted(set(values)))


def _existing(path: Path) -> Path:
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise ValueError(f"{str(path)!r} is a folder. Name a file")
    if not os.path.isfile(path):  # noqa: PTH113
        raise ValueError(f"There is no file {str(path)!r}. Paths start at the working directory")
    return path


Number = Annotated[float, BeforeValidator(_not_boolean)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_not_boolean)]
NonNegative = Annotated[float, Field(ge=0), BeforeValidator(_not_boolean)]
Probability = Annotated[float, Field(gt=0, lt=1), BeforeValidator(_not_boolean)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_boolean)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_boolean)]
Natural = Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)]
# A list, for which one bare value may stand.
Several = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
# A sorted list without repeats, for settings whose order must not change a key.
Grid = Annotated[
    tuple[T, ...], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_ascending)
]
# A file that must exist. Like any path among the settings, it is keyed by its content.
DataFile = Annotated[Path, AfterValidator(_existing)]


class Settings(BaseModel):
    """Validated values. A docstring under a field is its entry in the reference."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True, defer_build=True
    )


class Size(NamedTuple):
    """What a factory draws for one role and replicate."""

    tasks: int
    support: int
    queries: int = 0

    @property
    def rows(self) -> int:
        return self.tasks * (self.support + self.queries)


# The most memory that one batch takes on the CPU. A kind that sizes its batches adds it to its
# `cost`, so that they stay within the job's request however much memory is free.
BATCH_MB = 400


class Cost(NamedTuple):
    """A generous estimate of a job's needs beyond starting up, for its request to a cluster."""

    memory_mb: float
    seconds: float


# Every kind that has been defined, by its stage and its name.
KINDS: dict[str, dict[str, type["Spec"]]] = {}


class Spec(Settings):
    """The settings of one kind. A subclass that sets `kind` is registered under that name."""

    stage: ClassVar[str]
    kind: ClassVar[str]
    # "module:function", imported only inside the job.
    run: ClassVar[str]
    # The capabilities that earlier stages must give, and those that this kind gives to later ones.
    # `pipeline/planner/capabilities.py` says what each promises.
    needs: ClassVar[tuple[str, ...]] = ()
    gives: ClassVar[tuple[str, ...]] = ()
    # Whether it trains in torch on `job.device`, and so asks for threads and a GPU.
    trains: ClassVar[bool] = False
    # For a source or a target: it computes `job.new_replicates` alone, each from that replicate's
    # own inputs and streams, and its `meta` does not depend on them. Adding a replicate to a study
    # then computes only the new one.
    separate_replicates: ClassVar[bool] = False
    # What a target or a bound may add to the standard columns; None if that is unknown.
    extra_columns: ClassVar[tuple[str, ...] | None] = ()

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "kind" in vars(cls):
            taken = KINDS.setdefault(cls.stage, {}).setdefault(cls.kind, cls)
            if taken.run != cls.run:
                raise ValueError(f"There is already a {cls.stage} kind {cls.kind!r}. Rename yours")
            KINDS[cls.stage][cls.kind] = cls

    def plugin_file(self) -> str | None:
        """The user's file that defines this kind; None for one of ours."""
        file = self.run.rpartition(":")[0]
        return file if file.endswith(".py") else None

    def users_files(self) -> list[Path]:
        """Python files among the settings. They run before the job, and their imports are keyed."""
        return []

    def function(self) -> str:
        """The kind's `run`. Override this if it depends on the settings."""
        return self.run

    def requires(self) -> set[str]:
        """The kind's `needs`. Override this if they depend on the settings."""
        return set(self.needs)

    def provides(self) -> set[str]:
        """The kind's `gives`. Override this if they depend on the settings."""
        return set(self.gives)

    def within(self, cell: "Upstream") -> Self:
        """These settings, completed from earlier stages. Raise ValueError to refuse those."""
        return self

    def embeddings(self) -> Mapping[str, "Spec"]:
        """The `Embedding`s that its job reads, by the names that it gives to `job.embedding`."""
        return {}

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        """The needs of a job on `rows` samples of `width` values in each replicate."""
        values = rows * width
        return Cost(values * 32e-6, replicates * (0.1 + values * (5e-6 if self.trains else 1e-6)))

    def cost_after(self, cell: "Upstream", rows: int, width: int, replicates: int) -> Cost:
        """The `cost` of a source or a target. Override this if earlier stages matter to it."""
        return self.cost(rows, width, replicates)


class FactorySpec(Spec):
    stage = "factory"
    # Settings that only the source role sees. Held-out roles get their defaults, and so are
    # shared among all their values.
    source_only: ClassVar[tuple[str, ...]] = ("tasks", "samples")
    # Settings that change a sample's features, and not which samples are drawn. Two cases that
    # differ in them can be compared task by task.
    features_only: ClassVar[tuple[str, ...]] = ()

    tasks: Count = 64
    """Source tasks, k."""
    samples: Count = 100
    """Samples of each source task, m."""

    def width(self) -> int:
        """About how many values a sample has."""
        return 16

    def features_seen(self) -> int:
        """About how many a learner sees, which is more where samples are rows of a pool."""
        return self.width()

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(300, rows * replicates * (2e-6 + width * 1e-7))


class SourceSpec(Spec):
    stage = "source"


class HeldOutTasks(Settings):
    """How many new tasks each role gets in a replicate; 0 leaves the role out."""

    validation: Natural = 32
    """Tasks that tune and choose."""
    certificate: Natural = 600
    """Tasks that a held-out certificate is computed on."""
    truth: Natural = 200
    """Tasks that measure what a bound bounds."""


class TargetSpec(Spec):
    stage = "target"
    # The factory artifacts that it reads. "source" gives it the source tasks.
    roles: ClassVar[tuple[Role, ...]] = ("validation", "certificate", "truth")
    uses_source: ClassVar[bool] = True

    labels: Grid[Count] = (20,)
    """Labels of a new task, n. Each count is measured."""
    queries: Natural = 100
    """Further samples of a new task, which score what was fitted."""
    tasks: HeldOutTasks = Field(default_factory=HeldOutTasks)
    """New tasks in each role."""

    def draws(self) -> dict[Role, Size]:
        """The held-out tasks that it reads."""
        return {
            role: Size(getattr(self.tasks, role), max(self.labels), self.queries)
            for role in self.roles
            if role != "source" and getattr(self.tasks, role)
        }


class BoundsSpec(Spec):
    stage = "bounds"
    # "study": one job reads every cell that lists this kind with these settings.
    scope: ClassVar[Literal["cell", "study"]] = "cell"
    # By capability, the quantities that it reads from each target that gives it, and their role.
    needed_quantities: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    needed_role: ClassVar[Role | None] = None
    # Whether it may call `job.tasks("source")`. That needs the scope "cell".
    reads_source_tasks: ClassVar[bool] = False
    # The variant of a row that names none.
    default_variant: ClassVar[str] = "sound"

    delta: Probability = 0.05
    """The probability with which each certificate may fail, δ."""
    learners: Grid[str] | None = None
    """Read only these target learners, not all."""

    def other_case(self) -> str | None:
        """The case to compare with, if any. Its cell at the same point is the job's second."""
        return None

    def beside(self, cell: "Upstream", other: "Upstream") -> tuple[str, ...]:
        """The targets that it reads of that cell. Raise ValueError to refuse the pair."""
        return tuple(other.targets)

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        """Bounds read no samples, and `replicates` counts those of all their cells."""
        return Cost(500, 0.2 * replicates)


class Upstream(NamedTuple):
    """The stages before a spec, in one cell of a study."""

    factory: FactorySpec | None
    source: SourceSpec | None
    targets: Mapping[str, TargetSpec]
