"""Fine-tuning of the factory's encoder, and the target that embeds new tasks with the result."""

from typing import Annotated, Literal, Self

from pydantic import Field

from transferbounds.core.examples import Examples
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.core.specs import Cost, Count, Positive, Share, SourceSpec, Spec, Upstream
from transferbounds.pipeline.kinds.episodes.specs.base import EpisodeTarget, NWay

AtLeastTwo = Annotated[Count, Field(ge=2)]


class RunsEncoder(Spec):
    """Reads the examples themselves, where other kinds read their frozen features."""

    trains = True

    examples: Examples | None = None
    """Filled in from the factory."""
    encoder: Pretrained | None = None
    """Filled in from the factory."""

    def within(self, cell: Upstream) -> Self:
        factory = cell.factory
        if not isinstance(factory, NWay) or factory.encoder is None:
            raise ValueError("this needs the factory n_way, with a pretrained `encoder`")
        theirs = {"examples": factory.examples, "encoder": factory.encoder}
        for name, value in theirs.items():
            if getattr(self, name) not in (None, value):
                raise ValueError(f"leave out `{name}` here, and set factory.{name}")
        return super().within(cell).model_copy(update=theirs)

    def megabytes(self) -> float:
        files = self.encoder.files.values() if self.encoder else ()
        return sum(path.stat().st_size for path in files) / 1e6


class FineTunedEncoder(RunsEncoder, SourceSpec):
    """Trains the encoder's last layers on one-shot tasks of the source classes.

    Each replicate trains anew, and stores only the weights that it changed. Dropout is off, and
    batch normalisation keeps its pretrained statistics.
    """

    kind = "fine_tuned_encoder"
    run = "transferbounds.pipeline.kinds.episodes.tuned_encoder:learn"
    needs = ("episodes",)
    gives = ("encoder_weights",)
    separate_replicates = True

    layers: Count = 2
    """The last so many transformer layers or residual blocks are trained, with all after them."""
    steps: Count = 100
    """Of Adam."""
    learning_rate: Positive = 3e-4
    """It rises over a tenth of the steps, and then falls to 0."""
    step_classes: AtLeastTwo = 32
    """Classes in each step, if there are so many."""
    step_examples: AtLeastTwo = 2
    """Examples of each of those."""
    classes: AtLeastTwo | None = None
    """Learn from only so many source classes, drawn at random."""
    shuffled: Share = 0
    """The share of source examples whose labels are shuffled among them."""

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        items, size = self.step_classes * self.step_examples, self.megabytes()
        seconds = replicates * self.steps * items * size * 5e-3
        return Cost(1000 + (4 + 3 * replicates) * size + 10 * items * self.layers, 60 + seconds)


class TunedHead(RunsEncoder, EpisodeTarget):
    """Embeds the held-out examples with the source's weights, and fits a head to each task."""

    kind = "tuned_head"
    run = "transferbounds.pipeline.kinds.episodes.tuned_encoder:score"
    needs = ("episodes", "encoder_weights")

    head: Literal["mean", "logistic"] = "mean"
    """That of `frozen_mean`, or of `frozen_logistic`."""

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        scoring, size = super().cost(rows, width, replicates), self.megabytes()
        memory = scoring.memory_mb + 3 * (1 + replicates) * size
        return Cost(memory, scoring.seconds + 20 * size * replicates)
