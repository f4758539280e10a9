"""Architectures."""

from typing import Literal, Self

from pydantic import model_validator

from transferbounds.core.specs import Count, Natural, Settings, Several

_MOST_WEIGHTS = 20_000_000


class Network(Settings):
    """A feed-forward network with one output. Every unit has a bias weight."""

    hidden: Several[Count] = (64, 16)
    """Units of each dense hidden layer."""
    activation: Literal["relu", "tanh", "sign"] = "relu"
    """The function of every hidden unit. The sign of 0 is +1."""
    channels: Several[Count] = ()
    """Channels of 3×3 convolutions with stride 2, which come first and need images."""
    max_pooling: bool = False
    """In place of the stride, take the largest of each 2×2 block: slower, but robust to shifts."""
    shared_layers: Natural | None = None
    """How many of the first layers all tasks share. By default all but the output layer."""
    shared_edges: tuple[tuple[Natural, Natural, Natural], ...] = ()
    """More shared weights, each [layer, from, to], counted from 0. The bias is the last `from`."""

    @property
    def depth(self) -> int:
        """Layers of weights, the output layer included."""
        return len(self.channels) + len(self.hidden) + 1

    @property
    def trunk(self) -> int:
        """`shared_layers`, with its default."""
        return self.depth - 1 if self.shared_layers is None else self.shared_layers

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.shared_layers is not None and self.shared_layers > self.depth:
            raise ValueError(f"There are {self.depth} layers, so lower shared_layers")
        units = (*self.channels, *self.hidden, 1)
        if sum(a * b for a, b in zip((64, *units), units, strict=False)) > _MOST_WEIGHTS:
            raise ValueError(f"This passes the limit of {_MOST_WEIGHTS:,} weights. Use fewer units")
        for layer, _, unit in self.shared_edges:
            if layer >= self.depth or unit >= units[layer]:
                raise ValueError(f"shared_edges: layer {layer} has no unit {unit}. Count from 0")
        return self

    def unshared(self) -> Self:
        """The architecture alone, for a learner to which the sharing means nothing."""
        return self.model_copy(update={"shared_layers": None, "shared_edges": ()})
