"""The learner behind every neural target: fixed layers, and above them those that a task fits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from transferbounds.numerics.batch_budget import fitting, room
from transferbounds.numerics.batched import Weights, forward, split, tensor
from transferbounds.numerics.layout import Layout, passing_values
from transferbounds.pipeline.kinds.fine_tuning.descent import descend
from transferbounds.pipeline.kinds.fine_tuning.logistic import fit_heads

# Memory allowing, tasks are fitted in chunks of about this many values: enough to hide the cost of
# a call on a CPU, or to fill a GPU.
_CHUNK_VALUES = {"cpu": 1 << 21, "cuda": 1 << 27}
# Descent passes over each weight many times, so on a CPU it gains from staying in the cache.
_DESCENT_VALUES = _CHUNK_VALUES | {"cpu": 1 << 19}


@dataclass(frozen=True)
class Choice:
    """Hyper-parameters. With no penalty, the head starts from the given weights."""

    penalty: float | None = None
    learning_rate: float = 0
    steps: int = 0


@dataclass
class Adaptation:
    layout: Layout
    # Each layer's starting matrix.
    start: Sequence[np.ndarray]
    device: str
    # The first layer that descent moves; None if only a logistic head is fitted.
    moving: int | None = None
    # Whether shared weights within the moving layers stay as they are.
    hold_shared: bool = False
    head_learning_rate: float = 0
    batch: int = 1
    # Whether the last fixed layer gives a score, which no activation follows.
    raw: bool = False
    weights: list[Weights] = field(init=False)

    def __post_init__(self) -> None:
        self.weights = [split(tensor(matrix[None], self.device)) for matrix in self.start]

    @property
    def fixed(self) -> int:
        return len(self.weights) - 1 if self.moving is None else self.moving

    def _through(self, x: Tensor, layers: slice, weights: Sequence[Weights], **how: Any) -> Tensor:
        return forward(x, self.layout.layers[layers], weights, self.layout.activation, **how)

    def embed(self, x: Tensor) -> Tensor:
        """(rows, inputs) through the fixed layers."""
        fixed = slice(self.fixed)
        rows = fitting(room(self.device), passing_values(self.layout.layers[fixed]), 4096)
        parts = [
            self._through(part[None], fixed, self.weights[fixed], last_is_output=self.raw)[0]
            for part in x.split(rows)
        ]
        return torch.cat(parts)

    @property
    def sample_values(self) -> int:
        """What scoring one sample holds."""
        return passing_values(self.layout.layers[self.fixed :])

    def task_values(self, samples: int) -> int:
        """What fitting one task holds: weights with gradients and moments, and Newton's systems."""
        layers = self.layout.layers[self.fixed :]
        features = layers[-1].fan_in + 1
        newton = 4 * samples * features + 4 * min(samples, 2 * features) ** 2
        passing = max(samples, 2 * min(samples, self.batch)) * self.sample_values
        return 6 * sum(layer.shared.size for layer in layers) + passing + newton

    def chunk(self, samples: int) -> int:
        """How many tasks of this many samples are quickest to handle at once."""
        layers = self.layout.layers[self.fixed :]
        taken = samples if self.moving is None else min(samples, self.batch)
        values = sum(layer.shared.size + taken * layer.outputs for layer in layers)
        most = (_CHUNK_VALUES if self.moving is None else _DESCENT_VALUES)[self.device]
        return max(1, most // (values + taken * layers[0].fan_in))

    def _head(self, x: Tensor, y: Tensor, penalty: float) -> Weights:
        hidden = slice(self.fixed, -1)
        features = self._through(x, hidden, self.weights[hidden], last_is_output=False)
        # From the task's own support alone, which keeps tasks independent.
        scale = features.square().mean((1, 2), keepdim=True).sqrt().clamp_min(1e-12)
        head = fit_heads(pad(features / scale, (0, 1), value=1), y, penalty)[..., None]
        return head[:, :-1] / scale, head[:, -1:]

    def fit(
        self, x: Tensor, y: Tensor, choice: Choice, stops: Sequence[int]
    ) -> Iterator[list[Weights]]:
        """For embedded x (tasks, labels, width): the upper layers' weights at each stop."""
        start, layers = self.weights[self.fixed :], self.layout.layers[self.fixed :]
        if choice.penalty is not None:
            start = [*start[:-1], self._head(x, y, choice.penalty)]
        if max(stops) == 0:
            return iter([start])
        rates = [choice.learning_rate] * (len(layers) - 1) + [self.head_learning_rate]
        held = [
            split(torch.tensor(layer.shared[None], device=self.device))
            if self.hold_shared and layer.shared.any()
            else None
            for layer in layers
        ]
        return descend(x, y, layers, start, self.layout.activation, rates, held, stops, self.batch)

    def scores(self, x: Tensor, weights: Sequence[Weights]) -> Tensor:
        return self._through(x, slice(self.fixed, None), weights)[..., 0]
