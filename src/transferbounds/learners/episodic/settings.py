"""The settings of the learners that train a network. The planner reads them without torch."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from transferbounds.core.specs import Count, DataFile, NonNegative, Positive, Settings, Several

MOST_WEIGHTS = 20_000_000
CHANNELS = (16, 32, 64, 64)
HIDDEN = (256,)


def _python(path: Path) -> Path:
    if path.suffix != ".py":
        raise ValueError(f"{str(path)!r} is not a Python file. Name one that ends in .py")
    return path


class OwnNetwork(Settings):
    """Your own `torch.nn.Module`, from a batch of rows or of images to their embeddings."""

    file: Annotated[DataFile, AfterValidator(_python)]
    """The Python file that defines it."""
    name: str
    """Its class in that file, or a function that returns it."""
    arguments: dict[str, JsonValue] = Field(default_factory=dict)
    """Keyword arguments for that."""


class EpisodeTraining(Settings):
    """A network that embeds a row as a unit vector, and how it is trained on episodes."""

    channels: Several[Count] | None = None
    """Output channels of 3×3 convolutions, each but the last followed by max pooling. By default
    [16, 32, 64, 64] for images; [] treats pixels as features."""
    hidden: Several[Count] | None = None
    """Units of dense layers. By default none after convolutions, and else [256], whose output is
    added to the features."""
    module: OwnNetwork | None = None
    """A network to use in place of those layers."""
    shots: Count = 1
    """Support rows of each class in training. A new task may have any number."""
    queries: Count = 3
    """Query rows of each class in training."""
    ways: Annotated[Count, Field(ge=2)] = 32
    """Classes of a training episode, or all that there are."""
    steps: Count = 600
    """Steps of AdamW, with one episode each. The rate rises, and then falls along a cosine."""
    learning_rate: Positive | None = None
    """The highest rate. By default 0.004; for dense layers alone at most 0.03 over the number of
    features, since on many features they soon overfit the source classes."""
    weight_decay: NonNegative = 0.05
    """Decoupled, as in AdamW."""
    jitter: Annotated[NonNegative, Field(le=0.5)] = 0.15
    """For images: the largest random change to each entry of the affine map that resamples one."""
    turned_classes: bool = False
    """For images: count a class's mirror images and quarter turns as further classes. Right for
    most characters; wrong where a class holds its own mirror images, as photographs do."""

    @model_validator(mode="after")
    def _one_network(self) -> Self:
        if self.module and (self.channels or self.hidden):
            raise ValueError("Give either module, or channels and hidden")
        # A rough count: the data are not known yet, so assume 1 channel and 64 dense inputs.
        weights = sum(9 * a * b for a, b in pairwise((1, *(self.channels or ()))))
        if weights + sum(a * b for a, b in pairwise((64, *(self.hidden or ())))) > MOST_WEIGHTS:
            raise ValueError(f"This passes the limit of {MOST_WEIGHTS:,} weights. Use fewer units")
        return self

    def layers(self, is_image: bool) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The channels and the hidden units, with the defaults filled in."""
        if self.module:
            return (), ()
        channels, hidden = self.channels, self.hidden
        if channels is None:
            channels = CHANNELS if is_image else ()
        if hidden is None:
            hidden = () if channels else HIDDEN
        return channels, hidden

    def highest_rate(self, inputs: int, is_image: bool) -> float:
        """The learning rate, with its default filled in."""
        is_dense = not (self.module or self.layers(is_image)[0])
        return self.learning_rate or (min(0.004, 0.03 / inputs) if is_dense else 0.004)


class InnerLoop(EpisodeTraining):
    """Adds the settings of an inner loop that fits only the head to a task, as in ANIL."""

    inner_steps: Count = 5
    """Steps of gradient descent on the support, in training and on a new task."""
    head_rate: Positive = 1
    """The inner steps' learning rate for the head. The head starts as the nearest-class-mean
    classifier, so it works for any number of classes."""


class WholeInnerLoop(InnerLoop):
    """Adds the settings of an inner loop that fits the whole network to a task, as in MAML."""

    ways: Annotated[Count, Field(ge=2)] = 16
    """Classes of a training episode, or all that there are."""
    inner_steps: Count = 2
    """Steps of gradient descent on the support, in training and on a new task."""
    body_rate: Positive = 0.01
    """The inner steps' learning rate for the network below the head."""
    first_order: bool = False
    """Leave out the second derivatives, which is quicker."""
