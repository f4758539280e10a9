"""The certified classifier: one network, and the way in which a task's head is made for it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from transferbounds.core.errors import InputError
from transferbounds.pac_bayes.heads import block_features, class_scores, split_offsets, task_errors
from transferbounds.pac_bayes.input_checks import read_classes, read_inputs, support_checksums
from transferbounds.pac_bayes.learned_heads import HeadRule
from transferbounds.pac_bayes.network import Network
from transferbounds.pac_bayes.posterior import OffsetScales
from transferbounds.pac_bayes.task_data import TaskData, class_numbers


@dataclass(frozen=True)
class Classifier:
    """All that is needed to classify the rows of a task, on the CPU."""

    module: nn.Module
    row_shape: tuple[int, ...]
    tokens: bool
    """Whether the rows are indices, and not quantities."""
    labels: int
    scales: OffsetScales | None = None
    """The prior of a task's offsets, if heads are learned."""
    seen_offsets: dict[int, Tensor] = field(default_factory=dict)
    """The certified offsets of each seen task, by the checksum of its support."""

    def inputs(self, x: Any, name: str) -> Tensor:
        """A user's rows as a tensor, if they have the shape of the training rows."""
        array = read_inputs(x, name, self.tokens)
        if array.shape[1:] != self.row_shape:
            raise InputError(
                f"The rows of {name} have the shape {array.shape[1:]}, but the network was "
                f"certified on {self.row_shape}. Give rows of that shape."
            )
        return torch.tensor(array)

    @torch.no_grad()
    def predict(self, support_x: Any, support_y: Any, x: Any) -> np.ndarray:
        """The class of each row of `x`, among those of the support."""
        support, queries = self.inputs(support_x, "support_x"), self.inputs(x, "x")
        if not len(support):
            raise InputError("The support has no row. Give at least one row of each class.")
        y = read_classes(support_y, "support_y", len(support))
        # A learned head starts from the first rows, and learns from the others.
        labels = len(support) if self.scales is None else min(self.labels, len(support))
        task, network = TaskData.of(support, [y], labels), Network(self.module, support)
        moved, own_weights = split_offsets(self._offsets(network, task), self.scales, network.width)
        rows = torch.cat([support[:labels], queries])[None]
        features = block_features(network, network.own_weights(), rows, own_weights)
        classes = task.classes if moved is None else moved.shape[1]
        scores = class_scores(features, task.y[None, :labels], classes, moved)
        return np.asarray(class_numbers(y, labels)[0][scores[0].argmax(-1).numpy()])

    @torch.no_grad()
    def errors(self, data: TaskData, learn_from: int = 0, seed: int = 0) -> np.ndarray:
        """The error of each of these tasks on its rows beyond the support, to measure the truth.

        If heads are learned, a seen task keeps its certified one. Any other learns its head from
        the next `learn_from` rows, which are then not scored either.
        """
        network = Network(self.module, data.x)
        weights = network.own_weights()
        if self.scales is None:
            return task_errors(network, weights, data).numpy()
        keys = support_checksums(data)
        if all(key in self.seen_offsets for key in keys):
            offsets = torch.stack([self.seen_offsets[key] for key in keys])
        else:
            taught, data = data.split_at([learn_from] * len(data))
            rule = HeadRule(network, weights, self.scales)
            generator = torch.Generator().manual_seed(seed)
            posteriors = (rule.learn(taught, block, generator) for block in taught.blocks())
            offsets = torch.cat([each.draw(generator)[0].float() for each in posteriors])
        return task_errors(network, weights, data, offsets=offsets, scales=self.scales).numpy()

    def _offsets(self, network: Network, task: TaskData) -> Tensor | None:
        """(1, size): those of a seen task, or else a draw from what the rule learns."""
        if self.scales is None:
            return None
        (key,) = support_checksums(task)
        if key in self.seen_offsets:
            return self.seen_offsets[key][None]
        if not task.scored[0]:
            return None
        rule = HeadRule(network, network.own_weights(), self.scales)
        # The same task always gets the same head, and other tasks get other noise.
        generator = torch.Generator().manual_seed(key)
        (block,) = task.blocks()
        return rule.learn(task, block, generator).draw(generator)[0].float()
