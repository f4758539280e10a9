"""The settings of a network in a study. `layout.py` turns them into shapes of weights."""

from itertools import pairwise
from typing import Literal, Self

from pydantic import model_validator

from transferbounds.core.specs import Count, Natural, Settings, Several

_MOST_WEIGHTS = 20_000_000


class Network(Settings):
    """A feed-forward network with one output, and the part of it that all tasks share.

    Every unit has a bias weight.
    """

    hidden: Several[Count] = (64, 16)
    """The number of units in each dense hidden layer."""
    activation: Literal["relu", "tanh", "sign"] = "relu"
    """The activation function of every hidden unit. The sign of 0 is +1."""
    channels: Several[Count] = ()
    """The number of channels in each convolutional layer. These are 3×3 with stride 2, come before
    the dense layers, and need images."""
    max_pooling: bool = False
    """Whether convolutions use 2×2 max pooling in place of the stride. It is slower, but more
    robust to shifts."""
    shared_layers: Natural | None = None
    """How many of the first layers all tasks share. By default they share all but the output
    layer."""
    shared_edges: tuple[tuple[Natural, Natural, Natural], ...] = ()
    """Single weights that are shared too, each given as [layer, from, to] and counted from 0. The
    last `from` of a layer is its bias."""

    @property
    def depth(self) -> int:
        """The number of layers of weights, including the output layer."""
        return len(self.channels) + len(self.hidden) + 1

    @property
    def trunk(self) -> int:
        """The number of shared layers, with the default filled in."""
        return self.depth - 1 if self.shared_layers is None else self.shared_layers

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.shared_layers is not None and self.shared_layers > self.depth:
            raise ValueError(f"There are {self.depth} layers, so lower shared_layers")
        units = (*self.channels, *self.hidden, 1)
        # The number of inputs is not known yet, so this estimate assumes 64.
        weights = sum(fan_in * fan_out for fan_in, fan_out in pairwise((64, *units)))
        if weights > _MOST_WEIGHTS:
            raise ValueError(f"This passes the limit of {_MOST_WEIGHTS:,} weights. Use fewer units")
        for layer, _, unit in self.shared_edges:
            if layer >= self.depth or unit >= units[layer]:
                raise ValueError(f"shared_edges: layer {layer} has no unit {unit}. Count from 0")
        return self

    def unshared(self) -> Self:
        """The same architecture with default sharing, for a learner that shares no weights.

        Two controls that differ only in their sharing then get the same key, and are computed once.
        """
        return self.model_copy(update={"shared_layers": None, "shared_edges": ()})
