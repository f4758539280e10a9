"""The N-way K-shot factory, and what the targets on it have in common."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from transferbounds.core.examples import Embedding, Examples
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.core.specs import (
    Cost,
    Count,
    FactorySpec,
    Grid,
    Number,
    Role,
    Share,
    Spec,
    TargetSpec,
    Upstream,
)


class NWay(FactorySpec):
    """A task tells `ways` classes apart. The seed deals the classes out to the roles.

    Certificate and truth tasks are drawn from the same held-out classes, so a held-out bound
    covers those very rows. Source learners read the whole pool of their classes.
    """

    kind = "n_way"
    run = "transferbounds.pipeline.kinds.episodes.factory:run"
    gives = ("features", "equal_sizes", "episodes")
    features_only = ("encoder", "side")

    examples: Examples
    """Where the classes come from."""
    encoder: Pretrained | None = None
    """Turns texts or images into features. Without one, an image's features are its pixels."""
    ways: Annotated[Count, Field(ge=2)] = 5
    """Classes of a task, N."""
    held_out: Annotated[Number, Field(gt=0, le=1)] = 1 / 3
    """The share of classes for certificate and truth tasks, rounded down to whole tasks. At 1 all
    are held out, which suits one frozen learner that was fixed beforehand."""
    validation: Share = 1 / 6
    """The share for validation tasks. Unless it is 0, it has at least `ways` classes."""
    min_examples: Annotated[Count, Field(ge=2)] = 2
    """Leave out the classes that have fewer."""
    side: Annotated[Count, Field(le=256)] = 32
    """Without an encoder, image files are scaled to this many pixels squared."""
    allow: Grid[str] | None = None
    """Checks of the examples to go on past, as for `fewshot --allow`."""

    @model_serializer(mode="wrap")
    def _without_unused_sizes(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """The learners read a pool of classes, so results must not report default sizes as used."""
        values: dict[str, Any] = serialize(self)
        for name in self.source_only:
            if values.get(name) == FactorySpec.model_fields[name].default:
                del values[name]
        return values

    def embeddings(self) -> Mapping[str, Spec]:
        if self.encoder is None:
            return {}
        return {"examples": Embedding(examples=self.examples, encoder=self.encoder)}

    def width(self) -> int:
        # A sample is stored as the number of its row.
        return 4

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(1000, 20 + rows * replicates * 5e-6)


class EpisodeTarget(TargetSpec):
    """Measures `risk` on each task, and `group_risk` on groups of classes that share none.

    `group_risk` is a mean over many tasks of a group, and `group_risk_once` the error on the first.
    """

    needs: ClassVar[tuple[str, ...]] = ("episodes",)
    gives = ("risk", "groups")
    extra_columns = ("shots",)
    separate_replicates = True

    labels: Grid[Count] = (1,)
    """Filled in: the ways times the shots."""
    shots: Grid[Count] = (1,)
    """Labelled examples of each class, K. Each count is measured."""
    queries: Count = 75
    """Further examples of a task, which its classes take turns to give."""
    added_class: bool = False
    """Also measure `added_class_risk`: each held-out class's error when it alone joins known ones,
    which are the source and validation classes."""

    @property
    def roles(self) -> tuple[Role, ...]:  # type: ignore[override]
        return ("source", *TargetSpec.roles) if self.added_class else TargetSpec.roles

    def within(self, cell: Upstream) -> Self:
        if not isinstance(cell.factory, NWay):
            raise ValueError("this needs the factory n_way")
        labels = tuple(cell.factory.ways * shots for shots in self.shots)
        if "labels" in self.model_fields_set and self.labels != labels:
            raise ValueError("write `shots`, the labels of each class, in place of `labels`")
        tasks = self.tasks
        if not cell.factory.validation or cell.factory.held_out == 1:
            tasks = tasks.model_copy(update={"validation": 0})
        return self.model_copy(update={"labels": labels, "tasks": tasks})

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(1000, 20 + rows * replicates * len(self.shots) * 1e-4)
