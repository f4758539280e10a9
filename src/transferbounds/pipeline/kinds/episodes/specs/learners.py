"""What is learned from the source classes, and the heads that fit a new task."""

from pathlib import Path
from typing import ClassVar, Self

from transferbounds.core.specs import Cost, Count, SourceSpec, Upstream
from transferbounds.learners.episodic.settings import (
    EpisodeTraining,
    InnerLoop,
    OwnNetwork,
    WholeInnerLoop,
)
from transferbounds.pipeline.kinds.episodes.specs.base import EpisodeTarget

_HERE = "transferbounds.pipeline.kinds.episodes"


class LearnedMetric(SourceSpec):
    """Learns in seconds which differences between features matter.

    It shrinks the directions in which a class varies, and draws a row towards the source classes
    that it resembles. How far is chosen on source classes that are left out in turn. A new task
    takes the nearest class mean; with several shots and 32 or more features, the logistic probe.
    """

    kind = "learned_metric"
    run = f"{_HERE}.sources:metric"
    needs = ("episodes",)
    gives = ("adapter",)
    separate_replicates = True

    shots: Count = 1
    """The choice is made for so many. What is learned takes any number."""

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(1500, 60 * replicates)


class NetworkSource(EpisodeTraining, SourceSpec):
    run = f"{_HERE}.sources:network"
    needs = ("episodes",)
    gives = ("adapter",)
    separate_replicates = True
    trains = True
    # About how often a row passes through the network.
    passes: ClassVar[int] = 1

    def within(self, cell: Upstream) -> Self:
        if (self.channels or self.turned_classes) and getattr(cell.factory, "encoder", None):
            raise ValueError("channels and turned_classes need pixels. Remove factory.encoder")
        return self

    def users_files(self) -> list[Path]:
        return [self.module.file] if self.module else []

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        """The planner reads no rows, so it assumes small images."""
        step = self.ways * (self.shots + self.queries) * self.passes
        return Cost(1500 + step, 60 + replicates * self.steps * step * 3e-3)


class ProtoNetSource(NetworkSource):
    """ProtoNet: trains a network so that the nearest class mean of its embeddings is right."""

    kind = "protonet"


class AnilSource(InnerLoop, NetworkSource):
    """ANIL: trains a network through steps of descent that move only a new task's head."""

    kind = "anil"


class MamlSource(WholeInnerLoop, NetworkSource):
    """MAML: trains a network through steps of descent that move all weights for a new task.

    Convolutions have group normalisation. Your own module stays in evaluation mode, and takes
    one task at a time.
    """

    kind = "maml"
    passes = 5


class FrozenMean(EpisodeTarget):
    """The class whose support has the nearest mean, on the features as they are."""

    kind = "frozen_mean"
    run = f"{_HERE}.measure:frozen"
    uses_source = False


class FrozenLogistic(EpisodeTarget):
    """Multinomial logistic regression, solved to convergence.

    It is scikit-learn's with C = 10, once the support has mean 0 and a mean squared length of 1.
    """

    kind = "frozen_logistic"
    run = f"{_HERE}.measure:frozen"
    uses_source = False


class Adapted(EpisodeTarget):
    """Fits a new task by the source's own rule."""

    kind = "adapted"
    run = f"{_HERE}.measure:adapted"
    needs = ("episodes", "adapter")

    source_network: bool = False
    """Filled in: whether the source trains a network, which then runs on the job's device."""
    module: OwnNetwork | None = None
    """Filled in from the source."""

    @property
    def trains(self) -> bool:  # type: ignore[override]
        return self.source_network

    def within(self, cell: Upstream) -> Self:
        source = cell.source if isinstance(cell.source, NetworkSource) else None
        theirs = {"source_network": source is not None, "module": source and source.module}
        if self.module not in (None, theirs["module"]):
            raise ValueError("leave out `module` here, and set source.module")
        return super().within(cell).model_copy(update=theirs)

    def users_files(self) -> list[Path]:
        return [self.module.file] if self.module else []

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        """MAML runs the network anew for each task."""
        memory, seconds = super().cost(rows, width, replicates)
        return Cost(memory, seconds * (20 if self.source_network else 1))
