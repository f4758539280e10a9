"""Fits many new tasks at once, each on top of the same fixed layers.

Every neural target uses this learner. The lower layers of a network are fixed, and turn the inputs
into features. Each task gets its own copy of the upper layers, and fits it in up to two steps: a
logistic head by Newton's method, and then gradient descent.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from transferbounds.numerics.batch_budget import batch_budget, batch_size
from transferbounds.numerics.batched import Weights, forward, split, tensor
from transferbounds.numerics.layout import Layer, Layout, forward_values
from transferbounds.pipeline.kinds.fine_tuning.descent import descend
from transferbounds.pipeline.kinds.fine_tuning.logistic import fit_heads

# If memory allows, tasks are fitted in chunks of about this many values: enough to hide the cost
# of a call on a CPU, or to fill a GPU.
_CHUNK_VALUES = {"cpu": 1 << 21, "cuda": 1 << 27}
# Descent reads each weight many times, so on a CPU it gains from staying in the cache.
_DESCENT_CHUNK_VALUES = _CHUNK_VALUES | {"cpu": 1 << 19}
_MOST_ROWS_EMBEDDED_AT_ONCE = 4096


@dataclass(frozen=True)
class Hyperparameters:
    """One way to fit a new task.

    Attributes:
        penalty: The ridge penalty of the logistic head that is fitted first. With None, no head is
            fitted, and descent starts from the given weights.
        learning_rate: The rate of descent for the layers below the head.
        steps: The number of steps of descent. With 0 there is none.
    """

    penalty: float | None = None
    learning_rate: float = 0
    steps: int = 0


@dataclass
class Adaptation:
    """A network with starting weights, and the rule for which of them a new task may change.

    Attributes:
        layout: The shapes of the layers.
        start: The starting matrix (fan_in + 1, units) of each layer.
        device: "cpu" or "cuda".
        first_trained_layer: The first layer that descent changes, or None if only a logistic head
            is fitted.
        freeze_shared: Whether shared weights keep their values within the trained layers.
        head_learning_rate: The rate of descent for the last layer.
        batch: The number of labelled samples in one step of descent.
        embeds_to_score: Whether the last fixed layer gives a score, to which no activation is
            applied.
    """

    layout: Layout
    start: Sequence[np.ndarray]
    device: str
    first_trained_layer: int | None = None
    freeze_shared: bool = False
    head_learning_rate: float = 0
    batch: int = 1
    embeds_to_score: bool = False
    weights: list[Weights] = field(init=False)

    def __post_init__(self) -> None:
        self.weights = [split(tensor(matrix[None], self.device)) for matrix in self.start]

    @property
    def fixed(self) -> int:
        """How many of the first layers are fixed."""
        if self.first_trained_layer is None:
            return len(self.weights) - 1
        return self.first_trained_layer

    @property
    def _upper_layers(self) -> Sequence[Layer]:
        return self.layout.layers[self.fixed :]

    def embed(self, x: Tensor) -> Tensor:
        """Passes x (rows, inputs) through the fixed layers, to give (rows, features)."""
        layers, weights = self.layout.layers[: self.fixed], self.weights[: self.fixed]
        rows_at_once = batch_size(
            batch_budget(self.device), forward_values(layers), _MOST_ROWS_EMBEDDED_AT_ONCE
        )
        activation = self.layout.activation
        parts = [
            forward(part[None], layers, weights, activation, last_is_output=self.embeds_to_score)[0]
            for part in x.split(rows_at_once)
        ]
        return torch.cat(parts)

    def fit(
        self, x: Tensor, y: Tensor, settings: Hyperparameters, stops: Sequence[int]
    ) -> Iterator[list[Weights]]:
        """Fits the upper layers to each task.

        Args:
            x: The embedded samples (tasks, labels, features).
            y: Their labels (tasks, labels), each −1 or +1.
            settings: The head's penalty and the learning rate. Its `steps` are not read.
            stops: The numbers of steps of descent after which the weights are wanted.

        Returns:
            The weights of the upper layers at each stop.
        """
        start, layers = self.weights[self.fixed :], self._upper_layers
        if settings.penalty is not None:
            start = [*start[:-1], self._logistic_head(x, y, settings.penalty)]
        if max(stops) == 0:
            return iter([start])
        frozen = [
            split(torch.tensor(layer.shared[None], device=self.device))
            if self.freeze_shared and layer.shared.any()
            else None
            for layer in layers
        ]
        return descend(
            x,
            y,
            layers,
            start,
            activation=self.layout.activation,
            rates=[settings.learning_rate] * (len(layers) - 1) + [self.head_learning_rate],
            frozen=frozen,
            stops=stops,
            batch=self.batch,
        )

    def _logistic_head(self, x: Tensor, y: Tensor, penalty: float) -> Weights:
        """Each task's ridge logistic head, on the outputs of the last hidden layer."""
        hidden = slice(self.fixed, -1)
        layers, weights = self.layout.layers[hidden], self.weights[hidden]
        features = forward(x, layers, weights, self.layout.activation, last_is_output=False)
        # The scale comes from the task's own labelled samples, which keeps the tasks independent.
        scale = features.square().mean((1, 2), keepdim=True).sqrt().clamp_min(1e-12)
        with_intercept = pad(features / scale, (0, 1), value=1)
        head = fit_heads(with_intercept, y, penalty)[..., None]
        return head[:, :-1] / scale, head[:, -1:]

    def scores(self, x: Tensor, weights: Sequence[Weights]) -> Tensor:
        """The output (tasks, samples) of fitted upper layers, for embedded samples x."""
        return forward(x, self._upper_layers, weights, self.layout.activation)[..., 0]

    @property
    def values_per_sample(self) -> int:
        """About how many values are in memory while one sample is scored."""
        return forward_values(self._upper_layers)

    def values_per_task(self, samples: int) -> int:
        """About how many values are in memory while a task with this many samples is fitted."""
        layers = self._upper_layers
        # Each weight comes with its gradient, Adam's two moments, and temporary copies.
        weights = 6 * sum(layer.shared.size for layer in layers)
        activations = max(samples, 2 * min(samples, self.batch)) * self.values_per_sample
        features = layers[-1].fan_in + 1
        newton_systems = 4 * samples * features + 4 * min(samples, 2 * features) ** 2
        return weights + activations + newton_systems

    def tasks_per_chunk(self, samples: int) -> int:
        """How many tasks with this many samples are quickest to fit at once."""
        if self.first_trained_layer is None:
            samples_at_once, chunk_values = samples, _CHUNK_VALUES[self.device]
        else:
            samples_at_once = min(samples, self.batch)
            chunk_values = _DESCENT_CHUNK_VALUES[self.device]
        layers = self._upper_layers
        values = sum(layer.shared.size + samples_at_once * layer.outputs for layer in layers)
        return max(1, chunk_values // (values + samples_at_once * layers[0].fan_in))
